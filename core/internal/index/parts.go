package index

import (
	"github.com/toolsift/toolsift/core/internal/index/link"
	"github.com/toolsift/toolsift/core/internal/index/numbering"
	"github.com/toolsift/toolsift/core/internal/section"
	"github.com/toolsift/toolsift/core/internal/vector"
)

// Strings has one string for each record of an index.
type Strings struct {
	order *numbering.Numbering
	parts []section.Strings // by segment
}

// At returns a record's string.
func (s *Strings) At(record int) string {
	segment, local := s.order.Locate(record)
	return s.parts[segment].At(local)
}

// Vectors has one vector for each record of an index. Its methods are those of a [vector.Matrix].
type Vectors struct {
	order *numbering.Numbering
	parts []vector.Matrix
}

// Scan writes the cosine of q with every record to out.
func (v *Vectors) Scan(q vector.Query, out []float32) {
	for _, run := range v.order.Runs {
		v.parts[run.Segment].ScanFrom(q, run.Local, out[run.Start:][:run.Len])
	}
}

// Cosine returns the cosine of q with a record.
func (v *Vectors) Cosine(q vector.Query, record int) float32 {
	segment, local := v.order.Locate(record)
	return v.parts[segment].Cosine(q, local)
}

// RowAsQuery returns a record's vector as a query, reusing the memory of q.
func (v *Vectors) RowAsQuery(q vector.Query, record int) vector.Query {
	segment, local := v.order.Locate(record)
	return v.parts[segment].RowAsQuery(q, local)
}

// AddTo adds weight times a record's vector to sum.
func (v *Vectors) AddTo(sum []float32, record int, weight float32) {
	segment, local := v.order.Locate(record)
	v.parts[segment].AddTo(sum, local, weight)
}

func (v *Vectors) copyTo(to *vector.Matrix, row, record int) {
	segment, local := v.order.Locate(record)
	to.Copy(row, &v.parts[segment], local)
}

// Links has the prerequisites of each record of an index.
type Links struct {
	order *numbering.Numbering
	parts []*segment
}

// At returns a record's links.
func (l *Links) At(record int) []link.Link {
	segment, local := l.order.Locate(record)
	stored := l.parts[segment].links.At(local)
	if l.order.Whole {
		return stored
	}
	var links []link.Link
	for _, next := range stored {
		if supplier := l.order.Record(segment, int(next.Supplier())); supplier >= 0 {
			links = append(links, next.To(supplier))
		}
	}
	return links
}

// Supplied returns how many links lead to a record.
func (l *Links) Supplied(record int32) int {
	segment, local := l.order.Locate(int(record))
	return int(l.parts[segment].supplied()[local])
}
