package align

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/cespare/xxhash/v2"
	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/text"
)

// RequestKey is the same for two requests that differ only in case, accents, punctuation or spacing.
// Symbols such as emoji and the plus of "C++" can change what is meant, so they stay.
func RequestKey(query string) string {
	key := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' {
			return r
		}
		if unicode.IsSpace(r) || unicode.In(r, unicode.P, unicode.Sk, unicode.Cc, unicode.Variation_Selector) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, text.Fold(query))
	return cmp.Or(key, strings.TrimSpace(text.Fold(query)))
}

func (m *exampleSet) query(example int) string { return gjson.Get(m.queries.JSON(example), "text").Str }

func requestHash(query string) uint64 { return xxhash.Sum64String(RequestKey(query)) }

func (m *exampleSet) requestHashes() []uint64 {
	hashes := make([]uint64, m.queries.Len())
	for example := range hashes {
		hashes[example] = requestHash(m.query(example))
	}
	return hashes
}

// placesByRequest lets the later of two examples with one request win.
func (p *Policy) placesByRequest() map[uint64]int32 {
	var hashes []uint64
	if p.training != nil {
		hashes = p.training.requests
	} else {
		hashes = p.examples.requestHashes()
	}
	places := make(map[uint64]int32, len(hashes))
	for example, hash := range hashes {
		places[hash] = int32(example)
	}
	return places
}

// OwnTools returns the tools that the filter allows of the example whose request a query is, if there is one.
func (r *Rewriter) OwnTools(query string) (records []int32) {
	if r.requests == nil {
		return nil
	}
	example, found := r.requests()[requestHash(query)]
	if !found {
		return nil
	}
	for _, record := range r.examples.gold.At(int(example)) {
		if r.ranker.Accepts(int32(record)) {
			records = append(records, int32(record))
		}
	}
	return records
}
