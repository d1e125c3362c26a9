package index

import (
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/index/keyword"
	"github.com/toolsift/toolsift/core/internal/index/numbering"
	"github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/pace"
	"github.com/toolsift/toolsift/core/internal/section"
)

const (
	// A smaller index is built again at each update, which costs it little.
	minSegmentedRecords = 2000
	// Searches slow down as updates break up the runs of records, so they must be this long on average.
	minMeanRun = 16
	// An update builds the smallest segments again with its own only once there are this many.
	usualSegments = 5
	// maxSegmentedSize leaves room for the segments to grow as they are merged.
	maxSegmentedSize = section.MaxSize / 4
)

// update is what a draft knows of the index that it changes. The draft takes out each server that a change
// touches, and builds those into a new segment. The other servers stay in theirs.
type update struct {
	base  *Index
	taken []taken // from each segment
	err   error   // the first record that couldn't be read
}

// taken is some servers of a segment, and their records by their numbers in it.
type taken struct {
	servers map[uint32]bool
	locals  []uint32
}

// StartUpdate is AddIndex for an empty draft of the index's own model, after which Build costs in proportion to
// the change. It reports whether the index allows that. One with documents doesn't, since the types of their
// fields depend on all of them.
func (d *Draft) StartUpdate(ix *Index) bool {
	first := &ix.segments[0]
	hasCounts := first.keywords.TakesUpdates() && len(first.vectorSum) == ix.Dims
	if !hasCounts || ix.ToolCount < max(ix.Len(), minSegmentedRecords) || ix.IsWhole() && !first.sourcesAgree() {
		return false
	}
	d.update = &update{base: ix}
	for range ix.segments {
		d.update.taken = append(d.update.taken, taken{servers: map[uint32]bool{}})
	}
	for _, source := range ix.Sources {
		d.sources[source.Label] = newSource(source.Label, source.Fields, 0)
		d.sources[source.Label].untaken = source.Records
	}
	return true
}

// remainder returns the segments that keep some record, and the edit that deletes the taken ones.
func (u *update) remainder(pacer *pace.Pacer) (segments []liveSegment, edit numbering.Edit) {
	for segment, s := range u.base.segments {
		locals := u.taken[segment].locals
		for _, local := range locals {
			edit.Deleted = append(edit.Deleted, u.base.order.Record(segment, int(local)))
		}
		edit.Places = append(edit.Places, len(segments))
		if len(locals) == s.records {
			continue
		}
		if len(locals) > 0 {
			u.subtract(&s, segment, pacer)
		}
		segments = append(segments, s)
	}
	order.Sort(edit.Deleted)
	return segments, edit
}

// subtract removes the taken records from a segment's counts. It reads them again to learn their words.
func (u *update) subtract(s *liveSegment, segment int, pacer *pace.Pacer) {
	terms, locals := keyword.NewBuilder(), u.taken[segment].locals
	s.servers -= len(u.taken[segment].servers)
	s.records, s.vectorSum = s.records-len(locals), slices.Clone(s.vectorSum)
	for _, local := range locals {
		record, _ := u.base.Record(u.base.order.Record(segment, int(local))) // takeServer has checked it
		view := record.View()
		addTerms(terms, &record, s.labelOf(s.serverOf[local]), &view, len(u.base.Sources) > 1)
		s.tokenSum -= int(s.tokens[local])
		if len(s.vectorSum) > 0 {
			s.vectors.AddExactly(s.vectorSum, int(local), -1)
		}
		pacer.Add(len(record.JSON))
	}
	s.keywords = s.keywords.Without(terms)
}

// buildUpdate builds the draft's entries into a segment, beside those that stay.
func (d *Draft) buildUpdate(step Step) (*Index, error) {
	u := d.update
	d.takeAffected()
	if u.err != nil {
		return nil, u.err
	}
	var segments []liveSegment
	var edit numbering.Edit
	at := progress{step: step, total: max(d.entryCount(), 1)}
	err := pace.Run(at.report, func(pacer *pace.Pacer) error {
		segments, edit = u.remainder(pacer)
		return nil
	})
	if err != nil {
		return nil, err
	} else if len(segments) == 0 {
		return d.buildFile(surroundings{}, step)
	}
	rest := surroundings{records: u.base.Len() - len(edit.Deleted), dims: u.base.Dims}
	sources := d.describeSources() // before the build uses the entries up
	added, err := d.buildFile(rest, step)
	if err != nil {
		return nil, err
	}
	if added.Len() > 0 {
		segments = append(segments, added.segments[0])
	}
	edit.Added, edit.Segments = u.base.placesOf(added), len(segments)
	ix, err := u.join(sources, segments, u.base.order.Apply(edit))
	if err == nil && ix.Len() < minMeanRun*len(ix.order.Runs) {
		return ix.Compact()
	}
	return ix, err
}

// placesOf returns, for each record of another index, the record of ix that it would go before.
func (ix *Index) placesOf(other *Index) []int {
	places := make([]int, other.Len())
	for i := range places {
		place, end := ix.WithID(other.IDs.At(i))
		for place < end && strings.Compare(ix.SourceOf(place), other.SourceOf(i)) < 0 {
			place++
		}
		places[i] = place
	}
	return places
}

// describeSources leaves out the format of a source that the update has taken only a part of.
func (d *Draft) describeSources() (sources []Source) {
	before := d.update.base.Sources
	for _, label := range order.Keys(d.sources) {
		source := d.sources[label]
		own := Source{Label: label, Records: source.untaken + len(source.entries), Fields: source.fields.Given}
		at, found := findSource(before, label)
		if source.untaken == 0 {
			own.Format = source.format(nil)
		} else if found && len(source.entries) == 0 && before[at].Records == own.Records {
			own.Format = before[at].Format
		}
		sources = append(sources, own)
	}
	return sources
}

func (u *update) join(sources []Source, segments []liveSegment, numbers *numbering.Numbering) (ix *Index, err error) {
	ix = join(u.base.Meta, segments, numbers)
	ix.ToolCount, ix.Centroid, ix.Sources = ix.Len(), centroidOf(ix.vectorSum(), ix.Len()), sources
	for i := range sources {
		if sources[i].Format == "" {
			sources[i].Format, err = ix.formatOf(sources[i].Label)
		}
		if err != nil {
			return nil, err
		}
	}
	empty, _ := new(section.Writer).Bytes(Format)
	ix.Learned, err = Format.Open(empty)
	return ix, err
}

// formatOf returns the format of a source's first record.
func (ix *Index) formatOf(label string) (string, error) {
	first := 0
	for first < ix.Len()-1 && ix.SourceOf(first) != label {
		first++
	}
	record, err := ix.Record(first)
	if err != nil {
		return "", err
	}
	return record.Format(), nil
}
