package core

import (
	"cmp"
	"context"
	"slices"

	"github.com/toolsift/toolsift/core/internal/agent/policy"
	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/pace"
	"github.com/toolsift/toolsift/core/internal/search/align"
)

// Source is a catalog, a corpus or a .sift file, recognised by its content. YAML must be turned
// into JSON first. A .sift file brings all of its own sources, and its policy.
type Source struct {
	// Label names the source in hits and errors. A file's base name is a good one.
	Label string `json:"label"`
	Data  []byte `json:"-"`
	// Path is where the file lies, with slashes; without it the label serves. An OpenAPI document's
	// $refs find the other sources by it, which then are parts of that document and no sources.
	Path string `json:"path,omitempty"`
	// Parts has the JSON files that an OpenAPI document refers to, by their paths from its folder.
	// [FindParts] gathers them.
	Parts map[string][]byte `json:"parts,omitempty"`
	// Kind says what the records are, where the content leaves doubt.
	Kind Kind `json:"kind,omitempty"`
	// Types gives documents' fields their types, by name, in place of inferring them: number, date,
	// boolean, keyword, list or text. A form can follow: number:comma or number:point for the decimal
	// mark, date:dmy, date:mdy or date:serial, and list:SEPARATOR.
	Types map[string]string `json:"types,omitempty"`
	// Vectors gives each record's vector by its id, for an index with no model. A record's own
	// "vector" field does the same.
	Vectors map[string][]float32 `json:"vectors,omitempty"`
}

// Progress tells how far long work is.
type Progress struct {
	Stage string `json:"stage"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

// BuildOptions says what to build.
type BuildOptions struct {
	Sources []Source `json:"sources"`
	// Model embeds the records; package fastmodel has the default. With nil the index has keywords
	// only, or the caller's vectors.
	Model *Model `json:"-"`
	// DropVectors leaves out the records' own "vector" fields, as for an index that only lists the
	// passages for an embedder.
	DropVectors bool `json:"dropVectors,omitempty"`
	// OnProgress, if set, is called between bounded steps of the work.
	OnProgress func(Progress) `json:"-"`
}

// Build makes an index. The same sources and model give the same bytes, in any order and on any
// host. A catalog replaces the source of the same label in a .sift file that is given with it.
func Build(ctx context.Context, options BuildOptions) (*Index, error) {
	if err := options.Model.checkEmbeds(); err != nil {
		return nil, err
	}
	draft := index.NewDraft(options.Model.inner())
	draft.DropVectors = options.DropVectors
	var catalogs []Source
	var policies []*align.Policy
	var agents []*policy.Model
	labels := map[string]bool{}
	for _, source := range options.Sources {
		if !IsIndex(source.Data) {
			catalogs = append(catalogs, source)
			continue
		}
		stored, err := index.OpenRecords(source.Data)
		if err != nil {
			return nil, fault.In(source.Label, err)
		}
		for _, own := range stored.Sources {
			if labels[own.Label] {
				return nil, fault.In(source.Label, fault.Invalid.Errorf("another index also has a source %q", own.Label))
			}
			labels[own.Label] = true
		}
		rewriting, err := align.Get(stored)
		weights, agentErr := policy.Get(stored)
		if err = cmp.Or(err, agentErr, addIndex(ctx, draft, stored, options.OnProgress)); err != nil {
			return nil, fault.In(source.Label, err)
		}
		if rewriting != nil {
			policies = append(policies, rewriting)
		}
		if weights != nil {
			agents = append(agents, weights)
		}
	}
	if n := max(len(policies), len(agents)); n > 1 {
		return nil, fault.Invalid.Errorf("%d of the indexes have a policy, and an index holds one; remove the others, then teach it all their examples", n)
	}
	for _, source := range catalogs {
		if labels[source.Label] {
			draft.Warnings = append(draft.Warnings, source.Label+": it replaces the index's source of this label")
		}
	}
	return apply(ctx, draft, options.Model, learned{cmp.Or(policies...), cmp.Or(agents...)}, Change{Replace: catalogs, OnProgress: options.OnProgress})
}

// Change is one atomic update of an index. Removals come first.
type Change struct {
	// Replace adds sources, each in place of any with its label.
	Replace []Source `json:"replace,omitempty"`
	// Upsert adds records to the source with each label, in place of any with their ids.
	Upsert        []Source `json:"upsert,omitempty"`
	Remove        []Key    `json:"remove,omitempty"`
	RemoveSources []string `json:"removeSources,omitempty"`
	// OnProgress, if set, is called between bounded steps of the work.
	OnProgress func(Progress) `json:"-"`
}

// Update returns the index with a change made, and leaves ix as it is. The results are those of a
// new build. Among 2,000 tools or more, it costs in proportion to the groups that the change touches. Any
// other index is built again, but for the vectors that it has, so gather changes of documents into one call.
func (ix *Index) Update(ctx context.Context, change Change) (*Index, error) {
	if err := ix.needModel("updated"); err != nil {
		return nil, err
	}
	draft := index.NewDraft(ix.model.inner())
	if !draft.StartUpdate(ix.index) {
		if err := addIndex(ctx, draft, ix.index, change.OnProgress); err != nil {
			return nil, err
		}
	}
	return apply(ctx, draft, ix.model, learned{ix.policy, ix.agent}, change)
}

func addIndex(ctx context.Context, draft *index.Draft, stored *index.Index, onProgress func(Progress)) error {
	reading := stepper(ctx, "reading", onProgress)
	return pace.Run(func() error { return reading(0, 1) }, func(pacer *pace.Pacer) error { return draft.AddIndex(stored, pacer) })
}

func (ix *Index) needModel(to string) error {
	if ix.index.Model != "" && ix.model == nil {
		return fault.Mismatch.Errorf("the index needs its model, %s, to be %s", ix.index.Model, to)
	}
	return nil
}

// learned is what an index keeps through a change.
type learned struct {
	policy *align.Policy
	agent  *policy.Model
}

func apply(ctx context.Context, draft *index.Draft, model *Model, kept learned, change Change) (*Index, error) {
	for _, key := range change.Remove {
		if err := draft.Remove(key.Source, key.ID); err != nil {
			return nil, err
		}
	}
	for _, label := range change.RemoveSources {
		if err := draft.RemoveSource(label); err != nil {
			return nil, err
		}
	}
	replace, warnings := assemble(change.Replace)
	upsert, more := assemble(change.Upsert)
	draft.Warnings = slices.Concat(draft.Warnings, warnings, more)
	sources, labels := slices.Concat(replace, upsert), map[string]bool{}
	reading := stepper(ctx, "reading", change.OnProgress)
	for i, source := range sources {
		if err := reading(i, len(sources)); err != nil {
			return nil, err
		}
		if labels[source.Label] {
			return nil, fault.Invalid.Errorf("two sources have the label %q; give one another", source.Label)
		}
		labels[source.Label] = true
		report := func() error { return reading(i, len(sources)) }
		err := pace.Run(report, func(pacer *pace.Pacer) error { return add(draft, source, i >= len(replace), pacer) })
		if err != nil {
			return nil, fault.In(source.Label, err)
		}
	}
	change.Replace, change.Upsert = nil, nil // a table's text is no longer needed
	built, err := draft.Build(stepper(ctx, "indexing", change.OnProgress))
	if err == nil && kept.policy != nil {
		built, err = target(ctx, built, model, change.OnProgress).Carry(kept.policy)
	}
	if err == nil && kept.agent != nil {
		built, err = policy.Put(built, kept.agent)
	}
	if err != nil {
		return nil, err
	}
	ix, err := newIndex(built, model)
	if err == nil {
		ix.warnings = draft.Warnings
	}
	return ix, err
}

func add(draft *index.Draft, source Source, merge bool, pacer *pace.Pacer) error {
	kind, err := source.Kind.inner()
	switch {
	case err != nil:
		return err
	case IsIndex(source.Data):
		return fault.Invalid.Errorf("an update takes catalogs; to merge indexes, build one from both")
	}
	file := source.file()
	file.Pacer = pacer
	return draft.Add(index.Input{File: file, Kind: kind, Vectors: source.Vectors, Fields: source.Types, Merge: merge})
}

// stepper returns the progress callback of one stage. The callback returns ctx's error, which stops the work.
func stepper(ctx context.Context, stage string, onProgress func(Progress)) func(done, total int) error {
	return func(done, total int) error {
		if onProgress != nil {
			onProgress(Progress{stage, done, total})
		}
		return ctx.Err()
	}
}
