package num

import "math"

// Adam is the optimiser of Kingma and Ba (arXiv 1412.6980). Set its three fields before the first step.
type Adam struct {
	MeanDecay, SquareDecay, Epsilon float64

	mean, square []float64
	// The share of a moving average that real gradients have filled, which corrects its bias toward 0.
	meanFilled, squareFilled float64
}

// Step replaces a gradient with the direction to move in, which the caller scales by its learning
// rate. A gradient may be longer than the one before, as a model gains weights.
func (a *Adam) Step(gradient []float64) {
	added := make([]float64, len(gradient)-len(a.mean))
	a.mean, a.square = append(a.mean, added...), append(a.square, added...)
	a.meanFilled = movingAverage(a.MeanDecay, a.meanFilled, 1)
	a.squareFilled = movingAverage(a.SquareDecay, a.squareFilled, 1)
	for i, g := range gradient {
		a.mean[i] = movingAverage(a.MeanDecay, a.mean[i], g)
		a.square[i] = movingAverage(a.SquareDecay, a.square[i], g*g)
		gradient[i] = a.mean[i] / a.meanFilled / (math.Sqrt(a.square[i]/a.squareFilled) + a.Epsilon)
	}
}

func movingAverage(decay, average, x float64) float64 { return Mul(decay, average) + Mul(1-decay, x) }
