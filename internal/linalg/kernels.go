package linalg

import (
	"math"
	"math/rand/v2"
	"slices"
)

// A strip computes count times its height of whole rows of c = base + a·b. Steps count values.
type strip func(c, a, b, base *float32, aRowStep, aColStep, baseStep, stride, depth, count int)

// A rowKernel goes down the columns of a few matrices, which have at least one row.
type rowKernel func(o operands)

type operands struct {
	// m points at the matrices, all of one stride. Some are a single row.
	m         matrices
	constants *float32
	// links has, for each row, the numbers of one or two rows of other matrices.
	links        *int32
	rows, stride int
	scale        float32
}

type matrices = [7]*float32

type tile struct {
	height int
	strip  strip
}

// kernels is one instruction set's version of everything.
type kernels struct {
	// tilings[i] serves widths that are a multiple of i+1 times Lanes. Its tallest tile comes first.
	tilings [4][]tile

	tanh, relu, exp, add, addSquares, adam                 rowKernel
	linearSlope, tanhSlope, reluSlope                      rowKernel
	meanMax, meanMaxGradient, softmax, softmaxGradient     rowKernel
	gather, messages, messagesGradient                     rowKernel
	gruGates, gruState, gruStateGradient, gruResetGradient rowKernel
}

func (k *kernels) tilesFor(stride int) []tile {
	switch blocks := uint(stride) / Lanes; {
	case blocks%4 == 0:
		return k.tilings[3]
	case blocks%3 == 0:
		return k.tilings[2]
	default:
		return k.tilings[1-blocks%2]
	}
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
	for _, cols := range []int{80, 96, 128, 160} {
		for _, rows := range []int{5, 7, 10, 35} {
			c := filled(rows, cols)
			k.mul(&c, new(filled(rows, 5).Plain()), new(filled(5, cols)), new(filled(1, cols)))
			k.mul(&c, new(filled(3, rows).Transposed()), new(filled(3, cols)), &c)
			results = append(results, c.Data...)
		}
	}
	step := NewAdamStep(0.1, 0.9, 0.99, 1e-5, 0.5)
	run := func(constants []float32, list ...rowKernel) {
		const rows, cols = 3, 2 * Lanes
		for _, kernel := range list {
			o := operands{constants: &constants[0], links: &[]int32{2, 0, 1, 1, 0, 1}[0], rows: rows, stride: cols, scale: 0.25}
			m := filled(len(o.m)*rows, cols)
			for i := range m.Data {
				m.Data[i] = float32(int(8*m.Data[i])-3) / 4 // Few values, so that some are equal.
			}
			for i := range o.m {
				o.m[i] = &m.Row(i * rows)[0]
			}
			for i := range rows * cols {
				m.Data[3*rows*cols+i] *= m.Data[3*rows*cols+i] // Adam takes this one's root.
			}
			kernel(o)
			results = append(results, m.Data...)
		}
	}
	run(step[:], k.adam)
	run(expConstants, k.exp, k.softmax, k.softmaxGradient, k.meanMax, k.meanMaxGradient, k.gather, k.messages, k.messagesGradient)
	run(tanhConstants, k.tanh, k.relu, k.add, k.addSquares, k.linearSlope, k.tanhSlope, k.reluSlope)
	run(tanhConstants, k.gruGates, k.gruState, k.gruStateGradient, k.gruResetGradient)
	return results
}
