package vector

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func drawN[T any](t *rapid.T, of *rapid.Generator[T], n int) []T {
	return rapid.SliceOfN(of, n, n).Draw(t, "values")
}

func TestScanMatchesScalarTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, stride := rapid.IntRange(1, 11).Draw(t, "n"), Block*rapid.IntRange(1, 5).Draw(t, "blocks")
		rows, q := drawN(t, rapid.Int8(), n*stride), drawN(t, rapid.Int16(), stride)
		scales := drawN(t, rapid.Float32Range(0, 1), n)
		got, want := make([]float32, n+1), make([]float32, n+1)
		scan(rows, scales, q, got[:n])
		scanScalar(rows, scales, q, want[:n])
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAddCodesMatchesScalarTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		blocks := rapid.IntRange(1, 6).Draw(t, "blocks")
		codes, levels := drawN(t, rapid.Byte(), 16*blocks), [16]int8(drawN(t, rapid.Int8(), 16))
		weight := rapid.Int16().Draw(t, "weight")
		got := drawN(t, rapid.Int32(), Block*blocks+1)
		want := slices.Clone(got)
		AddCodes(got, codes, &levels, weight)
		addCodesScalar(want, codes, &levels, weight)
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestSkipMatchesScalarTwin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := drawN(t, rapid.Float32Range(-1, 0.5), rapid.IntRange(0, 100).Draw(t, "n"))
		if at := rapid.IntRange(0, 120).Draw(t, "at"); at < len(values) {
			values[at] = 0.75
		}
		floor := rapid.SampledFrom([]float32{-0.5, 0.5, 0.75}).Draw(t, "floor")
		if got, want := Skip(values, floor), SkipBlock*skipBlocksScalar(values, len(values)/SkipBlock, floor); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestQuantisedCosineIsCloseToExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dims := rapid.IntRange(1, 200).Draw(t, "dims")
		a, b := drawN(t, rapid.Float32Range(-9, 9), dims), drawN(t, rapid.Float32Range(-9, 9), dims)
		m := NewMatrix(1, dims)
		m.Set(0, a)
		want := 0.0
		if norms := Norm(a) * Norm(b); norms > 0 {
			want = Dot(a, b) / norms
		}
		if got := m.Cosine(NewQuery(nil, b), 0); math.Abs(float64(got)-want) > 0.02 {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestWidestVectorsDoNotOverflow(t *testing.T) {
	v := slices.Repeat([]float32{1}, MaxDims)
	m := NewMatrix(1, MaxDims)
	m.Set(0, v)
	if got := m.Cosine(NewQuery(nil, v), 0); math.Abs(float64(got)-1) > 0.001 {
		t.Fatalf("a vector has cosine %v with itself", got)
	}
}
