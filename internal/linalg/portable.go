package linalg

import (
	"math"
	"unsafe"
)

var portable = kernels{
	tilings: [...][]tile{{{1, portableStrip}}, {{1, portableStrip}}, {{1, portableStrip}}, {{1, portableStrip}}},
	tanh: func(o operands) {
		x := o.all(0)
		for i, v := range x {
			x[i] = tanh(v)
		}
	},
	relu: func(o operands) {
		x := o.all(0)
		for i, v := range x {
			x[i] = max(v, 0)
		}
	},
	exp: func(o operands) {
		dst := o.all(0)
		for i, v := range o.all(1) {
			dst[i] = exp(v)
		}
	},
	add: func(o operands) {
		dst, x, y := o.all(0), o.all(1), o.all(2)
		for i := range dst {
			dst[i] = x[i] + y[i]
		}
	},
	addSquares: func(o operands) {
		sums := o.row(0, 0)
		for r := range o.rows {
			for j, v := range o.row(1, r) {
				sums[j] += v * v
			}
		}
	},
	adam: func(o operands) {
		weights, mean, square, k := o.all(0), o.all(2), o.all(3), unsafe.Slice(o.constants, len(AdamStep{}))
		for i, g := range o.all(1) {
			mean[i] = k[0]*mean[i] + k[1]*g
			square[i] = k[2]*square[i] + k[3]*g*g
			weights[i] += k[5] * mean[i] / (float32(math.Sqrt(float64(square[i]))) + k[4])
		}
	},
	linearSlope: portableSlope(func(gradient, _ float32) float32 { return gradient }),
	tanhSlope:   portableSlope(func(gradient, y float32) float32 { return gradient - gradient*y*y }),
	reluSlope:   portableSlope(ifPositive),
	meanMax: func(o operands) {
		mean, largest := o.row(0, 0), o.row(1, 0)
		clear(mean)
		copy(largest, o.row(2, 0))
		for r := range o.rows {
			for j, v := range o.row(2, r) {
				mean[j], largest[j] = mean[j]+v*o.scale, max(largest[j], v)
			}
		}
	},
	meanMaxGradient: func(o operands) {
		dst, dMean, largest, x := o.all(0), o.row(1, 0), o.row(3, 0), o.all(4)
		for j, dLargest := range o.row(2, 0) {
			for i := j; i < len(x); i += o.stride {
				dst[i] = dMean[j] * o.scale
				if x[i] == largest[j] {
					dst[i], dLargest = dst[i]+dLargest, 0
				}
			}
		}
	},
	softmax: func(o operands) {
		x := o.all(0)
		for j := range o.stride {
			largest, total := x[j], float32(0)
			for i := j; i < len(x); i += o.stride {
				largest = max(largest, x[i])
			}
			for i := j; i < len(x); i += o.stride {
				x[i] = exp(x[i] - largest)
				total += x[i]
			}
			for i := j; i < len(x); i += o.stride {
				x[i] /= total
			}
		}
	},
	softmaxGradient: func(o operands) {
		gradient, y := o.all(0), o.all(1)
		for j := range o.stride {
			var mean float32
			for i := j; i < len(y); i += o.stride {
				mean += gradient[i] * y[i]
			}
			for i := j; i < len(y); i += o.stride {
				gradient[i] = (gradient[i] - mean) * y[i]
			}
		}
	},
	gather: func(o operands) {
		for r, from := range unsafe.Slice(o.links, o.rows) {
			copy(o.row(0, r), o.row(1, int(from)))
		}
	},
	messages: func(o operands) {
		links := unsafe.Slice(o.links, 2*o.rows)
		for end, from := range links {
			sum, node := o.row(0, int(links[end^1])), o.row(1, int(from))
			for j, edge := range o.row(2, end/2) {
				sum[j] += max(node[j]+edge, 0)
			}
		}
	},
	messagesGradient: func(o operands) {
		links := unsafe.Slice(o.links, 2*o.rows)
		clear(o.all(1))
		for end, from := range links {
			dNode, dEdge, dSum, node := o.row(0, int(from)), o.row(1, end/2), o.row(2, int(links[end^1])), o.row(3, int(from))
			for j, edge := range o.row(4, end/2) {
				d := ifPositive(dSum[j], node[j]+edge)
				dNode[j], dEdge[j] = dNode[j]+d, dEdge[j]+d
			}
		}
	},
	gruGates: func(o operands) {
		for _, gate := range [...][]float32{o.all(0), o.all(1)} {
			for i, v := range gate {
				gate[i] = (1 + tanh(v/2)) / 2
			}
		}
	},
	gruState: func(o operands) {
		state, previous, fresh, reset, recalled, update := o.all(0), o.all(1), o.all(2), o.all(3), o.all(4), o.all(5)
		for i := range state {
			fresh[i] = tanh(fresh[i] + reset[i]*recalled[i])
			state[i] = fresh[i] + update[i]*(previous[i]-fresh[i])
		}
	},
	gruStateGradient: func(o operands) {
		dFresh, dUpdate, dPrevious, update, fresh, state := o.all(0), o.all(1), o.all(2), o.all(4), o.all(5), o.all(6)
		for i, dState := range o.all(3) {
			dPrevious[i] += dState * update[i]
			rest := dState * (1 - update[i])
			dUpdate[i], dFresh[i] = rest*(state[i]-fresh[i]), rest*(1-fresh[i]*fresh[i])
		}
	},
	gruResetGradient: func(o operands) {
		dRecalled, dReset, reset, recalled := o.all(0), o.all(1), o.all(3), o.all(4)
		for i, dFresh := range o.all(2) {
			dRecalled[i] = dFresh * reset[i]
			dReset[i] = dRecalled[i] * recalled[i] * (1 - reset[i])
		}
	},
}

func (o *operands) all(matrix int) []float32 { return unsafe.Slice(o.m[matrix], o.rows*o.stride) }

func (o *operands) row(matrix, r int) []float32 {
	return unsafe.Slice(o.m[matrix], (r+1)*o.stride)[r*o.stride:]
}

func tanh(x float32) float32 {
	k := tanhConstants
	x = min(max(x, k[0]), k[1])
	return x * polynomial(x*x, k[2:9]) / polynomial(x*x, k[9:13])
}

func exp(x float32) float32 {
	k := expConstants
	y := polynomial(max(x, k[0])*k[1], k[2:])
	for range 5 {
		y *= y
	}
	return y
}

func ifPositive(value, condition float32) float32 {
	if condition > 0 {
		return value
	}
	return 0
}

func portableSlope(apply func(gradient, y float32) float32) rowKernel {
	return func(o operands) {
		sums := o.row(3, 0)
		clear(sums)
		for r := range o.rows {
			dst, y := o.row(0, r), o.row(2, r)
			for j, gradient := range o.row(1, r) {
				dst[j] = apply(gradient, y[j])
				sums[j] += dst[j]
			}
		}
	}
}

func polynomial(x float32, coefficients []float32) (sum float32) {
	for _, c := range coefficients {
		sum = sum*x + c
	}
	return sum
}

func portableStrip(cData, aData, bData, baseData *float32, aRowStep, aColStep, baseStep, stride, depth, rows int) {
	c, a := unsafe.Slice(cData, rows*stride), unsafe.Slice(aData, (rows-1)*aRowStep+(depth-1)*aColStep+1)
	b, base := unsafe.Slice(bData, depth*stride), unsafe.Slice(baseData, (rows-1)*baseStep+stride)
	for row := range rows {
		for col := 0; col < stride; col += 4 {
			start := (*[4]float32)(base[row*baseStep+col:])
			s0, s1, s2, s3 := start[0], start[1], start[2], start[3]
			for k := range depth {
				x, y := a[row*aRowStep+k*aColStep], (*[4]float32)(b[k*stride+col:])
				s0, s1, s2, s3 = s0+x*y[0], s1+x*y[1], s2+x*y[2], s3+x*y[3]
			}
			*(*[4]float32)(c[row*stride+col:]) = [4]float32{s0, s1, s2, s3}
		}
	}
}
