package apis

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzAPIReplies checks that a model gets text, and never the credential.
func FuzzAPIReplies(f *testing.F) {
	const secret = "s3cret-key"
	f.Add(uint8(20), "the key is "+secret+" é", "/next?key="+secret)
	f.Add(uint8(3), "\xff\x00", "")
	f.Fuzz(func(t *testing.T, limit uint8, body, location string) {
		response := &http.Response{StatusCode: http.StatusFound, Header: http.Header{"Location": {location}}, Body: io.NopCloser(strings.NewReader(body))}
		got, err := readReply(response, int(limit), []string{secret})
		shown := got.Headers["location"] + "\n" + got.Body
		if err != nil || !utf8.ValidString(shown) || strings.Contains(shown, secret) {
			t.Fatalf("got %q: %v", shown, err)
		}
	})
}
