package main

import (
	"bytes"
	"slices"
)

const (
	opF32Load = 0x2a
	opF64Load = 0x2b
	opSIMD    = 0xfd
)

// fusedLoad is a scalar load and the instructions after it, which together do what one vector load does.
type fusedLoad struct {
	load      byte
	followers []instruction
	fused     byte
}

// Go's assembler can't encode these loads, so the kernels spell them out.
var fusedLoads = []fusedLoad{
	{opF32Load, []instruction{{opSIMD, 0x13}}, 0x09},                       // f32x4.splat gives v128.load32_splat
	{opF64Load, []instruction{{opSIMD, 0x14}, {opSIMD, 0x87, 0x01}}, 0x01}, // f64x2.splat and i16x8.extend_low_i8x16_s give v128.load8x8_s
}

func (f fusedLoad) starts(code []instruction) bool {
	if !code[0].is(f.load) || len(code) <= len(f.followers) {
		return false
	}
	return slices.EqualFunc(code[1:1+len(f.followers)], f.followers, func(a, b instruction) bool { return bytes.Equal(a, b) })
}

// fuseLoads replaces each spelled-out vector load with the one instruction, which keeps the memory operand.
func fuseLoads(code []instruction) []instruction {
	for at := 0; at < len(code); at++ {
		for _, f := range fusedLoads {
			if f.starts(code[at:]) {
				code = slices.Replace(code, at, at+1+len(f.followers), append(instruction{opSIMD, f.fused}, code[at][1:]...))
			}
		}
	}
	return code
}
