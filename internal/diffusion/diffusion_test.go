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
		open[(i/size+1)*Stride(size)+i%size] = random.IntN(5) > 0
	}
	m.SetWalls(open)
	return m, open
}

func levels(p *Plane) []float64 {
	all := make([]float64, len(p.medium.place))
	for cell := range all {
		all[cell] = p.At(cell)
	}
	return all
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
			for _, exponent := range []int{0, -500, -715, -968, -1018, -1020, -1021, -1022, -1023, -1050, -1070} {
				m, open := scatter(size, random)
				p := NewPlane(m)
				for cell := range open {
					if open[cell] {
						p.Set(cell, math.Ldexp(random.Float64(), exponent-size%2*random.IntN(8)))
					}
				}
				for step := range 4 {
					want := reference(levels(&p), open, Stride(size))
					p.Step()
					if !slices.Equal(levels(&p), want) {
						t.Fatalf("size %d, scale 2^%d, AVX2 %v: step %d differs", size, exponent, simd.AVX2, step)
					}
				}
			}
		}
	}
	check()
	simd.Portably(check)
}

func TestDropsSpreadToEveryRow(t *testing.T) {
	const size = 21
	random := rand.New(rand.NewPCG(3, 4))
	m, open := scatter(size, random)
	p, copied := NewPlane(m), NewPlane(m)
	for step := range 200 {
		if step%25 == 0 {
			p.Clear()
		}
		if cell := random.IntN(len(open)); open[cell] && step%5 == 0 {
			p.Set(cell, 1)
		}
		want := reference(levels(&p), open, Stride(size))
		copied.CopyFrom(&p)
		p, copied = copied, p
		p.Step()
		if !slices.Equal(levels(&p), want) {
			t.Fatalf("step %d differs", step)
		}
	}
}

// A drop at the end of one long corridor sends a front through the subnormal numbers.
func TestALongCorridorStaysExact(t *testing.T) {
	const size = 45
	open := make([]bool, Cells(size))
	for i := range size * size {
		row, column := i/size, i%size
		open[(row+1)*Stride(size)+column] = row%2 == 0 || column == row/2%2*(size-1)
	}
	m := NewMedium(size)
	m.SetWalls(open)
	p, copied, sweeps := NewPlane(m), NewPlane(m), []bool{}
	p.Set(Stride(size)+size-1, 1)
	want := levels(&p)
	for step := range 2500 {
		copied.CopyFrom(&p)
		p, copied, want = copied, p, reference(want, open, Stride(size))
		p.Step()
		if !slices.Equal(levels(&p), want) {
			t.Fatalf("step %d differs", step)
		}
		sweeps = append(sweeps, p.faint)
	}
	if got := slices.Compact(sweeps); !slices.Equal(got, []bool{false, true, false}) {
		t.Errorf("faint went %v; the careful sweep should serve only while the front is under way", got)
	}
}

func TestRowsAreReadAndWritten(t *testing.T) {
	const size = 13
	random := rand.New(rand.NewPCG(5, 6))
	m, open := scatter(size, random)
	p, copied, line := NewPlane(m), NewPlane(m), make([]float64, size)
	for cell := range open {
		if open[cell] {
			p.Set(cell, math.Ldexp(random.Float64(), -1020))
		}
	}
	p.Step()
	for row := range size {
		p.Row(row, line)
		copied.SetRow(row, line)
	}
	want := reference(levels(&p), open, Stride(size))
	copied.Step()
	if !slices.Equal(levels(&copied), want) {
		t.Error("the copy diffuses differently")
	}
}

func BenchmarkStep(b *testing.B) {
	for _, size := range []int{25, 100} {
		for _, exponent := range []int{0, -1040} {
			b.Run(fmt.Sprintf("size=%d/scale=2^%d", size, exponent), func(b *testing.B) {
				random := rand.New(rand.NewPCG(1, 2))
				m, open := scatter(size, random)
				p := NewPlane(m)
				for cell := range open {
					if open[cell] {
						p.Set(cell, math.Ldexp(random.Float64(), exponent))
					}
				}
				for b.Loop() {
					p.Step()
				}
			})
		}
	}
}
