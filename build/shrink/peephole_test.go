package main

import (
	"bytes"
	"slices"
	"testing"
)

func TestPeephole(t *testing.T) {
	const load, i32LessUnsigned, i32AtLeastUnsigned = opFirstLoad + 1, 0x49, 0x4f
	for name, c := range map[string]struct{ code, want []byte }{
		"a value that is widened and narrowed":    {[]byte{opLocalGet, 2, opExtend, opWrap}, []byte{opLocalGet, 2}},
		"a narrowed constant":                     {[]byte{opI64Const, 5, opWrap}, []byte{opI32Const, 5}},
		"a negated comparison":                    {[]byte{i32LessUnsigned, opI32Eqz}, []byte{i32AtLeastUnsigned}},
		"a branch out of its own if":              {[]byte{opIf, 0x40, opBr, 2, opEnd}, []byte{opBrIf, 1}},
		"an offset from the stack pointer":        {[]byte{opLocalGet, 1, opExtend, opI64Const, 8, opI64Add, opWrap, load, 3, 16}, []byte{opLocalGet, 1, load, 3, 24}},
		"an offset from another, which may wrap":  {code: []byte{opLocalGet, 2, opExtend, opI64Const, 8, opI64Add, opWrap, load, 3, 16}},
		"a negative offset":                       {code: []byte{opLocalGet, 1, opExtend, opI64Const, 0x78, opI64Add, opWrap, load, 3, 16}},
		"a comparison of floats, which NaN fails": {code: []byte{0x5d, opI32Eqz}},
		"a double negation whose value is used":   {code: []byte{opLocalGet, 2, opI32Eqz, opI32Eqz}},
	} {
		var code []instruction
		for rest := reader(c.code); len(rest) > 0; {
			code = append(code, rest.instruction())
		}
		if c.want == nil {
			c.want = c.code
		}
		if got := slices.Concat(peephole(foldOffsets(peephole(code)))...); !bytes.Equal(got, c.want) {
			t.Errorf("%s gives % x, want % x", name, got, c.want)
		}
	}
}
