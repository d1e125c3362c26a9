package protocol

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
)

// readPlain reads the parameters that most searches have, and reports whether data has no others. Decoding by
// reflection would take a tenth of a search's time. Anything unusual is left to it, and so are all errors.
func (p *searchParams) readPlain(data []byte) bool {
	text := string(data)
	isFlat := strings.HasPrefix(text, "{") && !strings.ContainsAny(text[1:], "{[") // gjson's recursion has no bound
	if !isFlat || strings.Contains(text, `\u`) {
		return false
	}
	var own searchParams
	isPlain := utf8.ValidString(text) && gjson.Valid(text)
	gjson.Parse(text).ForEach(func(key, value gjson.Result) bool {
		var err error
		switch isText := value.Type == gjson.String; {
		case key.Str == "query" && isText:
			own.Query = value.Str
		case key.Str == "mode" && isText:
			own.Mode = core.Mode(value.Str)
		case key.Str == "index":
			own.Index, err = strconv.Atoi(value.Raw)
		case key.Str == "k":
			own.K, err = strconv.Atoi(value.Raw)
		default:
			isPlain = false
		}
		isPlain = isPlain && err == nil
		return isPlain
	})
	if isPlain {
		*p = own
	}
	return isPlain
}
