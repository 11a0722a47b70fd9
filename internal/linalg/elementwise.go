package linalg

// Every vector here has the same length, a multiple of Lanes.

// tanhConstants are the ends of the range, then the numerator and denominator,
// highest power first, of the rational approximation that Eigen uses.
var tanhConstants = []float32{
	-7.9, 7.9,
	-2.76076847742355e-16, 2.00018790482477e-13, -8.60467152213735e-11, 5.12229709037114e-08,
	1.48572235717979e-05, 6.37261928875436e-04, 4.89352455891786e-03,
	1.19825839466702e-06, 1.18534705686654e-04, 2.26843463243900e-03, 4.89352518554385e-03,
}

// expConstants are the lowest argument, the factor 1/32 that five squarings
// undo, and Taylor's series, highest power first.
var expConstants = []float32{
	-32, 1.0 / 32,
	1.0 / 40320, 1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 1.0 / 2, 1, 1,
}

// Tanh replaces each value by its hyperbolic tangent, to within 1e-6.
func Tanh(x []float32) { each(current().tanh, x, x, x, x, tanhConstants) }

// Exp sets dst to e^x for x <= 0, to within 4e-6. It stops falling at e^-32.
func Exp(dst, x []float32) { each(current().exp, dst, x, x, x, expConstants) }

// TanhSlope sets dst to the gradient before a tanh, given the gradient after it and its output y.
func TanhSlope(dst, gradient, y []float32) { each(current().tanhSlope, dst, gradient, y, y, nil) }

// Add sets dst to x + y.
func Add(dst, x, y []float32) { each(current().add, dst, x, y, y, nil) }

// SumOfSquares returns the squared length of x.
func SumOfSquares(x []float32, scratch *[16 * Lanes]float32) (sum float64) {
	clear(scratch[:])
	for len(x) > 0 {
		n := min(len(x), len(scratch))
		each(current().addSquares, scratch[:n], x, x, x, nil)
		x = x[n:]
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
	each(current().adam, weights, gradient, mean, square, s[:])
}

func each(kernel elementwise, a, b, c, d, constants []float32) {
	if len(a)%Lanes != 0 || min(len(b), len(c), len(d)) < len(a) {
		panic("linalg: the lengths of vectors do not match")
	}
	if len(a) > 0 {
		kernel(a, b, c, d, constants)
	}
}
