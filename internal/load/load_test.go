package load

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/testkit"
)

func build(t *testing.T, data []byte) (*core.Index, error) {
	converted, err := AsJSON("f", data)
	if err != nil {
		return nil, err
	}
	return core.Build(t.Context(), core.BuildOptions{Sources: []core.Source{{Label: "f", Data: converted}}})
}

func TestRealFormatsImportWithTheirCounts(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(string(testkit.Must(os.ReadFile(testkit.Data(t, "formats", "counts.tsv"))))), "\n")
	for _, row := range rows[1:] {
		name, want, _ := strings.Cut(row, "\t")
		ix, err := build(t, testkit.Must(File(testkit.Data(t, "formats", name))))
		if want == "not a catalog" {
			testkit.WantError(t, err, core.ErrInvalid, want)
		} else if err != nil || strconv.Itoa(ix.Info().Tools) != want {
			t.Errorf("%s: want %s tools, got the error %v or another count", name, want, err)
		}
	}
}

func TestHowAFileWasSavedChangesNothing(t *testing.T) {
	for _, name := range []string{"mail.json", "billing.yaml", "travel.jsonl"} {
		clean := testkit.Must(os.ReadFile(testkit.Root("catalogs", "workplace", name)))
		crlf := bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))
		want := testkit.Must(build(t, clean)).Bytes()
		for way, data := range map[string][]byte{
			"BOM": append([]byte("\ufeff"), clean...), "CRLF": crlf, "blank lines": fmt.Appendf(nil, "\n \n%s\n\n", clean),
			"UTF-16LE": testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(crlf)),
			"UTF-16BE": testkit.Must(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().Bytes(clean)),
		} {
			if ix, err := build(t, data); err != nil || !bytes.Equal(ix.Bytes(), want) {
				t.Errorf("%s with %s gave another index, or the error %v", name, way, err)
			}
		}
	}
}

func TestYAMLKeepsValuesAsWritten(t *testing.T) {
	for _, pair := range gjson.ParseBytes(testkit.Must(os.ReadFile(testkit.Root("internal", "conformance", "yaml.json")))).Array() {
		got, err := AsJSON("f", []byte(pair.Get("0").Str))
		if err != nil || gjson.GetBytes(got, "@ugly").Raw != pair.Get("1").Str {
			t.Errorf("%s gave %s, %v", pair.Get("0").Raw, got, err)
		}
	}
}

func TestBadYAML(t *testing.T) {
	bomb := "a0: &a0 [x]\n"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i, i-1)
	}
	for text, phrase := range map[string]string{
		"a: 1\n b: 2\n": "f: line 2: malformed YAML", "a: 1\na: 2\n": `line 2: the key "a" occurs twice`, bomb: "aliases expand",
		"a: " + strings.Repeat("[", 1e5): "nested deeper", "a:\n\tb: 1\n": "not tabs",
		"a: &a [*a]\n": "holds itself", "a: &a {<<: *a}\n": "holds itself", "# tools\n- name: a\n\n- name: a\n": "line 4: the id \"a\" occurs twice, first on line 2",
	} {
		_, err := build(t, []byte(text))
		testkit.WantError(t, err, nil, phrase)
	}
}

func TestSources(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"a=b.JSON", "notes.bin"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("[]"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got := testkit.Must(Sources([]string{folder, "mine=" + filepath.Join(folder, "notes.bin")}))
	if len(got) != 2 || got[0].Label != "a=b.JSON" || got[1].Label != "mine" {
		t.Errorf("got %+v", got)
	}
	huge := filepath.Join(folder, "notes.bin")
	if err := os.Truncate(huge, 1<<30+1); err != nil {
		t.Fatal(err)
	}
	_, err := Sources([]string{huge})
	testkit.WantError(t, err, core.ErrLimit, "notes.bin")
}
