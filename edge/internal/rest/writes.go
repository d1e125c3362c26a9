package rest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/indexes"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/edge/internal/service"
	"github.com/toolsift/toolsift/internal/engine"
	"github.com/toolsift/toolsift/internal/load"
)

func (h *Handler) putIndex(ctx context.Context, e *exchange) error {
	query := e.request.URL.Query()
	upload, err := h.uploadOf(e, cmp.Or(query.Get("label"), e.Index), true)
	if err != nil {
		return err
	}
	upload.Fresh, err = e.flag("fresh")
	if err != nil {
		return err
	}
	upload.MustBuild = query.Has("model") || query.Has("kind") || query.Has("field")
	if name := query.Get("model"); name != "" {
		if upload.Model, err = h.ModelNamed(name); err != nil {
			return err
		}
	}
	return e.replyWritten(h.Indexes.Replace(ctx, e.Index, e.Match, upload))
}

func (h *Handler) putSource(ctx context.Context, e *exchange) error {
	label := e.request.PathValue("source")
	upload, err := h.uploadOf(e, label, false)
	if err != nil {
		return err
	}
	return e.replyWritten(h.Indexes.ReplaceSource(ctx, e.Index, label, e.Match, upload))
}

func (h *Handler) deleteSource(ctx context.Context, e *exchange) error {
	return e.replyWritten(h.Indexes.Change(ctx, e.Index, e.Match, indexes.Upload{Body: http.NoBody}, func(ix engine.Index, _ []byte) (engine.Index, error) {
		return ix.Update(ctx, core.Change{RemoveSources: []string{e.request.PathValue("source")}})
	}))
}

func (h *Handler) deleteIndex(ctx context.Context, e *exchange) error {
	if err := h.Indexes.Delete(ctx, e.Index, e.Match); err != nil {
		return err
	}
	e.WriteHeader(http.StatusNoContent)
	return nil
}

func (h *Handler) align(ctx context.Context, e *exchange) error {
	seed, badSeed := e.number("seed", 0)
	fresh, badFresh := e.flag("fresh")
	force, badForce := e.flag("force")
	retrain, badRetrain := e.flag("retrain")
	body, tooLarge := h.uploadBody(e, "")
	if err := cmp.Or(badSeed, badFresh, badForce, badRetrain, tooLarge); err != nil {
		return err
	}
	var alignment core.Alignment
	upload := indexes.Upload{Body: body, Bytes: e.request.ContentLength}
	written, err := h.Indexes.Change(ctx, e.Index, e.Match, upload, func(ix engine.Index, data []byte) (engine.Index, error) {
		options := core.AlignOptions{Seed: uint64(seed), Fresh: fresh, Force: force, Retrain: retrain}
		examples, err := examplesIn(data, &options)
		if err == nil {
			ix, alignment, err = ix.Align(ctx, examples, options)
		}
		if errors.Is(err, core.ErrNotFound) { // an example names an unknown id, which is a 400 and not a 404
			reported := problem.Of(err)
			reported.Status, err = http.StatusBadRequest, reported
		}
		return ix, err
	})
	e.Version = written.Version
	return e.answer(struct {
		indexInfo
		Alignment core.Alignment `json:"alignment"`
	}{indexInfo{e.Index, written.Version, written.Info}, alignment}, err)
}

// examplesIn reads a list of examples, or an object with examples and options. Those options replace the URL's.
func examplesIn(data []byte, options *core.AlignOptions) ([]core.Example, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if list := gjson.GetBytes(data, "examples"); list.Exists() && !gjson.GetBytes(data, "query").Exists() {
		var request struct {
			Examples core.RawJSON `json:"examples"`
			*core.AlignOptions
		}
		request.AlignOptions = options
		if err := service.Decode(data, &request); err != nil {
			return nil, err
		} else if !list.IsArray() {
			return nil, core.ErrInvalid.Errorf(`expected a list in "examples"`)
		} else if (len(options.Remove) > 0 || options.Retrain) && !list.Get("0").Exists() {
			return nil, nil
		}
		// Padding with newlines makes the line numbers in errors match the body.
		data = append(bytes.Repeat([]byte("\n"), bytes.Count(data[:list.Index], []byte("\n"))), list.Raw...)
	}
	return core.ReadExamples("examples", data)
}

func (e *exchange) flag(name string) (bool, error) {
	query := e.request.URL.Query()
	set, err := strconv.ParseBool(cmp.Or(query.Get(name), strconv.FormatBool(query.Has(name))))
	if err != nil {
		return false, core.ErrInvalid.Errorf("%s must be true or false", name)
	}
	return set, nil
}

func (e *exchange) replyWritten(written indexes.Written, err error) error {
	if errors.Is(err, core.ErrLimit) {
		reported := problem.Of(err)
		reported.Kind = problem.TooLarge
		return reported
	} else if err != nil {
		return err
	}
	status := http.StatusOK
	e.Version = written.Version
	if written.Created {
		status = http.StatusCreated
	}
	return e.reply(status, indexInfo{e.Index, written.Version, written.Info})
}

// uploadOf reads a body as one source, or a form's files as one source each.
func (h *Handler) uploadOf(e *exchange, label string, mayBeForm bool) (indexes.Upload, error) {
	query := e.request.URL.Query()
	types, badTypes := load.FieldTypes(query["field"])
	body, tooLarge := h.uploadBody(e, "; split it, or raise limits.uploadBytes")
	media, params, _ := mime.ParseMediaType(e.request.Header.Get("Content-Type"))
	isForm := media == "multipart/form-data"
	if isForm && !mayBeForm {
		return indexes.Upload{}, core.ErrInvalid.Errorf("send one source as the body itself, not as a form")
	}
	read := func(data []byte) (sources []core.Source, err error) {
		sources = []core.Source{{Label: label, Data: data}}
		if isForm {
			sources, err = filesIn(multipart.NewReader(bytes.NewReader(data), params["boundary"]))
		}
		for i := 0; i < len(sources) && err == nil; i++ {
			source := &sources[i]
			source.Kind, source.Types = core.Kind(query.Get("kind")), types
			if media != "text/csv" && media != "text/tab-separated-values" {
				source.Data, err = load.ForEngine(source.Label, source.Label, source.Data)
			}
		}
		if err != nil {
			return nil, err
		}
		return h.withSheets(sources, mayBeForm)
	}
	return indexes.Upload{Body: body, Bytes: e.request.ContentLength, Sources: read, Model: h.Model}, cmp.Or(badTypes, tooLarge)
}

// withSheets replaces each workbook with a source for each of its sheets.
func (h *Handler) withSheets(files []core.Source, mayBeSeveral bool) (sources []core.Source, err error) {
	for _, file := range files {
		if size := load.WorkbookBytes(file.Data); size > h.Limits.UploadBytes {
			return nil, core.ErrLimit.Errorf("the workbook %.100q unpacks to %d bytes; split it, or raise limits.uploadBytes", file.Label, size)
		}
		sheets, err := load.Sheets(file)
		if err != nil {
			return nil, err
		}
		sources = append(sources, sheets...)
	}
	if len(sources) > 1 && !mayBeSeveral {
		return nil, core.ErrInvalid.Errorf("the workbook has %d sheets, and each is a source; send it as the whole index, or send one sheet", len(sources))
	}
	return sources, nil
}

func filesIn(form *multipart.Reader) (sources []core.Source, err error) {
	for {
		var data []byte
		part, err := form.NextPart()
		if err == io.EOF && sources != nil { //nolint:errorlint // a wrapped one means that the form broke off
			return sources, nil
		} else if err == nil {
			data, err = io.ReadAll(part)
		}
		switch {
		case err != nil:
			return nil, core.ErrInvalid.Errorf("the form is malformed, or has no files")
		case part.FileName() == "":
			return nil, core.ErrInvalid.Errorf("the form's part %.40q is no file; options go in the URL", part.FormName())
		}
		sources = append(sources, core.Source{Label: part.FileName(), Data: data})
	}
}
