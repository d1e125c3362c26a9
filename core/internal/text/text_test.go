package text

import (
	"strings"
	"testing"
)

func TestScan(t *testing.T) {
	for s, want := range map[string]string{
		"getHTTPUrls2":     "get http urls 2 gethttpurls2",
		"list_s3_buckets":  "list s 3 s3 buckets lists3buckets",
		"userIDs, mcp__x.": "user ids userids mcp x mcpx",
		"Ana’s Café ﬁle":   "ana cafe file",
		"天気は ｶﾞ":           "天 天気 気 気は ガ",
		"हिन्दी":           "हिन्दी",
	} {
		var got []string
		for _, token := range Scan(nil, Fold(s)) {
			got = append(got, token.Text)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gave %q, want %q", s, got, want)
		}
	}
}

func TestFirmBreaks(t *testing.T) {
	for s, want := range map[string]string{
		"Find salt and pepper, oil and send it. Thanks": "send thanks",
		"ask Dr. Lee about v1.2 of a.txt then leave":    "then",
		"one\ntwo; three": "two three",
	} {
		var got []string
		tokens := Scan(nil, s)
		for i, token := range tokens {
			if BreakBefore(s, tokens, i) == FirmBreak {
				got = append(got, token.Text)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q breaks before %q, want %q", s, got, want)
		}
	}
}

func TestGivesID(t *testing.T) {
	for s, want := range map[string]bool{
		"its id, please": false, "the id of it": false, "find the id. Then 3": false,
		"id 42": true, "ID: 'abc'": true, "id a1": true, "refund inv_123": true,
	} {
		tokens, got := Scan(nil, s), false
		for i := 1; i < len(tokens); i++ {
			got = got || GivesID(s, tokens, i)
		}
		if got != want {
			t.Errorf("%q: got %v", s, got)
		}
	}
}
