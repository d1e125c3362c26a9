// Package numbering gives the live records of several segments the numbers that they would have in one.
package numbering

// Run is a stretch of records that are neighbours both in their segment and in the index.
type Run struct {
	Segment int
	Local   int // the number of its first record in the segment
	Start   int // and in the index
	Len     int
}

// Numbering lists the live records in order. A record that is in no run is deleted.
type Numbering struct {
	Len  int
	Runs []Run
	Of   [][]Run // the runs of each segment
	// Whole is set if there is one segment, and nothing is deleted from it.
	Whole bool
}

// OfWhole returns the numbering of one segment of n records.
func OfWhole(n int) *Numbering {
	runs := []Run{{Len: n}}
	return &Numbering{n, runs, [][]Run{runs}, true}
}

// Locate returns a record's segment, and its number there.
func (n *Numbering) Locate(record int) (segment, local int) {
	if n.Whole {
		return 0, record
	}
	return n.search(record)
}

func (n *Numbering) search(record int) (segment, local int) {
	at := 0
	for rest := len(n.Runs); rest > 1; rest -= rest / 2 {
		if n.Runs[at+rest/2].Start <= record {
			at += rest / 2
		}
	}
	run := &n.Runs[at]
	return run.Segment, run.Local + record - run.Start
}

// Record is the inverse of Locate. It returns -1 for a deleted record.
func (n *Numbering) Record(segment, local int) int {
	runs := n.Of[segment]
	for len(runs) > 0 {
		middle := len(runs) / 2
		switch run := &runs[middle]; {
		case local < run.Local:
			runs = runs[:middle]
		case local >= run.Local+run.Len:
			runs = runs[middle+1:]
		default:
			return run.Start + local - run.Local
		}
	}
	return -1
}

// Edit is a change of records and segments.
type Edit struct {
	Deleted []int // records, in order
	// Added has, for each record of a new last segment, the old record that it goes before.
	Added []int
	// Places has the new number of each old segment that keeps a record.
	Places []int
	// Segments is how many there will be, with the new one.
	Segments int
}

// Apply returns the numbering after an edit. Its cost depends on the number of runs, not of records.
func (n *Numbering) Apply(e Edit) *Numbering {
	next, added := &Numbering{Of: make([][]Run, e.Segments)}, 0
	addUpTo := func(record int) {
		for ; added < len(e.Added) && e.Added[added] <= record; added++ {
			next.extend(e.Segments-1, added, 1)
		}
	}
	for _, run := range n.Runs {
		for record := run.Start; record < run.Start+run.Len; {
			addUpTo(record)
			if len(e.Deleted) > 0 && e.Deleted[0] == record {
				e.Deleted, record = e.Deleted[1:], record+1
				continue
			}
			end := run.Start + run.Len
			if len(e.Deleted) > 0 {
				end = min(end, e.Deleted[0])
			}
			if added < len(e.Added) {
				end = min(end, e.Added[added])
			}
			next.extend(e.Places[run.Segment], run.Local+record-run.Start, end-record)
			record = end
		}
	}
	addUpTo(n.Len)
	for _, run := range next.Runs {
		next.Of[run.Segment] = append(next.Of[run.Segment], run)
	}
	return next
}

func (n *Numbering) extend(segment, local, count int) {
	last := len(n.Runs) - 1
	if last >= 0 && n.Runs[last].Segment == segment && n.Runs[last].Local+n.Runs[last].Len == local {
		n.Runs[last].Len += count
	} else {
		n.Runs = append(n.Runs, Run{segment, local, n.Len, count})
	}
	n.Len += count
}
