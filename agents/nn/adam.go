package nn

import (
	"math"

	"hamelin/internal/linalg"
)

// Adam is the optimiser of one network.
type Adam struct {
	// Mean and Square are the gradient's running moments, laid out like the weights.
	Mean, Square []float32
	Steps        int

	weights []float32
	step    linalg.AdamStep
	scratch [16 * linalg.Lanes]float32
}

// NewAdam returns an optimiser that has taken no step.
func NewAdam(n *Network) *Adam {
	return &Adam{Mean: linalg.Vector(len(n.Weights)), Square: linalg.Vector(len(n.Weights)), weights: n.Weights}
}

// Step descends the mean gradient of some samples, given its sum, after clipping
// its norm to maxNorm. It returns the norm before clipping; if that is not
// finite, it changes nothing.
func (a *Adam) Step(gradient []float32, samples int, rate, maxNorm float64) (norm float64) {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-5
	norm = math.Sqrt(linalg.SumOfSquares(gradient, &a.scratch)) / float64(samples)
	if math.IsNaN(norm) || math.IsInf(norm, 0) {
		return norm
	}
	a.Steps++
	meanBias, rootBias := 1-math.Pow(beta1, float64(a.Steps)), math.Sqrt(1-math.Pow(beta2, float64(a.Steps)))
	a.step = linalg.NewAdamStep(rate*rootBias/meanBias, beta1, beta2, epsilon*rootBias, min(1, maxNorm/norm)/float64(samples))
	a.step.Apply(a.weights, gradient, a.Mean, a.Square)
	return norm
}
