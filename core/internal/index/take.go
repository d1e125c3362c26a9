package index

import (
	"slices"
	"sort"

	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
)

// takeServer moves a server's records into the draft, unless they are deleted or there already.
func (d *Draft) takeServer(segment int, server uint32) {
	u, s := d.update, &d.update.base.segments[segment]
	members, taken := s.members().At(int(server)), &u.taken[segment]
	if len(members) == 0 || taken.servers[server] || u.base.order.Record(segment, int(members[0])) < 0 {
		return
	}
	taken.servers[server], taken.locals = true, append(taken.locals, members...)
	source, entries := d.sources[s.labelOf(server)], make([]entry, len(members))
	for i, local := range members {
		row := u.base.order.Record(segment, int(local))
		record, err := u.base.Record(row)
		if err != nil {
			u.err = err
			return
		}
		entries[i] = entry{Record: record, source: source, row: row}
		if u.base.Dims > 0 {
			entries[i].stored = u.base
		}
		source.entries[record.ID] = &entries[i]
	}
	source.untaken -= len(members)
}

// takeGroups takes some of a source's servers.
func (d *Draft) takeGroups(label string, wanted func(group string) bool) {
	if source := d.sources[label]; source == nil || source.untaken == 0 {
		return
	}
	for segment := range d.update.base.segments {
		s := &d.update.base.segments[segment]
		place, found := findSource(s.sources, label)
		for server := 0; found && server < len(s.serverSources); server++ {
			if int(s.serverSources[server]) == place && wanted(s.serverGroups.At(server)) {
				d.takeServer(segment, uint32(server))
			}
		}
	}
}

func (d *Draft) takeSource(label string) { d.takeGroups(label, func(string) bool { return true }) }

// takeHolders takes the servers that have a record with an id, in one source or, with no label, in all.
func (d *Draft) takeHolders(label, id string) {
	if d.update == nil {
		return
	}
	ix := d.update.base
	for record, end := ix.WithID(id); record < end; record++ {
		if segment, local := ix.order.Locate(record); label == "" || label == ix.SourceOf(record) {
			d.takeServer(segment, ix.segments[segment].serverOf[local])
		}
	}
}

// takeAround takes the servers that some records will join or leave.
func (d *Draft) takeAround(label string, records []catalog.Record) {
	groups := map[string]bool{}
	for i := 0; i < len(records) && d.update != nil; i++ {
		groups[records[i].Group] = true
		d.takeHolders(label, records[i].ID)
	}
	d.takeGroups(label, func(group string) bool { return groups[group] })
}

func findSource(sources []Source, label string) (int, bool) {
	at := sort.Search(len(sources), func(i int) bool { return sources[i].Label >= label })
	return at, at < len(sources) && sources[at].Label == label
}

// takeAffected takes the servers that can't stay in their segments, and those that shouldn't.
func (d *Draft) takeAffected() {
	base, hasDocuments := d.update.base, false
	records, size := 0, base.Size()
	for label, source := range d.sources {
		if len(base.Sources) > 1 != (len(d.sources) > 1) { // see addTerms
			d.takeGroups(label, func(group string) bool { return group == "" })
		}
		for _, e := range source.entries {
			hasDocuments, size = hasDocuments || e.Kind == catalog.Document, size+len(e.JSON)+base.Dims
		}
		records += source.untaken + len(source.entries)
	}
	takesAll := hasDocuments || records < minSegmentedRecords || size > maxSegmentedSize
	// A record is built again only into a much larger segment, and so seldom.
	for segment := range slices.Backward(base.segments) {
		s := &base.segments[segment]
		staying := s.records - len(d.update.taken[segment].locals)
		isSmall := len(base.segments) >= usualSegments && staying <= 2*d.entryCount()
		if takesAll || isSmall || 2*staying < s.len() {
			for server := range s.serverSources {
				d.takeServer(segment, uint32(server))
			}
		}
	}
}

func (d *Draft) entryCount() (count int) {
	for _, source := range d.sources {
		count += len(source.entries)
	}
	return count
}
