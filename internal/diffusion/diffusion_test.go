package diffusion

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"hamelin/internal/simd"
)

// scatter returns a medium in which one cell in five is a wall.
func scatter(size int, random *rand.Rand) (*Medium, []bool) {
	m, open := NewMedium(size), make([]bool, Cells(size))
	for i := range size * size {
		open[(i/size+1)*m.stride+i%size] = random.IntN(5) > 0
	}
	for cell := range open {
		if !open[cell] {
			continue
		}
		count := 0
		for _, offset := range []int{0, -m.stride, m.stride, -1, 1} {
			if open[cell+offset] {
				count++
			}
		}
		m.Set(cell, count)
	}
	return m, open
}

func reference(old []float64, open []bool, stride int) []float64 {
	next := make([]float64, len(old))
	for cell := range old {
		if !open[cell] {
			continue
		}
		sum, count := 0.0, 0.0
		for _, offset := range []int{0, -stride, stride, -1, 1} {
			if open[cell+offset] {
				sum += old[cell+offset]
				count++
			}
		}
		next[cell] = sum / count
	}
	return next
}

func TestStepGivesTheBitsOfPlainDivision(t *testing.T) {
	check := func() {
		random := rand.New(rand.NewPCG(1, 2))
		for _, size := range []int{2, 3, 4, 7, 16, 25, 63, 100} {
			// The small scales straddle the border of the subnormal numbers.
			for _, exponent := range []int{0, -500, -968, -1018, -1020, -1021, -1022, -1023, -1050, -1070} {
				m, open := scatter(size, random)
				f := NewField(m)
				for cell := range open {
					if open[cell] {
						f.Set(0, cell, math.Ldexp(random.Float64(), exponent))
						f.Set(2, cell, math.Ldexp(random.Float64(), exponent-random.IntN(60)))
					}
				}
				for step := range 4 {
					var want [Planes][]float64
					for p := range want {
						want[p] = reference(f.Plane(p), open, m.stride)
					}
					f.Step()
					for p := range want {
						if !slices.Equal(f.Plane(p), want[p]) {
							t.Fatalf("size %d, scale 2^%d, step %d, AVX2 %v: plane %d differs", size, exponent, step, simd.AVX2, p)
						}
					}
				}
			}
		}
	}
	check()
	simd.Portably(check)
}

func BenchmarkStep(b *testing.B) {
	for _, size := range []int{25, 100} {
		for _, exponent := range []int{0, -1040} {
			b.Run(fmt.Sprintf("size=%d/scale=2^%d", size, exponent), func(b *testing.B) {
				random := rand.New(rand.NewPCG(1, 2))
				m, open := scatter(size, random)
				f := NewField(m)
				for i := range Planes * len(open) {
					if open[i/Planes] {
						f.Set(i%Planes, i/Planes, math.Ldexp(random.Float64(), exponent))
					}
				}
				for b.Loop() {
					f.Step()
				}
			})
		}
	}
}
