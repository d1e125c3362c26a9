package admission

import (
	"bufio"
	"bytes"
	"context"
	"io"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/indexcache"
	"github.com/toolsift/toolsift/edge/internal/problem"
)

// Receive reads an upload, whose length is -1 if unknown, and runs work on it under the write lock. It tells work how
// much of the budget the data holds. An upload is read before the lock is taken, so that a slow client delays
// nobody, unless it is too large to wait in the queue.
func (c *Controller) Receive(ctx context.Context, upload io.Reader, length int64, work func(data []byte, held int64) error) error {
	small, queue := c.cache.Budget()/256, c.QueueBytes()
	body := bufio.NewReaderSize(upload, int(min(small, 1024)))
	if length > small {
		if err := c.checkHead(body, length); err != nil {
			return err
		}
	}
	if length > queue {
		return c.withReserved(ctx, length, func(held int64) error {
			data, err := ReadFull(body, length)
			if err != nil {
				return err
			}
			return work(data, held)
		})
	}
	var data []byte
	var err error
	if length <= small {
		data, err = io.ReadAll(io.LimitReader(body, small+1))
		if err != nil {
			return err
		}
		if int64(len(data)) <= small {
			return c.WithWriteLock(ctx, func() error { return work(data, 0) })
		}
	}
	share := queue
	if length >= 0 {
		share = length
	}
	if err := c.queued.Acquire(ctx, share); err != nil {
		return err
	}
	defer c.queued.Release(share)
	if length >= 0 {
		data, err = ReadFull(body, length)
	} else {
		data, err = readUnsized(io.MultiReader(bytes.NewReader(data), body), queue/2)
	}
	if err != nil {
		return err
	}
	return c.withReserved(ctx, int64(len(data)), func(held int64) error { return work(data, held) })
}

// withReserved runs work under the write lock, with memory reserved for an upload.
func (c *Controller) withReserved(ctx context.Context, length int64, work func(held int64) error) error {
	return c.WithWriteLock(ctx, func() error {
		held := indexcache.Cost(length)
		release, err := c.cache.Reserve(ctx, held)
		if err != nil {
			return err
		}
		defer release()
		return work(held)
	})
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

func readUnsized(body io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, limit+1))
	if int64(len(data)) > limit {
		return nil, problem.TooLarge.Errorf("an upload of over %s must state its Content-Length", megabytes(limit))
	}
	return data, err
}
