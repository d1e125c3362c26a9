package indexes

import (
	"context"
	"io"

	"github.com/toolsift/toolsift/core"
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
	held int64 // the bytes of the budget that are reserved for data
}

// receive reads an upload, and runs work on it under the index's write lock. It reads first, so that a slow client delays nobody.
func (r *Registry) receive(ctx context.Context, name string, upload Upload, work func(received) error) error {
	return r.admission.Receive(ctx, upload.Body, upload.Bytes, func(data []byte, held int64) error {
		return r.locks.with(ctx, name, func() error { return work(received{upload, data, held}) })
	})
}
