package admission

import (
	"bytes"
	"testing"
	"testing/iotest"

	"github.com/toolsift/toolsift/edge/internal/indexcache"
)

// FuzzUploads checks that an upload arrives whole or is refused, and holds no memory afterwards.
func FuzzUploads(f *testing.F) {
	f.Add([]byte(`[{"name":"a\"b"},`+"\n"+` {"name":"c"}]`), uint8(0), int8(0))
	f.Add([]byte("name,size\na,1\nb,2\n"), uint8(250), int8(0))
	f.Add([]byte("tools:\n- name: a\n"), uint8(100), int8(-1))
	f.Add([]byte("PK\x03\x04"), uint8(9), int8(5))
	f.Fuzz(func(t *testing.T, part []byte, repeats uint8, missing int8) {
		sent, cache := bytes.Repeat(part, 1+int(repeats)), indexcache.New(32<<10)
		length := int64(len(sent)) + int64(missing)
		if missing < 0 {
			length = -1
		}
		c := New(cache)
		_ = c.Receive(t.Context(), iotest.HalfReader(bytes.NewReader(sent)), length, func(data []byte, held int64) error {
			if !bytes.Equal(data, sent) || missing > 0 || held != cache.Used() || BuildCost(data) < 0 {
				t.Fatalf("got %d bytes of %d, which hold %d of %d", len(data), length, held, cache.Used())
			}
			return nil
		})
		if cache.Used() != 0 || c.claimed != 0 {
			t.Fatalf("%d bytes are still used, and %d claimed", cache.Used(), c.claimed)
		}
	})
}
