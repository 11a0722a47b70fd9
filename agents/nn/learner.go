package nn

import (
	"math"

	"hamelin/internal/linalg"
)

// passRows is about how many rows, observations and candidates together, go
// through the graph at once, so that their activations stay in the cache.
const passRows = 256

// Learner holds a network's graph and finds gradients, for one goroutine.
type Learner struct {
	// Gradient is laid out like the network's weights.
	Gradient []float32
	model    *model
	loss     loss
	total    *value
}

// NewLearner returns a learner that follows the network's weights as they change.
func NewLearner(n *Network) *Learner {
	l := &Learner{Gradient: linalg.Vector(len(n.Weights))}
	p := newProgram(n, l.Gradient)
	l.model = wire(p, n.Layout)
	l.loss.policy = &l.model.policy
	l.total = p.loss(&l.loss, l.model.output)
	var weights []*value
	for _, s := range n.Shapes() {
		weights = append(weights, p.weights[s.Name])
	}
	p.differentiate(l.total, weights)
	return l
}

// Differentiate returns the loss summed over the examples and its terms, and sets Gradient to its gradient.
func (l *Learner) Differentiate(examples []*Example, objective Objective) (total float64, terms Losses) {
	clear(l.Gradient)
	l.loss.Objective, l.loss.sums = objective, Losses{}
	for len(examples) > 0 {
		l.model.empty()
		n := 0
		for ; n < len(examples) && !l.full(); n++ {
			l.model.add(examples[n].Observation, examples[n].Mask)
		}
		l.loss.examples, examples = examples[:n], examples[n:]
		l.model.run()
		total += float64(l.total.Data[0])
	}
	return total, l.loss.sums
}

func (l *Learner) full() bool {
	candidates := 0
	for _, t := range l.model.tables {
		candidates += t.rows.Rows
	}
	return l.model.rest.Rows+candidates/4 >= passRows // A candidate's layers are narrow.
}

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

// Step descends the mean gradient of some examples, given its sum, after cutting
// its length to maxNorm. It returns the length before the cut; if that is not
// finite, it changes nothing.
func (a *Adam) Step(gradient []float32, examples int, rate, maxNorm float64) (norm float64) {
	const beta1, beta2, epsilon = 0.9, 0.999, 1e-5
	norm = math.Sqrt(linalg.SumOfSquares(gradient, &a.scratch)) / float64(examples)
	if math.IsNaN(norm) || math.IsInf(norm, 0) {
		return norm
	}
	a.Steps++
	meanBias, rootBias := 1-math.Pow(beta1, float64(a.Steps)), math.Sqrt(1-math.Pow(beta2, float64(a.Steps)))
	a.step = linalg.NewAdamStep(rate*rootBias/meanBias, beta1, beta2, epsilon*rootBias, min(1, maxNorm/norm)/float64(examples))
	a.step.Apply(a.weights, gradient, a.Mean, a.Square)
	return norm
}
