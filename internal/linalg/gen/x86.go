package main

import (
	"fmt"
	"strings"
)

// x86 is AVX2 or AVX-512, which differ only in their registers.
type x86 struct {
	prefix string
	width  int
}

var x86Vectors = []string{"R8", "R9", "R10", "R11"}

func (m x86) floats() int      { return m.width }
func (m x86) registers() int   { return 2 * m.width }
func (m x86) reg(i int) string { return fmt.Sprint(m.prefix, i) }

func (m x86) strip(rows, vectors int) {
	bytes, right := 4*m.width, rows*vectors
	eachSum := func(step string, instruction func(sum, address string)) {
		for row := range rows {
			for v := range vectors {
				instruction(m.reg(row*vectors+v), fmt.Sprintf("%d(AX)(DX*1)", v*bytes))
			}
			emit("ADDQ %s, AX", step)
		}
	}
	for i, step := range []string{"aRowStep+96", "aColStep+104", "baseStep+112", "stride+120"} {
		emit("MOVQ %s(FP), R%d", step, 8+i)
		emit("SHLQ $2, R%d", 8+i)
	}
	emit("XORQ DX, DX")
	label("tile")
	emit("MOVQ base_base+72(FP), AX")
	eachSum("R10", func(sum, address string) { emit("VMOVUPS %s, %s", address, sum) })
	emit("MOVQ a_base+24(FP), SI")
	emit("LEAQ (SI)(R8*2), DI")
	emit("ADDQ R8, DI")
	emit("MOVQ b_base+48(FP), BX")
	emit("ADDQ DX, BX")
	emit("MOVQ depth+128(FP), CX")
	emit("PCALIGN $32")
	label("deeper")
	for v := range vectors {
		emit("VMOVUPS %d(BX), %s", v*bytes, m.reg(right+v))
	}
	for row, address := range []string{"(SI)", "(SI)(R8*1)", "(SI)(R8*2)", "(DI)", "(DI)(R8*1)", "(DI)(R8*2)"}[:rows] {
		left := right + vectors + row%2
		emit("VBROADCASTSS %s, %s", address, m.reg(left))
		for v := range vectors {
			m.compute("mla", row*vectors+v, left, right+v)
		}
	}
	emit("ADDQ R9, SI")
	emit("ADDQ R9, DI")
	emit("ADDQ R11, BX")
	emit("DECQ CX")
	emit("JNZ deeper")
	emit("MOVQ c_base+0(FP), AX")
	eachSum("R11", func(sum, address string) { emit("VMOVUPS %s, %s", sum, address) })
	emit("ADDQ $%d, DX", vectors*bytes)
	emit("CMPQ DX, R11")
	emit("JLT tile")
	emit("VZEROUPPER")
	emit("RET")
}

func (m x86) loop(body func()) {
	for i, register := range x86Vectors {
		emit("MOVQ %c_base+%d(FP), %s", 'a'+i, 24*i, register)
	}
	emit("MOVQ constants_base+96(FP), BX")
	emit("MOVQ a_len+8(FP), CX")
	emit("XORQ AX, AX")
	label("next")
	body()
	emit("ADDQ $%d, AX", lanes)
	emit("CMPQ AX, CX")
	emit("JLT next")
	emit("VZEROUPPER")
	emit("RET")
}

func (m x86) load(dst, vector, offset int) {
	emit("VMOVUPS %d(%s)(AX*4), %s", offset, x86Vectors[vector], m.reg(dst))
}

func (m x86) store(src, vector, offset int) {
	emit("VMOVUPS %s, %d(%s)(AX*4)", m.reg(src), offset, x86Vectors[vector])
}

func (m x86) constant(dst, index int) { emit("VBROADCASTSS %d(BX), %s", 4*index, m.reg(dst)) }

func (m x86) compute(op string, dst, x, y int) {
	switch op {
	case "sqrt":
		emit("VSQRTPS %s, %s", m.reg(x), m.reg(dst))
	case "mla":
		emit("VFMADD231PS %s, %s, %s", m.reg(y), m.reg(x), m.reg(dst))
	default:
		emit("V%sPS %s, %s, %s", strings.ToUpper(op), m.reg(y), m.reg(x), m.reg(dst))
	}
}
