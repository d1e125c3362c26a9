package keyword

// Averages holds the length of each field that BM25F takes as usual.
type Averages [fieldCount]float64

// Averages returns each field's mean length over the records that have it. If empty fields
// counted, the few records that fill a rare field would all seem long.
func (b *Builder) Averages() (averages Averages) {
	for f := range averages {
		sum, filled := 0.0, 0.0
		for _, doc := range b.docs {
			if doc.lengths[f] > 0 {
				sum, filled = sum+float64(doc.lengths[f]), filled+1
			}
		}
		averages[f] = max(sum, 1) / max(filled, 1)
	}
	return averages
}
