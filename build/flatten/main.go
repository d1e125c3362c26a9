// Command flatten joins the data segments of a module that Go linked, in place.
//
// The linker starts a segment at every run of eight zeros. The headers of those 60,000 segments cost
// 0.1 MB gzipped, and every instance has to apply them one by one.
package main

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
)

const (
	headerSize  = 8
	dataSection = 11
	i32Const    = 0x41
	end         = 0x0b
	maxGap      = 4096
)

type segment struct {
	address uint64
	data    []byte
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "flatten:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("usage: flatten MODULE")
	}
	module, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	out, rest := append([]byte(nil), module[:headerSize]...), reader(module[headerSize:])
	for len(rest) > 0 {
		id := rest.take(1)[0]
		body := rest.take(rest.number())
		if id == dataSection {
			if body, err = join(body); err != nil {
				return err
			}
		}
		out = append(binary.AppendUvarint(append(out, id), uint64(len(body))), body...)
	}
	return os.WriteFile(args[0], out, 0o644)
}

type reader []byte

func (r *reader) take(n uint64) []byte {
	taken := (*r)[:n:n]
	*r = (*r)[n:]
	return taken
}

// number also reads a signed number that isn't negative, since that is encoded alike.
func (r *reader) number() uint64 {
	value, size := binary.Uvarint(*r)
	*r = (*r)[size:]
	return value
}

func join(section reader) ([]byte, error) {
	var segments, joined []segment
	for range section.number() {
		head, address, tail := section.take(2), section.number(), section.take(1)
		if head[0] != 0 || head[1] != i32Const || tail[0] != end {
			return nil, errors.New("a segment is not an active one at a constant address")
		}
		segments = append(segments, segment{address, section.take(section.number())})
	}
	slices.SortStableFunc(segments, func(a, b segment) int { return cmp.Compare(a.address, b.address) })
	var reached uint64
	for _, s := range segments {
		if s.address < reached {
			return nil, errors.New("two segments overlap")
		}
		if joined == nil || s.address-reached > maxGap {
			joined, reached = append(joined, segment{address: s.address}), s.address
		}
		last := &joined[len(joined)-1]
		last.data = append(append(last.data, make([]byte, s.address-reached)...), s.data...)
		reached = s.address + uint64(len(s.data))
	}
	out := binary.AppendUvarint(nil, uint64(len(joined)))
	for _, s := range joined {
		out = binary.AppendUvarint(append(out, 0, i32Const), s.address)
		if out[len(out)-1]&0x40 != 0 { // which would read as a sign
			out[len(out)-1] |= 0x80
			out = append(out, 0)
		}
		out = append(binary.AppendUvarint(append(out, end), uint64(len(s.data))), s.data...)
	}
	return out, nil
}
