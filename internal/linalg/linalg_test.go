//go:build amd64 || arm64

package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

type vectorSet struct {
	name string
	*kernels
	runs bool
}

func eachSet(t *testing.T, test func(*testing.T, *kernels)) {
	for _, set := range append(vectorSets, vectorSet{"portable", &portable, true}) {
		t.Run(set.name, func(t *testing.T) {
			if !set.runs {
				t.Skip("this processor cannot run it")
			}
			test(t, set.kernels)
		})
	}
}

func randomMatrix(random *rand.Rand, rows, cols int) Matrix {
	m := NewMatrix(rows, cols)
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = 2*random.Float32() - 1
		}
	}
	return m
}

func TestMulMatchesTheDefinition(t *testing.T) {
	eachSet(t, func(t *testing.T, k *kernels) {
		random := rand.New(rand.NewPCG(3, 4))
		for trial := range 120 {
			rows, depth, cols := random.IntN(40), random.IntN(300)*min(trial/6, 1), 1+random.IntN(135)
			a, b, c := randomMatrix(random, rows, depth), randomMatrix(random, depth, cols), randomMatrix(random, rows, cols)
			left := a.Plain()
			if trial%2 == 1 {
				flipped := Matrix{Cols: rows}
				flipped.Transpose(a)
				left = flipped.Transposed()
			}
			base := []Matrix{{}, randomMatrix(random, 1, cols), c}[trial%3]
			before := Matrix{slices.Clone(base.Data), base.Rows, cols}
			k.mul(&c, &left, &b, &base)
			for i := range rows {
				for j, got := range c.Row(i) {
					want := 0.0
					if base.Rows > 0 {
						want = float64(before.Row(i % base.Rows)[j])
					}
					for d, x := range a.Row(i) {
						want += float64(x) * float64(b.Row(d)[j])
					}
					if math.Abs(float64(got)-want) > 1e-4 {
						t.Fatalf("%dx%dx%d: element %d,%d is %v, want %v", rows, depth, cols, i, j, got, want)
					}
				}
			}
		}
	})
}

func TestRowsDoNotDependOnTheirPlace(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	a, b := randomMatrix(random, 11, 150), randomMatrix(random, 150, 21)
	all, one := NewMatrix(11, 21), NewMatrix(1, 21)
	Mul(all, a.Plain(), b, Matrix{})
	for i := range a.Rows {
		Mul(one, a.Slice(i, i+1).Plain(), b, Matrix{})
		if !slices.Equal(one.Row(0), all.Row(i)) {
			t.Errorf("row %d differs when computed alone", i)
		}
	}
}

func TestTanhAndExpAreAccurate(t *testing.T) {
	eachSet(t, func(t *testing.T, k *kernels) {
		x, exp := Vector(8000), Vector(8000)
		for i := range x {
			x[i] = float32(i-4000) / 100
		}
		tanh := slices.Clone(x)
		each(k.tanh, tanhConstants, tanh)
		each(k.exp, expConstants, exp, x)
		for i, v := range x {
			if want := math.Tanh(float64(v)); math.Abs(float64(tanh[i])-want) > 1e-6 {
				t.Fatalf("tanh(%v) = %v, want %v", v, tanh[i], want)
			}
			if want := math.Exp(float64(v)); v <= 0 && (math.Abs(float64(exp[i])-want) > 4e-6 || exp[i] <= 0) {
				t.Fatalf("exp(%v) = %v, want %v", v, exp[i], want)
			}
		}
	})
}

func TestEveryKernelAgreesWithThePortableOne(t *testing.T) {
	eachSet(t, func(t *testing.T, k *kernels) {
		if !k.agreesWithPortable() {
			t.Error("it does not")
		}
	})
}

func TestAFaultyKernelIsNotTrusted(t *testing.T) {
	faulty := portable
	faulty.add = portable.tanhSlope
	if faulty.agreesWithPortable() {
		t.Error("a wrong sum passed the check")
	}
}

func TestSumOfSquares(t *testing.T) {
	x := Vector(1000)
	for i := range 1000 {
		x[i] = float32(i % 3)
	}
	if got := SumOfSquares(x, new([16 * Lanes]float32)); got != 333*5 {
		t.Errorf("got %v, want %v", got, 333*5)
	}
}

func BenchmarkMul(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, width := range []int{32, 64, 128} {
		x, w, y := randomMatrix(random, 256, width), randomMatrix(random, width, width), NewMatrix(256, width)
		for name, product := range map[string]func(){
			"forward":  func() { Mul(y, x.Plain(), w, Matrix{}) },
			"gradient": func() { Mul(w, x.Transposed(), x, Matrix{}) },
		} {
			b.Run(fmt.Sprint(name, width), func(b *testing.B) {
				for b.Loop() {
					product()
				}
				b.ReportMetric(float64(2*256*width*width*b.N)/float64(b.Elapsed()), "GFLOP/s")
			})
		}
	}
}
