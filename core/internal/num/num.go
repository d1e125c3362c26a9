// Package num has the maths that must give the same bits on every host. The standard library's
// Exp and Log don't, and arm64 fuses a product into a sum unless the product is converted first.
package num

import "math"

// Mul is a product that no compiler fuses into a following sum.
func Mul[F float32 | float64](a, b F) F { return F(a * b) } //nolint:unconvert // the conversion is the point

// Exp returns e**x, to about 14 digits.
func Exp(x float64) float64 {
	x = max(-700, min(x, 700))
	k := math.Floor(Mul(x, math.Log2E) + 0.5)
	r := x - Mul(k, math.Ln2)
	sum := 1.0
	for n := 13.0; n > 0; n-- {
		sum = 1 + Mul(sum, r/n)
	}
	return math.Ldexp(sum, int(k))
}

// Log returns the natural logarithm of x > 0, to about 14 digits.
func Log(x float64) float64 {
	m, k := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, k = m+m, k-1
	}
	s := (m - 1) / (m + 1)
	sum := 0.0
	for n := 19.0; n > 0; n -= 2 {
		sum = 1/n + Mul(sum, s*s)
	}
	return Mul(s+s, sum) + Mul(float64(k), math.Ln2)
}

// Sigmoid returns 1/(1+e**-x).
func Sigmoid(x float64) float64 { return 1 / (1 + Exp(-x)) }

// Round returns the nearest integer, ties to even. It is one instruction in WebAssembly.
func Round(x float32) int32 { return int32(math.RoundToEven(float64(x))) }

// Finite reports whether every value is a number of ordinary size.
func Finite(values []float32) bool {
	for _, v := range values {
		if !(v >= -math.MaxFloat32 && v <= math.MaxFloat32) {
			return false
		}
	}
	return true
}

// Zeroed returns buffer with length n and every element zero, reusing its memory where it can.
func Zeroed[T any](buffer []T, n int) []T {
	if cap(buffer) < n {
		return make([]T, n)
	}
	buffer = buffer[:n]
	clear(buffer)
	return buffer
}

// Larger is max without its handling of NaN, which in WebAssembly costs a call.
func Larger(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}
