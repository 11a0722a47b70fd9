package main

import (
	"fmt"
	"go/format"
	"strings"

	"github.com/mmcloughlin/avo/reg"
)

const (
	stripSignature = "(c, a, b, base *float32, aRowStep, aColStep, baseStep, stride, depth, count int)"
	// operandsType spells out linalg.operands, and "go vet" checks that they agree.
	operandsType = "struct{ m [7]*float32; constants *float32; links *int32; rows, stride int; scale float32 }"
	rowSignature = "(o " + operandsType + ")"
	operandCount = 7
	blockFloats  = 16
)

// A machine emits one instruction set, so that each of package linalg's kernels is
// described once. Its ints are vector registers.
type machine interface {
	function(name, signature string, body func())
	// floats is the number of values in a register.
	floats() int
	// registers is the number of vector registers.
	registers() int
	// widestStrip counts blocks of 16 columns.
	widestStrip() int
	// strip emits the body of a product that keeps rows×vectors sums in registers.
	strip(rows, vectors int)
	// eachBlock emits the body of a row kernel, a loop over blocks of 16 columns.
	eachBlock(body func())
	// eachRow emits a loop over the rows of a block, each of which has so many links.
	eachRow(links int, body func())
	load(dst int, from place, offset int)
	store(src int, to place, offset int)
	// constant and scale fill a register with one of the kernel's constants, or with its scale.
	constant(dst, index int)
	scale(dst int)
	// compute sets dst to x op y. The op "mla" adds x*y to dst, "sqrt" ignores y,
	// and "greater" and "equal" set all bits where they hold.
	compute(op string, dst, x, y int)
}

// A place is the present block of one row of an operand.
type place struct{ operand, row int }

// The rows that a place can name. Those from linkedRow on are the present row's links.
const (
	presentRow = iota
	firstRow
	linkedRow
)

func at(operand int) place           { return place{operand, presentRow} }
func top(operand int) place          { return place{operand, firstRow} }
func linked(operand, link int) place { return place{operand, linkedRow + link} }

// unrolled repeats each instruction for as many registers as 16 values need. Each
// repetition has eight registers of its own, so their latencies overlap.
type unrolled struct{ m machine }

// spare is the register that the methods of unrolled may overwrite.
const spare = 7

func (p unrolled) repeat(instruction func(first, offset int)) {
	for i := range blockFloats / p.m.floats() {
		instruction(8*i, 4*i*p.m.floats())
	}
}

func (p unrolled) eachRow(body func()) { p.m.eachRow(0, body) }

func (p unrolled) load(dst int, from place) {
	p.repeat(func(first, offset int) { p.m.load(first+dst, from, offset) })
}

func (p unrolled) store(src int, to place) {
	p.repeat(func(first, offset int) { p.m.store(first+src, to, offset) })
}

func (p unrolled) constant(dst, index int) {
	p.repeat(func(first, _ int) { p.m.constant(first+dst, index) })
}

func (p unrolled) scale(dst int) { p.repeat(func(first, _ int) { p.m.scale(first + dst) }) }

func (p unrolled) do(op string, dst, x, y int) {
	p.repeat(func(first, _ int) { p.m.compute(op, first+dst, first+x, first+y) })
}

func (p unrolled) zero(dst int) { p.do("xor", dst, dst, dst) }

// with sets x to a constant op x.
func (p unrolled) with(op string, x, index int) {
	p.constant(spare, index)
	p.do(op, x, spare, x)
}

// by sets x to x op the values at a place.
func (p unrolled) by(op string, x int, from place) {
	p.load(spare, from)
	p.do(op, x, x, spare)
}

// addTo adds x to the values at a place.
func (p unrolled) addTo(x int, to place) {
	p.load(spare, to)
	p.do("add", spare, spare, x)
	p.store(spare, to)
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

// kernelSet emits every kernel for a machine. It returns the Go source that
// declares them and lists them in a table.
func kernelSet(set string, m machine, heights ...int) (declarations string) {
	function := func(name, signature string, body func()) {
		declarations += fmt.Sprintf("//go:noescape\nfunc %s%s\n\n", name, strings.Replace(signature, operandsType, "operands", 1))
		m.function(name, signature, body)
	}
	table := fmt.Sprintf("var %s = kernels{\ntilings: [...][]tile{\n", set)
	emitted := map[string]bool{}
	for blocks := 1; blocks <= 4; blocks++ {
		table += "{"
		for _, rows := range heights {
			vectors := stripVectors(m, rows, blocks)
			if vectors == 0 {
				continue
			}
			name := fmt.Sprintf("%sStrip%dx%d", set, rows, vectors*m.floats())
			if !emitted[name] {
				function(name, stripSignature, func() { m.strip(rows, vectors) })
			}
			emitted[name], table = true, table+fmt.Sprintf("{%d, %s},", rows, name)
		}
		table += "},\n"
	}
	table += "},\n"
	for _, kernel := range rowKernels {
		name := set + strings.ToUpper(kernel.name[:1]) + kernel.name[1:]
		function(name, rowSignature, func() { m.eachBlock(func() { kernel.body(unrolled{m}) }) })
		table += fmt.Sprintf("%s: %s,\n", kernel.name, name)
	}
	return declarations + table + "}\n\n"
}

// stripVectors returns the width, in registers, of the widest strip of so many rows that divides so many blocks.
// A strip of over six rows is worth having only if it takes all the blocks; otherwise the width is 0.
func stripVectors(m machine, rows, blocks int) int {
	for width := min(blocks, m.widestStrip()); width > 0; width-- {
		// A strip needs registers for its sums, a row of the right factor and two values of the left.
		vectors := width * blockFloats / m.floats()
		if blocks%width == 0 && (rows+1)*vectors+2 <= m.registers() && (rows <= 6 || width == blocks) {
			return vectors
		}
	}
	return 0
}

func writeLinalg() {
	const path = "internal/linalg/vector_"
	warning := "// " + header.GeneratedWarning() + "\n\n"
	declare := func(architecture, declarations string) {
		writeFile(path+architecture+".go", must(format.Source([]byte(warning+"package linalg\n\n"+declarations))))
	}
	declare("amd64", kernelSet("avx2", &avx{size: reg.S256}, 6, 4, 2, 1)+kernelSet("avx512", &avx{size: reg.S512}, 12, 8, 6, 4, 3, 2, 1))
	save(path + "amd64.s")
	declare("arm64", kernelSet("neon", neon{}, 6, 4, 2, 1))
	writeFile(path+"arm64.s", []byte(warning+"#include \"textflag.h\"\n"+neonText.String()))
}
