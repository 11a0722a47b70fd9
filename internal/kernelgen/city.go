package main

import "github.com/mmcloughlin/avo/x86"

// blendCosts takes sixteen costs at a time. The last vector overlaps the one before it.
func blendCosts() {
	const costsInVector = 2 * lanes
	costs, index := pointerArgument("costs"), load64(length("costs"))
	by := func(row, cost string) func() vector {
		from, extra := pointerArgument(row), apply(x86.VPBROADCASTW, argument(cost))
		return func() vector { return binary(x86.VPADDUSW)(extra, from.index(index)) }
	}
	byFirst, bySecond := by("first", "toFirst"), by("second", "toSecond")
	zero := zero64()
	repeat(asm.JGT, func() {
		asm.SUBQ(imm(costsInVector), index)
		asm.CMOVQLT(zero, index)
		set(costs.index(index), binary(x86.VPMINUW)(byFirst(), bySecond()))
	})
}
