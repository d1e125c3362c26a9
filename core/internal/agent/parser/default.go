package parser

import (
	_ "embed" // for the default weights
	"sync"
)

//go:embed default.bin
var defaultFile []byte

// Default returns the weights that come with the engine.
var Default = sync.OnceValue(func() *Model {
	m, _ := ReadModel(defaultFile) // a test checks the file
	return m
})
