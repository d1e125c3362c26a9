package index

import (
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/toolsift/toolsift/core/internal/catalog"
	"github.com/toolsift/toolsift/core/internal/embed"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// vectorBuilder fills the matrix, and embeds the records that need it in batches, on every core.
type vectorBuilder struct {
	model   *embed.Model
	matrix  vector.Matrix
	waiting []waitingRecord
	workers []embed.Scratch
}

type waitingRecord struct {
	row     int
	passage embed.Passage
}

func newVectorBuilder(model *embed.Model, n, dims int) *vectorBuilder {
	return &vectorBuilder{model: model, matrix: vector.NewMatrix(n, dims), workers: make([]embed.Scratch, runtime.GOMAXPROCS(0))}
}

// add reports whether it did a batch of work.
func (b *vectorBuilder) add(row int, e *entry, view catalog.View) bool {
	switch {
	case e.stored != nil:
		b.matrix.Copy(row, e.stored, e.row)
	case e.given != nil:
		b.matrix.Set(row, e.given)
	case b.model != nil:
		if b.waiting = append(b.waiting, waitingRecord{row, passageOf(e, view)}); len(b.waiting) >= b.model.Batch()*len(b.workers) {
			b.flush()
			return true
		}
	}
	return false
}

func (b *vectorBuilder) flush() {
	var next atomic.Int64
	var running sync.WaitGroup
	for worker := range b.workers {
		running.Go(func() {
			out := make([]float32, b.matrix.Dims)
			for i := int(next.Add(1)) - 1; i < len(b.waiting); i = int(next.Add(1)) - 1 {
				b.model.EmbedPassage(&b.workers[worker], out, b.waiting[i].passage)
				b.matrix.Set(b.waiting[i].row, out)
			}
		})
	}
	running.Wait()
	b.waiting = b.waiting[:0]
}

func (b *vectorBuilder) put(w *section.Writer) {
	if b.matrix.Dims == 0 {
		return
	}
	b.flush()
	centroid := make([]float32, b.matrix.Dims)
	for i := range b.matrix.Len() {
		b.matrix.AddTo(centroid, i, 1/float32(b.matrix.Len()))
	}
	b.matrix.Put(w, "VROW", "VSCL")
	section.Put(w, "VMID", centroid)
}

func passageOf(e *entry, view catalog.View) embed.Passage {
	p := embed.Passage{Name: text.Spell(e.Name), Group: text.Spell(e.Group + " " + view.Category), Text: view.Description, IsDocument: e.Kind == catalog.Document}
	if e.Kind == catalog.Document {
		if p.Name = e.Name; e.Name == e.ID {
			p.Name = ""
		}
	}
	if view.Title != "" {
		p.Text = view.Title + ". " + p.Text
	}
	var names, details []string
	for _, param := range view.Params {
		if param.Name != "" {
			names = append(names, text.Spell(param.Name))
		}
		details = append(details, param.About)
	}
	p.Params, p.Details = strings.Join(names, " "), strings.Join(details, " ")
	return p
}
