package main

import (
	"math"
	"slices"
)

const (
	epochs = 8000
	rate   = 0.5
	decay  = 0.1 // over all the choices
)

// choice is the inputs of some options, and which of them are right.
type choice struct {
	inputs [][]float64
	right  []bool
}

// yesOrNo is a choice whose second option is yes, which makes the fit a logistic regression.
func yesOrNo(inputs []float64, isYes bool) choice {
	return choice{[][]float64{make([]float64, len(inputs)), inputs}, []bool{!isYes, isYes}}
}

func (c choice) probabilities(weights []float64) []float64 {
	chances, sum := make([]float64, len(c.inputs)), 0.0
	for i, inputs := range c.inputs {
		for j, x := range inputs {
			chances[i] += weights[j] * x
		}
		chances[i] = math.Exp(chances[i])
		sum += chances[i]
	}
	for i := range chances {
		chances[i] /= sum
	}
	return chances
}

// fit maximises the probability of a right option under a softmax, by gradient ascent.
func fit(choices []choice) []float64 {
	weights := make([]float64, len(choices[0].inputs[0]))
	for range epochs {
		gradient := make([]float64, len(weights))
		for _, c := range choices {
			c.addGradient(gradient, weights)
		}
		for j := range weights {
			weights[j] += rate * (gradient[j] - decay*weights[j]) / float64(len(choices))
		}
	}
	return weights
}

func (c choice) addGradient(gradient, weights []float64) {
	chances, ofRight := c.probabilities(weights), 0.0
	for i, chance := range chances {
		if c.right[i] {
			ofRight += chance
		}
	}
	for i, chance := range chances {
		slope := -chance
		if c.right[i] {
			slope += chance / ofRight
		}
		for j, x := range c.inputs[i] {
			gradient[j] += slope * x
		}
	}
}

func accuracy(weights []float64, choices []choice) float64 {
	right := 0
	for _, c := range choices {
		chances := c.probabilities(weights)
		if c.right[slices.Index(chances, slices.Max(chances))] {
			right++
		}
	}
	return 100 * float64(right) / float64(len(choices))
}
