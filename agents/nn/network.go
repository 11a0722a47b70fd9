package nn

import (
	"math"
	"math/rand/v2"

	"hamelin/internal/linalg"
)

// Network is a layout with its weights. Many goroutines may read it at once.
type Network struct {
	Layout
	// Weights holds every matrix, padding included, as one vector for an optimiser.
	Weights []float32
}

// New returns a network of zeros. The layout must have passed Check.
func New(layout Layout) *Network {
	size := 0
	for _, s := range layout.Shapes() {
		size += s.In * linalg.Pad(s.Out)
	}
	return &Network{layout, linalg.Vector(size)}
}

// Matrices cuts a vector laid out like Weights into its In×Out matrices, by name.
func (n *Network) Matrices(vector []float32) map[string]linalg.Matrix {
	matrices := map[string]linalg.Matrix{}
	for _, s := range n.Shapes() {
		size := s.In * linalg.Pad(s.Out)
		matrices[s.Name] = linalg.Matrix{Data: vector[:size:size], Rows: s.In, Cols: s.Out}
		vector = vector[size:]
	}
	return matrices
}

// Favour makes a network from Randomize take one choice of a part with about this chance. The part must have only plain choices.
func (n *Network) Favour(part, choice int, chance float64) {
	column := choice
	for _, p := range n.Parts[:part] {
		column += p.headColumns()
	}
	others := float64(max(n.Parts[part].Plain-1, 1))
	n.Matrices(n.Weights)["head.bias"].Data[column] = float32(math.Log(others * chance / (1 - chance)))
}

// Randomize draws weights to start training from.
func (n *Network) Randomize(random *rand.Rand) {
	matrices := n.Matrices(n.Weights)
	for _, s := range n.Shapes() {
		m, deviation := matrices[s.Name], s.Gain/math.Sqrt(float64(s.In))
		for i := range s.In {
			for j := range s.Out {
				m.Row(i)[j] = s.Mean
				if s.Gain != 0 {
					m.Row(i)[j] += float32(deviation * random.NormFloat64())
				}
			}
		}
		if s.identity {
			for j := range s.Out {
				m.Row((s.In-s.Out)/2 + j)[j]++
			}
		}
	}
}
