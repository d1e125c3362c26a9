package reward

import (
	"math"
	"testing"
)

func TestRewards(t *testing.T) {
	for _, c := range []struct {
		answer, want string
		exact        bool
		f1           float64
	}{
		{`3.004`, `3`, true, 1}, {`"1,200"`, `1200`, true, 1}, {`4`, `3`, false, 0}, {`null`, `0`, false, 0}, {`null`, `null`, true, 1},
		{`"The Old Mill"`, `"old mill"`, true, 1}, {`"mill"`, `"old mill pond"`, false, 0.5}, {`["b","a"]`, `["a","b"]`, false, 0.5}, {`"a"`, `["a"]`, true, 1},
	} {
		r := Score(c.answer, c.want, []int32{1, 9, 8}, []int32{1}, freeCalls+2)
		if r.Exact != c.exact || r.AnswerF1 != c.f1 || math.Abs(r.Total-(c.f1+0.5-0.1)) > 1e-9 {
			t.Errorf("%s for %s earns %+v", c.answer, c.want, r)
		}
	}
}
