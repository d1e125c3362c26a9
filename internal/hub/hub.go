// Package hub downloads the files of a model from huggingface.co.
package hub

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/retry"
)

const (
	maxFileBytes = 2 << 30
	attempts     = 5
	megabyte     = 1_000_000
)

var (
	modelName = regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`)
	// The hub's RateLimit header has the requests that remain, and the seconds until there are more.
	usedUp = regexp.MustCompile(`;\s*r=0\s*;\s*t=(\d+)`)
)

// IsName reports whether s has the form of a hub model's name, owner/model.
func IsName(s string) bool { return modelName.MatchString(s) }

// Client downloads from one hub.
type Client struct {
	Endpoint   string
	Token      string
	Offline    bool          // makes every download fail at once
	Stall      time.Duration // how long a download may go without a byte
	Retry      retry.Policy
	OnProgress func(core.Progress)
}

// Model reads the files of one model, all from the commit that the first came from.
type Model struct {
	client   *Client
	name     string
	revision string
}

// Model returns the reader of a model's main branch.
func (c *Client) Model(name string) *Model { return &Model{client: c, name: name} }

// Read downloads a file into memory, resuming after a broken connection. An absent file is fs.ErrNotExist.
func (m *Model) Read(ctx context.Context, path string) ([]byte, error) {
	if !fs.ValidPath(path) {
		return nil, fmt.Errorf("the model names the file %q, which is outside it", path)
	}
	if m.client.Offline {
		return nil, errors.New("it isn't in Toolsift's cache, and HF_HUB_OFFLINE forbids a download; unset that, or give the model's folder")
	}
	address, err := url.JoinPath(m.client.Endpoint, m.name, "resolve", cmp.Or(m.revision, "main"), path)
	if err != nil {
		return nil, fmt.Errorf("HF_ENDPOINT: %w", err)
	}
	d := &download{Model: m, address: address, path: path}
	if err := m.client.Retry.Do(ctx, d.attempt); err != nil {
		return nil, fmt.Errorf("can't download %s: %w", path, err)
	}
	return d.body.Bytes(), nil
}

type download struct {
	*Model
	address, path string
	body          bytes.Buffer
	etag          string
}

func (d *download) attempt(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(d.client.Stall, func() { cancel(fmt.Errorf("the hub sent nothing for %v", d.client.Stall)) })
	defer watchdog.Stop()
	response, err := d.request(ctx)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := d.accept(response); err != nil {
		return err
	}
	total := int64(d.body.Len()) + response.ContentLength
	if response.ContentLength > 0 && total <= maxFileBytes {
		d.body.Grow(int(response.ContentLength) + bytes.MinRead) // growing by doubling would need three times the memory
	}
	for total <= maxFileBytes && d.body.Len() <= maxFileBytes {
		before := d.body.Len()
		_, err := io.CopyN(&d.body, response.Body, 64<<10)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return retry.Transient(cmp.Or(context.Cause(ctx), err))
		}
		watchdog.Reset(d.client.Stall)
		if d.client.OnProgress != nil && total > megabyte && d.body.Len()/megabyte > before/megabyte {
			d.client.OnProgress(core.Progress{Stage: "downloading " + d.path + " (MB)", Done: d.body.Len() / megabyte, Total: int(total / megabyte)})
		}
	}
	return core.ErrLimit.Errorf("the file is over the limit of 2 GiB")
}

func (d *download) request(ctx context.Context) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "toolsift")
	request.Header.Set("Accept-Encoding", "identity") // so that lengths and ranges count the file's bytes
	if d.client.Token != "" {
		request.Header.Set("Authorization", "Bearer "+d.client.Token)
	}
	if d.body.Len() > 0 && d.etag != "" {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", d.body.Len()))
		request.Header.Set("If-Range", d.etag)
	}
	client := http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		d.revision = cmp.Or(d.revision, next.Response.Header.Get("X-Repo-Commit")) // the host that it redirects to may not report the commit
		if next.URL.Host != request.URL.Host {
			next.Header.Del("Authorization") // large files are on other hosts, which get no token
		}
		if len(earlier) >= 10 {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return nil, retry.Transient(cmp.Or(context.Cause(ctx), err))
	}
	return response, nil
}

func (d *download) accept(response *http.Response) error {
	switch response.StatusCode {
	case http.StatusOK:
		d.body.Reset()
		d.etag, d.revision = response.Header.Get("ETag"), cmp.Or(d.revision, response.Header.Get("X-Repo-Commit"))
	case http.StatusPartialContent:
		if !strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", d.body.Len())) {
			d.body.Reset()
			return retry.Transient(errors.New("the hub sent another part of the file than was asked for"))
		}
	case http.StatusNotFound:
		return fs.ErrNotExist
	case http.StatusUnauthorized, http.StatusForbidden:
		return fmt.Errorf("the hub answered %s: the name is wrong, or the model needs a token with access to it, from HF_TOKEN or `hf auth login`", response.Status)
	default:
		if wait := usedUp.FindStringSubmatch(response.Header.Get("RateLimit")); wait != nil {
			response.Header.Set("Retry-After", wait[1])
		}
		return retry.ForStatus(response, fmt.Errorf("the hub answered %s", response.Status))
	}
	return nil
}
