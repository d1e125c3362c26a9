// Package precisemodel holds the project's own encoder, tuned for requests and tools. It adds 15 MB to a
// program that imports it. NOTICE gives its origin.
package precisemodel

import (
	_ "embed" // for the model file
	"sync"

	"github.com/toolsift/toolsift/core"
)

//go:embed precise.siftmodel
var file []byte

// Model returns the precise model. It is opened once and shared.
func Model() *core.Model { return open() }

var open = sync.OnceValue(func() *core.Model {
	model, err := core.OpenModel(file)
	if err != nil {
		panic("precisemodel: the embedded model is damaged: " + err.Error())
	}
	return model
})
