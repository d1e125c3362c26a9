package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/agent/parser"
	"github.com/toolsift/toolsift/core/internal/agent/program"
	"github.com/toolsift/toolsift/core/internal/agent/reward"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/ingest/field"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/internal/jsonio"
)

// The families of examples.
const (
	written   = "written tables"
	generated = "generated"
	wiki      = "WikiTableQuestions"
	corpora   = "corpora"
	prose     = "look-ups"
)

// One table in this many is read with no model, as an index of keywords alone would read it.
const modellessEvery = 12

// example is a question, and what is known of its answer.
type example struct {
	family, source, question string
	table                    *parser.Table
	now                      time.Time
	known                    *program.Program           // if one was written
	isRight                  func(*program.Result) bool // nil if the table can't answer
}

// hash decides which tables are held out.
func (e *example) hash() uint32 { return crc32.ChecksumIEEE([]byte(e.source)) }

type reader struct {
	model    *embed.Model
	examples []*example
}

func (r *reader) table(name, label string, data []byte) (*parser.Table, error) {
	model := r.model
	if crc32.ChecksumIEEE([]byte(name+" "))%modellessEvery == 0 && len(data) < 1<<16 {
		model = nil
	}
	draft := index.NewDraft(model)
	if err := draft.Add(index.Input{File: catalog.File{Label: label, Data: data}, Kind: catalog.Document}); err != nil {
		return nil, err
	}
	ix, err := draft.Build(func(int, int) error { return nil })
	if err != nil {
		return nil, err
	}
	return parser.NewTable(mention.NewFinder(toolbox.NewCorpus(ix, model))), nil
}

// readWritten checks each program by running it, and leaves out those that fail.
func (r *reader) readWritten(folder string) error {
	paths, err := filepath.Glob(filepath.Join(folder, "*.txt"))
	if err != nil {
		return err
	}
	failed, kept, random := 0, 0, rand.New(rand.NewPCG(5, 0))
	var tables []*parser.Table
	for i, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		csv, questions, _ := strings.Cut(string(file), "\n---\n")
		name, label := strings.TrimSuffix(filepath.Base(path), ".txt"), "data.csv"
		if i%2 == 0 { // half keep a telling file name, so that the parser can't rely on one
			label = name + ".csv"
		}
		table, err := r.table(name, label, []byte(csv))
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		for line := range strings.Lines(strings.TrimSpace(questions)) {
			e := &example{family: written, source: name, table: table, now: latestDate(table)}
			if err := e.readLine(line); err != nil {
				failed++
				debugf("%s: %s: %v", name, strings.TrimSpace(line), err)
				continue
			}
			r.examples = append(r.examples, e)
			kept++
		}
		tables = append(tables, table)
		r.generate(name, table, tables[random.IntN(len(tables))], random)
	}
	log.Printf("%d written questions on %d tables, %d more whose programs fail, and %d generated", kept, len(paths), failed, len(r.examples)-kept)
	return nil
}

// latestDate stands for the day on which a table's questions are asked.
func latestDate(table *parser.Table) time.Time {
	latest := float64(0)
	for _, column := range table.Columns {
		for _, seconds := range column.Numbers {
			if column.Type == field.Date && seconds > latest {
				latest = seconds
			}
		}
	}
	if latest == 0 {
		return time.Date(2025, time.January, 15, 0, 0, 0, 0, time.UTC)
	}
	return time.Unix(int64(latest), 0).UTC()
}

func (e *example) readLine(line string) (err error) {
	parts := append(strings.Split(line, "|"), "", "")
	e.question = strings.TrimSpace(parts[0])
	action := strings.TrimSpace(parts[1])
	if action == "none" {
		return nil
	}
	e.known, err = readProgram(e.table, e.now, action, strings.TrimSpace(parts[2]))
	if err != nil {
		return err
	}
	wanted := parser.RunQuietly(e.table.Corpus, e.known)
	if wanted.Answer == nil {
		return fmt.Errorf("%s: it gives no answer", e.known)
	}
	e.isRight = func(got *program.Result) bool {
		// The notation doesn't say whether a fraction is wanted as a percentage.
		asPercent := *e.known
		asPercent.AsPercent = true
		return sameValues(got, wanted, e.known.K != 0) || sameValues(got, parser.RunQuietly(e.table.Corpus, &asPercent), e.known.K != 0)
	}
	return nil
}

func sameValues(got *program.Result, wanted program.Result, inOrder bool) bool {
	return len(got.Values) == len(wanted.Values) && len(got.Groups) == len(wanted.Groups) &&
		reward.SameValues(jsonio.String(got.Values), jsonio.String(wanted.Values), inOrder)
}

func readLines[T any](path string) (rows []T, err error) {
	data, err := os.ReadFile(path)
	for decoder := json.NewDecoder(bytes.NewReader(data)); err == nil && decoder.More(); {
		var row T
		err = decoder.Decode(&row)
		rows = append(rows, row)
	}
	return rows, err
}

func (r *reader) readWikiTables(folder string) error {
	tables, err := readLines[struct{ ID, CSV string }](filepath.Join(folder, "tables.jsonl"))
	if err != nil {
		return err
	}
	questions, err := readLines[struct {
		Table, Query string
		Values       json.RawMessage
	}](filepath.Join(folder, "train.jsonl"))
	if err != nil {
		return err
	}
	files, read := map[string]string{}, map[string]*parser.Table{}
	for _, t := range tables {
		files[t.ID] = t.CSV
	}
	for _, q := range questions {
		if _, tried := read[q.Table]; !tried {
			read[q.Table], _ = r.table(q.Table, "data.csv", []byte(files[q.Table])) // a few are no tables to the importer
		}
		if table := read[q.Table]; table != nil {
			isRight := func(got *program.Result) bool {
				return reward.SameValues(jsonio.String(got.Values), string(q.Values), false)
			}
			r.examples = append(r.examples, &example{family: wiki, source: q.Table, question: q.Query, table: table, isRight: isRight})
		}
	}
	return nil
}

// readCorpus reads questions that have an answer and gold documents. None of a look-up's is for the parser to answer.
func (r *reader) readCorpus(family, corpusPath, questionsPath string) error {
	data, err := os.ReadFile(corpusPath)
	if err != nil {
		return err
	}
	table, err := r.table(corpusPath, "corpus.jsonl", data)
	if err != nil {
		return err
	}
	questions, err := readLines[struct {
		Query  string
		Answer json.RawMessage
		Gold   []string
	}](questionsPath)
	for _, q := range questions {
		e := &example{family: family, source: filepath.Base(filepath.Dir(corpusPath)) + filepath.Base(corpusPath), question: q.Query, table: table}
		var gold []int32
		for _, id := range q.Gold {
			record, _ := table.Index.WithID(id)
			gold = append(gold, int32(record))
		}
		slices.Sort(gold)
		if family != prose && string(q.Answer) != "null" {
			e.isRight = func(got *program.Result) bool {
				score := reward.Score(jsonio.String(got.Answer), string(q.Answer), got.Cited, gold, 0)
				return score.Exact && score.DocumentF1 > 0.5
			}
		}
		r.examples = append(r.examples, e)
	}
	return err
}

func readExamples(data string, model *embed.Model) ([]*example, error) {
	r := &reader{model: model}
	if err := r.readWritten("build/train/parser/tables"); err != nil {
		return nil, err
	}
	if *wikiShare > 0 {
		if err := r.readWikiTables(filepath.Join(data, "tables", "wikitables")); err != nil {
			return nil, err
		}
	}
	own, err := filepath.Glob("build/train/agent/data/*.corpus.jsonl")
	for _, corpus := range own {
		if err == nil {
			err = r.readCorpus(corpora, corpus, strings.Replace(corpus, ".corpus.", ".questions.", 1))
		}
	}
	for _, set := range [][2]string{{"movies", corpora}, {"selfhosted", corpora}, {"2wiki", prose}, {"hotpotqa", prose}} {
		if folder := filepath.Join(data, "docs", set[0]); err == nil {
			err = r.readCorpus(set[1], filepath.Join(folder, "corpus.jsonl"), filepath.Join(folder, "train.jsonl"))
		}
	}
	return r.examples, err
}
