package nn

import (
	"math"

	"hamelin/internal/linalg"
)

// Optimiser changes the weights of one network.
type Optimiser interface {
	// Step descends the mean gradient of some samples, given its sum, after clipping
	// its norm to maxNorm. It may overwrite the sum. It returns the norm before
	// clipping; if that is not finite, it changes nothing.
	Step(gradient []float32, samples int, rate, maxNorm float64) (norm float64)
}

// Adam is the usual [Optimiser].
type Adam struct {
	// Mean and Square are the gradient's running moments, laid out like the weights.
	Mean, Square []float32
	Steps        int

	weights []float32
	beta2   float64
	step    linalg.AdamStep
	scratch [16 * linalg.Lanes]float32
}

// NewAdam returns an optimiser that has taken no step.
func NewAdam(n *Network) *Adam {
	return &Adam{Mean: linalg.Vector(len(n.Weights)), Square: linalg.Vector(len(n.Weights)), weights: n.Weights, beta2: 0.999}
}

// Step takes one step of Adam.
func (a *Adam) Step(gradient []float32, samples int, rate, maxNorm float64) (norm float64) {
	norm = a.norm(gradient, samples)
	if isFinite(norm) {
		a.descend(gradient, min(1, maxNorm/norm)/float64(samples), rate)
	}
	return norm
}

func (a *Adam) norm(gradient []float32, samples int) float64 {
	return math.Sqrt(linalg.SumOfSquares(gradient, &a.scratch)) / float64(samples)
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// descend follows the gradient times a scale.
func (a *Adam) descend(gradient []float32, scale, rate float64) {
	const beta1, epsilon = 0.9, 1e-5
	a.Steps++
	meanBias, rootBias := 1-math.Pow(beta1, float64(a.Steps)), math.Sqrt(1-math.Pow(a.beta2, float64(a.Steps)))
	a.step = linalg.NewAdamStep(rate*rootBias/meanBias, beta1, a.beta2, epsilon*rootBias, scale)
	a.step.Apply(a.weights, gradient, a.Mean, a.Square)
}
