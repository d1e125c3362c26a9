package section

import (
	"fmt"
	"strings"
	"testing"
)

func TestEqualAndQuickHashReadEveryByteAndNoOther(t *testing.T) {
	const letters = "abcdefghijklmnopqrstuvwxyz0123456789"
	for length := range len(letters) {
		word := letters[:length]
		same := ("!" + word + "!")[1 : 1+length]
		if !Equal(word, same) || QuickHash(word, 1) != QuickHash(same, 1) {
			t.Errorf("%q differs from its copy", word)
		}
		others := []string{word + "\x00"}
		for at := range length {
			others = append(others, word[:at]+"!"+word[at+1:])
		}
		for _, other := range others {
			if Equal(word, other) || QuickHash(word, 1) == QuickHash(other, 1) {
				t.Errorf("%q is taken for %q", other, word)
			}
		}
	}
}

func TestQuickHashSpreadsSimilarStrings(t *testing.T) {
	const slots, each = 1 << 10, 32
	for _, prefix := range []string{"", "order-", strings.Repeat("x", 20)} {
		var counts [slots]int
		for i := range slots * each {
			counts[QuickHash(fmt.Sprint(prefix, i), 0)%slots]++
		}
		for slot, count := range counts {
			if count == 0 || count > 2*each {
				t.Fatalf("with the prefix %q, slot %d has %d strings where %d is the mean", prefix, slot, count, each)
			}
		}
	}
}
