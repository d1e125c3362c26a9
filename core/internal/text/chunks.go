package text

import "strings"

// A chunk is about what a small encoder reads at once. Text of up to two chunks stays whole.
const (
	chunkBytes = 1200
	wholeBytes = 2 * chunkBytes
)

// Chunks cuts long text at the ends of paragraphs, sentences or words. The chunks make up all of it.
func Chunks(s string) []string {
	if len(s) <= wholeBytes {
		return []string{s}
	}
	var chunks []string
	for len(s) > chunkBytes+chunkBytes/4 {
		chunk := Cut(s, chunkBytes)
		chunks, s = append(chunks, chunk), s[len(chunk):]
	}
	return append(chunks, s)
}

// Cut returns at most n bytes from the start of s, and ends at the best break in their second half.
func Cut(s string, n int) string {
	if len(s) <= n {
		return s
	}
	s = Clip(s, n)
	for _, mark := range [...]string{"\n\n", ". ", "。", "\n", " "} {
		if at := strings.LastIndex(s, mark); at >= n/2 {
			return s[:at+len(mark)]
		}
	}
	return s
}
