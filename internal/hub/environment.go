package hub

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/toolsift/toolsift/internal/retry"
)

// FromEnvironment returns a client that honours the variables and the login of the hub's own tools.
func FromEnvironment() *Client {
	return &Client{
		Endpoint: cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), Token: token(), Offline: isOn("HF_HUB_OFFLINE"),
		Stall: 2 * time.Minute, Retry: retry.Policy{Attempts: attempts, FirstWait: time.Second, MaxWait: time.Minute},
	}
}

func isOn(variable string) bool {
	return slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(strings.TrimSpace(os.Getenv(variable))))
}

// token is HF_TOKEN, or else the one that `hf auth login` stored.
func token() string {
	if given := strings.TrimSpace(os.Getenv("HF_TOKEN")); given != "" || isOn("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		return given
	}
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), "~/.cache")
	folder := cmp.Or(os.Getenv("HF_HOME"), cache+"/huggingface")
	path := cmp.Or(os.Getenv("HF_TOKEN_PATH"), folder+"/token")
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		path = filepath.Join(home, rest)
	}
	stored, _ := os.ReadFile(path) // Most users have never logged in.
	return strings.TrimSpace(string(stored))
}
