//go:build noparserweights

package parser

// The WebAssembly module leaves the weights out, so that a page which only searches doesn't download them.
var defaultFile []byte
