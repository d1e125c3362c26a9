package library

import (
	"bufio"
	"bytes"
	"context"
	"io"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/problem"
)

// Upload is a request's body, not yet read.
type Upload struct {
	Body  io.Reader
	Bytes int64 // -1 if the client didn't say
	// Sources and Model are for building an index of it.
	Sources func(body []byte) ([]core.Source, error)
	Model   *core.Model
	// MustBuild is set where the client has said how to build, which a .sift file would ignore.
	MustBuild bool
	// Fresh discards what the index that it replaces was taught.
	Fresh bool
}

type received struct {
	Upload
	data []byte
	held int64 // of the budget
}

// receive reads an upload and runs work on it, in turn. So that a slow client holds up nobody, it is read
// before its turn, unless it is too large to be held beside the budget.
func (l *Library) receive(ctx context.Context, upload Upload, work func(received) error) error {
	small, most := l.Budget/256, intakeOf(l.Budget)
	body := bufio.NewReaderSize(upload.Body, int(min(small, 1024)))
	if upload.Bytes > small {
		if err := l.admit(body, upload.Bytes); err != nil {
			return err
		}
	}
	if upload.Bytes > most {
		return l.inTurn(ctx, func() error {
			return l.holding(ctx, upload.Bytes, func(held int64) error {
				data, err := readAll(body, upload.Bytes)
				if err != nil {
					return err
				}
				return work(received{upload, data, held})
			})
		})
	}
	var data []byte
	var err error
	if upload.Bytes <= small {
		if data, err = io.ReadAll(io.LimitReader(body, small+1)); err != nil {
			return err
		} else if int64(len(data)) <= small {
			return l.inTurn(ctx, func() error { return work(received{Upload: upload, data: data}) })
		}
	}
	share := most
	if upload.Bytes >= 0 {
		share = upload.Bytes
	}
	if err := l.intake.Acquire(ctx, share); err != nil {
		return err
	}
	defer l.intake.Release(share)
	if upload.Bytes >= 0 {
		data, err = readAll(body, upload.Bytes)
	} else if data, err = io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(data), body), most/2+1)); int64(len(data)) > most/2 {
		return problem.TooLarge.Errorf("an upload of over %s must state its Content-Length", megabytes(most/2))
	}
	if err != nil {
		return err
	}
	return l.inTurn(ctx, func() error {
		return l.holding(ctx, int64(len(data)), func(held int64) error { return work(received{upload, data, held}) })
	})
}

// intakeOf is how much the uploads that wait for their turn may hold together.
func intakeOf(budget int64) int64 { return budget / 8 }

func readAll(body io.Reader, length int64) ([]byte, error) {
	data := make([]byte, length)
	_, err := io.ReadFull(body, data)
	return data, err
}

// admit refuses by its first bytes an upload that can't fit.
func (l *Library) admit(body *bufio.Reader, length int64) error {
	head, err := body.Peek(int(min(int64(body.Size()), length)))
	_, firstPart, _ := bytes.Cut(head, []byte("\r\n\r\n"))
	switch {
	case err != nil:
		return err
	case core.IsIndex(head):
		return l.fits("serving the index", costOf(length), splitAdvice)
	case core.IsIndex(firstPart):
		return l.fits("building the index", (1+perSourceByte)*length, "send the .sift file as the body itself, as curl -T does, and not in a form")
	}
	return l.fits("building the index", (1+perSourceByte)*length, buildAdvice)
}

func (l *Library) holding(ctx context.Context, length int64, work func(held int64) error) error {
	release, err := l.shelf.reserve(ctx, costOf(length))
	if err != nil {
		return err
	}
	defer release()
	return work(costOf(length))
}
