package service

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
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/edge/internal/library"
	"github.com/toolsift/toolsift/edge/internal/problem"
	"github.com/toolsift/toolsift/internal/engine"
	"github.com/toolsift/toolsift/internal/load"
)

func (s *Service) putIndex(ctx context.Context, e *exchange) error {
	query := e.request.URL.Query()
	upload, err := s.uploadOf(e, cmp.Or(query.Get("label"), e.index), true)
	if err != nil {
		return err
	}
	if upload.Fresh, err = e.flag("fresh"); err != nil {
		return err
	}
	upload.MustBuild = query.Has("model") || query.Has("kind") || query.Has("field")
	switch name := query.Get("model"); {
	case name == "" || s.Model != nil && name == s.Model.Info().Name:
	case name == "none":
		upload.Model = nil
	case name == "fast":
		upload.Model = fastmodel.Model()
	default:
		return core.ErrInvalid.Errorf("the service has no model %.100q; give fast or none, or leave it out", name)
	}
	return e.wrote(s.library.Replace(ctx, e.index, e.match, upload))
}

func (s *Service) putSource(ctx context.Context, e *exchange) error {
	label := e.request.PathValue("source")
	upload, err := s.uploadOf(e, label, false)
	if err != nil {
		return err
	}
	return e.wrote(s.library.ReplaceSource(ctx, e.index, label, e.match, upload))
}

func (s *Service) deleteSource(ctx context.Context, e *exchange) error {
	return e.wrote(s.library.Change(ctx, e.index, e.match, library.Upload{Body: http.NoBody}, func(ix engine.Index, _ []byte) (engine.Index, error) {
		return ix.Update(ctx, core.Change{RemoveSources: []string{e.request.PathValue("source")}})
	}))
}

func (s *Service) deleteIndex(ctx context.Context, e *exchange) error {
	if err := s.library.Delete(ctx, e.index, e.match); err != nil {
		return err
	}
	e.WriteHeader(http.StatusNoContent)
	return nil
}

func (s *Service) align(ctx context.Context, e *exchange) error {
	seed, badSeed := e.number("seed", 0)
	fresh, badFresh := e.flag("fresh")
	force, badForce := e.flag("force")
	body, tooLarge := e.bodyWithin(s.limits.UploadBytes, "")
	if err := cmp.Or(badSeed, badFresh, badForce, tooLarge); err != nil {
		return err
	}
	var alignment core.Alignment
	upload := library.Upload{Body: body, Bytes: e.request.ContentLength}
	written, err := s.library.Change(ctx, e.index, e.match, upload, func(ix engine.Index, data []byte) (engine.Index, error) {
		options := core.AlignOptions{Seed: uint64(seed), Fresh: fresh, Force: force}
		examples, err := examplesIn(data, &options)
		if err == nil {
			ix, alignment, err = ix.Align(ctx, examples, options)
		}
		if errors.Is(err, core.ErrNotFound) { // an example's id, not the index
			told := problem.Of(err)
			told.Status, err = http.StatusBadRequest, told
		}
		return ix, err
	})
	e.version = written.Version
	return e.answer(struct {
		described
		Alignment core.Alignment `json:"alignment"`
	}{described{e.index, written.Version, written.Info}, alignment}, err)
}

// examplesIn reads examples that stand alone, or in an object beside options, which replace the URL's.
func examplesIn(data []byte, options *core.AlignOptions) ([]core.Example, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if list := gjson.GetBytes(data, "examples"); list.Exists() && !gjson.GetBytes(data, "query").Exists() {
		var request struct {
			Examples core.RawJSON `json:"examples"`
			*core.AlignOptions
		}
		request.AlignOptions = options
		if err := decode(data, &request); err != nil {
			return nil, err
		} else if !list.IsArray() {
			return nil, core.ErrInvalid.Errorf(`expected a list in "examples"`)
		}
		// Errors keep the body's line numbers.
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

func (e *exchange) wrote(written library.Written, err error) error {
	if errors.Is(err, core.ErrLimit) {
		told := problem.Of(err)
		told.Kind = problem.TooLarge
		return told
	} else if err != nil {
		return err
	}
	status := http.StatusOK
	if e.version = written.Version; written.Created {
		status = http.StatusCreated
	}
	return e.reply(status, described{e.index, written.Version, written.Info})
}

// uploadOf reads a body as one source, or a form's files as one source each.
func (s *Service) uploadOf(e *exchange, label string, mayBeForm bool) (library.Upload, error) {
	query := e.request.URL.Query()
	types, badTypes := load.FieldTypes(query["field"])
	body, tooLarge := e.bodyWithin(s.limits.UploadBytes, "; split it, or raise limits.uploadBytes")
	media, params, _ := mime.ParseMediaType(e.request.Header.Get("Content-Type"))
	isForm := media == "multipart/form-data"
	if isForm && !mayBeForm {
		return library.Upload{}, core.ErrInvalid.Errorf("send one source as the body itself, not as a form")
	}
	read := func(data []byte) (sources []core.Source, err error) {
		if sources = []core.Source{{Label: label, Data: data}}; isForm {
			sources, err = filesIn(multipart.NewReader(bytes.NewReader(data), params["boundary"]))
		}
		for i := 0; i < len(sources) && err == nil; i++ {
			source := &sources[i]
			if source.Kind, source.Types = core.Kind(query.Get("kind")), types; media != "text/csv" && media != "text/tab-separated-values" {
				source.Data, err = load.ForEngine(source.Label, source.Label, source.Data)
			}
		}
		if err != nil {
			return nil, err
		}
		return s.withSheets(sources, mayBeForm)
	}
	return library.Upload{Body: body, Bytes: e.request.ContentLength, Sources: read, Model: s.Model}, cmp.Or(badTypes, tooLarge)
}

// withSheets puts the sheets of each workbook in its place.
func (s *Service) withSheets(files []core.Source, mayBeSeveral bool) (sources []core.Source, err error) {
	for _, file := range files {
		if size := load.WorkbookBytes(file.Data); size > s.limits.UploadBytes {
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
