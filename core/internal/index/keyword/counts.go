package keyword

import (
	"encoding/binary"
	"math/bits"
)

const (
	firstBlockBytes = 1 << 10
	maxBlockBytes   = 1 << 20
	maxCountBytes   = binary.MaxVarintLen64 + int(fieldCount)
)

// countQueue holds each record's counts until the postings can be scored. A count takes about three bytes:
// a varint of its term and of a bit for each field that has the term, and then those fields' times.
type countQueue struct {
	blocks [][]byte // no record spans two
}

func (q *countQueue) push(counts []termCount) {
	last, need := len(q.blocks)-1, (len(counts)+1)*maxCountBytes
	if last < 0 || cap(q.blocks[last])-len(q.blocks[last]) < need {
		size := min(firstBlockBytes<<min(len(q.blocks), 16), maxBlockBytes)
		q.blocks, last = append(q.blocks, make([]byte, 0, max(need, size))), last+1
	}
	block := binary.AppendUvarint(q.blocks[last], uint64(len(counts)))
	for i := range counts {
		count := &counts[i]
		head := uint64(count.term) << fieldCount
		for f := range count.times {
			if count.times[f] != 0 {
				head |= 1 << f
			}
		}
		block = binary.AppendUvarint(block, head)
		for f := range count.times {
			if count.times[f] != 0 {
				block = append(block, count.times[f])
			}
		}
	}
	q.blocks[last] = block
}

// pop appends the counts of the earliest record that is left.
func (q *countQueue) pop(counts []termCount) []termCount {
	block := q.blocks[0]
	n, at := binary.Uvarint(block)
	for range n {
		head, size := binary.Uvarint(block[at:])
		count := termCount{term: int32(head >> fieldCount)}
		at += size
		for f := range count.times {
			if head>>f&1 != 0 {
				count.times[f] = block[at]
				at++
			}
		}
		counts = append(counts, count)
	}
	q.blocks[0] = block[at:]
	if at == len(block) {
		q.blocks[0], q.blocks = nil, q.blocks[1:]
	}
	return counts
}

// postingBytes is the size of a posting whose record is gap after the term's previous one.
func postingBytes(gap int32) uint32 { return uint32(bits.Len32(uint32(gap)|1)+6)/7 + 1 }
