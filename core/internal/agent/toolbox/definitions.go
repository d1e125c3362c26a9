package toolbox

import (
	_ "embed" // for the definitions
	"sync"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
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
