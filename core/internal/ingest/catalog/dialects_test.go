package catalog

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write web/src/dialects.ts")

func TestJavaScriptHasTheSameDialects(t *testing.T) {
	const path = "../../../../web/src/dialects.ts"
	var keys []string
	for _, s := range schemaKeys {
		keys = append(keys, s.key)
	}
	want := "// Code generated from core/internal/ingest/catalog/dialects.go. DO NOT EDIT.\n" +
		typeScriptList("SCHEMA_KEYS", "The keys under which a tool may have its input schema.", keys) +
		typeScriptList("WRAPPER_KEYS", "The keys under which a tool's whole definition may be nested.", wrapperKeys)
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil || string(got) != want {
		t.Errorf("web/src/dialects.ts is out of date; run go generate ./core/internal/ingest/catalog (%v)", err)
	}
}

func typeScriptList(name, comment string, items []string) string {
	return fmt.Sprintf("\n/** %s */\n// biome-ignore format: generated\nexport const %s = [\"%s\"];\n", comment, name, strings.Join(items, `", "`))
}
