package gateway

import (
	"fmt"
	"strings"
	"testing"

	"github.com/toolsift/toolsift/edge/internal/config"
	"github.com/toolsift/toolsift/edge/internal/listcache"
	"github.com/toolsift/toolsift/internal/testkit"
)

func TestARestartServesTheLastListAndChecksItBeforeACall(t *testing.T) {
	cache, server := testkit.Must(listcache.Open(t.TempDir())), untidy("slow and modern").command()
	newRig(t, server, Options{Cache: cache}).expect(t, "up", `["first"]`)

	r := newRig(t, server, Options{Cache: cache})
	r.expect(t, "starting", `["first"]`)
	if r.Purpose("s") != "Does things." || r.Instructions("s") != "Does things.\nSlowly." {
		t.Errorf("the server is for %q, and says %q", r.Purpose("s"), r.Instructions("s"))
	}
	r.process(t, "")

	wasReadOnly := `{"tools":[` + toolJSON("first", `,"annotations":{"readOnlyHint":true}`) + "," + toolJSON("gone", "") + "]}"
	if err := cache.Save("s", server, []byte(wasReadOnly)); err != nil {
		t.Fatal(err)
	}
	r = newRig(t, server, Options{Cache: cache})
	r.expect(t, "starting", `["first","gone"]`)
	early := BeforeLookup(t.Context())
	if _, err := r.Call(t.Context(), "s", "first", nil); !strings.Contains(fmt.Sprint(err), "has changed") {
		t.Errorf("a call from an old definition gave %v", err)
	}
	r.expect(t, "up", `["first"]`)
	if _, err := r.Call(early, "s", "first", nil); !strings.Contains(fmt.Sprint(err), "has changed") {
		t.Errorf("a call that was looked up before the server's list came gave %v", err)
	}
	if _, err := r.Call(BeforeLookup(t.Context()), "s", "first", nil); err != nil {
		t.Errorf("a call that was looked up after it gave %v", err)
	}
	r.process(t, "")

	server.Restrictions.Exclude = []string{"first"}
	newRig(t, server, Options{Cache: cache}).expect(t, "up", `[]`)
}

func TestARememberedServerThatIsDownRunsNoCall(t *testing.T) {
	cache, server := testkit.Must(listcache.Open(t.TempDir())), config.Server{Command: t.TempDir() + "/missing"}
	if err := cache.Save("s", server, []byte(`{"tools":[`+toolJSON("first", "")+"]}")); err != nil {
		t.Fatal(err)
	}
	r := newRig(t, server, Options{Cache: cache})
	if _, err := r.Call(t.Context(), "s", "first", nil); !strings.Contains(fmt.Sprint(err), "didn't run") {
		t.Error(err)
	}
	r.expect(t, "down", `["first"]`)
}
