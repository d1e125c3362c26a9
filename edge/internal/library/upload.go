package library

import (
	"bufio"
	"cmp"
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
}

type received struct {
	Upload
	data []byte
	held int64 // of the budget
}

// receive reads an upload and runs work on it, in turn. A small one is read before its turn, so that
// a slow client holds up nobody.
func (l *Library) receive(ctx context.Context, upload Upload, work func(received) error) error {
	small := l.Budget / 256
	if upload.Bytes > small {
		return l.receiveLarge(ctx, upload, work)
	}
	start, err := io.ReadAll(io.LimitReader(upload.Body, small+1))
	if err != nil {
		return err
	}
	return l.inTurn(ctx, func() error {
		if int64(len(start)) <= small {
			return work(received{Upload: upload, data: start})
		}
		most := max(small, l.room()/8)
		release, err := l.shelf.reserve(ctx, min(2*most, l.room()))
		if err != nil {
			return err
		}
		rest, err := io.ReadAll(io.LimitReader(upload.Body, most+1-int64(len(start))))
		start = append(start, rest...)
		if release(); err != nil {
			return err
		} else if int64(len(start)) > most {
			return problem.TooLarge.Errorf("an upload of over %s must state its Content-Length", megabytes(most))
		}
		return l.holding(ctx, int64(len(start)), func(held int64) error { return work(received{upload, start, held}) })
	})
}

func (l *Library) receiveLarge(ctx context.Context, upload Upload, work func(received) error) error {
	body := bufio.NewReaderSize(upload.Body, 16)
	signature, err := body.Peek(8)
	tooLarge := l.fits("building the index", (1+perSourceByte)*upload.Bytes, buildAdvice)
	if core.IsIndex(signature) {
		tooLarge = l.fits("serving the index", costOf(upload.Bytes), splitAdvice)
	}
	if err := cmp.Or(err, tooLarge); err != nil {
		return err
	}
	return l.inTurn(ctx, func() error {
		return l.holding(ctx, upload.Bytes, func(held int64) error {
			data := make([]byte, upload.Bytes)
			if _, err := io.ReadFull(body, data); err != nil {
				return err
			}
			return work(received{upload, data, held})
		})
	})
}

func (l *Library) holding(ctx context.Context, bytes int64, work func(held int64) error) error {
	release, err := l.shelf.reserve(ctx, costOf(bytes))
	if err != nil {
		return err
	}
	defer release()
	return work(costOf(bytes))
}
