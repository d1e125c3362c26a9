package service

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
	"github.com/toolsift/toolsift/edge/internal/library"
	"github.com/toolsift/toolsift/edge/internal/store"
)

const defaultPage = 100

// described is an index as REST shows it.
type described struct {
	Name    string    `json:"name"`
	Version string    `json:"version"`
	Info    core.Info `json:"info"`
}

func (s *Service) health(_ context.Context, e *exchange) error {
	report := map[string]any{"status": "ok"}
	if e.caller.SeesAll() {
		report["servers"] = s.gateway.States()
		report["memory"] = map[string]int64{"budget": s.library.Budget, "used": s.library.Used(), "total": s.MemoryBytes()}
	}
	return e.reply(http.StatusOK, report)
}

func (s *Service) listIndexes(ctx context.Context, e *exchange) error {
	entries, err := s.library.List(ctx)
	entries = slices.DeleteFunc(entries, func(entry store.Entry) bool { return !e.caller.SeesIndex(entry.Name) })
	return e.answer(map[string]any{"indexes": append([]store.Entry{}, entries...)}, err)
}

// show answers with what look finds in the caller's part of the index.
func (s *Service) show(ctx context.Context, e *exchange, look func(*library.Lease) (any, error)) error {
	result, err := func() (any, error) {
		ix, err := s.part(ctx, &e.visit)
		if err != nil {
			return nil, err
		}
		defer ix.Release()
		return look(ix)
	}()
	return e.answer(result, err)
}

func (s *Service) info(ctx context.Context, e *exchange) error {
	return s.show(ctx, e, func(ix *library.Lease) (any, error) { return described{e.index, ix.Version(), ix.Info()}, nil })
}

func (s *Service) fields(ctx context.Context, e *exchange) error {
	return s.show(ctx, e, func(ix *library.Lease) (any, error) {
		fields, err := ix.Fields(ctx)
		return map[string]any{"fields": fields}, err
	})
}

func (s *Service) listRecords(ctx context.Context, e *exchange) error {
	offset, badOffset := e.number("offset", 0)
	limit, badLimit := e.number("limit", min(defaultPage, s.limits.K))
	if err := cmp.Or(badOffset, badLimit, within("limit", limit, s.limits.K)); err != nil {
		return err
	}
	return s.show(ctx, e, func(ix *library.Lease) (any, error) {
		records, err := ix.List(ctx, offset, cmp.Or(limit, s.limits.K)) // 0 is all, but within the limit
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

func (s *Service) getRecord(ctx context.Context, e *exchange) error {
	query := e.request.URL.Query()
	return e.answer(s.record(ctx, &e.visit, core.Key{ID: query.Get("id"), Source: query.Get("source")}))
}

func (s *Service) postTool(ctx context.Context, e *exchange) error {
	arguments, err := s.readBody(e)
	if err != nil {
		return err
	}
	return e.answer(s.runTool(ctx, &e.visit, e.request.PathValue("tool"), arguments))
}

func (s *Service) download(ctx context.Context, e *exchange) error {
	entry, file, err := s.fileFor(ctx, &e.visit)
	if err != nil {
		return err
	}
	defer file.Close()
	header := e.Header()
	header.Set("Cache-Control", "private, no-cache") // also on a 304, whose headers replace a cache's own
	header.Add("Vary", "Authorization")
	if e.version = entry.Version; library.ParseMatch(e.request.Header.Values("If-None-Match")).Holds(entry.Version) {
		e.WriteHeader(http.StatusNotModified)
		return nil
	}
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", fmt.Sprintf(`attachment; filename="%s%s"`, entry.Name, store.Extension))
	header.Set("Content-Length", strconv.FormatInt(entry.Bytes, 10))
	if e.WriteHeader(http.StatusOK); e.request.Method != http.MethodHead {
		_, _ = io.Copy(e, file) // a client sees from the length that it broke off
	}
	return nil
}

// fileFor gives what the index was taught only to a caller who can write, since the examples are people's own requests.
func (s *Service) fileFor(ctx context.Context, v *visit) (store.Entry, io.ReadCloser, error) {
	s.awaitServers(ctx, v)
	if v.caller.Need(config.MayWrite, v.index) == nil {
		return s.library.Download(ctx, v.index, v.match)
	}
	return s.library.DownloadUntaught(ctx, v.index, v.match, v.caller.Groups())
}
