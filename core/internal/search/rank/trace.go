package rank

import "slices"

// Trace is what the network saw in one search, for the trainer.
type Trace struct {
	Records []int32
	Inputs  []float32 // InputWidth values for each record
	Picks   []int     // places in Records
	// PickFeatures holds, for each pick after the first, PickFeatureCount values for each record.
	PickFeatures [][]float32
}

// Trace makes up to n picks, with no prerequisites among them, and records their inputs.
func (s *Searcher) Trace(p *Plan, n int) (trace Trace) {
	defer s.freeSlots()
	if !s.scorePool(p) {
		return trace
	}
	for i := range s.pool {
		trace.Records = append(trace.Records, s.pool[i].Record)
	}
	trace.Inputs = slices.Clone(s.inputs[:len(s.pool)*InputWidth])
	s.startPicks(p)
	for range min(n, len(s.pool)) {
		if len(trace.Picks) > 0 {
			var values []float32
			for i := range s.pool {
				values = append(values, s.pool[i].pick[:]...)
			}
			trace.PickFeatures = append(trace.PickFeatures, values)
		}
		next := s.likeliest()
		trace.Picks = append(trace.Picks, int(s.slots[next.Record])-1)
		s.notePick(p, next)
	}
	return trace
}
