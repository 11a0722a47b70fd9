package linalg

import "math"

var portable = kernels{
	tilings: []tiling{{Lanes, [...]strip{portableStrip(6), portableStrip(4), portableStrip(2), portableStrip(1)}}},
	tanh: func(x, _, _, _, k []float32) {
		for i, v := range x {
			v = min(max(v, k[0]), k[1])
			x[i] = v * polynomial(v*v, k[2:9]) / polynomial(v*v, k[9:])
		}
	},
	exp: func(dst, x, _, _, k []float32) {
		for i := range dst {
			v := polynomial(max(x[i], k[0])*k[1], k[2:])
			for range 5 {
				v *= v
			}
			dst[i] = v
		}
	},
	tanhSlope: func(dst, gradient, y, _, _ []float32) {
		for i := range dst {
			dst[i] = gradient[i] - gradient[i]*y[i]*y[i]
		}
	},
	add: func(dst, x, y, _, _ []float32) {
		for i := range dst {
			dst[i] = x[i] + y[i]
		}
	},
	addSquares: func(sums, x, _, _, _ []float32) {
		for i := range sums {
			sums[i] += x[i] * x[i]
		}
	},
	adam: func(weights, gradient, mean, square, k []float32) {
		for i, g := range gradient[:len(weights)] {
			mean[i] = k[0]*mean[i] + k[1]*g
			square[i] = k[2]*square[i] + k[3]*g*g
			weights[i] += k[5] * mean[i] / (float32(math.Sqrt(float64(square[i]))) + k[4])
		}
	},
}

func polynomial(x float32, coefficients []float32) (sum float32) {
	for _, c := range coefficients {
		sum = sum*x + c
	}
	return sum
}

func portableStrip(height int) strip {
	return func(c, a, b, base []float32, aRowStep, aColStep, baseStep, stride, depth int) {
		for row := range height {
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
}
