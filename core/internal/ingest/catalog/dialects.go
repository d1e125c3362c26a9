package catalog

// The tables in this file are the only lists of where a dialect keeps a tool's parts. The npm package
// reads hits where there is no engine, so web/src/dialects.ts is generated from them. After a change,
// run go generate in this folder.
//go:generate go test -run TestJavaScriptHasTheSameDialects -update

// schemaKey is a key under which a dialect keeps a tool's input schema.
type schemaKey struct {
	key, dialect string
	// onlyObjects is set for a key that documents also use, for values that are no schemas.
	onlyObjects bool
}

var schemaKeys = []schemaKey{
	{"inputSchema", "mcp", false},
	{"input_schema", "anthropic", false},
	{"parameters", "openai", true},
	{"parametersJsonSchema", "openai", true},
	{"parameters_json_schema", "openai", true},
}

// wrapperKeys are the keys under which OpenAI nests a whole definition, as in {"function": {"name": ...}}.
var wrapperKeys = []string{"function", "custom"}

func findSchemaKey(key string) (found schemaKey, ok bool) {
	for _, s := range schemaKeys {
		if s.key == key {
			return s, true
		}
	}
	return found, false
}
