package rank

import (
	_ "embed" // for the weights
	"encoding/binary"
	"math"
	"sync"

	"github.com/toolsift/toolsift/core/internal/fault"
	"github.com/toolsift/toolsift/core/internal/model/tensor"
	"github.com/toolsift/toolsift/core/internal/num"
)

// The widths of the network's layers.
const (
	InputWidth  = 64
	hiddenWidth = 32
	outputWidth = tensor.MinOutputs
	usedOutputs = 2 + PickFeatureCount
)

// Network is the learned part of the ranker. It reads one candidate's features, and gives its logit
// as the first hit, its logit as a later hit, and what each pick feature adds to the later one.
type Network struct {
	layers [3]tensor.Linear
	// cutoffs holds, for each profile, the evidence under which a match is weak, and under which there is none.
	cutoffs [profileCount]struct{ weak, none float32 }
}

//go:embed weights.bin
var shippedWeights []byte

var shippedNetwork = sync.OnceValue(func() *Network {
	network, err := ReadNetwork(shippedWeights)
	if err != nil {
		panic(err)
	}
	return network
})

// ReadNetwork reads what the trainer writes: little-endian floats, with each layer's weights by
// output and then its biases, and last the cutoffs.
func ReadNetwork(data []byte) (*Network, error) {
	widths := [...]int{InputWidth, hiddenWidth, hiddenWidth, outputWidth}
	count := 2 * int(profileCount)
	for i := 1; i < len(widths); i++ {
		count += (widths[i-1] + 1) * widths[i]
	}
	if len(data) != 4*count {
		return nil, fault.Corrupt.Errorf("the ranker's weights have %d bytes, and its network needs %d", len(data), 4*count)
	}
	take := func(n int) []float32 {
		values := make([]float32, n)
		for i := range values {
			values[i], data = math.Float32frombits(binary.LittleEndian.Uint32(data)), data[4:]
		}
		return values
	}
	network := new(Network)
	for i := range network.layers {
		weights := take(widths[i] * widths[i+1])
		network.layers[i] = tensor.NewLinear(weights, take(widths[i+1]))
	}
	for i := range network.cutoffs {
		pair := take(2)
		network.cutoffs[i].weak, network.cutoffs[i].none = pair[0], pair[1]
	}
	return network, nil
}

type networkScratch struct {
	first, second, outputs []float32
	linear                 tensor.Scratch
}

// run returns a row of outputs for each row of inputs, of which there is a multiple of tensor.Tile.
func (n *Network) run(s *networkScratch, inputs []float32) []float32 {
	rows := len(inputs) / InputWidth
	s.first, s.second = num.Zeroed(s.first, rows*hiddenWidth), num.Zeroed(s.second, rows*hiddenWidth)
	s.outputs = num.Zeroed(s.outputs, rows*outputWidth)
	n.layers[0].Apply(s.first, inputs, &s.linear)
	tensor.GELU(s.first)
	n.layers[1].Apply(s.second, s.first, &s.linear)
	tensor.GELU(s.second)
	n.layers[2].Apply(s.outputs, s.second, &s.linear)
	return s.outputs
}
