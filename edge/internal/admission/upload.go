package admission

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/problem"
)

const (
	headBytes = 1024
	// A piece is as large as all those before it, up to this.
	maxPieceBytes = 128 << 10
	receiving     = "receiving the upload"
)

// Receive reads an upload, whose length is -1 if unknown, and runs work on it. It tells work how much of the
// budget the data holds.
func (c *Controller) Receive(ctx context.Context, upload io.Reader, length int64, work func(data []byte, held int64) error) error {
	body := bufio.NewReaderSize(upload, headBytes)
	if length > c.cache.Budget()/256 {
		if err := c.checkHead(body, length); err != nil {
			return err
		}
	}
	data, release, err := c.receive(ctx, body, length)
	if err != nil {
		return err
	}
	defer release()
	return work(data, indexcache.Cost(int64(len(data))))
}

// receive takes memory as the bytes arrive, so that a stalled client holds only what it has sent. Joining the
// pieces holds them twice, so a large upload gets all its memory once its start has come.
func (c *Controller) receive(ctx context.Context, body io.Reader, length int64) (data []byte, release func(), err error) {
	start := pieces{controller: c}
	defer start.release()
	switch unsizedLimit := c.LargeBytes() / 2; {
	case length > c.LargeBytes():
		err = start.read(ctx, body, c.LargeBytes()/8)
		start.release() // the spare eighth of the whole's cost covers it
	case length > 0:
		err = start.read(ctx, body, length)
	default:
		err = start.read(ctx, body, unsizedLimit+1)
		length = start.bytes
		if length > unsizedLimit {
			err = problem.TooLarge.Errorf("an upload of over %s must state its Content-Length", megabytes(unsizedLimit))
		}
	}
	if err != nil {
		return nil, nil, err
	}
	release, err = c.Reserve(ctx, start.held, indexcache.Cost(length), receiving, SplitAdvice)
	if err != nil {
		return nil, nil, err
	}
	data, err = ReadFull(io.MultiReader(&start.data, body), length)
	if err != nil {
		release()
		return nil, nil, err
	}
	return data, release, nil
}

// pieces is what has arrived of an upload.
type pieces struct {
	controller  *Controller
	data        net.Buffers
	bytes, held int64
	releases    []func()
}

// read stops at the limit, or at the end of the body.
func (p *pieces) read(ctx context.Context, body io.Reader, limit int64) error {
	for p.bytes < limit {
		size := min(max(p.bytes, headBytes), maxPieceBytes, limit-p.bytes)
		release, err := p.controller.Reserve(ctx, p.held, size, receiving, SplitAdvice)
		if err != nil {
			return err
		}
		p.releases, p.held = append(p.releases, release), p.held+size
		piece := make([]byte, size)
		n, err := io.ReadFull(body, piece)
		p.data, p.bytes = append(p.data, piece[:n]), p.bytes+int64(n)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (p *pieces) release() {
	for _, release := range p.releases {
		release()
	}
	p.releases, p.held = nil, 0
}

// checkHead refuses an upload that can't fit, judging by its length and its first bytes.
func (c *Controller) checkHead(body *bufio.Reader, length int64) error {
	head, err := body.Peek(int(min(int64(body.Size()), length)))
	_, firstPart, _ := bytes.Cut(head, []byte("\r\n\r\n"))
	switch {
	case err != nil:
		return err
	case core.IsIndex(head):
		return c.Fits("serving the index", indexcache.Cost(length), SplitAdvice)
	case core.IsIndex(firstPart):
		return c.Fits("building the index", (1+perSourceByte)*length, "send the .sift file as the body itself, as curl -T does, and not in a form")
	}
	return c.Fits("building the index", (1+perSourceByte)*length, BuildAdvice)
}

// ReadFull reads a known length with a single allocation.
func ReadFull(body io.Reader, length int64) ([]byte, error) {
	data := make([]byte, length)
	_, err := io.ReadFull(body, data)
	return data, err
}
