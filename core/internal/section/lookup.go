package section

// Lookup finds strings by value. It is one flat hash table, far quicker to fill than a Go map.
type Lookup struct {
	Strings
	slots []uint32 // place + 1, or 0
}

// maxProbes bounds the work that a file of colliding strings can cause.
const maxProbes = 512

// Hash is 32-bit FNV-1a.
func Hash(s string) uint32 {
	h := uint32(2166136261)
	for i := range len(s) {
		h = (h ^ uint32(s[i])) * 16777619
	}
	return h
}

// GetLookup returns a section of strings, ready to be searched.
func (f *File) GetLookup(tag string, length int) Lookup {
	l := Lookup{Strings: f.GetStrings(tag, length)}
	size := 2
	for size < 2*l.Len() {
		size *= 2
	}
	l.slots = make([]uint32, size)
	for i := range l.Len() {
		if slot := l.probe(l.At(i)); f.Check(slot != nil, tag) {
			*slot = uint32(i + 1)
		}
	}
	return l
}

func (l *Lookup) probe(value string) *uint32 {
	h := Hash(value)
	for step := range uint32(maxProbes) {
		h += step
		if slot := &l.slots[h&uint32(len(l.slots)-1)]; *slot == 0 || l.At(int(*slot-1)) == value {
			return slot
		}
	}
	return nil
}

// Find returns the place of value, or -1.
func (l *Lookup) Find(value string) int {
	if slot := l.probe(value); slot != nil {
		return int(*slot) - 1
	}
	return -1
}
