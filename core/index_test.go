package core_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/internal/testkit"
)

func resealed(file []byte) []byte {
	body := file[:len(file)-8]
	return binary.LittleEndian.AppendUint64(body, xxhash.Sum64(body))
}

func TestTheSameContentGivesTheSameBytes(t *testing.T) {
	sources := sampleSources()
	slices.Reverse(sources)
	half := build(fastmodel.Model(), append(sources[5:], source("gone", tools("a | b")), source(sources[0].Label, tools("old | one")))...)
	for name, ix := range map[string]*core.Index{
		"another order": build(fastmodel.Model(), sources...),
		"an update":     testkit.Must(half.Update(t.Context(), core.Change{Replace: sources[:5], RemoveSources: []string{"gone"}})),
		"a merge":       build(fastmodel.Model(), source("a.sift", string(build(nil, sources[1:]...).Bytes())), sources[0]),
	} {
		if !bytes.Equal(ix.Bytes(), sample().Bytes()) {
			t.Errorf("%s gave other bytes", name)
		}
	}
}

func TestUpdateEmbedsOnlyWhatChanged(t *testing.T) {
	// A stored vector is turned around. It stays so only if the update doesn't embed it again.
	ix := build(fastmodel.Model(), source("a", tools("rain | weather")))
	file := bytes.Clone(ix.Bytes())
	_, entry, _ := bytes.Cut(file, []byte("VROW"))
	row := file[binary.LittleEndian.Uint32(entry):][:binary.LittleEndian.Uint32(entry[4:])]
	for i := range row {
		row[i] = -row[i]
	}
	ix = testkit.Must(core.Open(resealed(file), fastmodel.Model()))
	for catalog, reused := range map[string]bool{tools("rain | weather", "new | one"): true, tools("rain | the weather"): false} {
		next := testkit.Must(ix.Update(t.Context(), core.Change{Replace: []core.Source{source("a", catalog)}}))
		options := core.SearchOptions{Mode: core.ModeVector, Filter: core.Filter{Allow: []string{"rain"}}}
		if score := testkit.Must(next.Search("rain", options)).Hits[0].Score; score < 0 != reused {
			t.Errorf("%s: the cosine is %v", catalog, score)
		}
	}
}

func TestUpdateByRecord(t *testing.T) {
	ix := build(nil, source("a", tools("one | red", "two | red")), source("b", tools("one | red")))
	next := testkit.Must(ix.Update(t.Context(), core.Change{Upsert: []core.Source{source("a", tools("two | blue", "three | red"))}, Remove: []core.Key{{ID: "one", Source: "b"}}}))
	wantIDs(t, find(next, "red", core.SearchOptions{}), "one", "three")
	wantIDs(t, find(next, "blue", core.SearchOptions{}), "two")
	for phrase, change := range map[string]core.Change{
		"name one":     {Remove: []core.Key{{ID: "one"}}},
		`"four"`:       {Remove: []core.Key{{ID: "two"}, {ID: "four"}}},
		`source "c"`:   {RemoveSources: []string{"c"}},
		"truncated":    {RemoveSources: []string{"b"}, Replace: []core.Source{source("a", `[{"name":`)}},
		`need an "id"`: {Upsert: []core.Source{source("a", `{"text":"unnumbered"}`)}},
		"the label":    {Replace: []core.Source{source("a", "[]"), source("a", "[]")}},
	} {
		_, err := ix.Update(t.Context(), change)
		testkit.WantError(t, err, nil, phrase)
	}
	wantIDs(t, find(ix, "red", core.SearchOptions{}), "one", "two", "one")
}

func TestAToolComesBackAsItWentIn(t *testing.T) {
	tool := `{"type":"function","function":{"name":"a","description":"x \u00e9  <y>","parameters":{"z":1.0,"a":12345678901234567890}},"extra":null}`
	ix := testkit.Must(core.Open(build(nil, source("s", "[\n "+tool+"\n]")).Bytes(), nil))
	if got := testkit.Must(ix.Get(core.Key{ID: "a"})); string(got.JSON) != tool || got.Description() != "x é  <y>" {
		t.Errorf("got %s", got.JSON)
	}
}

func TestModelOfNamesAFilesModelAndRefusesADamagedFile(t *testing.T) {
	source := core.Source{Label: "tools", Data: []byte(`[{"name":"send_mail","description":"Send a message."}]`)}
	saved := build(fastmodel.Model(), source).Bytes()
	if got, err := core.ModelOf(saved); err != nil || *got != fastmodel.Model().Info() {
		t.Errorf("the model is %v, %v", got, err)
	}
	if got, err := core.ModelOf(build(nil, source).Bytes()); got != nil || err != nil {
		t.Errorf("with keywords only, the model is %v, %v", got, err)
	}
	if _, err := core.ModelOf(saved[:len(saved)-1]); !errors.Is(err, core.ErrCorrupt) {
		t.Errorf("a truncated file gives %v", err)
	}
}

func TestAnotherModelOrAnalyzerIsAnError(t *testing.T) {
	changed := bytes.Replace(fastmodel.Model().Bytes(), []byte("fast"), []byte("slow"), 1)
	changed[len(changed)/2]++
	_, err := core.Open(sample().Bytes(), testkit.Must(core.OpenModel(resealed(changed))))
	testkit.WantError(t, err, core.ErrMismatch, fastmodel.Model().Info().Fingerprint)

	bare := testkit.Must(core.Open(sample().Bytes(), nil))
	_, err = bare.Search("forward an email", core.SearchOptions{})
	testkit.WantError(t, err, core.ErrMismatch, "needs its model")
	wantIDs(t, find(bare, "forward an email", core.SearchOptions{K: 1, Mode: core.ModeKeyword}), "forward_email")

	old := resealed(bytes.Replace(sample().Bytes(), []byte(`"analyzer":1`), []byte(`"analyzer":0`), 1))
	_, err = core.Open(old, fastmodel.Model())
	testkit.WantError(t, err, core.ErrMismatch, "analyzer version 0")
	if !bytes.Equal(build(fastmodel.Model(), core.Source{Data: old}).Bytes(), sample().Bytes()) {
		t.Error("building from the old file didn't bring it up to date")
	}
}

func smallFile() []byte {
	return build(fastmodel.Model(), source("a", tools("get_pet | Reads a pet | pet_id", "list_pets | All the pets"))).Bytes()
}

func TestEveryTruncationAndFlippedBitIsNoticed(t *testing.T) {
	file := smallFile()
	for i := range file {
		flipped := bytes.Clone(file)
		flipped[i] ^= 1 << (i % 8)
		for _, damaged := range [][]byte{file[:i], flipped} {
			if _, err := core.Open(damaged, fastmodel.Model()); !errors.As(err, new(*core.Error)) {
				t.Fatalf("damage at byte %d gave %v", i, err)
			}
		}
	}
}

// arm64 rounds a fused multiply-add once, and other hosts twice, which would change scores and files.
func TestNothingIsFusedOnArm64(t *testing.T) {
	command := exec.CommandContext(t.Context(), "go", "build", "-gcflags=./...=-S", "./...")
	command.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	listing, err := command.CombinedOutput()
	if err != nil || !bytes.Contains(listing, []byte("FMULS")) {
		t.Fatalf("no listing: %v: %.500s", err, listing)
	}
	for _, fused := range regexp.MustCompile(`\(.*\)\s+FN?M(ADD|SUB)[SD]`).FindAll(listing, -1) {
		t.Errorf("use num.Mul at %s", fused)
	}
}

func TestListingAllAndCountingTokens(t *testing.T) {
	size, records := 0, testkit.Must(sample().List(0, 0))
	for _, record := range records {
		size += record.EstimateTokens()
	}
	if info := sample().Info(); len(records) != info.Tools || info.Tokens != size {
		t.Errorf("got %+v for %d records of %d tokens", info, len(records), size)
	}
}
