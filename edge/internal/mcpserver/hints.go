package mcpserver

import (
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/service"
)

// effectOf reads a tool's annotations as MCP defines them: it is destructive unless it says otherwise.
func effectOf(record core.Record) config.Effect {
	annotations := gjson.Get(string(record.JSON), "annotations")
	switch {
	case annotations.Get("readOnlyHint").Type == gjson.True:
		return config.Reads
	case annotations.Get("destructiveHint").Type == gjson.False:
		return config.Writes
	}
	return config.Destroys
}

// safetyHints returns the annotations that say whether a tool changes anything, which a model needs before it calls it.
func safetyHints(record core.RawJSON) map[string]bool {
	hints, annotations := map[string]bool{}, gjson.Get(string(record), "annotations")
	for _, name := range []string{"readOnlyHint", "destructiveHint"} {
		if hint := annotations.Get(name); hint.IsBool() {
			hints[name] = hint.Bool()
		}
	}
	return hints
}

// corrected returns a tool with the hints that the config gives it.
func (s *Server) corrected(state *service.RequestState, record core.Record) core.Record {
	effect, isCorrected := s.Config.Tools[record.Source].EffectOf(record.Name)
	if !isCorrected || !s.runs(state, record.Source) {
		return record
	}
	definition := membersOf(gjson.Parse(string(record.JSON)))
	annotations := membersOf(gjson.Get(string(record.JSON), "annotations"))
	annotations["readOnlyHint"], annotations["destructiveHint"] = effect == config.Reads, effect == config.Destroys
	definition["annotations"] = annotations
	data, _ := json.Marshal(definition) // The index holds only valid JSON.
	record.JSON = core.RawJSON(data)
	return record
}

// membersOf returns an object's members as raw JSON, and none for any other value.
func membersOf(object gjson.Result) map[string]any {
	members := map[string]any{}
	for name, value := range object.Map() {
		members[name] = json.RawMessage(value.Raw)
	}
	return members
}
