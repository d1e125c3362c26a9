package load

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"io/fs"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

var workbookParts = []string{"xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/styles.xml", "xl/workbook.xml", "xl/_rels/workbook.xml.rels"}

// withPart packs an archive again with one file replaced, since damage to packed bytes never passes their checksum.
func withPart(archive *zip.Reader, name string, data []byte) []byte {
	var out bytes.Buffer
	writer := zip.NewWriter(&out)
	for _, file := range archive.File {
		if file.Name != name {
			_ = writer.Copy(file)
		}
	}
	_, _ = testkit.Must(writer.CreateHeader(&zip.FileHeader{Name: name})).Write(data)
	_ = writer.Close()
	return out.Bytes()
}

func FuzzWorkbooks(f *testing.F) {
	book := excelize.NewFile()
	header, row := []any{"day", "price", "paid", "note"}, []any{time.Date(2024, 3, 5, 0, 0, 0, 0, time.UTC), 1.5, true, `a "b"`}
	if err := errors.Join(book.SetSheetRow("Sheet1", "A1", &header), book.SetSheetRow("Sheet1", "A2", &row)); err != nil {
		f.Fatal(err)
	}
	whole := testkit.Must(book.WriteToBuffer()).Bytes()
	archive := testkit.Must(zip.NewReader(bytes.NewReader(whole), int64(len(whole))))
	for i, name := range workbookParts {
		f.Add(uint8(i), testkit.Must(fs.ReadFile(archive, name)))
	}
	for _, cell := range []string{`t="s"><v>-1</v>`, `t="s"><v>99</v>`, `s="-1"><v>1</v>`, `s="1"><v>1e300</v>`, `><v>NaN</v>`, `t="inlineStr"><is><t>a</t></is>`} {
		f.Add(uint8(0), []byte(`<worksheet><sheetData><row r="1"><c r="A1"><v>1</v></c></row><row r="2"><c r="B2" `+cell+`</c></row></sheetData></worksheet>`))
	}
	f.Add(uint8(len(workbookParts)), whole)
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		if part := int(which) % (len(workbookParts) + 1); part < len(workbookParts) {
			data = withPart(archive, workbookParts[part], data)
		}
		sheets, err := Sheets(core.Source{Label: "b.xlsx", Data: data})
		if err != nil && !errors.As(err, new(*core.Error)) {
			t.Fatalf("got an error of no kind: %v", err)
		}
		if WorkbookBytes(data) == 0 {
			return
		}
		for _, sheet := range sheets {
			if _, err := csv.NewReader(bytes.NewReader(sheet.Data)).ReadAll(); err != nil {
				t.Fatalf("%v in %.500q", err, sheet.Data)
			}
		}
	})
}
