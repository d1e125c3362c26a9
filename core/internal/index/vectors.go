package index

import (
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/core/internal/pace"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// vectorBuilder fills the matrices, and embeds the passages that need it in batches, on every core.
type vectorBuilder struct {
	model          *embed.Model
	matrix, chunks vector.Matrix
	chunkOf        []uint32
	waiting        []waitingPassage
	workers        []embed.Scratch
	spellings      text.Spellings
	pause          func() error
}

type waitingPassage struct {
	into    *vector.Matrix
	row     int
	passage embed.Passage
}

func newVectorBuilder(model *embed.Model, n, dims int, pause func() error) *vectorBuilder {
	return &vectorBuilder{
		model: model, matrix: vector.NewMatrix(n, dims), chunks: vector.NewMatrix(0, dims),
		workers: make([]embed.Scratch, runtime.GOMAXPROCS(0)), pause: pause,
	}
}

// add copies a record's vectors, or queues its text for embedding. It calls pause after each batch.
func (b *vectorBuilder) add(row int, e *entry, view catalog.View) error {
	switch {
	case e.stored != nil:
		e.stored.Vectors.copyTo(&b.matrix, row, e.row)
		for chunk, end := e.stored.ChunksOf(e.row); chunk < end; chunk++ {
			b.chunks.Copy(b.newChunk(row), &e.stored.Chunks, chunk)
		}
	case e.given != nil:
		b.matrix.Set(row, e.given)
	case b.model != nil:
		return b.queue(row, passageOf(e, view, &b.spellings))
	}
	return nil
}

func (b *vectorBuilder) queue(row int, passage embed.Passage) error {
	chunks := []string{passage.Text}
	if passage.IsDocument {
		chunks = text.Chunks(passage.Text)
	}
	for i, chunk := range chunks {
		next := waitingPassage{&b.matrix, row, passage}
		next.passage.Text = chunk
		if i > 0 {
			next.into, next.row = &b.chunks, b.newChunk(row)
		}
		b.waiting = append(b.waiting, next)
		if len(b.waiting) >= b.model.Batch()*len(b.workers) {
			b.flush()
			if err := b.pause(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *vectorBuilder) newChunk(record int) int {
	b.chunkOf = append(b.chunkOf, uint32(record))
	return b.chunks.AddRow()
}

func (b *vectorBuilder) flush() {
	var next atomic.Int64
	var running sync.WaitGroup
	for worker := range b.workers {
		running.Go(func() {
			out := make([]float32, b.matrix.Dims)
			for i := int(next.Add(1)) - 1; i < len(b.waiting); i = int(next.Add(1)) - 1 {
				b.model.EmbedPassage(&b.workers[worker], out, b.waiting[i].passage)
				b.waiting[i].into.Set(b.waiting[i].row, out)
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
	sum := make([]int64, b.matrix.Dims)
	for i := range b.matrix.Len() {
		w.Pacer.Add(pace.Item)
		b.matrix.AddExactly(sum, i, 1)
	}
	putVectors(w, &b.matrix, sum)
	if len(b.chunkOf) > 0 {
		section.Put(w, "CREC", b.chunkOf)
		b.chunks.Put(w, "CROW", "CSCL")
	}
}

func putVectors(w *section.Writer, matrix *vector.Matrix, sum []int64) {
	matrix.Put(w, "VROW", "VSCL")
	section.Put(w, "VMID", centroidOf(sum, matrix.Len()))
	section.Put(w, "VSUM", sum)
}

func centroidOf(sum []int64, records int) (centroid []float32) {
	for _, x := range sum {
		centroid = append(centroid, float32(float64(x)/vector.ExactUnit/float64(max(records, 1))))
	}
	return centroid
}

func passageOf(e *entry, view catalog.View, spellings *text.Spellings) embed.Passage {
	p := embed.Passage{Name: text.Spell(e.Name), Group: spellings.Spell(e.Group + " " + view.Category), Text: view.Description, IsDocument: e.Kind == catalog.Document}
	if e.Kind == catalog.Document {
		p.Name = e.Name
		if e.Name == e.ID {
			p.Name = ""
		}
	}
	if view.Title != "" {
		p.Text = view.Title + ". " + p.Text
	}
	if view.Path != e.Name {
		p.Route = text.Spell(view.Method + " " + view.Path)
	}
	p.Outputs = text.Spell(strings.Join(view.Outputs, " "))
	names, details := make([]string, 0, 8), make([]string, 0, 8)
	for _, param := range view.Params {
		if param.Name != "" {
			names = append(names, spellings.Spell(param.Name))
		}
		details = append(details, param.About)
	}
	p.Params, p.Details = strings.Join(names, " "), strings.Join(details, " ")
	return p
}
