package main

import (
	_ "embed" // for the templates
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/parser"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/text"
)

//go:embed templates.txt
var templates string

// Each table gets this share of the templates that suit it, and all of those that suit few tables.
const templateShare = 0.55

var (
	alternatives = regexp.MustCompile(`\(([^()]*\|[^()]*)\)`)
	placeholder  = regexp.MustCompile(`\{(\w+)\}`)
	unit         = regexp.MustCompile(`[(\[].*`)
	rowNouns     = strings.Fields("rows records entries documents items")
	idHeader     = regexp.MustCompile(`(?i)(^|[^a-z])(id|no|num|ref|code|year|yr)\b|ID$`)
	roleHeaders  = map[string]*regexp.Regexp{
		"qty":   regexp.MustCompile(`(?i)^(qty|quantity|units)`),
		"item":  regexp.MustCompile(`(?i)product|item|article`),
		"who":   regexp.MustCompile(`(?i)cust|client|buyer`),
		"money": regexp.MustCompile(`(?i)total|amount|amt|net|value`),
	}
)

// filling holds what each placeholder stands for in a program, and in a question.
type filling map[string]struct{ written, spoken string }

func (f filling) setColumn(name string, column *field.Column) {
	f.set(name, column.Name, strings.ToLower(text.Spell(unit.ReplaceAllString(column.Name, ""))))
}

func (f filling) set(name, written, spoken string) {
	f[name] = struct{ written, spoken string }{written, spoken}
}

func (f filling) setValue(name string, column *field.Column, random *rand.Rand) {
	value := column.Values.At(random.IntN(column.Values.Len()))
	f.set(name, value, value)
}

func drawFilling(table *parser.Table, tableName string, random *rand.Rand) filling {
	f, noun := filling{}, tableName[strings.LastIndex(tableName, "-")+1:]
	if !strings.HasSuffix(noun, "s") || random.IntN(2) == 0 {
		noun = rowNouns[random.IntN(len(rowNouns))]
	}
	f.set("rows", noun, noun)
	columns := slices.Clone(table.Columns[2:]) // the first two are the id and the title
	random.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
	for _, column := range columns {
		if !idHeader.MatchString(column.Name) && len(column.Name) > 2 {
			f.addColumn(table, column, random)
		}
	}
	return f
}

func (f filling) addColumn(table *parser.Table, column *field.Column, random *rand.Rand) {
	has := func(role string) bool { return roleHeaders[role].MatchString(column.Name) }
	switch column.Type {
	case field.Number:
		if previous, found := f["n"]; found {
			f["m"] = previous
		}
		x := column.Numbers[random.IntN(len(column.Numbers))]
		if math.IsNaN(x) {
			x = 10
		}
		f.setColumn("n", column)
		f.set("x", field.FormatNumber(x), field.FormatNumber(x))
		for _, role := range []string{"qty", "money"} {
			if has(role) {
				f.setColumn(role, column)
			}
		}
	case field.Date:
		f.setColumn("d", column)
	case field.Boolean:
		f.setColumn("b", column)
	case field.Keyword:
		if column.Values.Len() == len(table.All.Records) {
			f.setColumn("name", column)
			f.setValue("one", column, random)
		} else if column.Values.Len() > 1 {
			f.setColumn("c", column)
			f.setValue("v", column, random)
			f.setValue("w", column, random)
		}
		for _, role := range [][2]string{{"item", "thing"}, {"who", "person"}} {
			if has(role[0]) {
				f.setColumn(role[0], column)
				f.setValue(role[1], column, random)
			}
		}
	}
}

// fill returns a line in the notation, or false if the table lacks a part of it.
func (f filling) fill(template string, random *rand.Rand) (line string, ok bool) {
	question, rest, _ := strings.Cut(template, " | ")
	question = alternatives.ReplaceAllStringFunc(question, func(group string) string {
		choices := strings.Split(group[1:len(group)-1], "|")
		return choices[random.IntN(len(choices))]
	})
	for _, name := range placeholder.FindAllStringSubmatch(template, -1) {
		own, found := f[name[1]]
		if !found {
			return "", false
		}
		question, rest = strings.ReplaceAll(question, name[0], own.spoken), strings.ReplaceAll(rest, name[0], own.written)
	}
	return strings.Join(strings.Fields(question), " ") + " | " + rest, true
}

// generate adds plain questions for a written table. Another table lends the words of those that it can't answer.
func (r *reader) generate(name string, table, other *parser.Table, random *rand.Rand) {
	for template := range strings.Lines(templates) {
		isRare := strings.Contains(template, "{qty}") || strings.Contains(template, "{who}")
		if strings.HasPrefix(template, "#") || !isRare && random.Float64() > templateShare {
			continue
		}
		f, lent := drawFilling(table, name, random), drawFilling(other, name, random)
		for own, borrowed := range map[string]string{"other": "n", "stranger": "v"} {
			if words, found := lent[borrowed]; found && !hasAnyWord(table, words.spoken) {
				f[own] = words
			}
		}
		e := &example{family: generated, source: name, table: table, now: latestDate(table)}
		if line, ok := f.fill(template, random); ok && e.readLine(line) == nil {
			r.examples = append(r.examples, e)
		}
	}
}

func hasAnyWord(table *parser.Table, words string) bool {
	for _, word := range text.Words(words) {
		inHeader := func(column *field.Column) bool { return strings.Contains(strings.ToLower(column.Name), word) }
		if slices.ContainsFunc(table.Columns, inHeader) || table.Index.Keywords.Term(word) >= 0 {
			return true
		}
	}
	return false
}
