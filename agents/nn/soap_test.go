package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"hamelin/internal/linalg"
)

// The loss is a bowl in one layer's weights and bias, whose inputs are nearly the same.
func TestSOAPDescendsANarrowValley(t *testing.T) {
	const inputs, outputs, steps = 7, 19, 400
	remaining := func(newOptimiser func(*Network) Optimiser) float64 {
		n := New(layouts["plain"])
		optimiser, gradient := newOptimiser(n), linalg.Vector(len(n.Weights))
		layer := func(vector []float32) linalg.Matrix {
			return linalg.Matrix{Data: vector[:(inputs+1)*linalg.Pad(outputs)], Rows: inputs + 1, Cols: outputs}
		}
		random, curvature := rand.New(rand.NewPCG(1, 2)), linalg.NewMatrix(inputs+1, inputs+1)
		for i := range inputs + 1 {
			for j := range outputs {
				layer(n.Weights).Row(i)[j] = float32(random.NormFloat64())
			}
			copy(curvature.Row(i), slices.Repeat([]float32{1}, inputs+1))
			curvature.Row(i)[i] += 0.002
		}
		for step := range steps {
			linalg.Mul(layer(gradient), curvature.Plain(), layer(n.Weights), linalg.Matrix{})
			optimiser.Step(gradient, 1, 0.1*(1-float64(step)/steps), 100)
		}
		return math.Sqrt(linalg.SumOfSquares(n.Weights, new([16 * linalg.Lanes]float32)))
	}
	adam := remaining(func(n *Network) Optimiser { return NewAdam(n) })
	soap := remaining(func(n *Network) Optimiser { return NewSOAP(n) })
	if !(soap < adam/10) {
		t.Errorf("SOAP ends %v from the bottom, and Adam %v", soap, adam)
	}
}

// Gradients of rank one, of zeros and of huge values must leave the bases orthonormal.
func TestSOAPKeepsItsBasesAndThePadding(t *testing.T) {
	eachLayout(t, func(t *testing.T, random *rand.Rand, n *Network) {
		soap, gradient := NewSOAP(n), linalg.Vector(len(n.Weights))
		used := New(n.Layout)
		for _, m := range used.Matrices(used.Weights) {
			for i := range m.Rows {
				copy(m.Row(i), slices.Repeat([]float32{1}, m.Cols))
			}
		}
		for _, size := range []float32{0, 1e15, 1e-7, 1, 0} {
			for range refreshInterval {
				for i, one := range used.Weights {
					gradient[i] = size * one
				}
				soap.Step(gradient, 1, 0.01, 0.5)
			}
		}
		for i, weight := range n.Weights {
			if !isFinite(float64(weight)) || used.Weights[i] == 0 && weight != 0 {
				t.Fatalf("weight %d is %v", i, weight)
			}
		}
		for _, r := range soap.rotations {
			before := randomNetwork(random, n.Layout).Weights
			after := slices.Clone(before)
			r.rotate(after)
			r.rotateBack(after)
			if !slices.EqualFunc(before, after, func(a, b float32) bool { return math.Abs(float64(a-b)) < 0.05 }) {
				t.Errorf("the layer at %d does not rotate back", r.offset)
			}
		}
		kept := slices.Clone(n.Weights)
		gradient[0] = float32(math.NaN())
		if norm := soap.Step(gradient, 1, 0.01, 0.5); isFinite(norm) || !slices.Equal(n.Weights, kept) {
			t.Errorf("a gradient that is not finite has the norm %v, or changed the weights", norm)
		}
	})
}
