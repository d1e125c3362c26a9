package toolbox

import (
	_ "embed" // for the definitions
	"slices"
	"sync"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"github.com/toolsift/toolsift/core/internal/fault"
)

//go:embed tools.json
var definitionsFile []byte

// Definition tells a model what a tool does and takes.
type Definition struct{ Name, Description, Schema string }

// Definitions returns the four tools. The caller must not change them.
var Definitions = sync.OnceValue(func() (all []Definition) {
	for _, tool := range gjson.ParseBytes(pretty.Ugly(definitionsFile)).ForEach {
		all = append(all, Definition{tool.Get("name").Str, tool.Get("description").Str, tool.Get("inputSchema").Raw})
	}
	return all
})

// CheckNames fails if a name is not that of a tool.
func CheckNames(names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(Definitions(), func(d Definition) bool { return d.Name == name }) {
			return fault.Invalid.Errorf("the tool %.40q is none of semantic_search, keyword_search, filter and aggregate", name)
		}
	}
	return nil
}
