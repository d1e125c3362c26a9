package main

import (
	"bytes"
	"os"
	"testing"
)

// The kernels are correct without the pass, so only this notices if it stops matching what the assembler writes.
func TestTheModuleHasFusedLoads(t *testing.T) {
	module, err := os.ReadFile("../../wasm/toolsift.wasm")
	if err != nil {
		t.Fatal(err)
	}
	found := map[byte]bool{}
	sections, _ := readSections(module[headerSize:])
	for _, s := range sections {
		if s.id != codeSection {
			continue
		}
		functions := reader(s.body)
		for range functions.number() {
			body := reader(functions.take(functions.number()))
			for range body.number() {
				body.number()
				body.take(1)
			}
			for len(body) > 0 {
				if rest, isSIMD := bytes.CutPrefix(body.instruction(), []byte{opSIMD}); isSIMD {
					found[rest[0]] = true
				}
			}
		}
	}
	for _, f := range fusedLoads {
		if !found[f.fused] {
			t.Errorf("the module has no vector load %#x", f.fused)
		}
	}
}
