package rest

import (
	"cmp"
	"context"
	_ "embed" // for the OpenAPI document
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/etag"
	"github.com/toolsift/toolsift/edge/internal/indexes"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/service"
	"github.com/toolsift/toolsift/edge/internal/store"
)

//go:embed openapi.json
var openAPI string

// Uploads and downloads may take this many times as long as other requests.
const transferFactor = 10

type route struct {
	needs    config.Right // empty if the route is open to all
	serve    func(context.Context, *exchange) error
	query    []string // the query parameters that it takes
	transfer bool     // an upload or a download, which gets more time
}

// routeTable maps each path and method to its route.
func (h *Handler) routeTable() map[string]map[string]route {
	const read, write = config.MayRead, config.MayWrite
	return map[string]map[string]route{
		"/v1/health":       {"GET": {serve: h.health}},
		"/v1/openapi.json": {"GET": {serve: constant(func() any { return core.RawJSON(openAPI) })}},
		"/v1/tools":        {"GET": {serve: constant(func() any { return map[string]any{"tools": core.AgentTools()} })}},
		"/v1/indexes":      {"GET": {needs: read, serve: h.listIndexes}},
		"/v1/indexes/{index}": {
			"GET":    {needs: read, serve: h.info},
			"PUT":    {write, h.putIndex, []string{"label", "kind", "field", "model", "fresh"}, true},
			"DELETE": {needs: write, serve: h.deleteIndex},
		},
		"/v1/indexes/{index}/sources/{source}": {
			"PUT":    {write, h.putSource, []string{"kind", "field"}, true},
			"DELETE": {write, h.deleteSource, nil, true},
		},
		"/v1/indexes/{index}/file":         {"GET": {read, h.download, nil, true}},
		"/v1/indexes/{index}/records":      {"GET": {needs: read, serve: h.listRecords, query: []string{"offset", "limit"}}},
		"/v1/indexes/{index}/record":       {"GET": {needs: read, serve: h.getRecord, query: []string{"id", "source"}}},
		"/v1/indexes/{index}/fields":       {"GET": {needs: read, serve: h.fields}},
		"/v1/indexes/{index}/search":       {"POST": {needs: read, serve: jsonRoute(h, h.Search)}},
		"/v1/indexes/{index}/ask":          {"POST": {needs: read, serve: jsonRoute(h, h.Ask)}},
		"/v1/indexes/{index}/align":        {"POST": {write, h.align, []string{"seed", "fresh", "force", "retrain"}, true}},
		"/v1/indexes/{index}/tools/{tool}": {"POST": {needs: read, serve: h.postTool}},
		"/mcp":                             {"POST": {needs: read, serve: h.postMCP}},
		"/mcp/{index}":                     {"POST": {needs: read, serve: h.postMCP}},
	}
}

func (h *Handler) newRoutes() *http.ServeMux {
	mux := http.NewServeMux()
	handle := func(pattern string, serve func(*exchange) error) {
		mux.HandleFunc(pattern, func(_ http.ResponseWriter, r *http.Request) {
			if err := serve(exchangeOf(r.Context())); err != nil {
				exchangeOf(r.Context()).fail(err)
			}
		})
	}
	for pattern, methods := range h.routeTable() {
		handle(pattern, func(e *exchange) error { return h.dispatch(e, methods) })
	}
	handle("/", func(e *exchange) error {
		path := e.request.URL.Path
		isRead := e.request.Method == http.MethodGet || e.request.Method == http.MethodHead
		isAPI := strings.HasPrefix(path, "/v1") || strings.HasPrefix(path, "/mcp")
		if h.Site == nil || !isRead || isAPI {
			return core.ErrNotFound.Errorf("there is no route %.100q; /v1/openapi.json lists them", path)
		}
		h.Site.ServeHTTP(e, e.request)
		return nil
	})
	return mux
}

func (h *Handler) dispatch(e *exchange, methods map[string]route) (err error) {
	r := e.request
	e.Header().Set("Cache-Control", "no-store")
	chosen, found := methods[strings.Replace(r.Method, http.MethodHead, http.MethodGet, 1)]
	if !found {
		allowed := strings.Replace(strings.Join(slices.Sorted(maps.Keys(methods)), ", "), "GET", "GET, HEAD", 1)
		e.Header().Set("Allow", allowed)
		return problem.NotAllowed.Errorf("this route takes %s", allowed)
	}
	e.Caller, err = h.Guard.Identify(r.Header.Get("Authorization"), h.IsLocal(r))
	if err != nil {
		return err
	}
	name := r.PathValue("index")
	if r.Pattern == "/mcp" {
		name = indexes.Default
	} else if name != "" && !store.IsName(name) {
		return core.ErrInvalid.Errorf("an index's name has up to 64 of a to z, digits, - and _, and starts with a letter or digit")
	}
	e.Index, e.Match = name, etag.Parse(r.Header.Values("If-Match"))
	if chosen.needs != "" {
		err = e.Caller.Need(chosen.needs, name)
	}
	if err := cmp.Or(err, checkQuery(r, chosen.query)); err != nil {
		return err
	}
	limit := h.Limits.Time.Duration()
	if chosen.transfer {
		limit *= transferFactor
	}
	ctx, cancel := context.WithTimeout(r.Context(), limit)
	defer cancel()
	control := http.NewResponseController(e)
	// A deadline on reading would also cancel a request that has been read, so it comes a little later.
	e.readDeadline = e.Started.Add(limit + limit/8)
	_ = control.SetReadDeadline(e.readDeadline)
	_ = control.SetWriteDeadline(e.Started.Add(2 * limit))
	return chosen.serve(ctx, e)
}

// checkQuery refuses unknown query parameters, so that a misspelt option can't pass unnoticed.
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

// jsonRoute serves an operation whose request is a JSON body.
func jsonRoute[Request, Result any](h *Handler, run func(context.Context, *service.RequestState, Request) (Result, error)) func(context.Context, *exchange) error {
	return func(ctx context.Context, e *exchange) error {
		body, err := h.readBody(e)
		if err != nil {
			return err
		}
		var request Request
		if err := service.Decode(body, &request); err != nil {
			return err
		}
		return e.answer(run(ctx, &e.RequestState, request))
	}
}
