package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/tidwall/gjson"
)

func TestDoctor(t *testing.T) {
	t.Setenv("TOOLSIFT_HOME", t.TempDir())
	t.Setenv("TOOLSIFT_CACHE", t.TempDir())
	var tools []string
	for i := range 60 {
		tools = append(tools, fmt.Sprintf("report_%d: Make one of the many reports that the finance team needs at the end of a month", i))
	}
	working, wrong := httptest.NewServer(toolServer(tools...)), httptest.NewServer(http.NotFoundHandler())
	defer working.Close()
	defer wrong.Close()
	config := write(t, "servers.json", fmt.Sprintf(`{"theme":"dark","mcpServers":{
		"reports":{"url":%q,"excludeTools":["report_7","nothing*"]}, "wrong":{"url":%q}, "tracker":{"url":%q},
		"absent":{"command":"toolsift-no-such-program"}, "crashes":{"command":%q,"args":["-no-such-flag"]},
		"prompted":{"command":"x","env":{"KEY":"${input:key}"}}}}`, working.URL, wrong.URL+"/secret-key", newAuthority(t).url, os.Args[0]))
	stdout, stderr, code := toolsift(t, "doctor", "--config", config)
	for _, pattern := range []string{
		`reports +up +59 +\d{4} +report_0, `, `absent +down +0`, `prompted +off`, `That saves \d+ tokens`, `"theme"`, `reports: .*nothing\*`,
		`absent: install "toolsift-no-such-program"`, `crashes: its standard error`, `prompted: .*input:key`, `wrong: check its "url"`,
		`tracker: .*toolsift login "tracker" --config ".*servers.json"`,
	} {
		if !regexp.MustCompile(pattern).MatchString(stdout) {
			t.Errorf("%s is missing from:\n%s", pattern, stdout)
		}
	}
	if wantText(t, stderr, "5 servers of 6"); code != 1 || regexp.MustCompile("secret-key").MatchString(stdout) {
		t.Errorf("code %d, or a URL's key is in:\n%s", code, stdout)
	}

	report := gjson.Parse(succeed(t, "doctor", "--config", trackerConfig(t, working.URL), "--json"))
	if report.Get("servers.0.tools.#").Int() != 60 || report.Get("directTokens").Int() != report.Get("servers.0.tokens").Int() || report.Get("gatewayTokens").Int() < 100 {
		t.Errorf("got %s", report)
	}
	fail(t, "no \"mcpServers\"", "doctor", "--config", write(t, "empty.json", "{}"))
}

func TestDoctorMasksSecrets(t *testing.T) {
	t.Setenv("TOOLSIFT_HOME", t.TempDir())
	t.Setenv("TOOLSIFT_CACHE", t.TempDir())
	t.Setenv("SHOP_KEY", "hunter2")
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	script := write(t, "server.sh", `printf 'refused %s, %s and %s' "$KEY" "$1" "${2#id-}" >&2`)
	entry := fmt.Sprintf(`{"command":"sh","args":[%q,"hunter3","id-${SHOP_KEY}"],"env":{"KEY":"hunter4"}}`, script)
	stdout, _, _ := toolsift(t, "doctor", "--config", write(t, "servers.json", `{"mcpServers":{"shop":`+entry+`}}`))
	wantText(t, stdout, "refused ***, *** and ***")
}
