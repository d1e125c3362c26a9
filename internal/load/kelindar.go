//go:build !js

package load

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/toolsift/toolsift/core"
)

// An index of github.com/kelindar/search is its version, a count, and that many entries: a unit vector and,
// if the index was of strings or bytes, a value. Lengths are varints, and its WriteFile deflates it all.
const (
	kelindarVersion  = 1
	maxKelindarDims  = 1 << 14
	maxKelindarBytes = 1 << 30
	maxValueAsID     = 128
)

type kelindarEntry struct {
	vector []float32
	value  []byte
}

// kelindarIndex returns the source that data holds, or false if it is no such index.
func kelindarIndex(label string, data []byte) (core.Source, bool, error) {
	if !startsKelindar(data) {
		head, _ := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(data)), 4*maxKelindarDims+32))
		if !startsKelindar(head) {
			return core.Source{}, false, nil
		}
		// Measuring it first refuses a file that inflates without end before any memory is spent.
		size, err := io.Copy(io.Discard, io.LimitReader(flate.NewReader(bytes.NewReader(data)), maxKelindarBytes+1))
		if size > maxKelindarBytes {
			return core.Source{}, true, &core.Error{Code: core.ErrLimit, Source: label, Message: "the kelindar/search index is over the limit of 1 GiB"}
		}
		inflated := make([]byte, size)
		if err == nil {
			_, err = io.ReadFull(flate.NewReader(bytes.NewReader(data)), inflated)
		}
		data = inflated
		if err != nil {
			data = nil
		}
	}
	// The file doesn't say whether it has values, but only one reading ends where the file does.
	for _, hasValues := range []bool{true, false} {
		if entries, whole := kelindarEntries(data, hasValues); whole {
			source, err := kelindarSource(label, entries)
			return source, true, err
		}
	}
	return core.Source{}, true, &core.Error{Code: core.ErrCorrupt, Source: label, Message: "the kelindar/search index is truncated or damaged"}
}

// startsKelindar recognises the format, which has no magic number, by the length of its first vector.
func startsKelindar(data []byte) bool {
	r := cursor{rest: data}
	if version := r.take(1); r.failed || version[0] != kelindarVersion || r.number() == 0 {
		return false
	}
	var squares float64
	for _, x := range r.vector() {
		squares += float64(x) * float64(x)
	}
	return math.Abs(squares-1) < 1e-3
}

func kelindarEntries(data []byte, hasValues bool) (entries []kelindarEntry, whole bool) {
	r := cursor{rest: data}
	r.take(1)
	for n := r.number(); n > 0 && !r.failed; n-- {
		entry := kelindarEntry{vector: r.vector()}
		if hasValues {
			entry.value = r.take(r.number())
		}
		entries = append(entries, entry)
	}
	return entries, !r.failed && len(r.rest) == 0
}

// kelindarSource makes a document of each entry. If every value is a valid id, the values become the ids.
func kelindarSource(label string, entries []kelindarEntry) (core.Source, error) {
	names := map[string]bool{}
	for _, entry := range entries {
		if value := string(entry.value); len(value) <= maxValueAsID && strings.TrimSpace(value) != "" && utf8.ValidString(value) {
			names[value] = true
		}
	}
	source := core.Source{Label: label, Kind: core.KindDocument, Vectors: make(map[string][]float32, len(entries))}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for i, entry := range entries {
		document := struct {
			ID     string `json:"id"`
			Text   string `json:"text"`
			Base64 []byte `json:"base64,omitempty"`
		}{ID: strconv.Itoa(i + 1), Text: string(entry.value)}
		if len(names) == len(entries) {
			document.ID = document.Text
		} else if !utf8.Valid(entry.value) {
			document.Text, document.Base64 = "", entry.value
		}
		if err := encoder.Encode(document); err != nil {
			return source, err
		}
		source.Vectors[document.ID] = entry.vector
	}
	source.Data = lines.Bytes()
	return source, nil
}

// cursor reads binary values, and notes if any was cut short.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) take(n uint64) (taken []byte) {
	c.failed = c.failed || n > uint64(len(c.rest))
	if !c.failed {
		taken, c.rest = c.rest[:n], c.rest[n:]
	}
	return taken
}

func (c *cursor) number() uint64 {
	value, size := binary.Uvarint(c.rest)
	c.failed = c.failed || size <= 0
	c.take(uint64(max(size, 0)))
	return value
}

func (c *cursor) vector() []float32 {
	dims := c.number()
	c.failed = c.failed || dims == 0 || dims > maxKelindarDims
	raw := c.take(4 * dims)
	vector := make([]float32, len(raw)/4)
	for i := range vector {
		vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:]))
	}
	return vector
}
