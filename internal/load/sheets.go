//go:build !js

package load

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/toolsift/toolsift/core"
)

const (
	// Excel shows this many digits. Further ones are the noise of binary fractions.
	excelDigits = 15
	// Rows are padded to the widest, so one far cell can make a small sheet huge.
	maxSheetCells = 50_000_000
)

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)
	dateParts      = regexp.MustCompile(`(?i)[ymdhs]`)
)

type workbook struct {
	*excelize.File
	from1904   bool
	dateStyles map[int]bool
}

func readSheets(book core.Source) (sheets []core.Source, err error) {
	file, err := excelize.OpenReader(bytes.NewReader(book.Data), excelize.Options{RawCellValue: true, UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	w := workbook{file, properties.Date1904 != nil && *properties.Date1904, map[int]bool{}}
	for _, name := range file.GetSheetList() {
		sheet := core.Source{Label: book.Label + "/" + name, Kind: book.Kind, Types: book.Types}
		sheet.Data, err = w.csv(name)
		if err != nil {
			return nil, err
		} else if sheet.Data != nil {
			sheets = append(sheets, sheet)
		}
	}
	return sheets, nil
}

// csv returns nil for a sheet with fewer than two rows. Every cell is quoted, so that none can pass for a separator or a comment.
func (w workbook) csv(sheet string) ([]byte, error) {
	rows, err := w.GetRows(sheet, excelize.Options{RawCellValue: true})
	width, filled := 0, 0
	for _, row := range rows {
		width, filled = max(width, len(row)), filled+min(len(row), 1)
	}
	if err != nil || filled < 2 {
		return nil, err
	}
	if width*filled > maxSheetCells {
		return nil, core.ErrLimit.Errorf("the sheet %q spans more cells than the limit of %d", sheet, maxSheetCells)
	}
	var out bytes.Buffer
	for y, row := range rows {
		for x, raw := range row {
			value, err := w.value(sheet, x, y, raw)
			if err != nil {
				return nil, err
			}
			out.WriteString(strings.Repeat(",", min(x, 1)) + `"` + strings.ReplaceAll(value, `"`, `""`) + `"`)
		}
		if len(row) > 0 {
			out.WriteString(strings.Repeat(",", width-len(row)))
		}
		out.WriteByte('\n')
	}
	return out.Bytes(), nil
}

// value returns what a cell holds, and not the rounded form that it shows.
func (w workbook) value(sheet string, x, y int, raw string) (string, error) {
	number, notNumber := strconv.ParseFloat(raw, 64)
	if notNumber != nil {
		return raw, nil //nolint:nilerr // the cell is text
	}
	cell, err := excelize.CoordinatesToCellName(x+1, y+1)
	if err != nil {
		return "", err
	}
	switch kind, err := w.GetCellType(sheet, cell); {
	case kind == excelize.CellTypeBool:
		return strconv.FormatBool(number != 0), nil
	case err != nil || kind != excelize.CellTypeNumber && kind != excelize.CellTypeUnset:
		return raw, err
	}
	style, err := w.GetCellStyle(sheet, cell)
	if err != nil {
		return "", err
	}
	if w.isDate(style) && number >= 0 {
		moment, err := excelize.ExcelDateToTime(number, w.from1904)
		moment = moment.Round(time.Second)
		if number < 1 {
			return moment.Format(time.TimeOnly), err
		}
		return strings.TrimSuffix(moment.Format(time.DateTime), " 00:00:00"), err
	}
	if !strings.ContainsAny(raw, ".eE") {
		return raw, nil
	}
	number, err = strconv.ParseFloat(strconv.FormatFloat(number, 'g', excelDigits, 64), 64)
	return strconv.FormatFloat(number, 'f', -1, 64), err
}

// isDate reports whether a style shows a number as a date or a time. ECMA-376 numbers the built-in formats.
func (w workbook) isDate(id int) bool {
	isDate, known := w.dateStyles[id]
	if known {
		return isDate
	}
	if style, err := w.GetStyle(id); err == nil && style.CustomNumFmt != nil {
		isDate = dateParts.MatchString(formatLiterals.ReplaceAllString(*style.CustomNumFmt, ""))
	} else if err == nil {
		n := style.NumFmt
		isDate = 14 <= n && n <= 22 || 27 <= n && n <= 36 || n == 45 || n == 47 || 50 <= n && n <= 58
	}
	w.dateStyles[id] = isDate
	return isDate
}
