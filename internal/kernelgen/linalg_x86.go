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
	// A row kernel keeps its operands' addresses, its stride in bytes, and the offset of
	// the present block in each row that a place can name.
	bases             [operandCount]reg.GPVirtual
	stride, constants reg.GPVirtual
	offsets           [linkedRow + 2]reg.GPVirtual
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

func operandField(name string) operand.Mem { return address(asm.Param("o").Field(name)) }

func (m *avx) eachBlock(body func()) {
	for i := range m.bases {
		m.bases[i] = load64(address(asm.Param("o").Field("m").Index(i)))
	}
	m.constants, m.stride = load64(operandField("constants")), load64(operandField("stride"))
	asm.SHLQ(operand.U8(2), m.stride)
	column := zero64()
	m.offsets[firstRow] = column
	repeat(asm.JLT, func() {
		body()
		asm.ADDQ(imm(4*blockFloats), column)
		asm.CMPQ(column, m.stride)
	})
}

func (m *avx) eachRow(links int, body func()) {
	m.offsets[presentRow] = load64(m.offsets[firstRow])
	left, link := load64(operandField("rows")), load64(operandField("links"))
	repeat(asm.JNE, func() {
		for i := range links {
			offset := load32(operand.Mem{Base: link, Disp: 4 * i})
			asm.IMULQ(m.stride, offset)
			asm.ADDQ(m.offsets[firstRow], offset)
			m.offsets[linkedRow+i] = offset
		}
		body()
		if links > 0 {
			asm.ADDQ(imm(4*links), link)
		}
		asm.ADDQ(m.stride, m.offsets[presentRow])
		asm.DECQ(left)
	})
}

func (m *avx) address(p place, offset int) operand.Mem {
	return operand.Mem{Base: m.bases[p.operand], Index: m.offsets[p.row], Scale: 1, Disp: offset}
}

func (m *avx) load(dst int, from place, offset int) { asm.VMOVUPS(m.address(from, offset), m.reg(dst)) }
func (m *avx) store(src int, to place, offset int)  { asm.VMOVUPS(m.reg(src), m.address(to, offset)) }
func (m *avx) scale(dst int)                        { asm.VBROADCASTSS(operandField("scale"), m.reg(dst)) }

func (m *avx) constant(dst, index int) {
	asm.VBROADCASTSS(operand.Mem{Base: m.constants, Disp: 4 * index}, m.reg(dst))
}

var avxOps = map[string]func(...operand.Op){
	"add": asm.VADDPS, "sub": asm.VSUBPS, "mul": asm.VMULPS, "div": asm.VDIVPS,
	"max": asm.VMAXPS, "min": asm.VMINPS, "mla": asm.VFMADD231PS, "and": asm.VANDPS, "xor": asm.VXORPS,
}

var avxComparisons = map[string]operand.U8{"equal": 0x00, "greater": 0x1e}

func (m *avx) compute(op string, dst, x, y int) {
	comparison, compares := avxComparisons[op]
	switch {
	case op == "sqrt":
		asm.VSQRTPS(m.reg(x), m.reg(dst))
	case compares && m.size == reg.S512:
		asm.VCMPPS(comparison, m.reg(y), m.reg(x), reg.K1)
		asm.VPMOVM2D(reg.K1, m.reg(dst))
	case compares:
		asm.VCMPPS(comparison, m.reg(y), m.reg(x), m.reg(dst))
	default:
		avxOps[op](m.reg(y), m.reg(x), m.reg(dst))
	}
}
