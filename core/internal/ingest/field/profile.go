package field

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/text"
)

const (
	proseBytes      = 60 // a mean length from which strings are text
	maxKeywordBytes = 1024
	sampleSize      = 2000
	hopelessMisfits = 32
)

var proseNames = text.SetOf("title name text body content abstract description")

// Sample is a value and where it was found: a line or a record.
type Sample struct {
	Value string
	Place int
}

// Profile gathers what the values of one field are like.
type Profile struct {
	Name string
	// Given is the type that the user gave the field, if any.
	Given Reading

	values, typed, bytes, longest, links, bracketed int
	sign                                            string // of a currency, or for per cent
	mixed, hasBare, hasCode, hasWords               bool
	isList                                          bool
	fits, misfits                                   [len(scalarReadings)]int
	firstMisfit, firstFit                           [len(scalarReadings)]Sample
	doubtful                                        [len(scalarReadings)]Sample // a value that the type's other form reads differently
	strings                                         []string
}

// Add takes one value.
func (p *Profile) Add(value gjson.Result, inList bool, place int) {
	s := strings.TrimSpace(value.String())
	p.isList = p.isList || inList
	if s == "" || value.IsArray() {
		return
	}
	p.values, p.bytes, p.longest = p.values+1, p.bytes+len(s), max(p.longest, len(s))
	switch {
	case value.Type != gjson.String:
		p.typed++
	case IsLink(s):
		p.links++
	case isBracketed(s):
		p.bracketed++
	}
	if len(p.strings) < sampleSize {
		p.strings = append(p.strings, s)
	}
	p.hasWords = p.hasWords || !missingWords[s] && !isAbbreviation(s)
	if p.isList || IsBlank(s) {
		return
	}
	p.hasCode = p.hasCode || isCode(value, s)
	previous := math.NaN()
	for i, reading := range scalarReadings {
		read := math.NaN()
		if p.misfits[i] < hopelessMisfits+p.fits[i] || reading.Type == p.Given.Type {
			read = reading.Scalar(value)
		}
		if math.IsNaN(read) {
			note(&p.misfits[i], &p.firstMisfit[i], Sample{s, place})
		} else {
			note(&p.fits[i], &p.firstFit[i], Sample{s, place})
			// Each odd reading is the other form of the one before it, as date:dmy is of date:mdy.
			formsDisagree := i%2 == 1 && !math.IsNaN(previous) && read != previous
			if formsDisagree && p.doubtful[i-1].Value == "" {
				p.doubtful[i-1] = Sample{s, place}
			}
		}
		previous = read
		if reading.Type == Number && !math.IsNaN(read) && read != 0 {
			p.noteSign(s)
		}
	}
}

// noteSign notes a number's currency. A bare number fits any currency, but no percentage.
func (p *Profile) noteSign(number string) {
	_, sign, _ := splitAffixes(number)
	sign = cmp.Or(codesOfSymbols[sign], sign)
	p.hasBare = p.hasBare || sign == ""
	p.sign = cmp.Or(p.sign, sign)
	p.mixed = p.mixed || sign != "" && sign != p.sign || p.hasBare && p.sign == "%"
}

func note(count *int, first *Sample, sample Sample) {
	*count++
	if *count == 1 {
		*first = sample
	}
}

// IsLink reports whether a string is a URL and nothing else. Those aren't indexed by their words.
func IsLink(s string) bool { return strings.HasPrefix(s, "http") && !strings.Contains(s, " ") }

// Finding is the type that a Profile infers for a field, and any doubts about it.
type Finding struct {
	Reading
	// Doubt is an ambiguous value, such as 01/02/2024. It is set only if no other value shows which form is meant.
	Doubt Sample
	// Proven tells that some value fits this form alone.
	Proven bool
	// Misfit is the first of the Misfits values that aren't of the type.
	Misfit  Sample
	Misfits int
	// Note is a choice that the user should know of.
	Note string
}

// Find decides the field's type. Strings are split into lists only in a table, or if the user asked for a list.
func (p *Profile) Find(inTable bool) Finding {
	isProse := proseNames[strings.ToLower(p.Name)]
	switch {
	case p.Given.Type == List && p.Given.Form == "" && !p.isList:
		return Finding{Reading: Reading{List, p.separator(true)}}
	case p.Given.Type.Numeric() && p.Given != serialDate:
		return p.scalar(p.Given)
	case p.Given.Type != "":
		return Finding{Reading: p.Given}
	case isProse && p.typed == 0 || p.longest > maxKeywordBytes || 2*p.links > p.values:
		return Finding{Reading: Reading{Type: Text}}
	case p.isList && p.bytes <= 2*proseBytes*p.values || p.bracketed > 0 && p.bracketed == p.values:
		return Finding{Reading: Reading{Type: List}}
	}
	for _, kind := range [...]Type{Number, Date, Boolean} {
		found := p.scalar(Reading{Type: kind})
		switch {
		case found.Type == "" || found.Misfits*10 > p.values || p.isList:
		case kind == Number && p.holdsCompactDates():
		case kind == Number && p.holdsSerialDates():
			return Finding{Reading: serialDate, Note: fmt.Sprintf("the field %q is read as a spreadsheet's day numbers; if it holds no dates, give it the type number", p.Name)}
		case kind == Number && p.holdsCodes():
			return Finding{Reading: Reading{Type: Keyword}}
		case kind == Number && p.mixed:
			note := fmt.Sprintf("the field %q mixes currencies or percentages, so it is a keyword; to compare its numbers as they stand, give it the type number", p.Name)
			return Finding{Reading: Reading{Type: Keyword}, Note: note}
		default:
			return found
		}
	}
	if separator := p.separator(false); inTable && separator != "" {
		found := Finding{Reading: Reading{List, separator}}
		if separator == "," {
			found.Note = fmt.Sprintf("the field %q is read as a list, split at commas; give it the type keyword to keep its values whole", p.Name)
		}
		return found
	}
	if p.bytes > proseBytes*p.values {
		return Finding{Reading: Reading{Type: Text}}
	}
	return Finding{Reading: Reading{Type: Keyword}}
}

// scalar returns the form of a type that fits most values. If none fits any, and the user didn't ask for it, it has no Type.
func (p *Profile) scalar(wanted Reading) Finding {
	best := -1
	for i, reading := range scalarReadings {
		if reading.Type == wanted.Type && (wanted.Form == "" || wanted == reading) && (best < 0 || p.fits[i] > p.fits[best]) {
			best = i
		}
	}
	if p.fits[best] == 0 && p.Given.Type == "" {
		return Finding{}
	}
	found := Finding{Reading: scalarReadings[best], Misfit: p.firstMisfit[best], Misfits: p.misfits[best]}
	if wanted.Form == "" && wanted.Type != Boolean {
		found.Proven = p.fits[best] > p.fits[best^1]
		if !found.Proven {
			found.Doubt = p.doubtful[best]
		}
	}
	if first := p.firstFit[best].Value; found.Type == Date && first != "" && hasShortYear(first) {
		found.Note = fmt.Sprintf("the field %q has years of two digits, as in %q, which are read as 1930 to 2029", p.Name, first)
	}
	// Points between the parts of a date nearly always put the day first.
	if found.Type == Date && strings.Count(found.Doubt.Value, ".") >= 2 {
		found.Form, found.Doubt, found.Note = "dmy", Sample{}, fmt.Sprintf("%q in the field %q is read with its day first; if it isn't, give the field the type date:mdy", found.Doubt.Value, p.Name)
	}
	if found.Type == Number && p.Given.Type == "" && p.maySerial() {
		found.Note = fmt.Sprintf("the field %q is read as numbers; if they are a spreadsheet's dates, give it the type date:serial", p.Name)
	}
	return found
}

// maySerial reports whether every value has five digits, under a name that sounds like a date's.
func (p *Profile) maySerial() bool {
	words := text.Words(p.Name)
	suggestsDate := func(w string) bool { return w == "date" || w == "at" || w == "on" || strings.HasSuffix(w, "ed") }
	isNoDayNumber := func(s string) bool { return len(s) != len("45000") || !isDigits(s) || s > "60000" }
	return slices.ContainsFunc(words, suggestsDate) && !slices.ContainsFunc(p.strings, isNoDayNumber)
}

// separator finds what joins the items of a list: its pieces are short, and recur in other places.
func (p *Profile) separator(forced bool) string {
	for _, separator := range [...]string{"|", ";", "\n", ","} {
		wholes, places := text.Set{}, map[string]int{}
		joined, pieces, moved, ofIDs := 0, 0, 0, 0
		for _, s := range p.strings {
			items := Reading{List, separator}.Items(s)
			if len(items) > 1 {
				joined++
				if areIDsOfOneKind(items) {
					ofIDs++
				}
			}
			for i, item := range items {
				place := 1 + 2*min(i, 1) + min(len(items)-1-i, 1) // alone, first, last or between
				if before := places[item]; before != 0 && before != place && !wholes[s] {
					moved++
				}
				places[item], pieces = place, pieces+1
			}
			wholes[s] = true
		}
		isShort := p.bytes*len(p.strings) <= proseBytes*pieces*p.values
		recurs := moved > 0 && separator == ";" || moved*10 >= len(wholes) && joined*10 >= len(p.strings)
		if joined > 0 && (forced || isShort && (separator == "|" || recurs || 2*ofIDs > joined)) {
			return separator
		}
	}
	return ""
}

// Ambiguity returns a message that tells the user how to resolve a Doubt.
func (f Finding) Ambiguity(name string) string {
	if f.Type == Date {
		return fmt.Sprintf("the date %q in the field %q could have its day or its month first; give the field the type date:dmy or date:mdy", f.Doubt.Value, name)
	}
	return fmt.Sprintf("the mark in %q in the field %q could be for decimals or for thousands; give the field the type number:point or number:comma, after its decimal mark", f.Doubt.Value, name)
}
