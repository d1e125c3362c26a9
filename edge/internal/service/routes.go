package service

import (
	"cmp"
	"context"
	_ "embed" // for the OpenAPI document
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/library"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/store"
)

//go:embed openapi.json
var openAPI string

// Uploads and downloads may take this many times as long as other requests.
const transferFactor = 10

type route struct {
	needs    config.Right // empty for what is open to all
	serve    func(context.Context, *exchange) error
	query    []string // the parameters that it takes
	transfer bool
}

func (s *Service) table() map[string]map[string]route {
	const read, write = config.MayRead, config.MayWrite
	return map[string]map[string]route{
		"/v1/health":       {"GET": {serve: s.health}},
		"/v1/openapi.json": {"GET": {serve: constant(func() any { return core.RawJSON(openAPI) })}},
		"/v1/tools":        {"GET": {serve: constant(func() any { return map[string]any{"tools": core.AgentTools()} })}},
		"/v1/indexes":      {"GET": {needs: read, serve: s.listIndexes}},
		"/v1/indexes/{index}": {
			"GET":    {needs: read, serve: s.info},
			"PUT":    {write, s.putIndex, []string{"label", "kind", "field", "model", "fresh"}, true},
			"DELETE": {needs: write, serve: s.deleteIndex},
		},
		"/v1/indexes/{index}/sources/{source}": {
			"PUT":    {write, s.putSource, []string{"kind", "field"}, true},
			"DELETE": {write, s.deleteSource, nil, true},
		},
		"/v1/indexes/{index}/file":         {"GET": {read, s.download, nil, true}},
		"/v1/indexes/{index}/records":      {"GET": {needs: read, serve: s.listRecords, query: []string{"offset", "limit"}}},
		"/v1/indexes/{index}/record":       {"GET": {needs: read, serve: s.getRecord, query: []string{"id", "source"}}},
		"/v1/indexes/{index}/fields":       {"GET": {needs: read, serve: s.fields}},
		"/v1/indexes/{index}/search":       {"POST": {needs: read, serve: posted(s, s.search)}},
		"/v1/indexes/{index}/ask":          {"POST": {needs: read, serve: posted(s, s.ask)}},
		"/v1/indexes/{index}/align":        {"POST": {write, s.align, []string{"seed", "fresh", "force"}, true}},
		"/v1/indexes/{index}/tools/{tool}": {"POST": {needs: read, serve: s.postTool}},
		"/mcp":                             {"POST": {needs: read, serve: s.postMCP}},
		"/mcp/{index}":                     {"POST": {needs: read, serve: s.postMCP}},
	}
}

func (s *Service) newRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	handle := func(pattern string, serve func(*exchange) error) {
		mux.HandleFunc(pattern, func(_ http.ResponseWriter, r *http.Request) {
			if err := serve(exchangeOf(r.Context())); err != nil {
				exchangeOf(r.Context()).fail(err)
			}
		})
	}
	for pattern, methods := range s.table() {
		handle(pattern, func(e *exchange) error { return s.dispatch(e, methods) })
	}
	handle("/", func(e *exchange) error {
		path := e.request.URL.Path
		if s.Site == nil || e.request.Method != http.MethodGet && e.request.Method != http.MethodHead || strings.HasPrefix(path, "/v1") || strings.HasPrefix(path, "/mcp") {
			return core.ErrNotFound.Errorf("there is no route %.100q; /v1/openapi.json lists them", path)
		}
		s.Site.ServeHTTP(e, e.request)
		return nil
	})
	return mux
}

func (s *Service) dispatch(e *exchange, methods map[string]route) (err error) {
	r := e.request
	e.Header().Set("Cache-Control", "no-store")
	chosen, found := methods[strings.Replace(r.Method, http.MethodHead, http.MethodGet, 1)]
	if !found {
		allowed := strings.Replace(strings.Join(slices.Sorted(maps.Keys(methods)), ", "), "GET", "GET, HEAD", 1)
		e.Header().Set("Allow", allowed)
		return problem.NotAllowed.Errorf("this route takes %s", allowed)
	}
	if e.caller, err = s.guard.Identify(r.Header.Get("Authorization"), s.IsLocal(r)); err != nil {
		return err
	}
	name := r.PathValue("index")
	if r.Pattern == "/mcp" {
		name = library.Default
	} else if name != "" && !store.IsName(name) {
		return core.ErrInvalid.Errorf("an index's name has up to 64 of a to z, digits, - and _, and starts with a letter or digit")
	}
	if e.index, e.match = name, library.ParseMatch(r.Header.Values("If-Match")); chosen.needs != "" {
		err = e.caller.Need(chosen.needs, name)
	}
	if err = cmp.Or(err, checkQuery(r, chosen.query)); err != nil {
		return err
	}
	limit := s.limits.Time.Duration()
	if chosen.transfer {
		limit *= transferFactor
	}
	ctx, cancel := context.WithTimeout(r.Context(), limit)
	defer cancel()
	control := http.NewResponseController(e)
	// A deadline on reading would also cancel a request that has been read, so it comes a little later.
	_, _ = control.SetReadDeadline(e.started.Add(limit+limit/8)), control.SetWriteDeadline(e.started.Add(2*limit))
	return chosen.serve(ctx, e)
}

// checkQuery refuses what a route doesn't know, so that a misspelt option can't pass unnoticed.
func checkQuery(r *http.Request, known []string) error {
	for name := range r.URL.Query() {
		if !slices.Contains(known, name) {
			return core.ErrInvalid.Errorf("this route takes no parameter %.40q; it takes %s", name, cmp.Or(strings.Join(known, ", "), "none"))
		}
	}
	return nil
}

func constant(value func() any) func(context.Context, *exchange) error {
	return func(_ context.Context, e *exchange) error { return e.reply(http.StatusOK, value()) }
}

// posted serves an operation whose request is a JSON body.
func posted[Request, Result any](s *Service, run func(context.Context, *visit, Request) (Result, error)) func(context.Context, *exchange) error {
	return func(ctx context.Context, e *exchange) error {
		body, err := s.readBody(e)
		if err != nil {
			return err
		}
		var request Request
		if err := decode(body, &request); err != nil {
			return err
		}
		return e.answer(run(ctx, &e.visit, request))
	}
}

func (e *exchange) answer(result any, err error) error {
	if err != nil {
		return err
	}
	return e.reply(http.StatusOK, result)
}

// timed counts the wait for an index.
func (v *visit) timed(open func() (*library.Lease, error)) (*library.Lease, error) {
	start := time.Now()
	ix, err := open()
	if v.loading += time.Since(start); err == nil {
		v.version = ix.Version()
	}
	return ix, err
}
