package policy

import (
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/section"
)

// Get returns the weights that an index has been trained to, or nil.
func Get(ix *index.Index) (*Model, error) {
	f := ix.Learned
	if _, found := f.Find("AKEY"); !found {
		return nil, nil
	}
	names := f.GetStrings("AKEY", section.AnyLength)
	named := map[string]float32{}
	for i, value := range section.Get[float32](f, "AVAL", names.Len()) {
		named[names.At(i)] = value
	}
	m, err := New(named)
	f.Check(err == nil, "AVAL")
	return m, f.Err()
}

// Put returns an index with a model, or with none if that is nil.
func Put(ix *index.Index, m *Model) (*index.Index, error) {
	return ix.With(index.AgentPolicyPrefix, func(w *section.Writer) {
		if m == nil {
			return
		}
		named := m.Weights()
		names := order.Keys(named)
		values := make([]float32, len(names))
		for i, name := range names {
			values[i] = named[name]
		}
		w.PutStrings("AKEY", len(names), func(i int) string { return names[i] })
		section.Put(w, "AVAL", values)
	})
}
