package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxMessageBytes = 16 << 20

var errSilent = errors.New("it didn't answer")

// withSession runs work for a client. The server counts as busy meanwhile.
func (u *upstream) withSession(ctx context.Context, work func(*mcp.ClientSession) error) error {
	u.running.Add(1)
	defer u.running.Add(-1)
	attempt := func(session *mcp.ClientSession) error {
		err := work(session)
		if errors.Is(err, mcp.ErrSessionMissing) || errors.Is(err, mcp.ErrConnectionClosed) {
			u.dropSession(session)
		}
		return err
	}
	// A server that has lost the session hasn't run the request, so only then is it safe to repeat.
	err := u.useSession(ctx, attempt)
	if errors.Is(err, mcp.ErrSessionMissing) {
		err = u.useSession(ctx, attempt)
	}
	if err == nil {
		u.answered.Add(1)
	}
	return err
}

// useSession calls work with the persistent session or, on a Worker, with a session made for this call.
func (u *upstream) useSession(ctx context.Context, work func(*mcp.ClientSession) error) error {
	if !u.resident() {
		ctx, done := u.Detach(ctx)
		session, disconnect, err := u.dial(ctx, nil)
		if err != nil {
			done()
			return err
		}
		defer func() { go func() { disconnect(); done() }() }()
		return work(session)
	}
	u.mutex.Lock()
	session := u.session
	u.mutex.Unlock()
	if session != nil {
		return work(session)
	}
	type dialled struct {
		session *mcp.ClientSession
		err     error
	}
	ready := make(chan dialled, 1)
	u.working.Go(func() {
		session, err := u.persistentSession(ctx)
		ready <- dialled{session, err}
	})
	select {
	case got := <-ready:
		if got.err != nil {
			return got.err
		}
		return work(got.session)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (u *upstream) persistentSession(ctx context.Context) (*mcp.ClientSession, error) {
	select {
	case u.dialling <- struct{}{}:
		defer func() { <-u.dialling }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	u.mutex.Lock()
	session := u.session
	u.mutex.Unlock()
	if session != nil {
		return session, nil
	}
	session, disconnect, err := u.dial(u.lifetime, u.toolsChanged)
	if err != nil {
		return nil, err
	}
	u.mutex.Lock()
	u.session = session
	u.mutex.Unlock()
	stop := context.AfterFunc(u.lifetime, disconnect)
	u.working.Go(func() {
		_ = session.Wait()
		stop()
		disconnect()
		u.dropSession(session)
		u.listSoon(time.Second)
	})
	return session, nil
}

// dropSession makes the next use connect again. Calls in progress may finish.
func (u *upstream) dropSession(session *mcp.ClientSession) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if u.session == session {
		u.session = nil
		u.working.Go(func() { _ = session.Close() })
	}
}

func (u *upstream) connect(ctx context.Context, a *attempt, onChange func(context.Context, *mcp.ToolListChangedRequest)) (_ *mcp.ClientSession, disconnect func(), err error) {
	// The context of an SSE connection lasts as long as it does, so it can't have a deadline.
	ctx, cancel := context.WithCancel(ctx)
	timeout := listTimeout
	if u.server.Command != "" {
		timeout = startTimeout
	}
	timer := time.AfterFunc(timeout, cancel)
	client := u.newClient(&mcp.ClientOptions{Capabilities: u.clientCapabilities(), ToolListChangedHandler: onChange})
	client.AddSendingMiddleware(a.watchDiscover, sendEmptyCursor, uncached)
	session, err := client.Connect(ctx, u.transport(a), a.options())
	if !timer.Stop() && err != nil {
		err = fmt.Errorf("%w within %v", errSilent, timeout)
	}
	if err == nil && u.isItself(session) {
		_ = session.Close()
		err = errItself
	}
	if err != nil {
		cancel()
		return nil, nil, err
	}
	u.connected(ctx, session)
	return session, func() { _ = session.Close(); cancel() }, nil
}

// uncached makes each listing ask the server. The SDK would answer from its cache for ttlMs, even if the server is down.
func uncached(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if page, isList := result.(*mcp.ListToolsResult); isList && err == nil {
			page.TTLMs = 0
		}
		return result, err
	}
}

func (u *upstream) transport(a *attempt) mcp.Transport {
	if u.server.Command != "" {
		return commandTransport{u}
	}
	client := &http.Client{Transport: tidyResponses{u, withHeaders{u}, a}}
	if a.handshake == overSSE {
		return &mcp.SSEClientTransport{Endpoint: u.server.URL, HTTPClient: client, MaxEventSize: maxMessageBytes}
	}
	return &mcp.StreamableClientTransport{Endpoint: u.server.URL, HTTPClient: client, DisableStandaloneSSE: !u.resident(), MaxRetries: 2, MaxEventSize: maxMessageBytes}
}

// withHeaders adds the server's headers, and refuses a request to any other address that the server points to.
type withHeaders struct{ *upstream }

func (t withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	if own, _ := url.Parse(t.server.URL); request.URL.Scheme != own.Scheme || request.URL.Host != own.Host {
		return nil, errors.New("it points to another origin than the config's")
	}
	request = request.Clone(request.Context())
	for name, value := range t.server.Headers {
		request.Header.Set(name, value)
	}
	response, err := cmp.Or(t.server.Transport, t.Transport).RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusNotFound && request.Header.Get("Mcp-Session-Id") != "" {
		// The session is lost whatever the body says, but the SDK would take a JSON-RPC error there for the call's own.
		_ = response.Body.Close()
		response.Body = http.NoBody
	}
	return response, err
}

// redacted leaves out the URL's path and query, which often hold a key, and the entry's secrets.
func (u *upstream) redacted(err error) string {
	text := err.Error()
	if address, _ := url.Parse(u.server.URL); u.server.URL != "" && address.RequestURI() != "/" {
		text = strings.ReplaceAll(text, address.RequestURI(), "/…")
	}
	return u.secrets.mask(text)
}
