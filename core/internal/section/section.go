// Package section reads and writes the container that indexes and models share: a header, a table
// of tagged sections and a checksum. docs/file-format.md is its specification.
package section

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"strings"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/pace"
)

const (
	headerSize   = 24
	entrySize    = 12
	checksumSize = 8
	alignment    = 16
	// MaxSize keeps every offset within 31 bits.
	MaxSize = 1<<31 - 1
)

var order = binary.LittleEndian

// Format is one kind of file.
type Format struct {
	Magic   string // eight bytes
	Version uint32
	Name    string // for messages
}

// Holds reports whether data starts as a file of this format does, even a truncated one.
func (f Format) Holds(data []byte) bool { return bytes.HasPrefix(data, []byte(f.Magic[:5])) }

// Writer collects sections. They are stored in the order that they were added.
type Writer struct {
	// Pacer, if set, counts the work of laying sections out.
	Pacer *pace.Pacer
	parts []part
}

type part struct {
	tag  string
	size int
	fill func([]byte) // nil if data has the content
	data []byte
}

// Reserve adds a section whose content fill writes in place, which saves a copy of large ones.
// fill must write every byte.
func (w *Writer) Reserve(tag string, size int, fill func(to []byte)) {
	w.parts = append(w.parts, part{tag: tag, size: size, fill: fill})
}

// Put adds a section that holds an array of numbers.
func Put[T Number](w *Writer, tag string, values []T) {
	raw := Cast[byte](values)
	w.parts = append(w.parts, part{tag: tag, size: len(raw), data: raw})
}

// Pack fills the reserved sections now, so that what they are made from can be freed.
func (w *Writer) Pack() {
	for i, p := range w.parts {
		if p.fill != nil {
			w.parts[i].fill, w.parts[i].data = nil, make([]byte, p.size)
			p.fill(w.parts[i].data)
			w.Pacer.Add(p.size)
		}
	}
}

// Take moves the sections of another Writer to the end of w.
func (w *Writer) Take(other *Writer) { w.parts, other.parts = append(w.parts, other.parts...), nil }

// PutJSON adds a section that holds a plain struct as JSON.
func (w *Writer) PutJSON(tag string, value any) {
	raw, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	Put(w, tag, raw)
}

// Bytes lays the file out. It lets go of each section once it is in the file, so call it only once.
func (w *Writer) Bytes(f Format) ([]byte, error) {
	offsets := make([]int, len(w.parts))
	size := headerSize + entrySize*len(w.parts)
	for i, p := range w.parts {
		offsets[i] = (size + alignment - 1) &^ (alignment - 1)
		if int64(offsets[i])+int64(p.size) > MaxSize-alignment-checksumSize {
			return nil, fault.Limit.Errorf("the %s would be larger than the limit of 2 GiB", f.Name)
		}
		size = offsets[i] + p.size
	}
	data := untouched(size + checksumSize)
	end := headerSize + entrySize*len(w.parts)
	clear(data[:end])
	copy(data, f.Magic)
	order.PutUint32(data[8:], f.Version)
	order.PutUint32(data[12:], uint32(len(w.parts)))
	order.PutUint64(data[16:], uint64(len(data)))
	for i, p := range w.parts {
		entry := data[headerSize+entrySize*i:]
		copy(entry, p.tag)
		order.PutUint32(entry[4:], uint32(offsets[i]))
		order.PutUint32(entry[8:], uint32(p.size))
		clear(data[end:offsets[i]])
		end = offsets[i] + p.size
		if p.fill != nil {
			p.fill(data[offsets[i]:end])
		}
		copy(data[offsets[i]:end], p.data)
		w.parts[i] = part{}
		w.Pacer.Add(end - offsets[i])
	}
	order.PutUint64(data[size:], xxhash.Sum64(data[:size]))
	return data, nil
}

// untouched returns memory that may hold anything. Clearing it, as make does, would have the system
// supply all of a large file's pages while its sections still take as much again.
func untouched(size int) []byte {
	var b strings.Builder
	b.Grow(size)
	b.WriteByte(0)
	return unsafe.Slice(unsafe.StringData(b.String()), size)
}

// Entry is one section of an open file.
type Entry struct {
	Tag  string
	Data []byte
}

// File is an open container. Its getters return empty values after a fault, which Err reports, so
// that a reader can take several sections and check once.
type File struct {
	Data    []byte
	Entries []Entry
	format  Format
	err     error
}

// Open checks data and finds its sections. The File keeps data.
func (f Format) Open(data []byte) (*File, error) {
	if order.Uint16([]byte{1, 0}) != binary.NativeEndian.Uint16([]byte{1, 0}) {
		return nil, fault.Mismatch.Errorf("big-endian machines must use the WebAssembly runtime")
	}
	if !f.Holds(data) {
		return nil, fault.Invalid.Errorf("not a Toolsift %s", f.Name)
	}
	if len(data) < headerSize+checksumSize {
		return nil, fault.Corrupt.Errorf("the %s is truncated at byte %d, inside its header", f.Name, len(data))
	}
	if string(data[:8]) != f.Magic {
		return nil, fault.Corrupt.Errorf("the %s has a damaged signature; was it copied as text?", f.Name)
	}
	if version := order.Uint32(data[8:]); version != f.Version {
		return nil, fault.Mismatch.Errorf("the %s has format version %d, and this release reads version %d", f.Name, version, f.Version)
	}
	if size := order.Uint64(data[16:]); size != uint64(len(data)) {
		return nil, fault.Corrupt.Errorf("the %s is truncated or damaged: it has %d bytes and its header says %d", f.Name, len(data), size)
	}
	body := uint64(len(data) - checksumSize)
	if xxhash.Sum64(data[:body]) != order.Uint64(data[body:]) {
		return nil, fault.Corrupt.Errorf("the %s is corrupt: its checksum doesn't match its content", f.Name)
	}
	if uintptr(unsafe.Pointer(&data[0]))%8 != 0 {
		data = bytes.Clone(data)
	}
	file := &File{Data: data, format: f}
	count := uint64(order.Uint32(data[12:]))
	file.Check(count <= 4096 && headerSize+entrySize*count <= body, "table")
	for i := uint64(0); i < count && file.err == nil; i++ {
		entry := data[headerSize+entrySize*i:]
		start := uint64(order.Uint32(entry[4:]))
		end := start + uint64(order.Uint32(entry[8:]))
		if file.Check(start%alignment == 0 && end <= body, "table") {
			file.Entries = append(file.Entries, Entry{string(entry[:4]), data[start:end:end]})
		}
	}
	return file, file.err
}

// HashWithout returns the hash of the content of every section but one.
func (f *File) HashWithout(tag string) uint64 {
	hash := xxhash.New()
	for _, entry := range f.Entries {
		if entry.Tag != tag {
			_, _ = hash.Write(entry.Data)
		}
	}
	return hash.Sum64()
}

// Err returns the first fault that a getter or Check met.
func (f *File) Err() error { return f.err }

// Check notes a fault in a section unless ok, and reports whether the file is still sound.
func (f *File) Check(ok bool, tag string) bool {
	if !ok && f.err == nil {
		f.err = fault.Corrupt.Errorf("the %s is corrupt: section %s is missing or inconsistent", f.format.Name, tag)
	}
	return f.err == nil
}

// Find returns a section that may be absent.
func (f *File) Find(tag string) ([]byte, bool) {
	for _, entry := range f.Entries {
		if entry.Tag == tag {
			return entry.Data, true
		}
	}
	return nil, false
}

// AnyLength stands for the length of a section that can have any.
const AnyLength = -1

// Get returns a section as an array of the given length.
func Get[T Number](f *File, tag string, length int) []T {
	raw, found := f.Find(tag)
	values := Cast[T](raw)
	whole := len(Cast[byte](values)) == len(raw)
	if !f.Check(found && whole && (length == AnyLength || length == len(values)), tag) {
		return nil
	}
	return values
}

// GetJSON decodes a section into value.
func (f *File) GetJSON(tag string, value any) {
	f.Check(json.Unmarshal(Get[byte](f, tag, AnyLength), value) == nil, tag)
}
