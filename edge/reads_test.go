package edge_test

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/edge"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestWhoReadsWithoutAToken(t *testing.T) {
	const token = "a-token-for-everything"
	loopback, network := &net.TCPAddr{IP: net.IPv6loopback}, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)}
	for _, c := range []struct {
		token, config string
		address       net.Addr
		want          int
	}{
		{"", "", loopback, http.StatusOK},
		{"", "", network, http.StatusForbidden},
		{"", "reads: public", network, http.StatusOK},
		{token, "", loopback, http.StatusUnauthorized},
		{token, "", network, http.StatusUnauthorized},
		{token, "reads: public", network, http.StatusOK},
	} {
		t.Setenv("TOOLSIFT_TOKEN", c.token)
		options := edge.Options{Config: []byte(c.config), DataDir: t.TempDir(), Logger: slog.New(slog.DiscardHandler)}
		handler := testkit.Must(edge.New(t.Context(), options))
		ctx, reply := context.WithValue(t.Context(), http.LocalAddrContextKey, c.address), httptest.NewRecorder()
		handler.ServeHTTP(reply, httptest.NewRequestWithContext(ctx, "GET", "http://localhost/v1/indexes", nil))
		handler.Close()
		if reply.Code != c.want {
			t.Errorf("%+v: got %d %s", c, reply.Code, reply.Body)
		}
	}
}

func TestAnOpenAddressNeedsATokenOrPublicReads(t *testing.T) {
	t.Setenv("TOOLSIFT_TOKEN", "")
	options := edge.Options{Address: &net.TCPAddr{IP: net.IPv4zero, Port: 8080}, Logger: slog.New(slog.DiscardHandler)}
	if _, err := edge.New(t.Context(), options); !strings.Contains(fmt.Sprint(err), `"reads": "public"`) {
		t.Errorf("got %v", err)
	}
	for _, config := range []string{"reads: public", "tokens: [{token: a-token-that-only-reads}]"} {
		options.Config = []byte(config)
		testkit.Must(edge.New(t.Context(), options)).Close()
	}
}
