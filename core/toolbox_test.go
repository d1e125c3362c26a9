package core_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

type object = map[string]any

func jsonOf(value any) string { return string(testkit.Must(json.Marshal(value))) }

func callTool(t testing.TB, box *core.Toolbox, name, arguments string) gjson.Result {
	return gjson.Parse(string(testkit.Must(box.Call(t.Context(), name, core.RawJSON(arguments)))))
}

func setOf(box *core.Toolbox, result gjson.Result) []string {
	ids := []string{}
	for _, key := range testkit.Must(box.Documents(result.Get("set").Str)) {
		ids = append(ids, key.ID)
	}
	return ids
}

var (
	someWords = []string{"fox", "Foxes", "foxglove", "red", "the", "RedFox", "redfox", "run", "running"}
	someDays  = []string{"2023-12-31", "2024-01-01", "2024-01-31", "2024-02-01"}
	someKinds = []string{"a", "A", "b", "c d"}
)

// drawCorpus starts with a document that has every field, which fixes their types.
func drawCorpus(t *rapid.T) (documents []object) {
	for i := range rapid.IntRange(1, 25).Draw(t, "documents") {
		d := object{
			"id": fmt.Sprintf("d%02d", i), "n": float64(rapid.IntRange(-3, 3).Draw(t, "n")) / 2, "day": rapid.SampledFrom(someDays).Draw(t, "day"),
			"kind": rapid.SampledFrom(someKinds).Draw(t, "kind"), "tags": rapid.SliceOfN(rapid.SampledFrom(someKinds), 1-min(i, 1), 3).Draw(t, "tags"),
			"ok": rapid.Bool().Draw(t, "ok"), "text": strings.Join(rapid.SliceOfN(rapid.SampledFrom(someWords), 1, 5).Draw(t, "text"), rapid.SampledFrom([]string{" ", ", ", "-"}).Draw(t, "gap")),
		}
		for _, name := range []string{"n", "day", "kind", "tags", "ok", "text"} {
			if i > 0 && rapid.IntRange(0, 4).Draw(t, "missing") == 0 {
				delete(d, name)
			}
		}
		documents = append(documents, d)
	}
	return documents
}

// twin is a condition done naively: 1 if a document meets it, -1 if not, and 0 if it lacks the field.
type twin func(object) int

func leaf(name string, holds func(any) bool) twin {
	return func(d object) int {
		if d[name] == nil {
			return 0
		} else if holds(d[name]) {
			return 1
		}
		return -1
	}
}

func drawCondition(t *rapid.T, depth int) (object, twin) {
	orders := map[string][]int{"eq": {0}, "ne": {-1, 1}, "lt": {-1}, "lte": {-1, 0}, "gt": {1}, "gte": {0, 1}}
	op := rapid.SampledFrom([]string{"eq", "ne", "lt", "lte", "gt", "gte"}).Draw(t, "op")
	test := func(name, op string, value any) object { return object{"field": name, "op": op, "value": value} }
	x, kind := float64(rapid.IntRange(-3, 3).Draw(t, "x"))/2, rapid.SampledFrom(append(someKinds, "z")).Draw(t, "value")
	switch choice := rapid.IntRange(0, 7+3*min(depth, 1)).Draw(t, "choice"); choice {
	case 0:
		return test("n", op, x), leaf("n", func(v any) bool { return slices.Contains(orders[op], cmp.Compare(v.(float64), x)) })
	case 1:
		return test("n", "between", []float64{x, 1}), leaf("n", func(v any) bool { return v.(float64) >= x && v.(float64) <= 1 })
	case 2:
		day := rapid.SampledFrom(someDays).Draw(t, "day")[:rapid.SampledFrom([]int{4, 7, 10}).Draw(t, "precision")]
		return test("day", op, day), leaf("day", func(v any) bool { return slices.Contains(orders[op], cmp.Compare(v.(string)[:len(day)], day)) })
	case 3:
		return test("kind", "in", []string{kind, "b"}), leaf("kind", func(v any) bool { return strings.EqualFold(v.(string), kind) || v == "b" })
	case 4:
		return test("tags", "eq", kind), leaf("tags", func(v any) bool {
			return slices.ContainsFunc(v.([]string), func(tag string) bool { return strings.EqualFold(tag, kind) })
		})
	case 5:
		return test("ok", "eq", x > 0), leaf("ok", func(v any) bool { return v == (x > 0) })
	case 6:
		return object{"field": "n", "op": "exists"}, func(d object) int { return 2*leaf("n", func(any) bool { return true })(d) - 1 }
	case 7:
		words := rapid.SliceOfN(rapid.SampledFrom(someWords), 1, 2).Draw(t, "phrase")
		plural := map[byte]string{'x': "(es|s)?", 's': ""}[words[len(words)-1][len(words[len(words)-1])-1]]
		pattern := regexp.MustCompile(`(?i)\b` + strings.Join(words, `\W+`) + cmp.Or(plural, "s?") + `\b`)
		return object{"op": "contains", "value": strings.Join(words, " ")}, leaf("text", func(v any) bool { return pattern.MatchString(v.(string)) })
	case 8:
		inner, holds := drawCondition(t, depth-1)
		return object{"not": inner}, func(d object) int { return -holds(d) }
	default:
		a, holdsA := drawCondition(t, depth-1)
		b, holdsB := drawCondition(t, depth-1)
		if choice == 9 {
			return object{"and": []object{a, b}}, func(d object) int { return min(holdsA(d), holdsB(d)) }
		}
		return object{"or": []object{a, b}}, func(d object) int { return max(holdsA(d), holdsB(d)) }
	}
}

func idsIn(documents []object) []string {
	ids := []string{}
	for _, d := range documents {
		ids = append(ids, d["id"].(string))
	}
	return ids
}

func keep(documents []object, holds func(object) bool) []object {
	return slices.DeleteFunc(slices.Clone(documents), func(d object) bool { return !holds(d) })
}

func TestFilterAndAggregateMatchTheirNaiveTwins(test *testing.T) {
	rapid.Check(test, func(t *rapid.T) {
		documents := drawCorpus(t)
		box := testkit.Must(build(nil, source("d.json", jsonOf(documents))).Toolbox(core.ToolboxOptions{}))
		call := func(name string, arguments object) gjson.Result { return callTool(test, box, name, jsonOf(arguments)) }
		same := func(what string, got, want any) {
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Fatalf("%s: got %v, want %v", what, got, want)
			}
		}
		where, holds := drawCondition(t, 3)
		kept := keep(documents, func(d object) bool { return holds(d) == 1 })
		same(jsonOf(where), setOf(box, call("filter", object{"where": where})), idsIn(kept))
		same("count", call("aggregate", object{"op": "count", "set": "s1"}).Get("value").Num, len(kept))

		where, other := drawCondition(t, 1)
		call("filter", object{"where": where})
		for op, member := range map[string]func(a, b bool) bool{
			"union": func(a, b bool) bool { return a || b }, "intersection": func(a, b bool) bool { return a && b }, "difference": func(a, b bool) bool { return a && !b },
		} {
			same(op, setOf(box, call("aggregate", object{"op": op, "set": "s1", "other": "s2"})), idsIn(keep(documents, func(d object) bool { return member(holds(d) == 1, other(d) == 1) })))
		}

		rising := keep(kept, func(d object) bool { return d["n"] != nil })
		falling, k, sum := slices.Clone(rising), rapid.IntRange(1, 5).Draw(t, "k"), 0.0
		slices.SortStableFunc(rising, func(a, b object) int { return cmp.Compare(a["n"].(float64), b["n"].(float64)) })
		slices.SortStableFunc(falling, func(a, b object) int { return cmp.Compare(b["n"].(float64), a["n"].(float64)) })
		measure := func(op string) gjson.Result {
			return call("aggregate", object{"op": op, "set": "s1", "field": "n", "k": k})
		}
		same("sort", setOf(box, measure("sort")), idsIn(rising))
		same("top_k", setOf(box, measure("top_k")), idsIn(falling[:min(k, len(falling))]))
		for _, d := range rising {
			sum += d["n"].(float64)
		}
		same("sum", []any{measure("sum").Get("value").Num, measure("sum").Get("missing").Int()}, []any{sum, len(kept) - len(rising)})
		if n := len(rising); n == 0 {
			same("no values", measure("average").Get("value").Exists() || measure("min").Get("value").Exists(), false)
		} else {
			same("average", math.Abs(measure("average").Get("value").Num-sum/float64(n)) < 1e-12, true)
			same("median", measure("median").Get("value").Num, (rising[(n-1)/2]["n"].(float64)+rising[n/2]["n"].(float64))/2)
			same("min", measure("min").Get("value").Num, rising[0]["n"])
			same("max", setOf(box, measure("max")), idsIn(keep(kept, func(d object) bool { return d["n"] == falling[0]["n"] })))
		}

		want, got := map[string]int{}, map[string]int{}
		for _, d := range kept {
			tags, _ := d["tags"].([]string)
			for _, tag := range []string{"a", "b", "c d"} {
				if slices.ContainsFunc(tags, func(own string) bool { return strings.EqualFold(own, tag) }) {
					want[tag]++
				}
			}
		}
		for _, group := range call("aggregate", object{"op": "group_by", "set": "s1", "by": "tags"}).Get("groups").Array() {
			got[strings.ToLower(group.Get("value").Str)] = int(group.Get("count").Int())
		}
		same("group_by", got, want)
	})
}

func TestTotalsAreExactAndPreviewsSayWhatIsCut(t *testing.T) {
	var corpus strings.Builder
	for i := range 12000 {
		fmt.Fprintf(&corpus, `{"text":"entry","n":%d}`+"\n", i)
	}
	box := testkit.Must(build(nil, source("many.jsonl", corpus.String())).Toolbox(core.ToolboxOptions{}))
	all := callTool(t, box, "keyword_search", `{"query":"entry","match":"all"}`)
	if all.Get("count").Int() != 12000 || len(all.Raw) > 1000 || !strings.HasPrefix(all.Get("cut").Str, "5 of 12000 documents") {
		t.Errorf("got %s", all.Raw)
	}
	groups := callTool(t, box, "aggregate", `{"op":"group_by","by":"n","k":1000}`)
	if groups.Get("groupCount").Int() != 12000 || len(groups.Raw) > 9000 || !groups.Get("cut").Exists() {
		t.Errorf("got %.300s", groups.Raw)
	}
	if page := callTool(t, box, "aggregate", `{"op":"list","set":"s1","offset":11999,"k":9}`); page.Get("documents.#").Int() != 1 {
		t.Errorf("the last page is %s", page.Raw)
	}
}

func TestSearchesKeepToPhrasesAndSets(t *testing.T) {
	box := testkit.Must(trails().Toolbox(core.ToolboxOptions{}))
	wantIDs(t, setOf(box, callTool(t, box, "keyword_search", `{"query":"\"striped lighthouse\" path"}`)), "lighthouse-loop")
	hard := setOf(box, callTool(t, box, "filter", `{"where":{"field":"difficulty","value":"hard"}}`))
	near := setOf(box, callTool(t, box, "semantic_search", `{"query":"ocean shore","set":"s2","k":3}`))
	if len(near) != 3 || near[0] != "long-shore-way" || slices.ContainsFunc(near, func(id string) bool { return !slices.Contains(hard, id) }) {
		t.Errorf("got %q of %q", near, hard)
	}
	if note := callTool(t, box, "filter", `{"where":{"field":"region","value":"Greywod"}}`).Get("notes.0").Str; !strings.Contains(note, `"Greywood"`) {
		t.Errorf("a value that doesn't exist gets the note %q", note)
	}
}

func TestABadCallSaysHowToMendIt(t *testing.T) {
	box := testkit.Must(trails().Toolbox(core.ToolboxOptions{}))
	for call, phrase := range map[string]string{
		`search {}`:            "there are semantic_search",
		`filter {"where":`:     "well-formed",
		`filter {"query":"x"}`: "it takes where, condition, set",
		`filter {"where":{"field":"distance","value":1}}`:            "length_km",
		`filter {"where":{"field":"opened","value":"1/2/2020"}}`:     "2024-05-31",
		`filter {"where":{"field":"region","op":"gt","value":"A"}}`:  "is a keyword",
		`filter {"where":{"field":"rating","op":"like","value":1}}`:  "none of eq",
		`filter {"where":{"and":[]}}`:                                "a condition is one of",
		`filter {"condition":"scenic"}`:                              "needs an LLM",
		`aggregate {"op":"sum","field":"features"}`:                  "features.length",
		`aggregate {"op":"count","set":"s9"}`:                        `no set "s9"`,
		`aggregate {"op":"top_k","field":"rating","k":"three"}`:      `expected a whole number in "k", found a string`,
		`filter {"where":` + strings.Repeat(`{"not":`, 9000) + `{}}`: "well-formed",
	} {
		name, arguments, _ := strings.Cut(call, " ")
		_, err := box.Call(t.Context(), name, core.RawJSON(arguments))
		testkit.WantError(t, err, nil, phrase)
	}
}
