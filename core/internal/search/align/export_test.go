package align

import "testing"

// OverratePrior starts training from a policy that trusts the prior too much for DPO to mend.
func OverratePrior(t *testing.T) {
	usual := startWeights
	startWeights = Weights{{Raise, prior, 0}: maxWeight / 2}
	t.Cleanup(func() { startWeights = usual })
}
