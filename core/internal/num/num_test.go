package num

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestExpAndLogMatchTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64Range(-600, 600).Draw(t, "x")
		if y := math.Exp(x); math.Abs(Exp(x)/y-1) > 1e-12 || math.Abs(Log(y)-x) > 1e-12 {
			t.Fatalf("Exp(%v) = %v and Log(%v) = %v", x, Exp(x), y, Log(y))
		}
	})
}
