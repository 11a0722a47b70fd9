package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A strip computes a few whole rows of c = base + a·b. Steps count values.
type strip func(c, a, b, base []float32, aRowStep, aColStep, baseStep, stride, depth int)

// An elementwise kernel runs over the length of its first vector.
type elementwise func(a, b, c, d, constants []float32)

// stripHeights are the numbers of rows that the strips of a tiling compute.
var stripHeights = [...]int{6, 4, 2, 1}

// A tiling serves the matrices whose padded width is a multiple of its own.
type tiling struct {
	width  int
	strips [len(stripHeights)]strip
}

// kernels is one instruction set's version of everything.
type kernels struct {
	tilings                                     []tiling // widest first
	tanh, exp, tanhSlope, add, addSquares, adam elementwise
}

func (k *kernels) stripsFor(stride int) *[len(stripHeights)]strip {
	i := 0
	for stride&(k.tilings[i].width-1) != 0 {
		i++
	}
	return &k.tilings[i].strips
}

// agreesWithPortable runs every kernel of the set once, beside the portable one.
func (k *kernels) agreesWithPortable() bool {
	return slices.EqualFunc(k.exercise(), portable.exercise(), func(a, b float32) bool {
		return math.Abs(float64(a-b)) < 1e-4
	})
}

func (k *kernels) exercise() (results []float32) {
	random := rand.New(rand.NewPCG(1, 2))
	filled := func(rows, cols int) Matrix {
		m := NewMatrix(rows, cols)
		for i := range m.Data {
			m.Data[i] = random.Float32()
		}
		return m
	}
	for _, cols := range []int{48, 96, 128} {
		for _, rows := range []int{9, 11} {
			c := filled(rows, cols)
			k.mul(c, filled(rows, 5).Plain(), filled(5, cols), filled(1, cols))
			k.mul(c, filled(3, rows).Transposed(), filled(3, cols), c)
			results = append(results, c.Data...)
		}
	}
	step := NewAdamStep(0.1, 0.9, 0.99, 1e-5, 0.5)
	constants := [][]float32{tanhConstants, expConstants, nil, nil, nil, step[:]}
	for i, kernel := range []elementwise{k.tanh, k.exp, k.tanhSlope, k.add, k.addSquares, k.adam} {
		m := filled(4, 3*Lanes)
		kernel(m.Row(0), m.Row(1), m.Row(2), m.Row(3), constants[i])
		results = append(results, m.Data...)
	}
	return results
}
