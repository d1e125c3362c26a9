package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"
)

// shopConfig has one API and no MCP server.
func shopConfig(t *testing.T) string {
	t.Setenv("TOOLSIFT_HOME", t.TempDir())
	t.Setenv("TOOLSIFT_CACHE", t.TempDir())
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, "got "+r.URL.Path) }))
	t.Cleanup(shop.Close)
	spec := write(t, "shop.json", `{"openapi":"3.1.0","paths":{
		"/orders":{"get":{"summary":"List the orders"}}, "/signals":{"get":{"summary":"List the signals"}}}}`)
	return write(t, "apis.json", fmt.Sprintf(`{"learn":true,"apis":{"shop":{"spec":%q,"url":%q,"excludeTools":["nothing*"]}}}`, spec, shop.URL))
}

func TestDoctorWithOnlyAPIs(t *testing.T) {
	report := succeed(t, "doctor", "--config", shopConfig(t))
	for _, pattern := range []string{`shop +api +2 `, `- shop: .*nothing\*`} {
		if !regexp.MustCompile(pattern).MatchString(report) {
			t.Errorf("%s is missing from:\n%s", pattern, report)
		}
	}
}

func TestLearningWithOnlyAPIs(t *testing.T) {
	config := shopConfig(t)
	g := startGateway(t, config, nil)
	g.wantFirst("bat signal", "GET /signals")
	wantText(t, g.call("GET /orders"), "got /orders")
	g.wantFirst("bat signal", "GET /orders")
	g.stop()
	wantText(t, succeed(t, "learned", "list", "--config", config), "bat signal")
}
