//go:build !js

package edge

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/toolsift/toolsift/core/fastmodel"
	"github.com/toolsift/toolsift/core/precisemodel"
	"github.com/toolsift/toolsift/core/protocol"
	"github.com/toolsift/toolsift/wasm"
	"github.com/toolsift/toolsift/web/playground"
)

func servePlayground(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(r.URL.Path[1:], "index.html")
	file, err := playground.File(name)
	switch {
	case name == "toolsift.wasm":
		file = wasm.Module()
	case name == "fast.siftmodel.bin":
		file = fastmodel.Model().Bytes()
	case name == "precise.siftmodel.bin":
		file = precisemodel.Model().Bytes()
	case name == "parser.bin":
		file = protocol.ParserFile()
	case err != nil:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, xxhash.Sum64(file)))
	w.Header().Set("Cache-Control", "no-cache")
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(file))
}
