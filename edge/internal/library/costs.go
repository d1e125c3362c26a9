package library

import (
	"bytes"
	"context"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/load"
)

// What work takes at its peak, fitted to the benchmark's catalogs and corpora with some to spare.
const (
	perSourceByte    = 5
	perYAMLByte      = 30
	perWorkbookByte  = 30 // once unpacked
	perRecord        = 1500
	perIndexByte     = 3
	draftRecordBytes = 300
)

// buildCost guesses the records from the lines and objects that start one, since only the engine parses.
func buildCost(data []byte) int64 {
	if unpacked := load.WorkbookBytes(data); unpacked > 0 {
		return perWorkbookByte * unpacked
	}
	if _, isYAML := core.DetectYAML("", data); isYAML {
		return perYAMLByte * int64(len(data))
	}
	records := bytes.Count(data, []byte("\n")) - bytes.Count(data, []byte("\n ")) - bytes.Count(data, []byte("\n\t"))
	records += bytes.Count(data, []byte("},{")) + bytes.Count(data, []byte("}, {")) + bytes.Count(data, []byte("},\n  {")) + bytes.Count(data, []byte("},\n    {"))
	return perSourceByte*int64(len(data)) + perRecord*int64(records)
}

func rebuildCost(info core.Info) int64 {
	return perIndexByte*int64(info.Bytes) + draftRecordBytes*int64(info.Tools+info.Documents)
}

// reserveBeside reserves memory for work on an index, for a caller that holds some already.
func (l *Library) reserveBeside(ctx context.Context, base *Lease, held, work int64, what, advice string) (func(), error) {
	l.mutex.Lock()
	if base != nil && base != l.fixed {
		held += base.cost
	}
	l.mutex.Unlock()
	if err := l.fits(what, held+work, advice); err != nil {
		return nil, err
	}
	return l.shelf.reserve(ctx, work)
}
