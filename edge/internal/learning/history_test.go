//go:build !js

package learning

import (
	"strings"
	"testing"
	"time"

	"github.com/toolsift/toolsift/core"
)

func TestWhichSearchACallIsPutDownTo(t *testing.T) {
	for script, want := range map[string]string{
		"call a":                               "",
		"search q a b; call b; call a; call b": "q=b q=a,b",
		"search q a; search r b; call a":       "q=a",
		"search q a; search r a; call a":       "r=a",
		"search q a; call x; call y":           "q=x",
		"call x; search q a; call x":           "",
		"search q a; wait; call a":             "",
		"search q a; follow-up r a; call a":    "",
	} {
		h, now := history{called: map[string]time.Time{}}, time.Now()
		var got []string
		for step := range strings.SplitSeq(script, "; ") {
			switch words := strings.Fields(step); words[0] {
			case "wait":
				now = now.Add(2 * window)
			case "call":
				if example, made := h.succeeded(words[1], now); made {
					got = append(got, example.Query+"="+strings.Join(example.Gold, ","))
				}
			default:
				hits := make([]core.Hit, len(words)-2)
				for i := range hits {
					hits[i].ID = words[i+2]
				}
				h.searched(words[1], words[0] == "follow-up", hits, now)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestAnIDFollowsTheEnginesRuleForOneRequest(t *testing.T) {
	if idOf("Log in to the café!") != idOf("login to the cafe") || idOf("?") == idOf("!") {
		t.Error("ids differ from the engine's requests")
	}
}
