package apis

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/problem"
)

const maxRedirects = 5

// Client calls the operations of the config's APIs. It is safe for concurrent use.
type Client struct {
	APIs      map[string]config.API
	Guarded   map[string][]Route // by API
	Transport http.RoundTripper
	Logger    *slog.Logger
}

// Has reports whether a source is an API.
func (c Client) Has(source string) bool {
	_, isAPI := c.APIs[source]
	return isAPI
}

// Call runs an operation of an API that the Client has. A status other than 2xx is a result with IsError.
func (c Client) Call(ctx context.Context, record core.Record, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	api := c.APIs[record.Source]
	request, err := record.Request(core.RawJSON(arguments), api.API)
	if err != nil {
		return nil, err
	}
	if err := c.checkRoute(record, request); err != nil {
		return nil, err
	}
	reply, err := c.send(ctx, request, api.ResponseBytes)
	if err == nil {
		return reply.result(), nil
	}
	if ctx.Err() != nil {
		return nil, problem.Timeout.Errorf("the API %q didn't answer in time; the call may have run", record.Source)
	}
	if withURL, ok := errors.AsType[*url.Error](err); ok { // its URL may hold a key
		err = withURL.Err
	}
	c.Logger.Warn("a call to an API failed", "api", record.Source, "error", redact(err.Error(), request.Secrets))
	return nil, problem.Upstream.Errorf("the API %q can't be reached, or failed during the call", record.Source)
}

func (c Client) send(ctx context.Context, built *core.Request, limit int) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, built.Method, built.URL, strings.NewReader(built.Body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Accept", "application/json, */*;q=0.8")
	request.Header.Set("User-Agent", "toolsift")
	for name, value := range built.Headers {
		request.Header.Set(name, value)
	}
	client := http.Client{Transport: c.Transport, CheckRedirect: withinOrigin}
	response, err := client.Do(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	return readReply(response, limit, built.Secrets)
}

// withinOrigin makes a redirect to another origin the response, so that no credential or body goes there.
func withinOrigin(next *http.Request, earlier []*http.Request) error {
	own := earlier[0].URL
	if next.URL.Scheme != own.Scheme || next.URL.Host != own.Host || len(earlier) > maxRedirects {
		return http.ErrUseLastResponse
	}
	// After a 301 or 302 a change would go on as a GET, whose success says nothing of it. A 303 says that it was made.
	if next.Method != earlier[len(earlier)-1].Method && next.Response.StatusCode != http.StatusSeeOther {
		return http.ErrUseLastResponse
	}
	next.Header.Del("Referer") // which would repeat a key in the query
	return nil
}
