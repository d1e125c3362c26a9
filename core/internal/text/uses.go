package text

import "github.com/toolsift/toolsift/core/internal/section"

// use is a set of the parts that a common word can play in a request.
type use uint16

const (
	stop         use = 1 << iota // it is too common to search by
	weak                         // it usually means little, but tells turn_on from turn_off
	sequencer                    // it leads to the next step
	object                       // the word before it is most likely a verb
	requestStart                 // after "and" or a comma, it starts a request of its own
	speaker
	askingCue
	negator // "don't" is scanned as "don" and "t"
	negationEnd
)

var commonWords = newUseTable([]wordList{
	{stop, `a an the and or but if so as at by for from in into of to with about than then
		that this these those there here it its i me my mine we us our you your he him his she her they them
		their am is are was were be been being do does did have has had having can could will would shall
		should might must what which who whom whose how why when where also too very just such some any
		please kindly don doesn didn isn aren additionally afterwards finally lastly`},
	{weak, `on off up out over down back all not no more most other well really like need needs want
		wants know help give tell provide using use including include specific specifically interested looking able`},
	{sequencer, "then also afterwards additionally plus finally lastly"},
	{object, "a an the my our me us it them him her"},
	{requestStart, `add analyze analyse archive assign book build buy calculate call can cancel change
		check close compare compute convert copy could create delete deploy download draft edit email export
		fetch find forward generate get give help how i invite let list look make mark merge message move notify
		open pay ping play please post provide put read recommend refund remind remove rename reply retrieve run
		save schedule search send set share show start stop suggest summarize summarise tell text track translate
		turn update upload verify what when where which who write`},
	{speaker, "i my we our hi hello hey"},
	{askingCue, "need needs want wants like looking wondering searching trying require requires wish must please can could"},
	{negator, "not don dont never without instead"},
	{negationEnd, "just but only then"},
})

type wordList struct {
	use   use
	words string
}

// useTable is an open hash table. Each word of a request is looked up several times, and in WebAssembly
// a Go map is slow.
type useTable [1024]struct {
	word string
	uses use
}

func newUseTable(lists []wordList) *useTable {
	table := new(useTable)
	for _, list := range lists {
		for word := range SetOf(list.words) {
			entry := &table[table.slotOf(word)]
			entry.word, entry.uses = word, entry.uses|list.use
		}
	}
	return table
}

// slotOf returns the slot that holds a word, or else the empty one where it would go.
func (t *useTable) slotOf(word string) uint32 {
	slot := section.QuickHash(word, 0) % uint32(len(t))
	for t[slot].uses != 0 && !section.Equal(t[slot].word, word) {
		slot = (slot + 1) % uint32(len(t))
	}
	return slot
}

func hasUse(word string, wanted use) bool {
	return commonWords[commonWords.slotOf(word)].uses&wanted != 0
}

// IsWeak reports whether a word of a query should count for less than others.
func IsWeak(word string) bool { return hasUse(word, weak) }

// IsStop reports whether a word is too common to search by.
func IsStop(word string) bool { return hasUse(word, stop) }
