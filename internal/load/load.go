// Package load reads users' files into the sources that the engine takes.
package load

import (
	"strings"

	"github.com/toolsift/toolsift/core"
)

// FieldTypes reads a list of NAME=TYPE.
func FieldTypes(settings []string) (map[string]string, error) {
	types := map[string]string{}
	for _, setting := range settings {
		name, kind, found := strings.Cut(setting, "=")
		if !found {
			return nil, core.ErrInvalid.Errorf("a field's type is given as NAME=TYPE, not as %.100q", setting)
		}
		types[name] = kind
	}
	return types, nil
}
