package index

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/toolsift/toolsift/core/internal/index/keyword"
	"github.com/toolsift/toolsift/core/internal/index/link"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// segment is the records of one file. A server's records are all in one segment, and so are its links.
type segment struct {
	file             *section.File
	sources          []Source
	ids, names, json section.Strings
	kinds            []catalog.Kind
	tokens           []uint32 // what each record costs in a prompt
	serverOf         []uint32
	serverGroups     section.Strings
	serverSources    []uint32
	nameKeys         []uint64 // sorted; each has the hash of a name or id in its high half, and the record's number in its low half
	links            section.Lists[link.Link]
	vectors          vector.Matrix
	checked          []atomic.Uint32 // a bit for each record whose JSON is known to be valid

	// These are made on first use.
	members  func() section.Lists[uint32] // each server's records
	supplied func() []uint32              // how many links lead to each record
}

// liveSegment is a segment as one index has it, without the servers that updates have deleted.
type liveSegment struct {
	*segment
	keywords    keyword.Segment
	records     int
	servers     int
	tokenSum    int
	vectorSum   []int64 // empty if the file has none
	firstServer int     // the index's number for its server 0
}

func getSegment(f *section.File, meta *Meta) liveSegment {
	s := &segment{file: f, sources: meta.Sources, ids: f.GetStrings("RIDS", section.AnyLength), serverGroups: f.GetStrings("SGRP", section.AnyLength)}
	n := s.len()
	s.names, s.json = f.GetStrings("RNAM", n), f.GetStrings("RJSN", n)
	s.checked = make([]atomic.Uint32, n/32+1)
	s.kinds = section.Get[catalog.Kind](f, "RKND", n)
	s.tokens = s.readTokens()
	s.serverOf, s.serverSources = section.Get[uint32](f, "RSRV", n), section.Get[uint32](f, "SSRC", s.serverGroups.Len())
	f.Check(section.Below(s.serverOf, s.serverGroups.Len()), "RSRV")
	f.Check(section.Below(s.serverSources, len(s.sources)), "SSRC")
	s.nameKeys = section.Get[uint64](f, "NKEY", section.AnyLength)
	f.Check(!slices.ContainsFunc(s.nameKeys, func(key uint64) bool { return uint32(key) >= uint32(n) }), "NKEY")
	s.links = section.GetLists[link.Link](f, "LINK", n)
	f.Check(!slices.ContainsFunc(s.links.All(), func(l link.Link) bool { return int(l.Supplier()) >= n }), "LINK")
	s.members, s.supplied = sync.OnceValue(s.listMembers), sync.OnceValue(s.countSupplied)
	live := liveSegment{segment: s, keywords: keyword.GetSegment(f, n), records: n, servers: s.serverGroups.Len()}
	for _, tokens := range s.tokens {
		live.tokenSum += int(tokens)
	}
	if meta.Dims != 0 || meta.Model != "" {
		s.vectors = vector.Get(f, "VROW", "VSCL", n, meta.Dims)
	}
	if _, found := f.Find("VSUM"); found {
		live.vectorSum = section.Get[int64](f, "VSUM", meta.Dims)
	}
	return live
}

func (s *segment) len() int { return s.ids.Len() }

// readTokens returns the stored counts, or makes them for a file that has none.
func (s *segment) readTokens() []uint32 {
	if _, found := s.file.Find("RTOK"); found || s.file.Err() != nil {
		return section.Get[uint32](s.file, "RTOK", s.len())
	}
	tokens := make([]uint32, s.len())
	for i := range tokens {
		record := catalog.Record{Kind: s.kinds[i], JSON: s.json.At(i)}
		tokens[i] = uint32(record.Tokens())
	}
	return tokens
}

func (s *segment) listMembers() section.Lists[uint32] {
	return section.Invert(s.serverOf, s.serverGroups.Len())
}

func (s *segment) countSupplied() []uint32 {
	counts := make([]uint32, s.len())
	for _, l := range s.links.All() {
		counts[l.Supplier()]++
	}
	return counts
}

// sourcesAgree reports whether the sources are in order and have the records that they claim. Only an update relies on that.
func (s *segment) sourcesAgree() bool {
	counts := make([]int, len(s.sources))
	for server, source := range s.serverSources {
		counts[source] += len(s.members().At(server))
	}
	for i, source := range s.sources {
		if counts[i] != source.Records || i > 0 && s.sources[i-1].Label >= source.Label {
			return false
		}
	}
	return true
}

func (s *segment) labelOf(server uint32) string { return s.sources[s.serverSources[server]].Label }

// keysWithHash returns the name keys that have a hash.
func (s *segment) keysWithHash(hash uint32) []uint64 {
	first := sort.Search(len(s.nameKeys), func(i int) bool { return s.nameKeys[i]>>32 >= uint64(hash) })
	end := first
	for end < len(s.nameKeys) && s.nameKeys[end]>>32 == uint64(hash) {
		end++
	}
	return s.nameKeys[first:end]
}
