package main

import "slices"

const (
	shingleBytes = 16
	sampleBits   = 1 // one shingle in two is kept
	// A shingle of more functions than this is in gzip's window anyway.
	maxHolders  = 400
	windowBytes = 32 << 10
)

// shinglesOf returns a sample of the hashes of a body's short runs of bytes, each once.
func shinglesOf(body []byte) (shingles []uint64) {
	for at := 0; at+shingleBytes <= len(body); at++ {
		hash := (order.Uint64(body[at:])*0x9e3779b97f4a7c15 + order.Uint64(body[at+8:])) * 0xff51afd7ed558ccd
		if hash>>(64-sampleBits) == 0 {
			shingles = append(shingles, hash)
		}
	}
	slices.Sort(shingles)
	return slices.Compact(shingles)
}

// similarOrder lists the bodies so that each is the one with the largest share of its shingles in the window before it.
func similarOrder(bodies [][]byte) (sequence []int) {
	shingles, holders := make([][]uint64, len(bodies)), map[uint64][]int{}
	for i, body := range bodies {
		shingles[i] = shinglesOf(body)
		for _, shingle := range shingles[i] {
			holders[shingle] = append(holders[shingle], i)
		}
	}
	inWindow, shared, placed := map[uint64]int{}, make([]int, len(bodies)), make([]bool, len(bodies))
	count := func(body, change int) {
		for _, shingle := range shingles[body] {
			before := inWindow[shingle]
			inWindow[shingle] += change
			if min(before, before+change) > 0 || len(holders[shingle]) > maxHolders {
				continue
			}
			for _, holder := range holders[shingle] {
				shared[holder] += change
			}
		}
	}
	for oldest, size := 0, 0; len(sequence) < len(bodies); {
		best := slices.Index(placed, false)
		for i := range bodies {
			if !placed[i] && shared[i]*(len(shingles[best])+1) > shared[best]*(len(shingles[i])+1) {
				best = i
			}
		}
		sequence, placed[best] = append(sequence, best), true
		count(best, 1)
		for size += len(bodies[best]); size-len(bodies[sequence[oldest]]) > windowBytes*3/4; oldest++ {
			count(sequence[oldest], -1)
			size -= len(bodies[sequence[oldest]])
		}
	}
	return sequence
}
