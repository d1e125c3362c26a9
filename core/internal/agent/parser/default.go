package parser

import (
	"fmt"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/toolsift/toolsift/core/internal/fault"
)

// checksum is that of default.bin. The linker sets it in a build that leaves the file out.
var checksum string

// Default returns the weights that come with the engine. DefaultFile must not be nil.
var Default = sync.OnceValue(func() *Model {
	m, _ := ReadModel(defaultFile) // a test checks the file
	return m
})

// DefaultFile returns the file of the default weights, or nil if the build has left it out and no host has supplied it.
func DefaultFile() []byte { return defaultFile }

// Supply gives a build the file that it left out, and keeps it. Any other file would misread questions, so it is refused.
func Supply(file []byte) error {
	wanted := checksum
	if defaultFile != nil {
		wanted = checksumOf(defaultFile)
	}
	if checksumOf(file) != wanted {
		return fault.Mismatch.Errorf("the parser's weights are damaged, or aren't those of this module; take both from one release")
	}
	if defaultFile == nil {
		defaultFile = file
	}
	return nil
}

func checksumOf(file []byte) string { return fmt.Sprintf("%016x", xxhash.Sum64(file)) }
