package llm

import (
	"encoding/json"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/internal/testkit"
)

// The JavaScript client runs these cases too.
func TestFailuresSayWhatToCheck(t *testing.T) {
	var cases []struct {
		Name, Body, Want string
		Status           int
	}
	if err := json.Unmarshal(testkit.Must(os.ReadFile("testdata/failures.json")), &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			server := httptest.NewServer(answer(c.Status, "", c.Body))
			defer server.Close()
			client := testkit.Must(New(server.URL+"?token=query-secret", nil))
			client.Retry.Attempts, client.Key = 1, "sk-secret"
			_, err := client.Chat(t.Context(), chat)
			testkit.WantError(t, err, nil, c.Want)
			if err != nil && (strings.Contains(err.Error(), "secret") || strings.Contains(err.Error(), "<")) {
				t.Errorf("it shows a key or HTML: %v", err)
			}
		})
	}
}

func TestAStoppedServerIsNamed(t *testing.T) {
	server := httptest.NewServer(nil)
	server.Close()
	client := testkit.Must(New(server.URL, nil))
	client.Retry.Attempts = 1
	_, err := client.Chat(t.Context(), chat)
	testkit.WantError(t, err, nil, checkServer)
}
