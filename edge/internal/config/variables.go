package config

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-envparse"

	"github.com/toolsift/toolsift/internal/load"
)

// clientFolders are where MCP clients keep a workspace's settings.
var clientFolders = []string{".vscode", ".cursor", ".gemini", ".roo"}

// Variables looks names up in the environment, and knows those that editors define for a config
// file at a path. With no path, the workspace is the working folder.
func Variables(path string) func(string) string {
	workspace, _ := filepath.Abs(filepath.Dir(path))
	if slices.Contains(clientFolders, filepath.Base(workspace)) {
		workspace = filepath.Dir(workspace)
	}
	home, _ := os.UserHomeDir() // Without one, ${userHome} is reported as not set.
	defined := map[string]string{
		"workspaceFolder":         workspace,
		"workspaceFolderBasename": filepath.Base(workspace),
		"userHome":                home,
		"pathSeparator":           string(filepath.Separator),
		"/":                       string(filepath.Separator),
	}
	return func(name string) string { return cmp.Or(defined[name], os.Getenv(name)) }
}

var (
	reference = regexp.MustCompile(`\$\{(?:env:)?(\w+|/)(:-[^}]*)?\}`)
	// foreignReference matches another program's variable, such as ${input:key} or ${{ secrets.KEY }}. It leaves out a shell's operators.
	foreignReference = regexp.MustCompile(`\$\{\{[^}]*\}\}|\$\{[A-Za-z_][\w.-]*(:[A-Za-z_][^}]*)?\}`)
	// bareReference is Gemini CLI's $NAME, as a whole value or after a word such as Bearer.
	bareReference = regexp.MustCompile(`^(\w+ )?\$([A-Z_][A-Z0-9_]*)$`)
)

func expandText(text string, variable func(string) string) (_ string, err error) {
	if foreign := foreignReference.FindString(reference.ReplaceAllString(text, "")); foreign != "" {
		return "", refusalf("it uses %s, which Toolsift can't fill; put the value in an environment variable, and write ${NAME}", foreign)
	}
	expanded := reference.ReplaceAllStringFunc(text, func(whole string) string {
		parts := reference.FindStringSubmatch(whole)
		if variable(parts[1]) == "" && parts[2] == "" {
			err = fmt.Errorf("it uses the variable %s, which isn't set", parts[1])
		}
		return cmp.Or(variable(parts[1]), strings.TrimPrefix(parts[2], ":-"))
	})
	return expanded, err
}

func expand(value any, variable func(string) string) (_ any, err error) {
	switch value := value.(type) {
	case string:
		return expandText(value, variable)
	case []any:
		for i := 0; i < len(value) && err == nil; i++ {
			value[i], err = expand(value[i], variable)
		}
	case map[string]any:
		for key := range value {
			if value[key] == nil && (key == "groups" || key == "indexes" || key == "includeTools") { // an unfinished list in YAML reads as null
				return nil, fmt.Errorf("%q is null; give a list, or leave it out for no limit", key)
			}
			value[key], err = expand(value[key], variable)
			if err != nil {
				break
			}
		}
	}
	return value, err
}

// readEnvFile takes a relative path from the workspace.
func readEnvFile(path string, variable func(string) string) (map[string]string, error) {
	path, err := expandText(path, variable)
	if err != nil {
		return nil, err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(variable("workspaceFolder"), path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, refusalf("its envFile can't be read: %w", err)
	}
	env, err := envparse.Parse(bytes.NewReader(load.AsUTF8(data)))
	if err != nil {
		return nil, refusalf("its envFile %s: %w", path, err)
	}
	return env, nil
}
