package index

import (
	"cmp"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/pace"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// Draft is the content of an index that is yet to be built.
type Draft struct {
	Warnings    []string
	DropVectors bool // ignore the vectors that records have in a field
	model       *embed.Model
	sources     map[string]*draftSource
	dims        int     // the size of the caller's vectors
	update      *update // nil if the draft has every record
}

type draftSource struct {
	label   string
	fields  field.Source
	entries map[string]*entry // by id
	untaken int               // how many more an update has left in its index
}

func newSource(label string, types map[string]string, records int) *draftSource {
	return &draftSource{label: label, fields: field.Source{Label: label, Given: types}, entries: make(map[string]*entry, records)}
}

type entry struct {
	catalog.Record
	source *draftSource
	given  []float32 // the caller's vector
	stored *Index    // an index that already has its vectors, or nil
	row    int       // its number in stored
}

// NewDraft returns an empty draft. With no model, the records may bring their own vectors.
func NewDraft(model *embed.Model) *Draft {
	return &Draft{model: model, sources: map[string]*draftSource{}}
}

// AddIndex takes the sources of an index, in place of any with the same labels. It keeps their
// vectors if the draft's model made them.
func (d *Draft) AddIndex(ix *Index, pacer *pace.Pacer) error {
	sameModel := ix.Model == ""
	if d.model != nil {
		sameModel = d.model.Fingerprint == ix.Fingerprint
	}
	reusable := sameModel && ix.Dims > 0
	for _, source := range ix.Sources {
		d.sources[source.Label] = newSource(source.Label, source.Fields, 0)
	}
	entries := make([]entry, ix.Len())
	for i := range entries {
		record, err := ix.Record(i)
		if err != nil {
			return err
		}
		pacer.Add(len(record.JSON))
		e := &entries[i]
		*e = entry{Record: record, source: d.sources[ix.SourceOf(i)], row: i}
		if reusable {
			e.stored = ix
		}
		e.source.entries[e.ID] = e
	}
	return nil
}

// Input is one source's bytes, and how to take them.
type Input struct {
	catalog.File
	Kind    catalog.Kind
	Vectors map[string][]float32 // by id
	Fields  map[string]string    // types, by name
	Merge   bool                 // keep the records of this label that Data lacks
}

// Add reads a source.
func (d *Draft) Add(in Input) error {
	if in.Label == "" || len(in.Label) > catalog.MaxNameBytes || !utf8.ValidString(in.Label) {
		return fault.Invalid.Errorf("a source needs a label of 1 to %d bytes of UTF-8", catalog.MaxNameBytes)
	}
	if len(in.Vectors) > 0 && d.model != nil {
		return fault.Invalid.Errorf("vectors were given, but the index makes its own with the model %s", d.model.Name)
	}
	if err := field.Check(in.Fields); err != nil {
		return err
	}
	old, types := d.sources[in.Label], map[string]string{}
	if old != nil && in.Merge {
		maps.Copy(types, old.fields.Given)
	}
	maps.Copy(types, in.Fields)
	c, err := in.Read(in.Kind, types)
	if err != nil {
		return err
	}
	switch {
	case in.Merge && c.Numbered:
		return fault.Invalid.Errorf(`documents need an "id" to be added to a source, and no two the same; replace the whole source instead`)
	case in.Merge && old == nil:
		c.Warnings = append(c.Warnings, "the index had no source of this label, so it is a new one")
	}
	if in.Merge {
		d.takeAround(in.Label, c.Records)
	} else {
		d.takeSource(in.Label)
	}
	source := old
	if old == nil || !in.Merge {
		source = newSource(in.Label, types, len(c.Records))
	}
	source.fields.Given, source.fields.New = types, in.Fields
	entries, ignored := make([]entry, len(c.Records)), false
	for i := range entries {
		in.Pacer.Add(pace.Item + len(c.Records[i].Vector))
		e := &entries[i]
		*e = entry{Record: c.Records[i], source: source, given: in.Vectors[c.Records[i].ID]}
		if d.model != nil {
			ignored = ignored || e.Vector != ""
		} else if err := d.takeVector(e); err != nil {
			return c.At(&e.Record, err)
		}
		if before := old.find(e.ID); before != nil && e.given == nil && before.JSON == e.JSON && before.Kind == e.Kind {
			e.stored, e.row = before.stored, before.row
		}
		source.entries[e.ID] = e
	}
	for _, id := range order.Keys(in.Vectors) {
		if e := source.find(id); e == nil || e.given == nil {
			return fault.NotFound.Errorf("a vector was given for %.60q, which is not an id in this source", id)
		}
	}
	if ignored {
		c.Warnings = append(c.Warnings, "its records' own vectors are ignored; build with no model to use them")
	}
	for _, warning := range c.Warnings {
		d.Warnings = append(d.Warnings, in.Label+": "+warning)
	}
	d.sources[in.Label] = source
	return nil
}

func (s *draftSource) find(id string) *entry {
	if s == nil {
		return nil
	}
	return s.entries[id]
}

func (d *Draft) takeVector(e *entry) error {
	if e.Vector != "" {
		own, err := e.TakeVector()
		if err != nil {
			return err
		}
		if e.given == nil && !d.DropVectors {
			e.given = own
		}
	}
	if e.given == nil {
		return nil
	}
	d.dims = cmp.Or(d.dims, len(e.given))
	switch {
	case len(e.given) > vector.MaxDims:
		return fault.Limit.Errorf("the vector of %.60q has %d values, over the limit of %d", e.ID, len(e.given), vector.MaxDims)
	case len(e.given) != d.dims:
		return wrongSize(e, d.dims)
	case !num.Finite(e.given) || vector.Norm(e.given) == 0:
		return fault.Invalid.Errorf("the vector of %.60q must be finite and not all zeros", e.ID)
	}
	return nil
}

func (e *entry) dims() int {
	if e.stored != nil {
		return e.stored.Dims
	}
	return len(e.given)
}

func wrongSize(e *entry, dims int) error {
	return fault.Invalid.Errorf("the vector of %.60q has %d values, and the other records' have %d", e.ID, e.dims(), dims)
}

// RemoveSource removes a source and its records.
func (d *Draft) RemoveSource(label string) error {
	if d.sources[label] == nil {
		return fault.NotFound.Errorf("the index has no source %q", label)
	}
	d.takeSource(label)
	delete(d.sources, label)
	return nil
}

// Remove removes one record. The label may be empty if only one source has the id.
func (d *Draft) Remove(label, id string) error {
	d.takeHolders(label, id)
	var holders []string
	for _, source := range d.sources {
		if (label == "" || label == source.label) && source.find(id) != nil {
			holders = append(holders, source.label)
		}
	}
	switch len(holders) {
	case 0:
		return fault.In(label, fault.NotFound.Errorf("there is no record with the id %q", id))
	case 1:
		delete(d.sources[holders[0]].entries, id)
		return nil
	}
	slices.Sort(holders)
	return fault.Invalid.Errorf("the id %q is in the sources %q; name one", id, holders)
}
