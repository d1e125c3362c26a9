package admission

import (
	"bytes"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/load"
)

// These are the peak bytes that work takes. They were fitted to the benchmark's catalogs and corpora, with some to spare.
const (
	perSourceByte    = 5
	perYAMLByte      = 30
	perWorkbookByte  = 30 // once unpacked
	perRecord        = 1500
	perIndexByte     = 3
	draftRecordBytes = 300
)

// BuildCost guesses the records from the lines and objects that start one, since only the engine parses.
func BuildCost(data []byte) int64 {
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

// RebuildCost estimates the peak memory of changing an index.
func RebuildCost(info core.Info) int64 {
	return perIndexByte*int64(info.Bytes) + draftRecordBytes*int64(info.Tools+info.Documents)
}

// SubsetCost estimates the peak memory of making an index that keeps only some records of another.
func SubsetCost(info core.Info, kept int64) int64 {
	records := int64(info.Tools + info.Documents)
	return RebuildCost(info)*kept/max(records, 1) + records*draftRecordBytes
}
