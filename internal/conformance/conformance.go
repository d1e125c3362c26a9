// Package conformance runs the protocol cases in cases.json, which every host must answer alike.
package conformance

import (
	"crypto/sha256"
	_ "embed" // for the cases
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/toolsift/toolsift/internal/testkit"
)

//go:embed cases.json
var cases []byte

// step is one request. In its params "$name" stands for the handle that an earlier step saved.
type step struct {
	Name   string
	Op     string
	Params json.RawMessage
	// Files are attached: "@path" is a file of the repository, "$name" a saved blob, the rest is text.
	Files   []string
	Replies []map[string]any // to the job's requests for an LLM, in order
	Save    string
	// Want maps a gjson path in the response to its value.
	Want map[string]any
}

// Host is a protocol server in some runtime.
type Host func(request []byte, blobs ...[]byte) (response, blob []byte)

// Run checks each case, and returns all that the host answered, to compare with another host's.
func Run(t *testing.T, host Host) (transcript []string) {
	var steps []step
	if err := json.Unmarshal(cases, &steps); err != nil {
		t.Fatal(err)
	}
	handles, blobs := map[string]string{}, map[string][]byte{}
	for _, s := range steps {
		params := string(s.Params)
		for name, handle := range handles {
			params = strings.ReplaceAll(params, `"$`+name+`"`, handle)
		}
		response, blob := host(fmt.Appendf(nil, `{"op":%q,"params":%s}`, s.Op, params), s.attachments(blobs)...)
		for job := gjson.GetBytes(response, "job"); job.Exists(); job = gjson.GetBytes(response, "job") {
			transcript = append(transcript, s.Name+": "+string(response))
			next := map[string]any{}
			if gjson.GetBytes(response, "llm").Exists() {
				next, s.Replies = s.Replies[0], s.Replies[1:]
			}
			next["job"] = job.Int()
			response, blob = host(testkit.Must(json.Marshal(map[string]any{"op": "step", "params": next})))
		}
		for path, want := range s.Want {
			if got := gjson.GetBytes(response, path).Value(); !reflect.DeepEqual(got, want) {
				t.Errorf("%s: %s is %v, want %v, in %.400s", s.Name, path, got, want, response)
			}
		}
		if handle := gjson.GetBytes(response, "result.handle"); handle.Exists() {
			handles[s.Save] = handle.Raw
		}
		blobs[s.Save] = append([]byte(nil), blob...)
		transcript = append(transcript, fmt.Sprintf("%s: %s %x", s.Name, response, sha256.Sum256(blob)))
	}
	return transcript
}

func (s step) attachments(blobs map[string][]byte) (files [][]byte) {
	for _, file := range s.Files {
		switch {
		case strings.HasPrefix(file, "@"):
			files = append(files, testkit.Must(os.ReadFile(testkit.Root(file[1:]))))
		case strings.HasPrefix(file, "$"):
			files = append(files, blobs[file[1:]])
		default:
			files = append(files, []byte(file))
		}
	}
	return files
}
