package main

import (
	"fmt"
	"go/format"
	"strings"

	"github.com/mmcloughlin/avo/reg"
)

const (
	stripSignature = "(c, a, b, base []float32, aRowStep, aColStep, baseStep, stride, depth int)"
	eachSignature  = "(a, b, c, d, constants []float32)"
	passFloats     = 16
)

// A machine emits one instruction set, so that each of package linalg's kernels is
// described once. Its ints are vector registers.
type machine interface {
	function(name, signature string, body func())
	// floats is the number of values in a register.
	floats() int
	// registers is the number of vector registers.
	registers() int
	// strip emits the body of a product that keeps rows×vectors sums in registers.
	strip(rows, vectors int)
	// loop emits the body of an elementwise kernel, which takes 16 values a pass.
	loop(body func())
	load(dst, vector, offset int)
	store(src, vector, offset int)
	constant(dst, index int)
	// compute sets dst to x op y. The op "mla" adds x*y to dst, and "sqrt" ignores y.
	compute(op string, dst, x, y int)
}

// unrolled repeats each instruction for as many registers as 16 values need. Each
// repetition has eight registers of its own, so their latencies overlap.
type unrolled struct{ m machine }

func (p unrolled) repeat(instruction func(first, offset int)) {
	for i := range passFloats / p.m.floats() {
		instruction(8*i, 4*i*p.m.floats())
	}
}

func (p unrolled) load(dst, vector int) {
	p.repeat(func(first, offset int) { p.m.load(first+dst, vector, offset) })
}

func (p unrolled) store(src, vector int) {
	p.repeat(func(first, offset int) { p.m.store(first+src, vector, offset) })
}

func (p unrolled) constant(dst, index int) {
	p.repeat(func(first, _ int) { p.m.constant(first+dst, index) })
}

func (p unrolled) do(op string, dst, x, y int) {
	p.repeat(func(first, _ int) { p.m.compute(op, first+dst, first+x, first+y) })
}

// with sets x to x op a constant.
func (p unrolled) with(op string, x, index int) {
	p.constant(7, index)
	p.do(op, x, 7, x)
}

// polynomial evaluates the constants from first to last at x by Horner's rule,
// in registers sum and sum+1, and returns the one that holds the result.
func (p unrolled) polynomial(sum, x, first, last int) int {
	next := sum + 1
	p.constant(sum, first)
	for i := first + 1; i <= last; i++ {
		p.constant(next, i)
		p.do("mla", next, sum, x)
		sum, next = next, sum
	}
	return sum
}

// The elementwise kernels. portable.go says the same in Go.
var elementwise = []struct {
	name string
	body func(unrolled)
}{
	{"tanh", func(p unrolled) {
		p.load(0, 0)
		p.with("max", 0, 0)
		p.with("min", 0, 1)
		p.do("mul", 1, 0, 0)
		p.do("mul", 0, 0, p.polynomial(2, 1, 2, 8))
		p.do("div", 0, 0, p.polynomial(4, 1, 9, 12))
		p.store(0, 0)
	}},
	{"exp", func(p unrolled) {
		p.load(0, 1)
		p.with("max", 0, 0)
		p.with("mul", 0, 1)
		y := p.polynomial(1, 0, 2, 10)
		for range 5 {
			p.do("mul", y, y, y)
		}
		p.store(y, 0)
	}},
	{"tanhSlope", func(p unrolled) {
		p.load(0, 1)
		p.load(1, 2)
		p.do("mul", 1, 1, 1)
		p.do("mul", 1, 1, 0)
		p.do("sub", 0, 0, 1)
		p.store(0, 0)
	}},
	{"add", func(p unrolled) {
		p.load(0, 1)
		p.load(1, 2)
		p.do("add", 0, 0, 1)
		p.store(0, 0)
	}},
	{"addSquares", func(p unrolled) {
		p.load(0, 0)
		p.load(1, 1)
		p.do("mla", 0, 1, 1)
		p.store(0, 0)
	}},
	{"adam", func(p unrolled) {
		const weight, gradient, mean, square, scaled = 0, 1, 2, 3, 4
		for vector := range 4 {
			p.load(vector, vector)
		}
		p.with("mul", mean, 0)
		p.constant(scaled, 1)
		p.do("mla", mean, scaled, gradient)
		p.store(mean, mean)
		p.with("mul", square, 2)
		p.constant(scaled, 3)
		p.do("mul", scaled, scaled, gradient)
		p.do("mla", square, scaled, gradient)
		p.store(square, square)
		p.do("sqrt", square, square, square)
		p.with("add", square, 4)
		p.with("mul", mean, 5)
		p.do("div", mean, mean, square)
		p.do("add", weight, weight, mean)
		p.store(weight, weight)
	}},
}

// kernelSet emits every kernel for a machine. It returns the Go source that
// declares them and lists them in a table.
func kernelSet(set string, m machine, widths ...int) (declarations string) {
	function := func(name, signature string, body func()) {
		declarations += fmt.Sprintf("//go:noescape\nfunc %s%s\n\n", name, signature)
		m.function(name, signature, body)
	}
	table := fmt.Sprintf("var %s = kernels{\ntilings: []tiling{\n", set)
	emitted := map[string]bool{}
	for _, width := range widths {
		table += fmt.Sprintf("{%d, [...]strip{", width)
		for _, rows := range []int{6, 4, 2, 1} {
			// A strip needs registers for its sums, a row of the right factor and two values of the left.
			vectors := width / m.floats()
			for (rows+1)*vectors+2 > m.registers() {
				vectors /= 2
			}
			name := fmt.Sprintf("%sStrip%dx%d", set, rows, vectors*m.floats())
			if !emitted[name] {
				function(name, stripSignature, func() { m.strip(rows, vectors) })
			}
			emitted[name], table = true, table+name+","
		}
		table += "}},\n"
	}
	table += "},\n"
	for _, kernel := range elementwise {
		name := set + strings.ToUpper(kernel.name[:1]) + kernel.name[1:]
		function(name, eachSignature, func() { m.loop(func() { kernel.body(unrolled{m}) }) })
		table += fmt.Sprintf("%s: %s,\n", kernel.name, name)
	}
	return declarations + table + "}\n\n"
}

func writeLinalg() {
	const path = "internal/linalg/vector_"
	warning := "// " + header.GeneratedWarning() + "\n\n"
	declare := func(architecture, declarations string) {
		writeFile(path+architecture+".go", must(format.Source([]byte(warning+"package linalg\n\n"+declarations))))
	}
	declare("amd64", kernelSet("avx2", &avx{size: reg.S256}, 32, 16)+kernelSet("avx512", &avx{size: reg.S512}, 64, 32, 16))
	save(path + "amd64.s")
	declare("arm64", kernelSet("neon", neon{}, 16))
	writeFile(path+"arm64.s", []byte(warning+"#include \"textflag.h\"\n"+neonText.String()))
}
