// Package link infers which tools supply the ids that other tools need.
package link

import (
	"cmp"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	maxNeeds        = 4
	maxSuppliers    = 3
	maxStrength     = 63
	usualServerSize = 300
)

// Link says that a record supplies one need of another. It packs the supplier, the need's number
// and the strength of the evidence.
type Link uint32

// Supplier returns the record that supplies the need.
func (l Link) Supplier() int32 { return int32(l >> 8) }

// Need tells the needs of one tool apart. The links of a need are neighbours, strongest first.
func (l Link) Need() int { return int(l >> 6 & 3) }

// Strength is the evidence for the link, from 0 to 1.
func (l Link) Strength() float32 { return float32(l&maxStrength) / maxStrength }

// subject is a kind of thing that has ids, such as an invoice. It belongs to one server, since
// one server's ids mean nothing to another.
type subject struct {
	server int
	noun   string
}

type offer struct {
	record   int
	strength float32
}

type tool struct {
	record, server int
	routed         bool
	needs          []string // nouns
	cites          []string // names of tools that its text says to use first
}

// Finder collects tools and then links them.
type Finder struct {
	tools  []tool
	offers map[subject][]offer
	named  map[subject]int
	stems  map[string]string
	sizes  map[int]int
}

// NewFinder returns an empty Finder.
func NewFinder() *Finder {
	return &Finder{offers: map[subject][]offer{}, named: map[subject]int{}, stems: map[string]string{}, sizes: map[int]int{}}
}

// Add reads one tool. Tools with the same server number can supply one another.
func (f *Finder) Add(record, server int, name string, view *catalog.View) {
	t := tool{record: record, server: server, routed: view.Path != "", needs: f.needsOf(name, view), cites: citationsOf(view)}
	if len(t.needs)+len(t.cites) > 0 {
		f.tools = append(f.tools, t)
	}
	f.sizes[server]++
	f.named[subject{server, name}] = record
	if method, route, found := strings.Cut(view.Path, " /"); found && method == "GET" {
		f.named[subject{server, "/" + route}] = record
	}
	for noun, strength := range f.offersOf(name, view) {
		if key := (subject{server, noun}); !slices.Contains(t.needs, noun) {
			f.offers[key] = best(append(f.offers[key], offer{record, strength}))
		}
	}
}

func best(offers []offer) []offer {
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(b.strength, a.strength) })
	return offers[:min(len(offers), maxSuppliers)]
}

// Links returns the links of each of n records.
func (f *Finder) Links(n int) [][]Link {
	links := make([][]Link, n)
	for _, t := range f.tools {
		needs := make([][]offer, len(t.needs))
		for i, noun := range t.needs {
			needs[i] = slices.Clone(f.offers[subject{t.server, noun}])
			for j := range needs[i] {
				needs[i][j].strength *= f.cohesion(t)
			}
		}
		for _, name := range t.cites {
			if cited, found := f.named[subject{t.server, name}]; found && cited != t.record {
				needs = cite(needs, cited)
			}
		}
		needs = slices.DeleteFunc(needs, func(offers []offer) bool { return len(offers) == 0 })
		for need, offers := range needs[:min(len(needs), maxNeeds)] {
			for _, o := range offers {
				links[t.record] = append(links[t.record], Link(o.record<<8|need<<6|int(o.strength*maxStrength)))
			}
		}
	}
	return links
}

// cohesion is how sure it is that a noun means one thing across a tool's server. A very large
// server without routes is more likely a heap of unrelated tools.
func (f *Finder) cohesion(t tool) float32 {
	if size := f.sizes[t.server]; !t.routed && size > usualServerSize {
		return usualServerSize / float32(size)
	}
	return 1
}

// cite makes a tool that the author names the only supplier of its need, or a need of its own.
func cite(needs [][]offer, cited int) [][]offer {
	for i, offers := range needs {
		if slices.ContainsFunc(offers, func(o offer) bool { return o.record == cited }) {
			needs[i] = []offer{{cited, 1}}
			return needs
		}
	}
	return append(needs, []offer{{cited, 0.9}})
}

func (f *Finder) stem(word string) string {
	stem, known := f.stems[word]
	if !known {
		stem = text.Stem(cmp.Or(irregularPlurals[word], word))
		f.stems[strings.Clone(word)] = stem
	}
	return stem
}

var irregularPlurals = map[string]string{"people": "person", "children": "child", "indices": "index", "repo": "repository", "repos": "repository"}
