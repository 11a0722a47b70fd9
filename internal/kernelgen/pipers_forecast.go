package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

// hear writes a row of bits for each probe, a byte for each block of tracks.
func hear() {
	probe, row, rowBytes := pointerArgument("probes"), pointerArgument("rows"), load64(argument("rowBytes"))
	forEach(probe, length("probes"), func() {
		field := func(name string) vector { return broadcast(probe.at(name)) }
		time, x, y, reach2 := field("time"), field("x"), field("y"), field("reach2")
		block, index := pointerArgument("blocks"), zero64()
		repeat(asm.JLT, func() {
			wave := func(start, rate string) vector {
				const toNearest = operand.U8(8)
				phase := add(mul(time, block.at(rate)), block.at(start))
				return abs(sub(phase, apply(x86.VROUNDPS, toNearest, phase)))
			}
			dx, dy := sub(wave("x", "strideX"), x), sub(wave("y", "strideY"), y)
			near := and(less(square(dx, add(dy, dy)), reach2), greater(time, block.at("absentUntil")))
			asm.MOVB(signBits(near).As8(), row.offset(0).Idx(index, 1))
			block.advance(1)
			asm.INCQ(index)
			asm.CMPQ(index, length("blocks"))
		})
		asm.ADDQ(rowBytes, row)
	})
}
