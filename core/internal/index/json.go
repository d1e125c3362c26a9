package index

import (
	"strings"

	"github.com/toolsift/toolsift/core/internal/pace"
	"github.com/toolsift/toolsift/core/internal/section"
)

const (
	largeJSONBytes = 64 << 20
	jsonBlockBytes = 4 << 20
	// Copying a byte takes about this many times less than reading it.
	copyingSpeed = 128
)

// moveJSON copies a large source's records into blocks, in their final order. The source's text can only be
// freed whole, whereas the blocks are freed one by one as the file takes them.
func moveJSON(entries []*entry, pacer *pace.Pacer) {
	size := 0
	for _, e := range entries {
		size += len(e.JSON)
	}
	if size < largeJSONBytes {
		return
	}
	var block []byte
	for _, e := range entries {
		pacer.Add(pace.Item + len(e.JSON)/copyingSpeed)
		if cap(block)-len(block) < len(e.JSON) {
			block = make([]byte, 0, max(jsonBlockBytes, len(e.JSON)))
		}
		block = append(block, e.JSON...)
		e.JSON, e.Vector = section.String(block[len(block)-len(e.JSON):]), ""
		e.ID, e.Group = strings.Clone(e.ID), strings.Clone(e.Group)
		if e.Name == e.ID {
			e.Name = e.ID
		} else {
			e.Name = strings.Clone(e.Name)
		}
	}
}

// draining gives the records' JSON to PutStrings. Once the section has been measured, it empties each item that the file takes.
type draining struct {
	json     []string
	pacer    *pace.Pacer
	measured bool
}

func (d *draining) at(i int) string {
	record := d.json[i]
	if d.measured {
		d.json[i] = ""
		d.pacer.Add(len(record) / copyingSpeed)
	}
	return record
}
