package load

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"
)

// The parser keeps some rules of YAML 1.1. It refuses newer directives and JSON's escaped surrogate
// pairs, and takes three more characters for line breaks. These are hidden from it behind
// noncharacters, which Unicode reserves for such use.
var (
	prologue     = regexp.MustCompile(`(?:\A|[\r\n]\.\.\.)(?:\s*[#%][^\r\n]*)+\s+---`)
	directive    = regexp.MustCompile(`(\A|[\r\n])%([^T])`)
	escapedPair  = regexp.MustCompile(`\\(u[dD][89abAB][[:xdigit:]]{2})\\(u[dD][c-fC-F][[:xdigit:]]{2})`)
	maskedPair   = regexp.MustCompile(`(?:\x{fdd3}u[[:xdigit:]]{4}){2}`)
	breaksMasker = strings.NewReplacer("\u0085", "\ufdd0", "\u2028", "\ufdd1", "\u2029", "\ufdd2")
	unmasker     = strings.NewReplacer("\ufdd0", "\u0085", "\ufdd1", "\u2028", "\ufdd2", "\u2029", "\ufdd3", `\`)
)

// A count in the pattern would be unrolled as each program starts.
const maxRadixDigits = 256

// The numbers of YAML 1.2's core schema, less those padded with zeros.
var (
	decimalNumber = regexp.MustCompile(`^(?:\+|(-))?(?:(0|[1-9]\d*)(?:\.|(\.\d+))?|(\.\d+))([eE][+-]?\d+)?$`)
	radixNumber   = regexp.MustCompile(`^0(?:o[0-7]+|x[[:xdigit:]]+)$`)
)

func maskForParser(text string) string {
	if strings.HasPrefix(text, "%") || strings.Contains(text, "\n%") || strings.Contains(text, "\r%") {
		text = prologue.ReplaceAllStringFunc(text, func(lines string) string { return directive.ReplaceAllString(lines, "$1#$2") })
	}
	return escapedPair.ReplaceAllString(breaksMasker.Replace(text), "\ufdd3${1}\ufdd3${2}")
}

// textOf returns a scalar's text, with what maskForParser hid.
func textOf(node *yaml.Node) string {
	value := node.Value
	if node.Style&yaml.DoubleQuotedStyle != 0 {
		value = maskedPair.ReplaceAllStringFunc(value, func(pair string) string { return gjson.Parse(`"` + unmasker.Replace(pair) + `"`).Str })
	}
	return unmasker.Replace(value)
}

// scalarJSON reads a scalar by YAML 1.2's core schema, so yes, 2020_01 and dates are text. A number
// keeps its digits, so 3.10 stays 3.10. One that JSON would change or can't hold, as 007 or .inf, is text.
func scalarJSON(node *yaml.Node) string {
	value := textOf(node)
	isText := node.Style != 0
	if node.Style&yaml.TaggedStyle != 0 {
		tag := node.ShortTag()
		isText = tag != "!!int" && tag != "!!float" && tag != "!!bool" && tag != "!!null"
	}
	if !isText {
		switch value {
		case "", "~", "null", "Null", "NULL":
			return "null"
		case "true", "True", "TRUE", "false", "False", "FALSE":
			return strings.ToLower(value)
		}
		if parts := decimalNumber.FindStringSubmatch(value); parts != nil {
			return parts[1] + cmp.Or(parts[2], "0") + parts[3] + parts[4] + parts[5]
		}
		if len(value) <= len("0x")+maxRadixDigits && radixNumber.MatchString(value) {
			number, _ := new(big.Int).SetString(value, 0)
			return number.String()
		}
	}
	return string(gjson.AppendJSONString(nil, value))
}
