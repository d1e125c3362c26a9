package config_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/internal/testkit"
)

func read(text string) (*config.Config, error) {
	return config.Read([]byte(text), func(name string) string { return map[string]string{"KEY": `a"quoted\secret-of-some-length`}[name] })
}

func TestEachSpellingOfAFileGivesTheSameSettings(t *testing.T) {
	want := testkit.Must(read(`{"mcpServers":{"a":{"url":"https://a.example/mcp","headers":{"X":"a\"quoted\\secret-of-some-length"}}}}`))
	for _, text := range []string{
		"\ufeff{\r\n\"mcpServers\":{\"a\":{\"serverUrl\":\"https://a.example/mcp\",\"headers\":{\"X\":\"${KEY}\"},\"timeout\":5}}}\r\n",
		`{"servers":{"a":{"url":"https://${HOST:-a.example}/mcp","headers":{"X":"${env:KEY}"}},"b":{"disabled":true}}}`,
		"{ // mine\n\"servers\":{\"a\":{\"url\":\"https://a.example/mcp\",\"headers\":{\"X\":\"${KEY}\"},},\"b\":{\"enabled\":false}}}",
		"# servers\nmcpServers:\n  a:\n    url: https://a.example/mcp\n    headers:\n      X: ${KEY}\n",
	} {
		if got, err := read(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestAClientsServerThatCantBeUsedIsLeftOut(t *testing.T) {
	const servers = `"mcpServers":{"good":{"command":"a","args":[1],"env":{"PORT":3000},"disabledTools":["x"],"includeTools":["x","y"]},"bad":{"command":"${workspaceFolder}"}}`
	c := testkit.Must(read("{" + servers + "}"))
	good := c.Servers["good"]
	offers := good.Restrictions.Offers
	if len(c.Servers) != 1 || good.Env["PORT"] != "3000" || offers("x") || !offers("y") || offers("z") || !strings.Contains(c.Warnings[0], `"bad"`) {
		t.Errorf("got %+v", c)
	}
	_, err := read(`{"origins":[],` + servers + "}")
	testkit.WantError(t, err, nil, `"bad"`, "workspaceFolder")
}

func FuzzConfig(f *testing.F) {
	f.Add(`{"tokens":[{"token":"${KEY}","groups":["a"]}],"origins":["https://a.example:443"],"limits":{"k":5},/**/"mcpServers":{"a":{"command":"${A:-b}","env":{"P":1}}}}`)
	f.Add("llm: &a {url: b}\nservers:\n  a: *a\n")
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := read(text); err == nil && (c.Limits.K < 1 || c.Reads == "") {
			t.Fatalf("got %+v", c)
		}
	})
}

func TestOnlyTheConfigOpensReads(t *testing.T) {
	for text, want := range map[string]string{
		``:                   config.LocalReads,
		`{"reads":"public"}`: config.PublicReads,
		`{"reads":"public","tokens":[{"token":"${KEY}"}]}`: config.PublicReads,
		`{"tokens":[{"token":"${KEY}"}]}`:                  config.TokenReads,
		`{"tokens":[{"token":"${KEY}","groups":[]}]}`:      config.TokenReads,
		`{"tokens":[{"token":"${KEY}","indexes":[]}]}`:     config.TokenReads,
	} {
		if got := testkit.Must(read(text)).Reads; got != want {
			t.Errorf("%s: reads are %s", text, got)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, phrase := range map[string]string{
		"{\n\"reads\": token}": "line 2",
		`[]`:                   "an object",
		`{"read":"token"}`:     `"read"`,
		`{"mcpServers":{},"origins":[],"read":""}`:                       `"read"`,
		`{"reads":"token"}`:                                              "there is none",
		`{"tokens":[{"token":"${NONE}"}]}`:                               "NONE, which isn't set",
		`{"tokens":[{"token":"short"}]}`:                                 "at least 16",
		`{"tokens":[{"token":"${KEY}","group":["a"]}]}`:                  `"group"`,
		`{"tokens":[{"token":"${KEY}","groups":null}]}`:                  `"groups" is null`,
		`{"tokens":[{"token":"${KEY}","can":["admin"]}]}`:                `"admin"`,
		`{"tokens":[{"token":"${KEY}","can":["write"],"groups":["a"]}]}`: "can't write",
		`{"tokens":[{"token":"${KEY}"},{"token":"${KEY}"}]}`:             "same token",
		`{"origins":["app.example"]}`:                                    "https://",
		`{"limits":{"k":"5"}}`:                                           "limits.k",
		`{"mcpServers":{"a":{}}}`:                                        `"url" or a "command"`,
		`{"mcpServers":{"a":{"url":"file:///x"}}}`:                       "http://",
	} {
		_, err := read(text)
		testkit.WantError(t, err, nil, phrase)
	}
}
