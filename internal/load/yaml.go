package load

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"

	"github.com/toolsift/toolsift/core"
	"github.com/toolsift/toolsift/internal/charset"
)

// The limits on YAML, whose parser needs far more memory than the text and whose aliases can multiply it.
const (
	maxYAMLBytes = 64 << 20
	maxYAMLDepth = 128
	aliasFactor  = 20
	aliasSlack   = 8 << 20
)

var yamlPlace = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

// AsJSON turns YAML into JSON, and returns anything else as it is. Each value stays on its line,
// so the engine's errors point into the user's file.
func AsJSON(label string, data []byte) ([]byte, error) {
	return ForEngine(label, label, data)
}

// ForEngine is AsJSON for a source whose file name, which can show that it is YAML, differs from its label.
func ForEngine(label, name string, data []byte) ([]byte, error) {
	text, isYAML := core.DetectYAML(name, data)
	if !isYAML {
		return data, nil
	}
	if len(data) > maxYAMLBytes {
		return nil, &core.Error{Code: core.ErrLimit, Source: label, Message: "the file is over the limit of 64 MiB for YAML; convert it to JSON"}
	}
	w := &jsonWriter{label: label, line: 1, budget: aliasSlack + aliasFactor*len(text)}
	for decoder := yaml.NewDecoder(strings.NewReader(maskForParser(text))); ; w.out = append(w.out, ' ') {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return w.out, nil
		} else if err != nil && strings.Contains(err.Error(), "exceeded max depth") {
			return nil, &core.Error{Code: core.ErrLimit, Source: label, Message: fmt.Sprintf("the YAML is nested deeper than the limit of %d levels", maxYAMLDepth)}
		} else if err != nil {
			failure := &core.Error{Code: core.ErrInvalid, Source: label, Message: "malformed YAML: " + yamlPlace.ReplaceAllString(err.Error(), "")}
			if place := yamlPlace.FindStringSubmatch(err.Error()); place != nil {
				failure.Line, _ = strconv.Atoi(place[1])
			}
			if isIndentedWithTab(text, failure.Line) {
				failure.Message += "; indent with spaces, not tabs"
			}
			return nil, failure
		}
		if root := document.Content[0]; root.Kind != yaml.ScalarNode || scalarJSON(root) != "null" {
			if err := w.write(root, 0); err != nil {
				return nil, err
			}
		}
	}
}

func isIndentedWithTab(text string, number int) bool {
	for line := range strings.Lines(text) {
		number--
		if number == 0 {
			return strings.HasPrefix(strings.TrimLeft(line, " "), "\t")
		}
	}
	return false
}

// AsUTF8 decodes a file as the engine does.
func AsUTF8(data []byte) []byte { return charset.Decode(data) }

type jsonWriter struct {
	label        string
	out          []byte
	line, budget int
}

func (w *jsonWriter) fail(node *yaml.Node, err *core.Error) error {
	err.Source, err.Line = w.label, node.Line
	return err
}

func (w *jsonWriter) visit(node *yaml.Node, depth int) error {
	if depth > maxYAMLDepth {
		return w.fail(node, core.ErrLimit.Errorf("the YAML is nested deeper than the limit of %d levels, or an alias holds itself", maxYAMLDepth))
	}
	w.budget -= 4 + len(node.Value)
	if w.budget < 0 {
		return w.fail(node, core.ErrLimit.Errorf("the YAML's aliases expand past the limit of %d times its size plus 8 MiB", aliasFactor))
	}
	return nil
}

func (w *jsonWriter) goTo(line int) {
	for ; w.line < line; w.line++ {
		w.out = append(w.out, '\n')
	}
}

func (w *jsonWriter) write(node *yaml.Node, depth int) error {
	if err := w.visit(node, depth); err != nil {
		return err
	}
	w.goTo(node.Line)
	switch node.Kind {
	case yaml.AliasNode:
		return w.write(node.Alias, depth+1)
	case yaml.MappingNode:
		w.out = append(w.out, '{')
		err := w.writeMembers(node, map[string]bool{}, depth)
		w.out = append(w.out, '}')
		return err
	case yaml.SequenceNode:
		w.out = append(w.out, '[')
		for i, item := range node.Content {
			if i > 0 {
				w.out = append(w.out, ',')
			}
			if err := w.write(item, depth+1); err != nil {
				return err
			}
		}
		w.out = append(w.out, ']')
	default:
		w.out = append(w.out, scalarJSON(node)...)
	}
	return nil
}

// writeMembers writes a mapping's own members, then those that its << keys merge in.
func (w *jsonWriter) writeMembers(mapping *yaml.Node, written map[string]bool, depth int) error {
	own := map[string]bool{}
	var merged []*yaml.Node
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := resolved(mapping.Content[i]), mapping.Content[i+1]
		if err := w.visit(key, depth); err != nil {
			return err
		}
		switch {
		case key.ShortTag() == "!!merge" && resolved(value).Kind == yaml.SequenceNode:
			merged = append(merged, resolved(value).Content...)
		case key.ShortTag() == "!!merge":
			merged = append(merged, value)
		case key.Kind != yaml.ScalarNode:
			return w.fail(key, core.ErrInvalid.Errorf("a key must be plain text; quote it if it has braces"))
		case own[key.Value]:
			return w.fail(key, core.ErrInvalid.Errorf("the key %q occurs twice in one mapping", key.Value))
		case !written[key.Value]:
			if len(written) > 0 {
				w.out = append(w.out, ',')
			}
			own[key.Value], written[key.Value] = true, true
			w.goTo(key.Line)
			w.out = append(gjson.AppendJSONString(w.out, textOf(key)), ':')
			if err := w.write(value, depth+1); err != nil {
				return err
			}
		}
	}
	for _, other := range merged {
		if resolved(other).Kind != yaml.MappingNode {
			return w.fail(other, core.ErrInvalid.Errorf("<< must merge a mapping"))
		}
		if err := w.writeMembers(resolved(other), written, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
