package apis

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestASecretIsHiddenHoweverJSONSpellsIt(t *testing.T) {
	for _, spelling := range []string{`abc/def+gh=`, `abc\/def+gh=`, `abc/def\u002Bgh=`, `abc/def+gh\u003d`} {
		response := &http.Response{Body: io.NopCloser(strings.NewReader(`"` + spelling + `"`))}
		got, err := readReply(response, 6, []string{"abc/def+gh="})
		if err != nil || got.Body != `"*****` {
			t.Errorf("%s became %s, %v", spelling, got.Body, err)
		}
	}
}
