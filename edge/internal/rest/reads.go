package rest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/etag"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/service"
	"github.com/toolsift/toolsift/edge/internal/store"
)

const defaultPage = 100

// indexInfo is the JSON that describes an index.
type indexInfo struct {
	Name    string    `json:"name"`
	Version string    `json:"version"`
	Info    core.Info `json:"info"`
}

func (h *Handler) health(_ context.Context, e *exchange) error {
	report := map[string]any{"status": "ok"}
	if e.Caller.SeesAll() {
		report["servers"] = h.Gateway.States()
		report["memory"] = map[string]int64{"budget": h.Indexes.Budget, "used": h.Indexes.Used(), "total": h.MemoryBytes()}
	}
	return e.reply(http.StatusOK, report)
}

func (h *Handler) listIndexes(ctx context.Context, e *exchange) error {
	entries, err := h.Indexes.List(ctx)
	entries = slices.DeleteFunc(entries, func(entry store.Entry) bool { return !e.Caller.SeesIndex(entry.Name) })
	return e.answer(map[string]any{"indexes": append([]store.Entry{}, entries...)}, err)
}

// show calls look with the part of the index that the caller may see, and replies with its result.
func (h *Handler) show(ctx context.Context, e *exchange, look func(*indexcache.Lease) (any, error)) error {
	result, err := func() (any, error) {
		ix, err := h.OpenVisible(ctx, &e.RequestState)
		if err != nil {
			return nil, err
		}
		defer ix.Release()
		return look(ix)
	}()
	return e.answer(result, err)
}

func (h *Handler) info(ctx context.Context, e *exchange) error {
	return h.show(ctx, e, func(ix *indexcache.Lease) (any, error) { return indexInfo{e.Index, ix.Version(), ix.Info()}, nil })
}

func (h *Handler) fields(ctx context.Context, e *exchange) error {
	return h.show(ctx, e, func(ix *indexcache.Lease) (any, error) {
		fields, err := ix.Fields(ctx)
		return map[string]any{"fields": fields}, err
	})
}

func (h *Handler) listRecords(ctx context.Context, e *exchange) error {
	offset, badOffset := e.number("offset", 0)
	limit, badLimit := e.number("limit", min(defaultPage, h.Limits.K))
	if err := cmp.Or(badOffset, badLimit, service.CheckLimit("limit", limit, h.Limits.K)); err != nil {
		return err
	}
	return h.show(ctx, e, func(ix *indexcache.Lease) (any, error) {
		records, err := ix.List(ctx, offset, cmp.Or(limit, h.Limits.K)) // 0 asks for as many as the limit allows
		return map[string]any{"records": records, "total": ix.Info().Tools + ix.Info().Documents}, err
	})
}

func (e *exchange) number(name string, otherwise int) (int, error) {
	text := e.request.URL.Query().Get(name)
	n, err := strconv.ParseUint(cmp.Or(text, strconv.Itoa(otherwise)), 10, 31)
	if err != nil {
		return 0, core.ErrInvalid.Errorf("%s must be a whole number from 0 up, not %.40q", name, text)
	}
	return int(n), nil
}

func (h *Handler) getRecord(ctx context.Context, e *exchange) error {
	query := e.request.URL.Query()
	return e.answer(h.Record(ctx, &e.RequestState, core.Key{ID: query.Get("id"), Source: query.Get("source")}))
}

func (h *Handler) postTool(ctx context.Context, e *exchange) error {
	arguments, err := h.readBody(e)
	if err != nil {
		return err
	}
	return e.answer(h.RunTool(ctx, &e.RequestState, e.request.PathValue("tool"), arguments))
}

func (h *Handler) download(ctx context.Context, e *exchange) error {
	entry, file, err := h.fileFor(ctx, &e.RequestState)
	if err != nil {
		return err
	}
	defer file.Close()
	header := e.Header()
	header.Set("Cache-Control", "private, no-cache") // also on a 304, whose headers replace a cache's own
	header.Add("Vary", "Authorization")
	e.Version = entry.Version
	if etag.Parse(e.request.Header.Values("If-None-Match")).Contains(entry.Version) {
		e.WriteHeader(http.StatusNotModified)
		return nil
	}
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s%s"`, entry.Name, store.Extension))
	header.Set("Content-Length", strconv.FormatInt(entry.Bytes, 10))
	e.WriteHeader(http.StatusOK)
	if e.request.Method != http.MethodHead {
		_, _ = io.Copy(e, file) // Content-Length tells the client if the copy broke off
	}
	return nil
}

// fileFor gives what the index was taught only to a caller who can write, since the examples are people's own requests.
func (h *Handler) fileFor(ctx context.Context, state *service.RequestState) (store.Entry, io.ReadCloser, error) {
	h.AwaitServers(ctx, state)
	if state.Caller.Need(config.MayWrite, state.Index) == nil {
		return h.Indexes.Download(ctx, state.Index, state.Match)
	}
	return h.Indexes.DownloadUntaught(ctx, state.Index, state.Match, state.Caller.Groups())
}
