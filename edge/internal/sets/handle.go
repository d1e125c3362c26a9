package sets

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"
	"strings"
	"sync"

	"github.com/toolsift/toolsift/core"
)

const (
	prefix         = "s_"
	maxRecipeBytes = 64 << 10
	// A model must copy a handle, so it is compressed with a dictionary of the words that most recipes have.
	dictionary = `"order":"asc","metric":"average","by":"condition":"not":{"or":[{"op":"between","op":"contains","op":"in","op":"ne",` +
		`"op":"difference"}"op":"intersection"}"op":"union"},"s":{"other":{"t":"semantic_search","a":{"k":10,"query":"` +
		`{"t":"keyword_search","a":{"match":"all","query":"{"t":"aggregate","a":{"field":"op":"sort","op":"top_k","order":"desc"` +
		`","op":"lte","value":","op":"gte","value":true}]}}"and":[{"field":"","op":"eq","value":""}},"s":{"set":{"t":"filter","a":{"where":{"field":"`
)

// A compressor takes a megabyte, so all requests share one.
var (
	compressing sync.Mutex
	compressor  = sync.OnceValues(func() (*flate.Writer, error) {
		return flate.NewWriterDict(nil, flate.BestCompression, []byte(dictionary))
	})
)

func checksum(packed []byte, version string) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(version)), crc32.IEEETable, packed)
}

func encode(r *recipe, version string) (string, error) {
	text, _ := json.Marshal(r)
	if len(text) > maxRecipeBytes {
		return "", core.ErrLimit.Errorf("the calls that make a set are together over the limit of 64 KiB")
	}
	writer, err := compressor()
	if err != nil {
		return "", err
	}
	compressing.Lock()
	defer compressing.Unlock()
	var packed bytes.Buffer
	writer.Reset(&packed)
	_, _ = writer.Write(text)
	_ = writer.Close()
	return prefix + base64.RawURLEncoding.EncodeToString(binary.LittleEndian.AppendUint32(packed.Bytes(), checksum(packed.Bytes(), version))), nil
}

func decode(handle, version string) (r *recipe, err error) {
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(handle, prefix))
	if end := len(data) - crc32.Size; err == nil && end > 0 && binary.LittleEndian.Uint32(data[end:]) == checksum(data[:end], version) {
		text := io.LimitReader(flate.NewReaderDict(bytes.NewReader(data[:end]), []byte(dictionary)), maxRecipeBytes)
		if json.NewDecoder(text).Decode(&r) == nil {
			return r, nil
		}
	}
	return nil, core.ErrNotFound.Errorf("there is no set %.40q: its handle is miscopied, or the index has changed since; make it again", handle)
}

// verdictIn returns the list in an LLM's reply, which is the only part that the engine reads.
func verdictIn(reply string) string {
	if _, answer, reasoned := strings.Cut(reply, "</think>"); reasoned {
		reply = answer
	}
	_, list, _ := strings.Cut(reply, "[")
	list, _, _ = strings.Cut(list, "]")
	return "[" + list + "]"
}
