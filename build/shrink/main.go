// Command shrink makes a module that Go linked smaller and faster, in place. It has eight passes:
//
//   - loads.go gives the kernels two vector loads that Go's assembler can't encode.
//   - thread.go replaces the one jump table that Go sends every jump through with direct branches.
//   - loops.go turns tight backward jumps into real loops.
//   - traps.go makes failed checks trap, and empties the functions that only tracing calls.
//   - peephole.go shortens roundabout sequences, and with locals.go drops locals that carry a value to one use.
//   - traces.go blanks the function names and line numbers that only a stack trace reads, and coarsens a look-up table.
//   - rewriteData joins the 60,000 data segments that the linker makes, one after every run of zeros.
//   - reorder.go puts similar functions side by side, where gzip finds what they share.
//
// For the Worker, snapshot.go then starts the program, and keeps its state.
//
// This is what leaving each pass out did to the engine's module, each at the time that it was measured:
//
//	Pass left out             Gzipped size   Search time
//	direct branches, loops    +154 KB        +30%
//	loops                     -12 KB         +8%
//	peephole                  +48 KB         same
//	reordering                +46 KB
//	traps                     +85 KB or more
//	blanking                  +200 KB        same
//	blanking, joining         +353 KB        same
//
// Times are CPU time in Node 20 with --no-liftoff. Search time is the median ratio over 30 interleaved rounds of
// 100 ToolBench queries on 2,000 tools; "same" is within 3%.
package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"os"
)

const (
	headerSize    = 8
	customSection = 0
	memorySection = 5
	globalSection = 6
	dataSection   = 11
	codeSection   = 10
	maxGap        = 4096
	pageBytes     = 64 << 10
)

var (
	keepTraces = flag.Bool("traces", false, "keep what stack traces read")
	trapChecks = flag.Bool("traps", false, "make a failed check, as of an index, a trap that nothing can recover from")
	maxMemory  = flag.Uint64("snapshot", 0, "start a GOOS=js program and keep its state, with linear memory capped at this many `MiB`")
)

func main() {
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "shrink:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("usage: shrink [-traces] [-traps] [-snapshot MIB] MODULE")
	}
	module, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	sections, names := readSections(module[headerSize:])
	var failures traps
	if *trapChecks {
		if failures = trapsAmong(names); len(failures) == 0 {
			return errors.New("-traps needs the names of the functions, so link without -s")
		}
	}
	for i, s := range sections {
		id, body := s.id, s.body
		switch id {
		case codeSection:
			body = threadAll(body, failures)
		case dataSection:
			if body, err = rewriteData(body); err != nil {
				return err
			}
		}
		sections[i].body = body
	}
	if !*keepTraces {
		reorder(sections)
	}
	header := module[:headerSize:headerSize]
	if *maxMemory > 0 {
		if sections, err = snapshot(header, sections); err != nil {
			return err
		}
	}
	return os.WriteFile(args[0], joinSections(header, sections), 0o644)
}

func joinSections(module []byte, sections []section) []byte {
	for _, s := range sections {
		module = append(binary.AppendUvarint(append(module, s.id), uint64(len(s.body))), s.body...)
	}
	return module
}

type section struct {
	id   byte
	body []byte
}

// readSections leaves out the name section, and returns the names of the functions from it.
func readSections(rest reader) (sections []section, names map[int]string) {
	for len(rest) > 0 {
		id := rest.take(1)[0]
		body := rest.take(rest.number())
		if content, isNames := bytes.CutPrefix(body, []byte("\x04name")); isNames && id == customSection {
			names = functionNames(content)
		} else {
			sections = append(sections, section{id, body})
		}
	}
	return sections, names
}

type reader []byte

func (r *reader) take(n uint64) []byte {
	taken := (*r)[:n:n]
	*r = (*r)[n:]
	return taken
}

// number also reads a signed number that isn't negative, since that is encoded alike.
func (r *reader) number() uint64 {
	var value uint64
	for shift := 0; ; shift += 7 {
		part := r.take(1)[0]
		value |= uint64(part&0x7f) << shift
		if part < 0x80 {
			return value
		}
	}
}

// rewriteData lays the data section out as memory, blanks that, and cuts it into segments again.
func rewriteData(section reader) ([]byte, error) {
	var memory []byte
	for range section.number() {
		head, address, tail := section.take(2), section.number(), section.take(1)
		if head[0] != 0 || head[1] != opI32Const || tail[0] != opEnd {
			return nil, errors.New("a segment is not an active one at a constant address")
		}
		data := section.take(section.number())
		memory = append(memory, make([]byte, max(0, int(address)+len(data)-len(memory)))...)
		copy(memory[address:], data)
	}
	if !*keepTraces {
		if err := blankTraces(memory); err != nil {
			return nil, err
		}
	}
	return segmentsOf(memory), nil
}

// segmentsOf returns a data section that leaves out memory's long runs of zeros.
func segmentsOf(memory []byte) []byte {
	var segments []byte
	count := uint64(0)
	for rest := bytes.TrimLeft(memory, "\x00"); len(rest) > 0; count++ {
		data, after, _ := bytes.Cut(rest, make([]byte, maxGap))
		segments = append(append(segments, 0), constant(len(memory)-len(rest))...)
		segments = append(binary.AppendUvarint(append(segments, opEnd), uint64(len(data))), data...)
		rest = bytes.TrimLeft(after, "\x00")
	}
	return append(binary.AppendUvarint(nil, count), segments...)
}
