package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/toolsift/toolsift/core/internal/agent/parser"
)

const (
	embeddingEpochs = 60
	embeddingRate   = 0.06
	embeddingDecay  = 0.002
	negatives       = 8
)

// wordPair is a word in one usage, and a header word that it is used of.
type wordPair struct{ word, header uint32 }

// readWordings reads the lines that wordings/README.md describes.
func readWordings(folder string) (pairs []wordPair, err error) {
	paths, err := filepath.Glob(filepath.Join(folder, "*.txt"))
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(file)) {
			usages := []parser.Usage{parser.AsksFor, parser.MeansHigh, parser.MeansLow}
			line, namesRows := strings.CutPrefix(line, "rows:")
			if namesRows {
				usages = []parser.Usage{parser.NamesRows}
			}
			parts := strings.Split(line, "|")
			if len(parts) > len(usages)+1 {
				return nil, fmt.Errorf("%s: %q has too many parts", path, line)
			}
			for i, words := range parts[1:] {
				pairs = appendPairs(pairs, words, usages[i], parts[0])
			}
		}
	}
	return pairs, nil
}

func appendPairs(pairs []wordPair, words string, usage parser.Usage, headers string) []wordPair {
	for word := range strings.FieldsSeq(words) {
		for header := range strings.FieldsSeq(headers) {
			pairs = append(pairs, wordPair{parser.EmbeddingKey(word, usage), parser.EmbeddingKey(header, parser.InHeader)})
		}
	}
	return pairs
}

// trainEmbedding is skip-gram with negative sampling: a word should tell its own headers from random ones.
func trainEmbedding(pairs []wordPair) parser.Embedding {
	random, vectors := rand.New(rand.NewPCG(4, 0)), map[uint32][]float32{}
	vectorOf := func(key uint32) []float32 {
		for len(vectors[key]) < parser.EmbeddingDims {
			vectors[key] = append(vectors[key], float32(random.NormFloat64()/10))
		}
		return vectors[key]
	}
	for epoch := range embeddingEpochs {
		rate := embeddingRate * (1 - float32(epoch)/embeddingEpochs)
		for _, at := range random.Perm(len(pairs)) {
			word := vectorOf(pairs[at].word)
			moveToward(word, vectorOf(pairs[at].header), 1, rate)
			for range negatives {
				moveToward(word, vectorOf(pairs[random.IntN(len(pairs))].header), 0, rate)
			}
		}
	}
	return parser.NewEmbedding(vectors)
}

// moveToward takes one step of logistic regression on the product of two vectors.
func moveToward(a, b []float32, label, rate float32) {
	var product float32
	for i := range a {
		product += a[i] * b[i]
	}
	slope := label - float32(1/(1+math.Exp(-float64(product))))
	for i, x := range a {
		a[i] += rate * (slope*b[i] - embeddingDecay*x)
		b[i] += rate * (slope*x - embeddingDecay*b[i])
	}
}
