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

// To returns the link with another supplier.
func (l Link) To(supplier int) Link { return Link(supplier<<8) | l&0xff }

// Need returns which of the tool's needs this is. The links of one need are stored together, strongest first.
func (l Link) Need() int { return int(l >> 6 & 3) }

// Strength is the evidence for the link, from 0 to 1.
func (l Link) Strength() float32 { return float32(l&maxStrength) / maxStrength }

// subject is a kind of thing that has ids, such as an invoice. It belongs to one server, since
// one server's ids mean nothing to another.
type subject struct {
	server int
	noun   string
}

type supplier struct {
	record   int
	strength float32
}

// naming is a name by which a description can cite a tool.
type naming struct {
	subject
	record int
}

type tool struct {
	record, server int
	routed         bool
	needs          []string // nouns
	cites          []string // names of tools that its text says to use first
}

// Finder collects tools and then links them.
type Finder struct {
	tools     []tool
	suppliers map[subject][]supplier
	names     []naming
	stems     map[string]string
	sizes     map[int]int
}

// NewFinder returns an empty Finder.
func NewFinder() *Finder {
	return &Finder{suppliers: map[subject][]supplier{}, stems: map[string]string{}, sizes: map[int]int{}}
}

// Add reads one tool. Tools with the same server number can supply one another.
func (f *Finder) Add(record, server int, name string, view *catalog.View) {
	words := text.Words(name)
	t := tool{record: record, server: server, routed: view.Path != "", needs: f.needsOf(words, view), cites: citationsOf(view)}
	if len(t.needs)+len(t.cites) > 0 {
		f.tools = append(f.tools, t)
	}
	f.sizes[server]++
	f.names = append(f.names, naming{subject{server, name}, record})
	if method, route, found := strings.Cut(view.Path, " /"); found && method == "GET" {
		f.names = append(f.names, naming{subject{server, "/" + route}, record})
	}
	for noun, strength := range f.suppliedBy(words, view) {
		if key := (subject{server, noun}); !slices.Contains(t.needs, noun) {
			f.suppliers[key] = strongest(append(f.suppliers[key], supplier{record, strength}))
		}
	}
}

// strongest moves the last supplier to its place among the others, which are in order, and keeps the best few.
func strongest(suppliers []supplier) []supplier {
	for i := len(suppliers) - 1; i > 0 && suppliers[i].strength > suppliers[i-1].strength; i-- {
		suppliers[i], suppliers[i-1] = suppliers[i-1], suppliers[i]
	}
	return suppliers[:min(len(suppliers), maxSuppliers)]
}

// Links returns the links of each of n records.
func (f *Finder) Links(n int) [][]Link {
	links, named := make([][]Link, n), f.citedTools()
	for _, t := range f.tools {
		needs := make([][]supplier, len(t.needs))
		for i, noun := range t.needs {
			needs[i] = slices.Clone(f.suppliers[subject{t.server, noun}])
			for j := range needs[i] {
				needs[i][j].strength *= f.serverWeight(t)
			}
		}
		for _, name := range t.cites {
			if cited, found := named[subject{t.server, name}]; found && cited != t.record {
				needs = cite(needs, cited)
			}
		}
		needs = slices.DeleteFunc(needs, func(suppliers []supplier) bool { return len(suppliers) == 0 })
		for need, suppliers := range needs[:min(len(needs), maxNeeds)] {
			for _, o := range suppliers {
				links[t.record] = append(links[t.record], Link(o.record<<8|need<<6|int(o.strength*maxStrength)))
			}
		}
	}
	return links
}

// citedTools finds tools by name, in only the few servers whose descriptions cite any.
func (f *Finder) citedTools() map[subject]int {
	citing, named := map[int]bool{}, map[subject]int{}
	for _, t := range f.tools {
		if len(t.cites) > 0 {
			citing[t.server] = true
		}
	}
	for _, name := range f.names {
		if citing[name.server] {
			named[name.subject] = name.record
		}
	}
	return named
}

// serverWeight weakens the links of a very large server that has no routes. Its tools are probably
// unrelated, so one noun may mean different things among them.
func (f *Finder) serverWeight(t tool) float32 {
	if size := f.sizes[t.server]; !t.routed && size > usualServerSize {
		return usualServerSize / float32(size)
	}
	return 1
}

// cite handles a tool that a description says to call first. If that tool supplies one of the needs,
// it becomes that need's only supplier. Otherwise it is added as a new need.
func cite(needs [][]supplier, cited int) [][]supplier {
	for i, suppliers := range needs {
		if slices.ContainsFunc(suppliers, func(o supplier) bool { return o.record == cited }) {
			needs[i] = []supplier{{cited, 1}}
			return needs
		}
	}
	return append(needs, []supplier{{cited, 0.9}})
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
