// Package fastmodel holds the default embedding model, a static token table. NOTICE gives its origin.
package fastmodel

import (
	_ "embed" // for the model file
	"sync"

	"github.com/toolsift/toolsift/core"
)

//go:embed fast.siftmodel
var file []byte

// Model returns the default model. It is opened once and shared.
func Model() *core.Model { return open() }

var open = sync.OnceValue(func() *core.Model {
	model, err := core.OpenModel(file)
	if err != nil {
		panic("fastmodel: the embedded model is damaged: " + err.Error())
	}
	return model
})
