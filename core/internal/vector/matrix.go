// Package vector stores unit vectors as rows of int8 and scans them with SIMD kernels. The kernels
// sum integers, so every host gets the same scores.
package vector

import (
	"math"

	"github.com/toolsift/toolsift/core/internal/num"
	"github.com/toolsift/toolsift/core/internal/section"
)

const (
	// MaxDims is the longest vector that an index takes.
	MaxDims = 8192
	// Block is the number of values that kernels take at a time. Rows are padded to a multiple of it.
	Block = 32
	// A unit query at this scale can't overflow 32 bits against any row of MaxDims values.
	queryScale = 32767
)

// Stride returns the padded length of a row.
func Stride(dims int) int { return (dims + Block - 1) &^ (Block - 1) }

// Matrix is a list of quantised unit vectors.
type Matrix struct {
	Dims   int
	rows   []int8
	scales []float32
}

// NewMatrix returns n zero vectors.
func NewMatrix(n, dims int) Matrix {
	return Matrix{dims, make([]int8, n*Stride(dims)), make([]float32, n)}
}

// Len returns the number of rows.
func (m *Matrix) Len() int { return len(m.scales) }

// AddRow adds a zero vector, and returns its row.
func (m *Matrix) AddRow() int {
	m.rows, m.scales = append(m.rows, make([]int8, Stride(m.Dims))...), append(m.scales, 0)
	return m.Len() - 1
}

func (m *Matrix) row(i int) []int8 {
	stride := Stride(m.Dims)
	return m.rows[i*stride : (i+1)*stride]
}

// Set stores the direction of v in row i.
func (m *Matrix) Set(i int, v []float32) {
	var peak float32
	for _, x := range v {
		if size := float32(math.Abs(float64(x))); size > peak {
			peak = size
		}
	}
	if peak == 0 || peak > math.MaxFloat32 { // a damaged model's sums can overflow
		return
	}
	row, squares := m.row(i), int32(0)
	for j, x := range v {
		level := num.Round(x / peak * 127)
		row[j], squares = int8(level), squares+level*level
	}
	m.scales[i] = float32(1 / (math.Sqrt(float64(squares)) * queryScale))
}

// Copy sets row i to a row of another matrix of the same width.
func (m *Matrix) Copy(i int, from *Matrix, row int) {
	copy(m.row(i), from.row(row))
	m.scales[i] = from.scales[row]
}

// AddTo adds weight times row i to sum.
func (m *Matrix) AddTo(sum []float32, i int, weight float32) {
	scale := num.Mul(m.scales[i]*queryScale, weight)
	for j, level := range m.row(i)[:len(sum)] {
		sum[j] += num.Mul(float32(level), scale)
	}
}

// ExactUnit is what 1 is in the sums of AddExactly.
const ExactUnit = 1 << 32

// AddExactly adds sign times row i to sum, in integers. The order of the rows doesn't change their sum, and
// one can be taken out again.
func (m *Matrix) AddExactly(sum []int64, i int, sign int64) {
	scale := sign * int64(float64(m.scales[i])*(queryScale*ExactUnit))
	for j, level := range m.row(i)[:len(sum)] {
		sum[j] += int64(level) * scale
	}
}

// Query is a unit vector in the form that kernels take.
type Query []int16

// NewQuery quantises the direction of v, reusing the memory of q.
func NewQuery(q Query, v []float32) Query {
	q = num.Zeroed(q, Stride(len(v)))
	if norm := Norm(v); norm > 0 {
		scale := queryScale / norm
		for j, x := range v {
			q[j] = int16(math.RoundToEven(float64(x) * scale))
		}
	}
	return q
}

// RowAsQuery returns row i as a query, reusing the memory of q.
func (m *Matrix) RowAsQuery(q Query, i int) Query {
	q = num.Zeroed(q, Stride(m.Dims))
	// The scale is rounded down, so that no value can overflow.
	scale := int16(m.scales[i] * queryScale * queryScale)
	for j, level := range m.row(i) {
		q[j] = int16(level) * scale
	}
	return q
}

// Norm returns the length of v.
func Norm(v []float32) float64 { return math.Sqrt(Dot(v, v)) }

// Dot returns the dot product of two vectors of one length.
func Dot(a, b []float32) float64 {
	sum := 0.0
	for j, x := range a {
		sum += num.Mul(float64(x), float64(b[j]))
	}
	return sum
}

// Normalize scales v to length 1, unless it is zero.
func Normalize(v []float32) {
	if norm := Norm(v); norm > 0 {
		scale := 1 / norm
		for j, x := range v {
			v[j] = float32(float64(x) * scale)
		}
	}
}

// Scan writes the cosine of q with every row to out.
func (m *Matrix) Scan(q Query, out []float32) { m.ScanFrom(q, 0, out[:m.Len()]) }

// ScanFrom fills out with the cosines of q with the rows from first on.
func (m *Matrix) ScanFrom(q Query, first int, out []float32) {
	if end := first + len(out); end > first {
		scan(m.rows[first*len(q):end*len(q)], m.scales[first:end], q, out)
	}
}

// Cosine returns the cosine of q with row i.
func (m *Matrix) Cosine(q Query, i int) float32 {
	var out [1]float32
	scan(m.row(i)[:len(q)], m.scales[i:i+1], q, out[:])
	return out[0]
}

// Put adds the matrix to a file, under a tag for its rows and one for their scales.
func (m *Matrix) Put(w *section.Writer, rows, scales string) {
	section.Put(w, rows, m.rows)
	section.Put(w, scales, m.scales)
}

// Get returns a matrix of n rows that Put stored.
func Get(f *section.File, rows, scales string, n, dims int) Matrix {
	if !f.Check(dims > 0 && dims <= MaxDims, rows) {
		return Matrix{}
	}
	m := Matrix{dims, section.Get[int8](f, rows, n*Stride(dims)), section.Get[float32](f, scales, n)}
	for _, scale := range m.scales {
		f.Check(scale >= 0 && scale <= 1, scales)
	}
	return m
}
