package toolbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/order"
	"github.com/toolsift/toolsift/core/internal/text"
	"github.com/toolsift/toolsift/internal/jsonio"
)

// The bounds of what a model sees of one result.
const (
	previewSize    = 5
	maxPreviewSize = 25
	maxViewBytes   = 8000
	maxValueBytes  = 100
	shownFields    = 12
	shownItems     = 6
	// PassageBytes is the usual length of a passage. A preview of fewer documents has longer ones.
	PassageBytes = 400
)

// Preview is a document as a model sees it.
type Preview struct {
	ID     string         `json:"id"`
	Title  string         `json:"title,omitempty"`
	Text   string         `json:"text,omitempty"`
	Fields map[string]any `json:"fields,omitempty"`
}

// View is a result as a model sees it.
type View struct {
	Set        string    `json:"set,omitempty"`
	Count      int       `json:"count"`
	Value      any       `json:"value,omitempty"`
	Missing    int       `json:"missing,omitempty"`
	Documents  []Preview `json:"documents,omitempty"`
	GroupCount int       `json:"groupCount,omitempty"`
	Groups     []Group   `json:"groups,omitempty"`
	Fields     []Field   `json:"fields,omitempty"`
	Cut        string    `json:"cut,omitempty"`
	Notes      []string  `json:"notes,omitempty"`
}

// View shortens a result for a model to read, and says what it left out.
func (c *Corpus) View(r *Result) View {
	v := View{Set: r.Handle, Count: r.Count, Value: r.Value, Missing: r.Missing, GroupCount: r.GroupCount, Notes: r.Notes}
	room := maxViewBytes
	fits := func(item any) bool { room -= len(jsonio.String(item)); return room >= 0 }
	cut := func(shown, all int, what, advice string) {
		if shown < all {
			v.Cut = fmt.Sprintf("%d of %d %s are shown; %s", shown, all, what, advice)
		}
	}
	for _, g := range r.Groups {
		if s, isString := g.Value.(string); isString {
			g = &Group{Value: clipped(s, 2*maxValueBytes), Count: g.Count, Result: g.Result}
		}
		if fits(g) {
			v.Groups = append(v.Groups, *g)
		}
	}
	cut(len(v.Groups), r.GroupCount, "groups", `"offset" gives others`)
	for _, f := range r.Fields {
		if !fits(f) {
			f = Field{Name: clipped(f.Name, maxValueBytes), Type: f.Type, Documents: f.Documents}
		}
		v.Fields = append(v.Fields, f)
	}
	if r.Set == nil {
		return v
	}
	records := r.Set.Records[min(r.Offset, r.Count):]
	records = records[:min(len(records), cmp.Or(r.Shown, previewSize), maxPreviewSize)]
	for i, record := range records {
		preview := c.Preview(record, r.Set, PassageBytes*previewSize/len(records))
		if !fits(preview) && i > 0 {
			break
		}
		v.Documents = append(v.Documents, preview)
	}
	cut(len(v.Documents), r.Count, "documents", "the set holds them all, and the aggregate op list shows others")
	return v
}

// Preview returns a document's title, its passage that suits the set best, and its first fields.
func (c *Corpus) Preview(record int32, set *Set, bytes int) Preview {
	p := Preview{ID: c.Ref(record), Text: c.Passage(record, set.Query, bytes), Fields: map[string]any{}}
	if title := c.Text(c.title, record); title != c.Text(c.id, record) {
		p.Title = clipped(title, 2*maxValueBytes)
	}
	for _, column := range append([]*field.Column{set.By}, c.Columns...) {
		if column == nil || column.Type == field.Text || len(p.Fields) == shownFields {
			continue
		}
		switch value := c.Value(column, record).(type) {
		case nil:
		case string:
			p.Fields[column.Name] = clipped(value, maxValueBytes)
		case []string:
			if len(value) > shownItems {
				value = append(value[:shownItems], fmt.Sprintf("… %d more", len(value)-shownItems))
			}
			for i := range value {
				value[i] = clipped(value[i], maxValueBytes)
			}
			p.Fields[column.Name] = value
		default:
			p.Fields[column.Name] = value
		}
	}
	return p
}

// Cells writes out the fields that a preview has, for a row with no prose to quote.
func (c *Corpus) Cells(record int32) string {
	fields := c.Preview(record, c.All, 0).Fields
	var cells []string
	for _, name := range order.Keys(fields) {
		value, isString := fields[name].(string)
		if !isString {
			value = jsonio.String(fields[name])
		}
		cells = append(cells, name+": "+value)
	}
	return clipped(strings.Join(cells, ", "), PassageBytes)
}

func clipped(s string, bytes int) string {
	if len(s) <= bytes {
		return s
	}
	return strings.TrimSpace(text.Cut(s, bytes)) + "…"
}

// Passage returns the part of a document's prose that has most of a query's rare words.
func (c *Corpus) Passage(record int32, query string, bytes int) string {
	body := c.Body(record)
	if len(body) <= bytes {
		return body
	}
	var stems []string
	var weights []float32
	for _, word := range text.Words(query) {
		if term := c.Index.Keywords.Term(word); term >= 0 && !text.IsStop(word) && !slices.Contains(stems, text.Stem(word)) {
			stems, weights = append(stems, text.Stem(word)), append(weights, c.Index.Keywords.IDF(term))
		}
	}
	best, most := 0, float32(0)
	for at := 0; at < len(body) && stems != nil; at += max(1, len(text.Cut(body[at:], bytes/2))) {
		window, score := text.Key(text.Cut(body[at:], bytes)), float32(0)
		for i, stem := range stems {
			if strings.Contains(window, strings.TrimSuffix(stem, "i")) {
				score += weights[i]
			}
		}
		if score > most {
			best, most = at, score
		}
	}
	if best > 0 {
		return "…" + clipped(body[best:], bytes)
	}
	return clipped(body, bytes)
}
