package main

import (
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// avx is AVX2 or AVX-512, which differ only in their registers.
type avx struct {
	size reg.Spec
	// These point at the present values and the constants of an elementwise kernel.
	vectors   [4]operand.Mem
	constants operand.Mem
}

func (m *avx) floats() int            { return int(m.size.Size()) / 4 }
func (m *avx) registers() int         { return 2 * m.floats() }
func (m *avx) reg(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), m.size) }

func (*avx) function(name, signature string, body func()) {
	kernel(name, must(gotypes.ParseSignature("func"+signature)), body)
}

func loadBase(slice string) reg.GPVirtual { return load64(address(asm.Param(slice).Base())) }

func (m *avx) strip(rows, vectors int) {
	bytes, right := 4*m.floats(), rows*vectors
	inBytes := func(name string) reg.Register {
		step := load64(argument(name))
		asm.SHLQ(operand.U8(2), step)
		return step
	}
	rowStep, columnStep, baseStep, stride := inBytes("aRowStep"), inBytes("aColStep"), inBytes("baseStep"), inBytes("stride")
	column := zero64()
	eachSum := func(matrix string, step reg.Register, move func(sum, at operand.Op)) {
		first := loadBase(matrix)
		for row := range rows {
			for v := range vectors {
				move(m.reg(row*vectors+v), operand.Mem{Base: first, Index: column, Scale: 1, Disp: v * bytes})
			}
			asm.ADDQ(step, first)
		}
	}
	repeat(asm.JLT, func() {
		eachSum("base", baseStep, func(sum, at operand.Op) { asm.VMOVUPS(at, sum) })
		// An address reaches three rows of a, so six need two pointers.
		a := [2]reg.GPVirtual{loadBase("a")}
		a[1] = lea(operand.Mem{Base: a[0], Index: rowStep, Scale: 2})
		asm.ADDQ(rowStep, a[1])
		b, depth := loadBase("b"), load64(argument("depth"))
		asm.ADDQ(column, b)
		asm.Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []operand.Op{operand.U8(32)}})
		repeat(asm.JNE, func() {
			for v := range vectors {
				asm.VMOVUPS(operand.Mem{Base: b, Disp: v * bytes}, m.reg(right+v))
			}
			for row := range rows {
				left := right + vectors + row%2
				at := operand.Mem{Base: a[row/3]}
				if row%3 > 0 {
					at = at.Idx(rowStep, uint8(row%3))
				}
				asm.VBROADCASTSS(at, m.reg(left))
				for v := range vectors {
					m.compute("mla", row*vectors+v, left, right+v)
				}
			}
			asm.ADDQ(columnStep, a[0])
			asm.ADDQ(columnStep, a[1])
			asm.ADDQ(stride, b)
			asm.DECQ(depth)
		})
		eachSum("c", stride, func(sum, at operand.Op) { asm.VMOVUPS(sum, at) })
		asm.ADDQ(imm(vectors*bytes), column)
		asm.CMPQ(column, stride)
	})
}

func (m *avx) loop(body func()) {
	index, count := zero64(), load64(length("a"))
	for i, name := range []string{"a", "b", "c", "d"} {
		m.vectors[i] = operand.Mem{Base: loadBase(name), Index: index, Scale: 4}
	}
	m.constants = operand.Mem{Base: loadBase("constants")}
	repeat(asm.JLT, func() {
		body()
		asm.ADDQ(imm(passFloats), index)
		asm.CMPQ(index, count)
	})
}

func (m *avx) load(dst, vector, offset int) {
	asm.VMOVUPS(m.vectors[vector].Offset(offset), m.reg(dst))
}
func (m *avx) store(src, vector, offset int) {
	asm.VMOVUPS(m.reg(src), m.vectors[vector].Offset(offset))
}
func (m *avx) constant(dst, index int) { asm.VBROADCASTSS(lane(m.constants, index), m.reg(dst)) }

var avxOps = map[string]func(...operand.Op){
	"add": asm.VADDPS, "sub": asm.VSUBPS, "mul": asm.VMULPS, "div": asm.VDIVPS,
	"max": asm.VMAXPS, "min": asm.VMINPS, "mla": asm.VFMADD231PS,
}

func (m *avx) compute(op string, dst, x, y int) {
	if op == "sqrt" {
		asm.VSQRTPS(m.reg(x), m.reg(dst))
		return
	}
	avxOps[op](m.reg(y), m.reg(x), m.reg(dst))
}
