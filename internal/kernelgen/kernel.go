package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/printer"
	"github.com/mmcloughlin/avo/reg"
)

var (
	// asm is the file being written.
	asm = build.NewContext()
	// stack points at the present kernel's spilled vectors, and labels counts its labels.
	stack  reg.GPVirtual
	labels int

	header = printer.Config{Name: "internal/kernelgen"}
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func writeFile(path string, text []byte) { check(os.WriteFile(filepath.Join(root, path), text, 0o644)) }

// save allocates the registers, writes the file and begins the next one.
func save(path string) {
	file := must(asm.Result())
	check(pass.Compile.Execute(file))
	for _, function := range file.Functions() {
		for _, instruction := range function.Instructions() {
			if usesAVX512RegisterInAVX2(instruction) {
				log.Fatalf("%s needs more than 16 vector registers at %s", function.Name, instruction.Opcode)
			}
		}
	}
	writeFile(path, must(printer.NewGoAsm(header).Print(file)))
	*asm = *build.NewContext() // in place, since method values are bound to it
	clear(constants)
}

// usesAVX512RegisterInAVX2 catches avo, which goes on to those registers when the first 16 are taken.
func usesAVX512RegisterInAVX2(instruction *ir.Instruction) bool {
	return slices.ContainsFunc(instruction.Registers(), func(r reg.Register) bool {
		return r.Kind() == reg.KindVector && r.Size() <= vectorBytes && r.ID().Index() >= 16
	})
}

func kernel(name string, signature *gotypes.Signature, body func()) {
	asm.Function(name)
	asm.Signature(signature)
	asm.Attributes(attr.NOSPLIT)
	stack, labels = nil, 0
	body()
	asm.VZEROUPPER()
	asm.RET()
}

// alignStack begins a kernel that keeps vectors on the stack.
func alignStack() {
	asm.Attributes(0)
	stack = lea(asm.AllocLocal(vectorBytes).Offset(vectorBytes - 1))
	asm.ANDQ(imm(-vectorBytes), stack)
}

// stackVectors reserves aligned room on the stack.
func stackVectors(count int) operand.Mem {
	return operand.Mem{Base: stack, Disp: asm.AllocLocal(count*vectorBytes).Disp - vectorBytes}
}

func imm(n int) operand.Op { return operand.I32(n) }

func load64(from operand.Op) reg.GPVirtual {
	r := asm.GP64()
	asm.MOVQ(from, r)
	return r
}

// load32 extends with zeros.
func load32(from operand.Op) reg.GPVirtual {
	r := asm.GP64()
	asm.MOVL(from, r.As32())
	return r
}

func loadUint16(from operand.Op) reg.GPVirtual {
	r := asm.GP64()
	asm.MOVWQZX(from, r)
	return r
}

func loadUint8(from operand.Op) reg.GPVirtual {
	r := asm.GP64()
	asm.MOVBQZX(from, r)
	return r
}

func lea(at operand.Mem) reg.GPVirtual {
	r := asm.GP64()
	asm.LEAQ(at, r)
	return r
}

func zero64() reg.GPVirtual {
	r := asm.GP64()
	asm.XORL(r.As32(), r.As32())
	return r
}

func newLabel(kind string) string {
	labels++
	return fmt.Sprint(kind, labels)
}

// repeat emits a loop. The body ends by setting the flags for the jump back.
func repeat(jump func(operand.Op), body func()) {
	label := newLabel("loop")
	asm.Label(label)
	body()
	jump(operand.LabelRef(label))
}

// unless emits a body that is skipped if the jump is taken.
func unless(jump func(operand.Op), body func()) {
	label := newLabel("skip")
	jump(operand.LabelRef(label))
	body()
	asm.Label(label)
}

// forEach moves a pointer over count elements, of which there is at least one.
func forEach(p pointer, count operand.Op, body func()) {
	left := load64(count)
	repeat(asm.JNE, func() {
		body()
		p.advance(1)
		asm.DECQ(left)
	})
}

// pipeline emits a software pipeline: each pass does the early stage of one vector
// of items and the late stage of the one before, which hides the early stage's
// latency. The index starts at zero and rises by lanes up to end, so in the late
// stage it is one vector ahead. handOver passes a value through a double buffer.
func pipeline(index reg.GPVirtual, end operand.Op, early func(handOver func(vector) vector), late func()) {
	newBuffer := stackBuffer
	if paired {
		newBuffer = registerBuffer
	}
	handOver, swap := newBuffer()
	asm.XORL(index.As32(), index.As32())
	repeat(asm.JLE, func() {
		asm.CMPQ(index, end)
		unless(asm.JEQ, func() { early(handOver) })
		asm.TESTQ(index, index)
		unless(asm.JEQ, late)
		swap()
		asm.ADDQ(imm(lanes), index)
		asm.CMPQ(index, end)
	})
}

// stackBuffer is a double buffer. handOver returns the place where a vector will be after the next swap.
func stackBuffer() (handOver func(vector) vector, swap func()) {
	const bufferVectors = 6
	writing, reading := lea(stackVectors(bufferVectors)), lea(stackVectors(bufferVectors))
	used := 0
	handOver = func(v vector) vector {
		offset := vectorBytes * used
		used++
		set(operand.Mem{Base: writing, Disp: offset}, v)
		return operand.Mem{Base: reading, Disp: offset}
	}
	return handOver, func() { asm.XCHGQ(writing, reading) }
}

// registerBuffer is stackBuffer in the registers that AVX-512 has to spare.
func registerBuffer() (handOver func(vector) vector, swap func()) {
	const bufferVectors = 3
	var writing, reading [bufferVectors]vector
	for i := range bufferVectors {
		writing[i], reading[i] = zeros(), zeros()
	}
	used := 0
	handOver = func(v vector) vector {
		asm.VMOVAPS(v, writing[used])
		used++
		return reading[used-1]
	}
	return handOver, func() {
		for i := range used {
			asm.VMOVAPS(writing[i], reading[i])
		}
	}
}

func prefetch() {
	const cacheLine = 64
	at, left := load64(argument("start")), load64(argument("bytes"))
	repeat(asm.JGT, func() {
		asm.PREFETCHT0(operand.Mem{Base: at})
		asm.ADDQ(imm(cacheLine), at)
		asm.SUBQ(imm(cacheLine), left)
	})
}
