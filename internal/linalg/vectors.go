package linalg

import "unsafe"

// Every vector here has the same length, a multiple of Lanes.

// tanhConstants are the ends of the range, then the numerator and denominator,
// highest power first, of the rational approximation that Eigen uses. The
// half makes a sigmoid of it.
var tanhConstants = []float32{
	-7.9, 7.9,
	-2.76076847742355e-16, 2.00018790482477e-13, -8.60467152213735e-11, 5.12229709037114e-08,
	1.48572235717979e-05, 6.37261928875436e-04, 4.89352455891786e-03,
	1.19825839466702e-06, 1.18534705686654e-04, 2.26843463243900e-03, 4.89352518554385e-03,
	0.5,
}

// expConstants are the lowest argument, the factor 1/32 that five squarings
// undo, and Taylor's series, highest power first.
var expConstants = []float32{
	-32, 1.0 / 32,
	1.0 / 40320, 1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1,
}

// Tanh replaces each value by its hyperbolic tangent, to within 1e-6.
func Tanh(x []float32) { each(current().tanh, tanhConstants, x) }

// Relu replaces each negative value by zero.
func Relu(x []float32) { each(current().relu, nil, x) }

// Exp sets dst to e^x for x <= 0, to within 4e-6. It stops falling at e^-32.
func Exp(dst, x []float32) { each(current().exp, expConstants, dst, x) }

// Add sets dst to x + y.
func Add(dst, x, y []float32) { each(current().add, nil, dst, x, y) }

// SumOfSquares returns the squared length of x.
func SumOfSquares(x []float32, scratch *[16 * Lanes]float32) (sum float64) {
	clear(scratch[:])
	for len(x) > 0 {
		stride := min(len(x), len(scratch))
		rows := min(len(x)/stride, 16)
		current().addSquares(operands{m: matrices{&scratch[0], &x[0]}, rows: rows, stride: stride})
		x = x[rows*stride:]
	}
	for _, v := range scratch {
		sum += float64(v)
	}
	return sum
}

// AdamStep holds the factors of one step of Adam.
type AdamStep [6]float32

// NewAdamStep describes a step whose gradient is first multiplied by scale.
// The rate and epsilon already include the correction of the moments' bias.
func NewAdamStep(rate, beta1, beta2, epsilon, scale float64) AdamStep {
	return AdamStep{
		float32(beta1), float32((1 - beta1) * scale),
		float32(beta2), float32((1 - beta2) * scale * scale),
		float32(epsilon), float32(-rate),
	}
}

// Apply updates the weights and the gradient's running mean and mean square.
func (s *AdamStep) Apply(weights, gradient, mean, square []float32) {
	each(current().adam, s[:], weights, gradient, mean, square)
}

// GRUStep advances gated recurrent units, by the equations of torch.nn.GRU. It
// takes reset, update and fresh before their activations, and leaves them after.
//
//	reset, update = sigmoid(reset), sigmoid(update)
//	fresh = tanh(fresh + reset*recalled)
//	state = (1-update)*fresh + update*previous
func GRUStep(state, previous []float32, g GRUGates) {
	each(current().gruGates, tanhConstants, g.Reset, g.Update)
	each(current().gruState, tanhConstants, state, previous, g.Fresh, g.Reset, g.Recalled, g.Update)
}

// GRUGates holds what lies between one state and the next.
type GRUGates struct{ Reset, Update, Fresh, Recalled []float32 }

// GRUStepGradient sets d to the gradients of the gates as GRUStep took them, and
// adds to dPrevious the part of its gradient that goes through no gate.
func GRUStepGradient(d GRUGates, dPrevious, dState, state []float32, g GRUGates) {
	each(current().gruStateGradient, nil, d.Fresh, d.Update, dPrevious, dState, g.Update, g.Fresh, state)
	each(current().gruResetGradient, nil, d.Recalled, d.Reset, d.Fresh, g.Reset, g.Recalled)
}

// each runs a kernel over the length of the first vector.
func each(kernel rowKernel, constants []float32, vectors ...[]float32) {
	n := len(vectors[0])
	if n == 0 {
		return
	}
	o := operands{constants: unsafe.SliceData(constants), rows: n / Lanes, stride: Lanes}
	for i, v := range vectors {
		if n%Lanes != 0 || len(v) < n {
			panic("linalg: the lengths of vectors do not match")
		}
		o.m[i] = &v[0]
	}
	kernel(o)
}
