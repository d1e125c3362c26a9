package toolbox

import mathbits "math/bits"

// Matches is the documents that meet a condition. It tests them a block of 64 records at a time, and only
// when asked, so a caller that needs just the first few reads little of a large table.
type Matches struct {
	documents bits
	meets     test
	tested    bits // the blocks so far
}

// Matching returns the documents that meet a condition, or none if the condition is invalid.
func (c *Corpus) Matching(where Condition) *Matches {
	compiler := compiler{Corpus: c}
	meets, err := compiler.compile(where, false)
	if err != nil {
		return &Matches{documents: c.documents, tested: c.bitsOf(nil)}
	}
	return &Matches{documents: c.documents, meets: meets}
}

// Holding returns the documents that have all the words of a phrase, in any field and order, or else those that don't.
func (c *Corpus) Holding(words string, negated bool) *Matches {
	holders := c.bitsOf(nil)
	if p := phraseOf(words); len(p) > 0 {
		holders = c.candidates(p)
	}
	m := &Matches{documents: c.documents, tested: c.bitsOf(nil)}
	for i, block := range c.documents {
		if holders != nil {
			block &= holders[i]
		}
		if negated {
			block ^= c.documents[i]
		}
		m.tested[i] = block
	}
	return m
}

// Blocks returns a bit for each document, in the blocks that [Matches.Block] has.
func (c *Corpus) Blocks() []uint64 { return c.documents }

// Block returns a bit for each match among the 64 records from 64 * at.
func (m *Matches) Block(at int) uint64 {
	for i := len(m.tested); i <= at; i++ {
		var block uint64
		for left := m.documents[i]; left != 0; left &= left - 1 {
			if m.meets(int32(64*i+mathbits.TrailingZeros64(left))) == yes {
				block |= left & -left
			}
		}
		m.tested = append(m.tested, block)
	}
	return m.tested[at]
}

// First returns up to limit matches, in order of record.
func (m *Matches) First(limit int) (records []int32) {
	for i := 0; i < len(m.documents) && len(records) < limit; i++ {
		for left := m.Block(i); left != 0 && len(records) < limit; left &= left - 1 {
			records = append(records, int32(64*i+mathbits.TrailingZeros64(left)))
		}
	}
	return records
}
