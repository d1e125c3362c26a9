package core_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

// accepted reports whether there was no error. Any error must be one of the engine's.
func accepted(t *testing.T, err error) bool {
	t.Helper()
	if err != nil && !errors.As(err, new(*core.Error)) {
		t.Fatalf("got an error of no kind: %v", err)
	}
	return err == nil
}

func wantJSON(t *testing.T, value any) {
	t.Helper()
	if _, err := json.Marshal(value); err != nil {
		t.Fatalf("%v can't be sent: %v", value, err)
	}
}

// exercise reads every part of an index. Whatever comes out must be fit to send as JSON.
func exercise(t *testing.T, ix *core.Index) {
	t.Helper()
	wantJSON(t, []any{ix.Info(), ix.Fields()})
	if records, err := ix.List(0, 20); accepted(t, err) {
		wantJSON(t, records)
	}
	options := core.SearchOptions{Explain: true, K: 40, Filter: core.Filter{Deny: []string{"x*"}}}
	if result, err := ix.Search("the blue form, then adopt a pwt over a gorge", options); accepted(t, err) && !json.Valid(result.AppendJSON(nil)) {
		t.Fatalf("found %s", result.AppendJSON(nil))
	}
	for _, question := range []string{"How many steel bridges with a toll mention a storm?", "average span per uses", "the newest two", "Where is Elm Bridge?"} {
		if answer, err := ix.Ask(t.Context(), question, core.AskOptions{}); accepted(t, err) {
			wantJSON(t, answer)
		}
	}
	if tools, err := ix.Toolbox(core.ToolboxOptions{}); accepted(t, err) {
		for _, field := range ix.Fields() {
			name := core.RawJSON(testkit.Must(json.Marshal(field.Name)))
			for _, arguments := range []core.RawJSON{`{"op":"group_by","by":`, `{"op":"sort","field":`, `{"op":"sum","field":`} {
				if result, err := tools.Call(t.Context(), "aggregate", arguments+name+"}"); accepted(t, err) {
					wantJSON(t, result)
				}
			}
		}
	}
	_, err := ix.ExportPolicy()
	accepted(t, err)
}

// fuzzSources checks that whatever builds can be used, and is the same once it has been stored.
func fuzzSources(f *testing.F, kind core.Kind, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		ix, err := core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{{Label: "a", Data: data, Kind: kind}}})
		if !accepted(t, err) {
			if errors.Is(err, core.ErrCorrupt) && !bytes.HasPrefix(data, []byte("\x89")) {
				t.Fatalf("built a file that doesn't open: %v", err)
			}
			return
		}
		exercise(t, ix)
		if again, err := ix.Update(t.Context(), core.Change{}); err != nil || !bytes.Equal(again.Bytes(), ix.Bytes()) {
			t.Fatalf("an empty update changed the index: %v", err)
		}
	})
}

func FuzzCatalogs(f *testing.F) {
	fuzzSources(f, "", string(v1("tools.jsonl")),
		`{"jsonrpc":"2.0","result":{"tools":[{"name":"a","inputSchema":{"properties":{"b":{"items":{"$ref":"#/$defs/c"}}},"$defs":{"c":{"anyOf":[{}]}}}}],"nextCursor":"x"}}`,
		`[{"type":"namespace","name":"n","tools":[{"type":"function","function":{"name":"getA","parameters":{"required":["a_id"]}}}]},{"name":"b","input_schema":{}}]`,
		`{"name":"a","vector":[1,2]}`+"\n"+`{"id":2,"name":"b","embedding":[0.5,1e3]}`,
		`{"openapi":"3.1.0","paths":{"/a/{id}":{"parameters":[{"$ref":"#/components/p"}],"post":{"tags":["t"],"requestBody":{"content":{"application/json":{"schema":{"allOf":[{"$ref":"#/components/s"}]}}}},
		"responses":{"200":{"content":{"a/b":{"schema":{"$ref":"#/components/s"}}}}}}}},"components":{"p":{"name":"id","in":"path"},"s":{"properties":{"id":{"readOnly":true},"b":{"$ref":"#/components/s"}}}}}`,
		`{"swagger":"2.0","paths":{"/a":{"get":{"operationId":"x","parameters":[{"name":"a","in":"body","schema":{"type":"array"}},{"name":"a","in":"query","type":"string"}]}}}}`)
}

func FuzzCorpora(f *testing.F) {
	fuzzSources(f, core.KindDocument, bridges,
		"Prices\r\n\r\nsep=;\r\nName;Price;Day;Share\r\n\"a;\"\"b\";1.234,50 €;31.12.2020;5%\r\nc;(7);1 March 2021;N/A\r\n",
		"id\tn\twhen\tok\n1\t1e308\t2020-02-03T04:05:06+01:00\tyes\n2\t1e308\t12/31/99\tNo\n",
		"Region,Item,Units,,Region,Item,Units\nNorth,a,1,,South,c,4\n,b,2,,,d,5\nSubtotal,,3,,Total,,9\nRegion,Item,Units\nGrand total,,12\n* provisional\n",
		"\xff\xfea\x00,\x00b\x00\n\x001\x00,\x002\x00",
		`{"id":1,"title":"A","n":1,"tags":["x","y"],"o":{"d":"2020-01-02"}}`+"\n"+`{"id":2,"text":"b","n":"2","tags":[],"o":null}`)
}

// patched overwrites bytes of a file. Each four bytes of patches give a section, a place in it and a value,
// so that small sections are damaged as often as large ones. One more section stands for the whole file.
func patched(file, patches []byte) []byte {
	out, sections := bytes.Clone(file), int(binary.LittleEndian.Uint32(file[12:]))
	for ; len(patches) >= 4; patches = patches[4:] {
		part := out
		if section := int(patches[0]) % (sections + 1); section < sections {
			entry := file[24+12*section:]
			part = out[binary.LittleEndian.Uint32(entry[4:]):][:binary.LittleEndian.Uint32(entry[8:])]
		}
		if len(part) > 0 {
			part[int(binary.LittleEndian.Uint16(patches[1:]))%len(part)] = patches[3]
		}
	}
	return out
}

func seedPatches(f *testing.F, files int) {
	for file := range uint8(files) {
		for section := range byte(40) {
			f.Add(file, []byte{section, 7, 0, 0xff, section, 6, 0, 0xff})
		}
	}
}

func FuzzIndexFiles(f *testing.F) {
	files := [][]byte{v1("tools.sift"), v1("corpus.sift")}
	seedPatches(f, len(files))
	f.Fuzz(func(t *testing.T, which uint8, patches []byte) {
		data := patched(files[int(which)%len(files)], patches)
		resealInner(data)
		if ix, err := core.Open(resealed(data), fastmodel.Model()); accepted(t, err) {
			exercise(t, ix)
			_, err = ix.Update(t.Context(), core.Change{})
			accepted(t, err)
		}
	})
}

// resealInner mends the checksum of the index of examples that an aligned index holds.
func resealInner(file []byte) {
	if _, entry, found := bytes.Cut(file[:len(file)-8], []byte("QMEM")); found && len(entry) >= 8 {
		if at, size := int(binary.LittleEndian.Uint32(entry)), int(binary.LittleEndian.Uint32(entry[4:])); size > 8 && at+size <= len(file) {
			resealed(file[at : at+size])
		}
	}
}

func useModel(t *testing.T, model *core.Model) {
	t.Helper()
	wantJSON(t, model.Embed("query: Cat cats [SEP] é"))
	ix, err := core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{source("a", tools("cat | query", "b | Cat"))}, Model: model})
	if err != nil {
		t.Fatal(err)
	}
	exercise(t, ix)
}

func FuzzModelFiles(f *testing.F) {
	encoder := v1("tiny.siftmodel")
	seedPatches(f, 1)
	f.Add(uint8(255), []byte{1, 30, 0, '9'})
	f.Fuzz(func(t *testing.T, which uint8, patches []byte) {
		file := encoder
		if which > 250 { // seldom, since it is large
			file = fastmodel.Model().Bytes()
		}
		if model, err := core.OpenModel(resealed(patched(file, patches))); accepted(t, err) {
			useModel(t, model)
		}
	})
}

func FuzzHubFiles(f *testing.F) {
	tiny := testkit.TinyEncoder("F16")
	weights := tiny["model.safetensors"].Data
	body := weights[8+binary.LittleEndian.Uint64(weights):]
	seeds := map[string]string{
		"model.safetensors":                 string(weights[8 : len(weights)-len(body)]),
		"config.json":                       string(tiny["config.json"].Data),
		"vocab.txt":                         string(tiny["vocab.txt"].Data),
		"tokenizer.json":                    `{"normalizer":{"type":"BertNormalizer","lowercase":true},"model":{"type":"WordPiece","vocab":{"[UNK]":0,"[CLS]":1,"[SEP]":2,"cat":3}}}`,
		"modules.json":                      pooled,
		"sentence_bert_config.json":         `{"max_seq_length":4}`,
		"config_sentence_transformers.json": `{"prompts":{"query":"cat "}}`,
	}
	names := slices.Sorted(maps.Keys(seeds))
	for i, name := range names {
		f.Add(uint8(i), []byte(seeds[name]))
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		name := names[int(which)%len(names)]
		if name == "model.safetensors" {
			data = slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(data))), data, body)
		}
		model, err := core.ConvertModel("tiny", func(path string) ([]byte, error) {
			if path == name {
				return data, nil
			}
			return tiny.ReadFile(path)
		})
		if accepted(t, err) {
			useModel(t, model)
		}
	})
}

var frozenCorpus = sync.OnceValue(func() *core.Index { return testkit.Must(core.Open(v1("corpus.sift"), fastmodel.Model())) })

func FuzzFilters(f *testing.F) {
	f.Add(uint8(0), `{"query":"storm","k":3,"set":"s1"}`)
	f.Add(uint8(1), `{"query":"\"deep gorge\" bridge","match":"all"}`)
	f.Add(uint8(2), `{"where":{"or":[{"not":{"field":"built","op":"between","value":["1900","2000-05"]}},{"and":[{"field":"uses","op":"in","value":["Rail"]},{"op":"contains","value":"a"}]}]}}`)
	f.Add(uint8(2), `{"set":"s1","where":{"field":"span_m","op":"gte","value":"1,200"}}`)
	f.Add(uint8(3), `{"op":"group_by","by":"uses","field":"span_m","metric":"average","k":2,"order":"asc"}`)
	f.Add(uint8(3), `{"op":"difference","set":"all","other":"s1"}`)
	f.Add(uint8(3), `{"op":"list","set":"s1","offset":1}`)
	f.Add(uint8(4), `{"k":2,"maxTokens":90,"filter":{"allow":["*a*b"],"groups":["corpus"],"fields":{"a.b":[1,true],"material":"Steel"}}}`)
	f.Fuzz(func(t *testing.T, which uint8, arguments string) {
		definitions, ix := core.AgentTools(), frozenCorpus()
		if which %= 5; int(which) == len(definitions) {
			var options core.SearchOptions
			if json.Unmarshal([]byte(arguments), &options) == nil {
				_, err := ix.Search("a bridge", options)
				accepted(t, err)
			}
			return
		}
		tools := testkit.Must(ix.Toolbox(core.ToolboxOptions{}))
		testkit.Must(tools.Call(t.Context(), "filter", `{"where":{"field":"material","value":"Steel"}}`))
		if result, err := tools.Call(t.Context(), definitions[which].Name, core.RawJSON(arguments)); accepted(t, err) {
			wantJSON(t, result)
		}
	})
}

func FuzzQuestions(f *testing.F) {
	for _, example := range slices.Concat(sampleExamples("trails.queries.jsonl"), sampleExamples("workplace.examples.jsonl")) {
		f.Add(example.Query)
	}
	f.Add("which store spent the most on order #1003, by customer 7, to Lyon with no complaints?")
	keyed := build(fastmodel.Model(), source("orders.csv", orders))
	f.Fuzz(func(t *testing.T, question string) {
		for _, ix := range []*core.Index{trails(), keyed} {
			if answer, err := ix.Ask(t.Context(), question, core.AskOptions{}); accepted(t, err) {
				wantJSON(t, answer)
			}
		}
		if result, err := taught().Search(question, core.SearchOptions{Explain: true}); accepted(t, err) {
			wantJSON(t, result)
		}
	})
}

func FuzzExamplesAndPolicies(f *testing.F) {
	f.Add(v1("questions.jsonl"))
	f.Add([]byte(`{"toolsiftPolicy":1,"weights":{"ask.bias":1.5,"drop.term:bridg":-2},"examples":[{"query":"the blue form","gold":["a"]}],"agent":{"a":1}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		if examples, err := core.ReadExamples("a", data); accepted(t, err) {
			if evaluation, err := frozenCorpus().Evaluate(t.Context(), examples, core.EvaluateOptions{}); accepted(t, err) {
				wantJSON(t, evaluation)
			}
		}
		if ix, err := frozenCorpus().ApplyPolicy(t.Context(), data, core.ApplyOptions{}); accepted(t, err) {
			exercise(t, ix)
		}
	})
}
