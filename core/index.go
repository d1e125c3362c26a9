package core

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/toolsift/toolsift/core/internal/agent"
	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/search/align"
)

// Index is a searchable set of tools and documents. It never changes, and is safe for concurrent use.
type Index struct {
	index     *index.Index
	model     *Model
	policy    *align.Policy // what Align learned, or nil
	agent     *policy.Model // what Train learned, or nil
	warnings  []string
	asker     *agent.Agent
	searchers sync.Pool
}

// IsIndex reports whether data starts as a .sift file does.
func IsIndex(data []byte) bool { return index.Format.Holds(data) }

// Open opens a .sift file. The Index keeps data, which must not change.
//
// The model must be the one that built the index. With nil, an index that has a model can be
// inspected and searched in [ModeKeyword] only; [Info] tells which model it wants.
//
// An index that another release's fast or precise model built is embedded again, and keeps all that it
// has learned. That takes as long as a build, so save [Index.Bytes] to do it only once.
func Open(data []byte, model *Model) (*Index, error) {
	ix, err := index.Open(data)
	if err = cmp.Or(err, model.checkEmbeds()); err != nil {
		return nil, err
	}
	switch {
	case model.inner() == nil:
		model = nil
	case ix.Model == "":
		return nil, fault.Mismatch.Errorf("the index was built with no model, not with %s; open it with none, or build it again", model.model.Name)
	case model.model.Replaces(ix.Model, ix.Fingerprint):
		return embedAgain(data, model)
	case ix.Fingerprint != model.model.Fingerprint || ix.Dims != model.model.Dims:
		return nil, fault.Mismatch.Errorf("the index was built with the model %s (%s), not with %s (%s); use that model, or build it again",
			ix.Model, ix.Fingerprint, model.model.Name, model.model.Fingerprint)
	}
	return newIndex(ix, model)
}

// ModelOf tells which model a .sift file was built with, in less time than opening it takes. It returns nil if the
// file has no vectors, or the caller's own.
func ModelOf(data []byte) (*ModelInfo, error) {
	meta, err := index.MetaOf(data)
	return modelInfoOf(&meta), err
}

func modelInfoOf(meta *index.Meta) *ModelInfo {
	if meta.Model == "" {
		return nil
	}
	return &ModelInfo{Name: meta.Model, Fingerprint: meta.Fingerprint, Dims: meta.Dims}
}

func embedAgain(data []byte, model *Model) (*Index, error) {
	ix, err := Build(context.Background(), BuildOptions{Sources: []Source{{Label: "index", Data: data}}, Model: model})
	if err == nil {
		ix.warnings = append(ix.warnings, "another release's "+model.model.Name+" model built the index, so it has been embedded again")
	}
	return ix, err
}

func newIndex(ix *index.Index, model *Model) (*Index, error) {
	rewriting, err := align.Get(ix)
	if err != nil {
		return nil, err
	}
	opened := &Index{index: ix, model: model, policy: rewriting, asker: agent.New(ix, model.inner())}
	if opened.agent, err = policy.Get(ix); err != nil {
		return nil, err
	}
	return opened, nil
}

// derived opens an index that was made from ix, with ix's model. It passes on the error of making it.
func (ix *Index) derived(changed *index.Index, err error) (*Index, error) {
	if err != nil {
		return nil, err
	}
	return newIndex(changed, ix.model)
}

// Bytes returns the index as a .sift file. The caller must not change it. After an [Index.Update], each call
// writes the file anew; [Index.Compact] does that once.
func (ix *Index) Bytes() []byte { return ix.index.Bytes() }

// Compact returns the index with its updates merged into one file. It gives the same results, a little faster,
// and frees the memory of deleted records. It takes about a tenth of a build's time.
func (ix *Index) Compact() (*Index, error) {
	if ix.index.IsWhole() {
		return ix, nil
	}
	whole, err := ix.derived(ix.index.Compact())
	if err == nil {
		whole.warnings = ix.warnings
	}
	return whole, err
}

// Model returns the model that the index was built or opened with, or nil.
func (ix *Index) Model() *Model { return ix.model }

// Info describes an index.
type Info struct {
	Tools     int          `json:"tools"`
	Documents int          `json:"documents"`
	Tokens    int          `json:"tokens"`  // the sum of every record's EstimateTokens
	Dims      int          `json:"dims"`    // 0 if the index has no vectors
	Model     *ModelInfo   `json:"model"`   // nil if it has none, or the caller's own
	Policy    *PolicyInfo  `json:"policy"`  // nil if it hasn't been aligned
	Trained   bool         `json:"trained"` // it has its own weights for the agent
	Bytes     int          `json:"bytes"`   // of its file; an estimate after an Update, until a Compact
	Sources   []SourceInfo `json:"sources"`
	// Warnings are what the Build or Update that made this value noticed. They aren't stored.
	// Open leaves one only if it embedded the index again.
	Warnings []string `json:"warnings,omitempty"`
}

// SourceInfo describes one source of an index.
type SourceInfo struct {
	Label   string `json:"label"`
	Format  string `json:"format"`
	Records int    `json:"records"`
}

// Info describes the index.
func (ix *Index) Info() Info {
	in := ix.index
	info := Info{
		Tools: in.ToolCount, Documents: in.Len() - in.ToolCount, Tokens: in.TotalTokens(),
		Dims: in.Dims, Bytes: in.Size(), Sources: []SourceInfo{}, Warnings: ix.warnings, Trained: ix.agent != nil,
	}
	info.Model = modelInfoOf(&in.Meta)
	if ix.policy != nil {
		info.Policy = new(PolicyInfo)
		info.Policy.Examples, info.Policy.Usable, info.Policy.Weights = ix.policy.Size()
	}
	for _, source := range in.Sources {
		info.Sources = append(info.Sources, SourceInfo{source.Label, source.Format, source.Records})
	}
	return info
}

// Kind is the kind of a record.
type Kind string

// The kinds of record.
const (
	KindTool     Kind = "tool"
	KindDocument Kind = "document"
)

var kindNames = [...]Kind{catalog.Auto: "", catalog.Tool: KindTool, catalog.Document: KindDocument}

func (k Kind) inner() (catalog.Kind, error) {
	kind := slices.Index(kindNames[:], k)
	if kind < 0 {
		return 0, fault.Invalid.Errorf("the kind %.40q is neither %q nor %q", k, KindTool, KindDocument)
	}
	return catalog.Kind(kind), nil
}

// Key names a record. Where a Key is an argument, Source may be empty if only one source has the ID.
type Key struct {
	ID     string `json:"id"`
	Source string `json:"source"`
}

// Record is a tool or a document.
type Record struct {
	Key
	Name  string `json:"name"`
	Group string `json:"group"` // the record's own, or else its source's label without the extension
	Kind  Kind   `json:"kind"`
	// JSON is the record as it came, in compact form. An OpenAPI operation is a tool made from it.
	JSON RawJSON `json:"record"`
}

// RawJSON is the text of a JSON value. It is encoded as that value, not as a string.
type RawJSON string

// MarshalJSON returns the text.
func (r RawJSON) MarshalJSON() ([]byte, error) {
	if r == "" {
		return []byte("null"), nil
	}
	return []byte(r), nil
}

// UnmarshalJSON keeps the text.
func (r *RawJSON) UnmarshalJSON(data []byte) error {
	*r = RawJSON(data)
	return nil
}

// Description returns what a tool says of itself, or the prose of a document.
func (r Record) Description() string { return r.inner().Description() }

// EstimateTokens returns what the record costs in a prompt, at four bytes a token. It counts a tool's name,
// description and input schema, and a document's fields without any vector, icons or _meta.
func (r Record) EstimateTokens() int { return r.inner().Tokens() }

func (r Record) inner() *catalog.Record {
	record := &catalog.Record{Kind: catalog.Tool, Name: r.Name, JSON: string(r.JSON)}
	if r.Kind == KindDocument {
		record.Kind = catalog.Document
	}
	return record
}

func (ix *Index) record(i int) (Record, error) {
	stored, err := ix.index.Record(i)
	source, group := ix.index.Server(ix.index.ServerOf(int32(i)))
	return Record{Key{stored.ID, source}, stored.Name, group, kindNames[stored.Kind], RawJSON(stored.JSON)}, err
}

func (ix *Index) key(i int) Key { return Key{ix.index.IDs.At(i), ix.index.SourceOf(i)} }

// Get returns one record.
func (ix *Index) Get(key Key) (Record, error) {
	found := -1
	for i, end := ix.index.WithID(key.ID); i < end; i++ {
		if key.Source != "" && key.Source != ix.index.SourceOf(i) {
			continue
		}
		if found >= 0 {
			return Record{}, fault.Invalid.Errorf("the id %q is in both %q and %q; name one source", key.ID, ix.index.SourceOf(found), ix.index.SourceOf(i))
		}
		found = i
	}
	if found < 0 {
		return Record{}, fault.In(key.Source, fault.NotFound.Errorf("there is no record with the id %q", key.ID))
	}
	return ix.record(found)
}

// List returns up to limit records from offset on, in order of id and then source. A limit of 0 means all.
func (ix *Index) List(offset, limit int) ([]Record, error) {
	if offset < 0 || limit < 0 {
		return nil, fault.Invalid.Errorf("the offset and the limit can't be negative")
	}
	records := []Record{}
	for i := offset; i < ix.index.Len() && (limit == 0 || len(records) < limit); i++ {
		record, err := ix.record(i)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}
