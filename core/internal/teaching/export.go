package teaching

import (
	"encoding/json"
	"strings"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/ingest/catalog"
	"github.com/toolsift/toolsift/core/internal/search/align"
	"github.com/toolsift/toolsift/core/internal/text"
)

const policyFormat = 1

// policyFile is the JSON of an exported policy.
type policyFile struct {
	Format   int                `json:"toolsiftPolicy"`
	Weights  map[string]float32 `json:"weights,omitzero"`
	Examples []align.Example    `json:"examples,omitzero"`
	Agent    map[string]float32 `json:"agent,omitzero"`
}

// Export returns the teaching as a policy file.
func (t Teaching) Export() ([]byte, error) {
	if t.IsEmpty() {
		return nil, fault.NotFound.Errorf("the index has no policy")
	}
	file := policyFile{Format: policyFormat, Agent: t.Agent}
	if t.Policy != nil {
		file.Weights, file.Examples = t.Policy.Weights, t.Policy.Examples
	}
	return json.Marshal(file)
}

// Import reads a policy file, and refuses one with a query of more than maxQueryBytes.
func Import(data []byte, maxQueryBytes int) (Teaching, error) {
	file, err := parsePolicyFile(data)
	if err != nil {
		return Teaching{}, err
	}
	for i, example := range file.Examples {
		if example.Query == "" || len(example.Query) > maxQueryBytes || len(example.Gold) == 0 {
			return Teaching{}, fault.Invalid.Errorf("the policy's example %d needs a query of up to %d bytes, and gold ids", i+1, maxQueryBytes)
		}
	}
	t := Teaching{Agent: file.Agent}
	hasOnlyAgent := file.Agent != nil && file.Weights == nil && file.Examples == nil
	if !hasOnlyAgent {
		t.Policy = &align.Portable{Weights: file.Weights, Examples: file.Examples}
	}
	return t, nil
}

func parsePolicyFile(data []byte) (file policyFile, err error) {
	decoded, err := text.Decode(data)
	if err == nil {
		_, err = catalog.SplitJSON(decoded) // its errors give the line and the column
	}
	if err != nil {
		return file, err
	}
	err = json.Unmarshal([]byte(decoded), &file)
	switch {
	case file.Format == 0:
		return file, fault.Invalid.Errorf("not an exported Toolsift policy")
	case file.Format != policyFormat:
		return file, fault.Mismatch.Errorf("the policy has format version %d, and this release reads version %d", file.Format, policyFormat)
	case err != nil:
		return file, fault.Invalid.Errorf("the policy is malformed: %s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return file, nil
}
