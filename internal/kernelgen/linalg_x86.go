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
func (m *avx) widestStrip() int       { return m.floats() / 4 }
func (m *avx) reg(i int) reg.Register { return reg.Vector.Lookup(reg.Index(i), m.size) }

func (*avx) function(name, signature string, body func()) {
	kernel(name, must(gotypes.ParseSignature("func"+signature)), body)
}

func (m *avx) strip(rows, vectors int) {
	inBytes := func(name string) reg.Register {
		step := load64(argument(name))
		asm.SHLQ(operand.U8(2), step)
		return step
	}
	rowStep, columnStep, baseStep, stride := inBytes("aRowStep"), inBytes("aColStep"), inBytes("baseStep"), inBytes("stride")
	repeat(asm.JNE, func() {
		column := zero64()
		eachSum := func(matrix string, step reg.Register, move func(sum, at operand.Op)) {
			first := load64(argument(matrix))
			for row := range rows {
				for v := range vectors {
					move(m.reg(row*vectors+v), operand.Mem{Base: first, Index: column, Scale: 1, Disp: 4 * v * m.floats()})
				}
				asm.ADDQ(step, first)
			}
		}
		repeat(asm.JLT, func() {
			eachSum("base", baseStep, func(sum, at operand.Op) { asm.VMOVUPS(at, sum) })
			b := load64(argument("b"))
			asm.ADDQ(column, b)
			m.multiply(rows, vectors, b, rowStep, columnStep, stride)
			eachSum("c", stride, func(sum, at operand.Op) { asm.VMOVUPS(sum, at) })
			asm.ADDQ(imm(4*vectors*m.floats()), column)
			asm.CMPQ(column, stride)
		})
		descend := func(matrix string, step reg.Register) {
			distance := asm.GP64()
			asm.IMUL3Q(operand.U8(rows), step, distance)
			asm.ADDQ(distance, argument(matrix))
		}
		descend("a", rowStep)
		descend("base", baseStep)
		descend("c", stride)
		asm.DECQ(argument("count"))
	})
}

// multiply emits the loop over the depth of one tile.
func (m *avx) multiply(rows, vectors int, b reg.GPVirtual, rowStep, columnStep, stride reg.Register) {
	// An address reaches three rows of a, so each three need a pointer.
	a := []reg.GPVirtual{load64(argument("a"))}
	for 3*len(a) < rows {
		next := lea(operand.Mem{Base: a[len(a)-1], Index: rowStep, Scale: 2})
		asm.ADDQ(rowStep, next)
		a = append(a, next)
	}
	depth, right := load64(argument("depth")), rows*vectors
	asm.Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []operand.Op{operand.U8(32)}})
	repeat(asm.JNE, func() {
		for v := range vectors {
			asm.VMOVUPS(operand.Mem{Base: b, Disp: 4 * v * m.floats()}, m.reg(right+v))
		}
		for row := range rows {
			left, at := right+vectors+row%2, operand.Mem{Base: a[row/3]}
			if row%3 > 0 {
				at = at.Idx(rowStep, uint8(row%3))
			}
			if vectors == 1 {
				asm.VFMADD231PS_BCST(at, m.reg(right), m.reg(row))
				continue
			}
			asm.VBROADCASTSS(at, m.reg(left))
			for v := range vectors {
				m.compute("mla", row*vectors+v, left, right+v)
			}
		}
		for _, pointer := range a {
			asm.ADDQ(columnStep, pointer)
		}
		asm.ADDQ(stride, b)
		asm.DECQ(depth)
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
