package index

import (
	"slices"

	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/text"
)

// recordTable holds what a file has of each record and server, but for the records' text.
type recordTable struct {
	kinds            []catalog.Kind
	tokens, serverOf []uint32
	groups           []string
	sources          []uint32
	nameKeys         []uint64
}

func (t *recordTable) addServer(meta *Meta, label, group string) uint32 {
	source, _ := findSource(meta.Sources, label)
	t.groups, t.sources = append(t.groups, group), append(t.sources, uint32(source))
	return uint32(len(t.groups) - 1)
}

func (t *recordTable) put(w *section.Writer, id, name, json func(record int) string) {
	w.PutStrings("RIDS", len(t.kinds), id)
	w.PutStrings("RNAM", len(t.kinds), name)
	w.Pack() // from here on, no section keeps the entries
	w.PutStrings("RJSN", len(t.kinds), json)
	section.Put(w, "RKND", t.kinds)
	section.Put(w, "RTOK", t.tokens)
	section.Put(w, "RSRV", t.serverOf)
	w.PutStrings("SGRP", len(t.groups), func(i int) string { return t.groups[i] })
	section.Put(w, "SSRC", t.sources)
	section.Put(w, "NKEY", t.nameKeys)
}

func putRecords(w *section.Writer, meta Meta, entries []*entry) (serverOf []uint32, json []string) {
	type server struct{ source, group string }
	numbers, n := map[server]uint32{}, len(entries)
	table := recordTable{kinds: make([]catalog.Kind, n), tokens: make([]uint32, n), serverOf: make([]uint32, n)}
	keys, json := make([]uint64, 0, 2*n), make([]string, n)
	for i, e := range entries {
		w.Pacer.Add(len(e.JSON))
		json[i] = e.JSON
		number, known := numbers[server{e.source.label, e.Group}]
		if !known {
			number = table.addServer(&meta, e.source.label, e.Group)
			numbers[server{e.source.label, e.Group}] = number
		}
		table.serverOf[i], table.kinds[i], table.tokens[i] = number, e.Kind, uint32(e.Tokens())
		for _, name := range [...]string{e.ID, e.Name} {
			keys = append(keys, uint64(section.Hash(text.Key(name)))<<32|uint64(i))
		}
	}
	order.ByHighHalf(keys, w.Pacer)
	table.nameKeys = slices.Compact(keys)
	source := draining{json: json, pacer: w.Pacer}
	table.put(w, func(i int) string { return entries[i].ID }, func(i int) string { return entries[i].Name }, source.at)
	source.measured = true
	return table.serverOf, json
}
