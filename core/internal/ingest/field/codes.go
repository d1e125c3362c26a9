package field

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	minPhoneDigits = 8
	// From here on, a float64 can't hold every integer.
	maxExactInteger = 1 << 53
)

var (
	codeNames    = text.SetOf("id no nr number code sku ref key invoice")
	versionNames = text.SetOf("version ver release revision section clause chapter code")
	dateNames    = text.SetOf("date day dt at on dob datum fecha")
	// Words such as None and Unknown are left out, since they are often categories.
	missingWords = text.SetOf("NA N/A n/a N.A. n.a. #N/A NULL null NaN")
)

// isCode reports whether a value looks like a number, and would be damaged as one: a postcode, a long id or a phone number.
func isCode(value gjson.Result, s string) bool {
	if value.Type == gjson.Number {
		return isDigits(strings.TrimPrefix(value.Raw, "-")) && max(value.Num, -value.Num) >= maxExactInteger
	}
	if phone, found := strings.CutPrefix(s, "+"); found {
		phone = strings.ReplaceAll(phone, " ", "")
		return isDigits(phone) && len(phone) >= minPhoneDigits
	}
	return isDigits(s) && (len(s) > maxDigits || len(s) > 1 && s[0] == '0')
}

func (p *Profile) namedAs(names text.Set) bool {
	return slices.ContainsFunc(text.Words(p.Name), func(word string) bool { return names[word] })
}

// holdsCodes reports whether values that parse as numbers are labels, whose spelling matters.
func (p *Profile) holdsCodes() bool {
	return p.hasCode || p.typed == 0 && (p.holdsPartNumbers() || p.holdsVersions())
}

// holdsPartNumbers reports whether a value such as 1E5 stands among whole numbers. That is a code,
// since programs write a point or a sign when they write an exponent.
func (p *Profile) holdsPartNumbers() bool {
	found := false
	for _, s := range p.strings {
		if strings.ContainsAny(s, ".,+-") && !IsBlank(s) {
			return false
		}
		before, after, _ := strings.Cut(strings.ToUpper(s), "E")
		found = found || isDigits(before) && isDigits(after)
	}
	return found
}

// holdsVersions reports whether a value such as 1.10 is a version: 1.1 also occurs, or the field's name says so.
func (p *Profile) holdsVersions() bool {
	spellings, named := map[string]string{}, p.namedAs(versionNames)
	collides := false
	for _, s := range p.strings {
		major, minor, _ := strings.Cut(s, ".")
		isDotted := isDigits(major) && isDigits(minor)
		switch {
		case named && isDotted && strings.HasSuffix(minor, "0"):
			return true
		case named || IsBlank(s):
			continue
		case !isDotted || len(minor) > 1 && minor[0] == '0':
			return false
		}
		short := strings.TrimRight(s, "0")
		// Prices are typed as both 2.5 and 2.50, but few versions get as far as 50.
		collides = collides || spellings[short] != "" && spellings[short] != s && strings.TrimRight(minor, "0") <= "2"
		spellings[short] = s
	}
	return collides
}

// ExpandDate writes 20240504 as 2024-05-04, and returns anything else as it is.
func ExpandDate(s string) string {
	if len(s) != len("20240504") || !isDigits(s) || s < "19" || s >= "21" {
		return s
	}
	return s[:4] + "-" + s[4:6] + "-" + s[6:]
}

// holdsCompactDates reports whether numbers that are all valid dates, as 20240504 is, are meant as dates.
func (p *Profile) holdsCompactDates() bool {
	if found := p.scalar(Reading{Type: Date}); found.Type == "" || found.Misfits > 0 {
		return false
	}
	months := text.Set{}
	for _, s := range p.strings {
		months[text.Clip(s, len("202405"))] = true
	}
	return p.namedAs(dateNames) || !p.namedAs(codeNames) && len(months) > 1
}

// holdsSerialDates reports whether a field that is named as a date has a spreadsheet's day numbers, from 1927 to 2064.
func (p *Profile) holdsSerialDates() bool {
	name := text.Words(p.Name)
	if !slices.Contains(name, "date") || slices.Contains(name, "to") { // as in "sales to date"
		return false
	}
	return !slices.ContainsFunc(p.strings, func(s string) bool {
		days, _, _ := strings.Cut(s, ".")
		return !IsBlank(s) && (len(days) != len("45000") || !isDigits(days) || days > "60000")
	})
}

// MayBeMissing reports whether a string is one that programs write for no value.
func MayBeMissing(s string) bool { return missingWords[s] }

// isMissing reports whether a string stands for no value in a field of words. Among short codes
// in capitals, NA is Namibia or North America.
func (p *Profile) isMissing(s string) bool {
	s = strings.TrimSpace(s)
	return missingWords[s] && p.Given.Type != Keyword && (s != "NA" || p.hasWords)
}

func isAbbreviation(s string) bool {
	return len(s) >= len("EU") && len(s) <= len("LATAM") && strings.Trim(s, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == ""
}

// areIDsOfOneKind reports whether items differ only in their digits, as CWE-59 and CWE-436 do.
func areIDsOfOneKind(items []string) bool {
	pattern := func(item string) string { return strings.Join(strings.FieldsFunc(item, unicode.IsDigit), "0") }
	first := pattern(items[0])
	differs := func(item string) bool { return pattern(item) != first || !strings.ContainsFunc(item, unicode.IsDigit) }
	return strings.ContainsFunc(first, unicode.IsLetter) && !slices.ContainsFunc(items, differs)
}
