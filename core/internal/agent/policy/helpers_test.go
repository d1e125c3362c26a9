package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core/internal/agent/mention"
	"github.com/toolsift/toolsift/core/internal/agent/parser"
	"github.com/toolsift/toolsift/core/internal/agent/toolbox"
	"github.com/toolsift/toolsift/core/internal/index"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/model/embed"
	"github.com/toolsift/toolsift/internal/testkit"
)

func noProgress(string) func(int, int) error { return func(int, int) error { return nil } }

var fast = sync.OnceValue(func() *embed.Model {
	return testkit.Must(embed.Open(testkit.Must(os.ReadFile(testkit.Root("core", "fastmodel", "fast.siftmodel")))))
})

func tableOf(paths ...string) *parser.Table {
	draft := index.NewDraft(fast())
	for _, path := range paths {
		if err := draft.Add(index.Input{File: catalog.File{Label: filepath.Base(path), Data: testkit.Must(os.ReadFile(path))}}); err != nil {
			panic(err)
		}
	}
	return parser.NewTable(mention.NewFinder(toolbox.NewCorpus(testkit.Must(draft.Build(noProgress(""))), fast())))
}

func lessonsIn(table *parser.Table, path string) (lessons []Lesson) {
	for line := range strings.Lines(string(testkit.Must(os.ReadFile(path)))) {
		row := gjson.Parse(line)
		lesson := Lesson{Task: Task{Table: table, Question: row.Get("query").Str, MaxCalls: 12}, Answer: row.Get("answer").Raw}
		for _, id := range row.Get("gold").Array() {
			record, _ := table.Index.WithID(id.Str)
			lesson.Gold = append(lesson.Gold, int32(record))
		}
		slices.Sort(lesson.Gold)
		lessons = append(lessons, lesson)
	}
	return lessons
}

func sampleLessons() []Lesson {
	return lessonsIn(tableOf(testkit.Root("catalogs", "trails.csv"), testkit.Root("catalogs", "places.jsonl")), testkit.Root("catalogs", "trails.examples.jsonl"))
}

func sampleLookUps() []Lesson {
	return slices.DeleteFunc(sampleLessons(), func(l Lesson) bool { return !l.IsLookUp() })
}
