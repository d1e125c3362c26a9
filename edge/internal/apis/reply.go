package apis

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxHeaderBytes = 2000

// shownHeaders are those that a caller needs to go on. Others, such as Set-Cookie, can hold secrets.
var shownHeaders = []string{"content-type", "location", "link", "retry-after", "etag"}

// reply is what a model is told of a response.
type reply struct {
	Status    int
	Headers   map[string]string
	Body      string
	Truncated bool
	Note      string
}

func readReply(response *http.Response, limit int, secrets []string) (reply, error) {
	secrets = withJSONSpellings(secrets)
	// Reading past the limit finds a secret that the cut would split.
	margin := 1 + len(strings.Join(secrets, ""))
	data, err := io.ReadAll(io.LimitReader(response.Body, int64(limit+margin)))
	if err != nil {
		return reply{}, err
	}
	r := reply{Status: response.StatusCode, Headers: map[string]string{}, Truncated: len(data) > limit}
	for _, name := range shownHeaders {
		if value := strings.Join(response.Header.Values(name), ", "); value != "" {
			r.Headers[name] = clip(redact(value, secrets), maxHeaderBytes)
		}
	}
	r.Body = clip(redact(string(data), secrets), limit)
	switch {
	case strings.Contains(r.Body, "\x00"):
		r.Body, r.Truncated, r.Note = "", true, "The body isn't text, so it is left out."
	case r.Truncated:
		r.Note = fmt.Sprintf("The body was cut at %d bytes. Ask for less, as with a filter or a smaller page.", limit)
	case r.Status/100 == 3 && r.Headers["location"] != "":
		r.Note = "The redirect wasn't followed, since it leaves the API's origin, would turn a change into a GET, or is one of too many."
	}
	return r, nil
}

// jsonEscapers write base64's marks as the JSON encoders of PHP, .NET and Gson do.
var jsonEscapers = []*strings.Replacer{strings.NewReplacer("/", `\/`), strings.NewReplacer("+", `\u002B`), strings.NewReplacer("=", `\u003d`)}

func withJSONSpellings(secrets []string) (all []string) {
	for _, secret := range secrets {
		for _, escaper := range jsonEscapers {
			all = append(all, escaper.Replace(secret))
		}
	}
	return slices.Compact(append(all, secrets...))
}

// redact hides the credentials that an API repeats. It keeps the length, so that a later cut falls in the same place.
func redact(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, strings.Repeat("*", len(secret)))
	}
	return text
}

func clip(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "\uFFFD")
}

// result gives the body as plain text, which spares a model the escapes of JSON within JSON.
func (r reply) result() *mcp.CallToolResult {
	head := []string{strings.TrimSpace(fmt.Sprint("HTTP ", r.Status, " ", http.StatusText(r.Status)))}
	for _, name := range shownHeaders {
		if value := r.Headers[name]; value != "" {
			head = append(head, name+": "+value)
		}
	}
	if r.Note != "" {
		head = append(head, r.Note)
	}
	text := strings.Join(head, "\n") + "\n\n" + r.Body
	// An older client gets anything but a map wrapped in "result".
	content := map[string]any{"status": r.Status, "headers": r.Headers, "body": r.Body, "truncated": r.Truncated}
	if r.Note != "" {
		content["note"] = r.Note
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, StructuredContent: content, IsError: r.Status/100 != 2}
}
