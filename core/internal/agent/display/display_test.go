package display

import "testing"

func TestText(t *testing.T) {
	for _, c := range []struct {
		values []any
		groups map[string]any
		want   string
	}{
		{nil, nil, ""},
		{[]any{2024.0, 1.299, 120002.01}, nil, "2024\n1.299\n120002.01"},
		{[]any{100.0 / 3, -2.0 / 3, 0.000123456, 4.999999}, nil, "33.33\n-0.667\n0.000123\n5"},
		{[]any{"two\nlines\tand a tab"}, nil, "two lines and a tab"},
		{[]any{9.0, 2.0 / 3}, map[string]any{"Ann": 2.0 / 3, "Bob\tB": 9.0}, "Bob B\t9\nAnn\t0.667"},
		{[]any{5.0, 7.0, 5.0}, map[string]any{"2024-01": 5.0, "2024-02": 7.0, "2024-03": 5.0}, "2024-01\t5\n2024-02\t7\n2024-03\t5"},
	} {
		if got := Text(c.values, c.groups); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
