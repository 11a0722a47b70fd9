package main

import (
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/gotypes"
)

// neon writes its instructions as text, because avo knows only x86.
type neon struct{}

var neonText strings.Builder

func emit(format string, args ...any) { fmt.Fprintf(&neonText, "\t"+format+"\n", args...) }
func label(name string)               { fmt.Fprintf(&neonText, "%s:\n", name) }

func (neon) function(name, signature string, body func()) {
	fmt.Fprintf(&neonText, "\nTEXT ·%s(SB), NOSPLIT, $0-%d\n", name, must(gotypes.ParseSignature("func"+signature)).Bytes())
	labels = 0
	body()
	emit("RET")
}

// Go's assembler lacks most of NEON's arithmetic, so it is spelled as words.
var neonWords = map[string]int{
	"add": 0x4E20D400, "sub": 0x4EA0D400, "mul": 0x6E20DC00, "div": 0x6E20FC00,
	"max": 0x4E20F400, "min": 0x4EA0F400, "mla": 0x4E20CC00, "sqrt": 0x6EA1F800,
	"and": 0x4E201C00, "xor": 0x6E201C00, "equal": 0x4E20E400, "greater": 0x6EA0E400,
}

func (neon) floats() int      { return 4 }
func (neon) widestStrip() int { return 1 }
func (neon) registers() int   { return 32 }

// strip always takes four vectors, which one instruction loads or stores.
func (m neon) strip(rows, _ int) {
	const right, left = 24, 28
	four := func(v int) string { return fmt.Sprintf("[V%d.S4, V%d.S4, V%d.S4, V%d.S4]", v, v+1, v+2, v+3) }
	for i, step := range []string{"aRowStep+32", "aColStep+40", "baseStep+48", "stride+56"} {
		emit("MOVD %s(FP), R%d", step, 8+i)
		emit("LSL $2, R%d", 8+i)
	}
	emit("MOVD c+0(FP), R13")
	emit("MOVD a+8(FP), R14")
	emit("MOVD base+24(FP), R15")
	emit("MOVD count+72(FP), R19")
	label("strip")
	emit("MOVD $0, R12")
	label("tile")
	emit("ADD R12, R15, R6")
	emit("MOVD R14, R0")
	for row := range rows {
		emit("VLD1.P (R6)(R10), %s", four(4*row))
		if row > 0 {
			emit("ADD R8, R%d, R%d", row-1, row)
		}
	}
	emit("MOVD b+16(FP), R6")
	emit("ADD R12, R6")
	emit("MOVD depth+64(FP), R7")
	label("deeper")
	emit("VLD1.P (R6)(R11), %s", four(right))
	for row := range rows {
		emit("VLD1R (R%d), [V%d.S4]", row, left+row%4)
		emit("ADD R9, R%d", row)
		for v := range 4 {
			m.compute("mla", 4*row+v, left+row%4, right+v)
		}
	}
	emit("SUBS $1, R7")
	emit("BNE deeper")
	emit("ADD R12, R13, R6")
	for row := range rows {
		emit("VST1.P %s, (R6)(R11)", four(4*row))
	}
	emit("ADD $%d, R12", 4*blockFloats)
	emit("CMP R11, R12")
	emit("BLT tile")
	emit("MOVD $%d, R6", rows)
	emit("MADD R11, R13, R6, R13")
	emit("MADD R8, R14, R6, R14")
	emit("MADD R10, R15, R6, R15")
	emit("SUBS $1, R19")
	emit("BNE strip")
}

// A row kernel keeps its operands' addresses in R0 to R6, and from neonOffsets on
// the offset of the present block in each row that a place can name.
const neonOffsets = 12

func (neon) eachBlock(body func()) {
	for i := range operandCount {
		emit("MOVD o_m_%d+%d(FP), R%d", i, 8*i, i)
	}
	emit("MOVD o_constants+56(FP), R7")
	emit("MOVD o_stride+80(FP), R8")
	emit("LSL $2, R8")
	emit("MOVD $0, R%d", neonOffsets+firstRow)
	label("block")
	body()
	emit("ADD $%d, R%d", 4*blockFloats, neonOffsets+firstRow)
	emit("CMP R8, R%d", neonOffsets+firstRow)
	emit("BLT block")
}

func (neon) eachRow(links int, body func()) {
	loop := newLabel("row")
	emit("MOVD R%d, R%d", neonOffsets+firstRow, neonOffsets+presentRow)
	emit("MOVD o_rows+72(FP), R9")
	emit("MOVD o_links+64(FP), R10")
	label(loop)
	for i := range links {
		emit("MOVWU.P 4(R10), R11")
		emit("MADD R8, R%d, R11, R%d", neonOffsets+firstRow, neonOffsets+linkedRow+i)
	}
	body()
	emit("ADD R8, R%d", neonOffsets+presentRow)
	emit("SUBS $1, R9")
	emit("BNE %s", loop)
}

// neonAddress relies on the four registers of a block being moved in order.
func neonAddress(p place, offset int) string {
	if offset == 0 {
		emit("ADD R%d, R%d, R11", neonOffsets+p.row, p.operand)
	}
	return fmt.Sprintf("%d(R11)", offset)
}

func (neon) load(dst int, from place, offset int) {
	emit("FMOVQ %s, F%d", neonAddress(from, offset), dst)
}
func (neon) store(src int, to place, offset int) { emit("FMOVQ F%d, %s", src, neonAddress(to, offset)) }

func (neon) constant(dst, index int) {
	emit("ADD $%d, R7, R11", 4*index)
	emit("VLD1R (R11), [V%d.S4]", dst)
}

func (neon) scale(dst int) {
	emit("FMOVS o_scale+88(FP), F%d", dst)
	emit("VDUP V%d.S[0], V%[1]d.S4", dst)
}

func (neon) compute(op string, dst, x, y int) {
	if op == "sqrt" {
		y = 0
	}
	emit("WORD $0x%08X // V%d = %s V%d, V%d", neonWords[op]|y<<16|x<<5|dst, dst, op, x, y)
}
