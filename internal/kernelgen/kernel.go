package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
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
		for _, id := range function.Allocation {
			// avo would go on to registers that only AVX-512 has.
			if id.Kind() == reg.KindVector && id.Index() >= 16 {
				log.Fatalf("%s needs more than 16 vector registers", function.Name)
			}
		}
	}
	writeFile(path, must(printer.NewGoAsm(header).Print(file)))
	*asm = *build.NewContext() // in place, since method values are bound to it
	clear(constants)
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
func pipeline(index reg.GPVirtual, end operand.Op, early func(handOver func(vector) operand.Mem), late func()) {
	const bufferVectors = 6
	writing, reading := lea(stackVectors(bufferVectors)), lea(stackVectors(bufferVectors))
	used := 0
	handOver := func(v vector) operand.Mem {
		offset := vectorBytes * used
		used++
		set(operand.Mem{Base: writing, Disp: offset}, v)
		return operand.Mem{Base: reading, Disp: offset}
	}
	asm.XORL(index.As32(), index.As32())
	repeat(asm.JLE, func() {
		asm.CMPQ(index, end)
		unless(asm.JEQ, func() { early(handOver) })
		asm.TESTQ(index, index)
		unless(asm.JEQ, late)
		asm.XCHGQ(writing, reading)
		asm.ADDQ(imm(lanes), index)
		asm.CMPQ(index, end)
	})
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
