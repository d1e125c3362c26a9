package learning

import (
	"fmt"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestOnlyChangedExamplesAreTaughtUnlessOneIsGone(t *testing.T) {
	example := func(query, tool string) core.Example { return core.Example{Query: query, Gold: []string{tool}} }
	taught := []core.Example{example("a", "x"), example("b", "x")}
	now := []core.Example{taught[0], example("b", "y"), example("c", "x")}
	if changed, keepsAll := changesTo(taught, now); !keepsAll || !reflect.DeepEqual(changed, now[1:]) {
		t.Errorf("got %+v and %v", changed, keepsAll)
	}
	for _, fewer := range [][]core.Example{nil, now[:1], now[1:]} {
		if _, keepsAll := changesTo(taught, fewer); keepsAll {
			t.Errorf("nothing is gone from %+v", fewer)
		}
	}
}

func TestAFullFileMakesRoomForMany(t *testing.T) {
	file := File(filepath.Join(t.TempDir(), "learned.jsonl"))
	var examples []core.Example
	for i := range maxExamples + 1 {
		query := fmt.Sprint("request ", i)
		examples = append(examples, core.Example{ID: idOf(query), Query: query, Gold: []string{"x"}})
	}
	if err := file.add(t.Context(), examples); err != nil {
		t.Fatal(err)
	}
	if kept := testkit.Must(file.Read()); len(kept) != keptWhenFull || kept[len(kept)-1].Query != examples[maxExamples].Query {
		t.Errorf("kept %d", len(kept))
	}
}
