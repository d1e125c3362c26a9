package admission

import (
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

// BuildCost estimates the peak memory of building an index from a source.
func BuildCost(data []byte) int64 {
	if unpacked := load.WorkbookBytes(data); unpacked > 0 {
		return perWorkbookByte * unpacked
	}
	if _, isYAML := core.DetectYAML("", data); isYAML {
		return perYAMLByte * int64(len(data))
	}
	return perSourceByte*int64(len(data)) + perRecord*estimateRecords(data)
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
