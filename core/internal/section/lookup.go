package section

// Lookup finds strings by value. It is one flat hash table, far quicker to fill than a Go map.
type Lookup struct {
	Strings
	// A slot is 0, or has a place + 1 in the bits that number the slots and its string's hash in the rest. The hash
	// spares reading a string that can't match, which is seldom in the processor's cache.
	slots []uint32
}

// maxProbes bounds the work that a file of colliding strings can cause.
const maxProbes = 512

// GetLookup returns a section of strings, ready to be searched.
func (f *File) GetLookup(tag string, length int) Lookup {
	l := Lookup{Strings: f.GetStrings(tag, length)}
	size := 2
	for size < 2*l.Len() {
		size *= 2
	}
	l.slots = make([]uint32, size)
	// Going backward leaves the last of equal strings to be found first, as in a map.
	for i := l.Len() - 1; i >= 0; i-- {
		h, step := QuickHash(l.At(i), 0), uint32(0)
		for ; l.slots[l.slot(h, step)] != 0; step++ {
			if !f.Check(step < maxProbes, tag) {
				return l
			}
		}
		l.slots[l.slot(h, step)] = h&^l.mask() | uint32(i+1)
	}
	return l
}

func (l *Lookup) slot(hash, step uint32) uint32 {
	return (hash + step*(step+1)/2) & l.mask()
}

func (l *Lookup) mask() uint32 { return uint32(len(l.slots) - 1) }

// Find returns the place of value, or -1.
func (l *Lookup) Find(value string) int {
	h := QuickHash(value, 0)
	for step := range uint32(maxProbes + 1) {
		slot := l.slots[l.slot(h, step)]
		place := int(slot&l.mask()) - 1
		if place < 0 || (slot^h)&^l.mask() == 0 && Equal(l.At(place), value) {
			return place
		}
	}
	return -1
}
