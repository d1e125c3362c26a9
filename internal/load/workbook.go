package load

import (
	"archive/zip"
	"bytes"

	"github.com/toolsift/toolsift/core"
)

// A workbook is unpacked in memory, and a small one can unpack to any size.
const maxWorkbookBytes = 256 << 20

// WorkbookBytes returns the size of an Excel workbook once it is unpacked, and 0 for any other file.
func WorkbookBytes(data []byte) int64 {
	if !bytes.HasPrefix(data, []byte("PK")) {
		return 0
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return 0
	}
	size, isWorkbook := int64(0), false
	for _, file := range archive.File {
		size += int64(min(file.UncompressedSize64, maxWorkbookBytes+1))
		isWorkbook = isWorkbook || file.Name == "xl/workbook.xml"
	}
	if !isWorkbook {
		return 0
	}
	return size
}

// Sheets returns a source of CSV for each sheet of a workbook that has a header and a row. Any
// other source comes back alone, as it is.
func Sheets(book core.Source) ([]core.Source, error) {
	switch size := WorkbookBytes(book.Data); {
	case size == 0:
		return []core.Source{book}, nil
	case size > maxWorkbookBytes:
		return nil, &core.Error{Code: core.ErrLimit, Source: book.Label, Message: "the workbook unpacks to over the limit of 256 MiB; save its sheets as CSV"}
	}
	sheets, err := readSheets(book)
	switch {
	case err != nil:
		return nil, &core.Error{Code: core.ErrInvalid, Source: book.Label, Message: "the workbook can't be read: " + err.Error()}
	case len(sheets) == 0:
		return nil, &core.Error{Code: core.ErrInvalid, Source: book.Label, Message: "the workbook has no sheet with a header and a row"}
	case len(sheets) == 1:
		sheets[0].Label = book.Label
	}
	return sheets, nil
}
