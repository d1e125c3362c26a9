package config_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestWhatCantBeHonouredKeepsOnlyItsServerOff(t *testing.T) {
	for setting, phrase := range map[string]string{
		`"excludedTools":["x"]`:              `"excludedTools"`,
		`"exclude_tools":["x"]`:              `"exclude_tools"`,
		`"exlcudeTool":["x"]`:                `"exlcudeTool"`,
		`"allowedTools":[]`:                  `"allowedTools"`,
		`"denyList":["x"]`:                   `"denyList"`,
		`"diasbled":true`:                    `"diasbled"`,
		`"isActive":false`:                   `"isActive"`,
		`"readOnly":true`:                    `"readOnly"`,
		`"disabled":"true"`:                  "true or false",
		`"enabled":0`:                        "true or false",
		`"excludeTools":"x"`:                 "a list",
		`"includeTools":null`:                "a list",
		`"tools":[{"name":"x"}]`:             "a list",
		`"sandboxEnabled":true`:              "no sandbox",
		`"env":{"K":"${input:api-key}"}`:     "${input:api-key}",
		`"args":["--k=${config:a.b}"]`:       "${config:a.b}",
		`"args":["${user_config.key}"]`:      "${user_config.key}",
		`"env":{"K":"${{ secrets.KEY }}"}`:   "secrets.KEY",
		`"envFile":"there-is-no-such-a.env"`: "envFile",
	} {
		for _, start := range []string{`{`, `{"logQueries":true,`} {
			c, err := read(start + `"mcpServers":{"good":{"command":"a"},"bad":{"command":"a",` + setting + `}}}`)
			if err != nil || len(c.Servers) != 1 || !slices.Equal(c.LeftOut, []string{"bad"}) || !strings.Contains(c.Warnings[0], phrase) {
				t.Errorf("%s gave %+v, %v", setting, c, err)
			}
		}
	}
}

func TestOtherSettingsKeepAServerOn(t *testing.T) {
	c := testkit.Must(read(`{"mcpServers":{"a":{"command":"sh","args":["-c","echo ${0#x} ${A%.*} ${B:?}"],"disabled":false,"sandboxEnabled":false,
		"alwaysAllow":["x"],"tool_timeout_sec":5,"description":"${NONE}","colour":"red"}}}`))
	if len(c.Servers) != 1 || len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], `"colour"`) {
		t.Errorf("got %+v", c)
	}
}

func TestEveryRestrictionHolds(t *testing.T) {
	for text, want := range map[string]string{
		`{"mcpServers":{"a":{"command":"a","excludeTools":["delete_*"]}}}`:                        "get_a get_b",
		`{"mcpServers":{"a":{"command":"a","includeTools":["*_a"],"disabledTools":["d*"]}}}`:      "get_a",
		`{"mcpServers":{"a":{"command":"a","tools":["*"],"enabledTools":["get_b"]}}}`:             "get_b",
		`{"mcpServers":{"a":{"command":"a","includeTools":[]}}}`:                                  "",
		`{"mcpServers":{"a":{"command":"a","Disabled":true}}}`:                                    "",
		`{"mcpServers":{"a":{"command":"a"}},"excludeTools":["get_*"],"disableAutoUpdate":true}`:  "delete_a",
		`{"mcpServers":{"a":{"command":"a"}},"tools":{"exclude":["*_a"],"core":["ls"]}}`:          "get_b",
		`{"mcpServers":{"a":{"command":"a"}},"excludedTools":["get_*"]}`:                          "",
		`{"mcpServers":{"a":{"command":"a"}},"mcp":{"excluded":["a"]}}`:                           "",
		`{"mcpServers":{"a":{"command":"a"},"b":{"command":"b"}},"allowMCPServers":["b","else"]}`: "get_a get_b delete_a",
	} {
		var offered []string
		for _, server := range testkit.Must(read(text)).Servers {
			for _, tool := range []string{"get_a", "get_b", "delete_a"} {
				if server.Restrictions.Offers(tool) {
					offered = append(offered, tool)
				}
			}
		}
		if got := strings.Join(offered, " "); got != want {
			t.Errorf("%s offers %q", text, got)
		}
	}
}

func TestAServersVariablesAreFilled(t *testing.T) {
	workspace := t.TempDir()
	saved := "\ufeff# keys\r\nexport PLAIN=pa$SWORD\r\nQUOTED=\"a b\" # why\r\nREPLACED=file\r\n"
	if err := os.WriteFile(filepath.Join(workspace, ".env"), []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("OUTER", "outer")
	const text = `{"servers":{"a":{"command":"${workspaceFolder}${/}run","args":["${userHome}","${REPLACED}"],"envFile":".env",
		"env":{"REPLACED":"env","BARE":"Bearer $OUTER","PRICE":"$5"}}}}`
	want := map[string]string{"PLAIN": "pa$SWORD", "QUOTED": "a b", "REPLACED": "env", "BARE": "Bearer outer", "PRICE": "$5"}
	for _, path := range []string{".mcp.json", ".vscode/mcp.json"} {
		server := testkit.Must(config.Read([]byte(text), config.Variables(filepath.Join(workspace, path)))).Servers["a"]
		args := []string{testkit.Must(os.UserHomeDir()), "env"}
		if server.Command != filepath.Join(workspace, "run") || !slices.Equal(server.Args, args) || !maps.Equal(server.Env, want) {
			t.Errorf("%s gave %+v", path, server)
		}
	}
}
