package text

import (
	"strings"

	"github.com/toolsift/toolsift/core/internal/fault"
)

const signatureBytes = 8 << 10

// What a file is, and what to do about it.
const (
	image    = "an image (%s), and not text"
	media    = "sound or video (%s), and not text"
	program  = "a program (%s), and not text"
	database = "a database (%s); export its tables as CSV"
	workbook = "a workbook (%s) that can't be read here; save its sheets as CSV"
	document = "an Office document (%s); save it as text or CSV"
	archive  = "an archive (%s); unpack it, and give the files in it"
)

const zip, compound = "PK\x03\x04", "\xd0\xcf\x11\xe0"

// signatures tell a format by its bytes at an offset, and a container's by a name in it. The first that
// fits counts. A library of these would add 1% to the module.
var signatures = []struct {
	offset                     int
	magic, holds, format, kind string
}{
	{0, "\x89PNG", "", "png", image},
	{0, "\xff\xd8\xff", "", "jpg", image},
	{0, "GIF8", "", "gif", image},
	{0, "BM", "", "bmp", image},
	{0, "II*\x00", "", "tif", image},
	{0, "MM\x00*", "", "tif", image},
	{0, "8BPS", "", "psd", image},
	{0, "\x00\x00\x01\x00", "", "ico", image},
	{8, "WEBP", "", "webp", image},
	{4, "ftyphei", "", "heif", image},
	{4, "ftypavif", "", "avif", image},
	{4, "ftyp", "", "mp4", media},
	{0, "ID3", "", "mp3", media},
	{0, "OggS", "", "ogg", media},
	{0, "fLaC", "", "flac", media},
	{8, "WAVE", "", "wav", media},
	{8, "AVI ", "", "avi", media},
	{0, "\x1a\x45\xdf\xa3", "", "mkv or webm", media},
	{0, "\x7fELF", "", "elf", program},
	{0, "MZ", "", "exe", program},
	{0, "\x00asm", "", "wasm", program},
	{0, "SQLite format", "", "sqlite", database},
	{0, "PAR1", "", "parquet", database},
	{0, zip, "word/", "docx", document},
	{0, zip, "ppt/", "pptx", document},
	{0, zip, "xl/", "xlsx", workbook},
	{0, zip, "opendocument.spreadsheet", "ods", workbook},
	{0, zip, "opendocument.text", "odt", document},
	{0, compound, "\x09\x08\x10\x00\x00\x06", "xls", workbook},
	{0, compound, "", "doc, xls or ppt", document},
	{0, zip, "", "zip", archive},
	{0, "PK\x05\x06", "", "zip", archive},
	{0, "\x1f\x8b", "", "gz", archive},
	{257, "ustar", "", "tar", archive},
	{0, "BZh", "", "bz2", archive},
	{0, "\xfd7zXZ", "", "xz", archive},
	{0, "\x28\xb5\x2f\xfd", "", "zst", archive},
	{0, "7z\xbc\xaf", "", "7z", archive},
	{0, "Rar!", "", "rar", archive},
}

// refuseBinary names the format of a file by its first bytes.
func refuseBinary(data []byte) error {
	head := string(data[:min(len(data), signatureBytes)])
	if strings.HasPrefix(head, "%PDF") {
		return fault.Invalid.Errorf("the file is a PDF; give its text or its tables instead")
	}
	// Some signatures are plain letters, as BM is, so text can start with one.
	if !strings.ContainsFunc(head, func(r rune) bool { return r < '\t' }) {
		return nil
	}
	for _, s := range signatures {
		if strings.HasPrefix(head[min(s.offset, len(head)):], s.magic) && strings.Contains(head, s.holds) {
			return fault.Invalid.Errorf("the file is "+s.kind, s.format)
		}
	}
	return nil
}
