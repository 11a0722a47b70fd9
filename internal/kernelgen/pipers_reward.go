package main

import "github.com/mmcloughlin/avo/operand"

// eachPiper moves a pointer over the pipers, and gives the body each one's id.
func eachPiper(piper pointer, count operand.Op, body func(id vector)) {
	id := zeros()
	forEach(piper, count, func() {
		body(id)
		set(id, addInt(id, integer(1)))
	})
}

func cutOff(piperX, piperY, x, y vector) vector {
	return and(less(piperX, integer(0)), greater(abs(cross(x, y, piperX, piperY)), sub(x, piperX)))
}

func chart() {
	alignStack()
	view, scales := pointerArgument("view"), pointerArgument("k")
	pipers, block, rats := view.follow("seats"), view.follow("rats"), newRatCursor(pointerArgument("rats"))
	half, piperSize := broadcast64(scales.at("half")), load(integer(pipers.size()))
	scale := func(name string) vector { return broadcast(scales.at(name)) }
	fromGate := func(column func(int) vector) vector { return narrow(sub64(column(0), half), sub64(column(1), half)) }
	rats.forEach(func() {
		x, y, leader := fromGate(rats.x), fromGate(rats.y), load(rats.leader())
		gone := eitherNaN(x, x)
		x, y = clearBits(gone, x), clearBits(gone, y)
		set(block.at("x"), x)
		set(block.at("y"), y)
		set(block.at("leader"), pick(gone, integer(rules.int("absent")), leader))

		nearest, piper := load(integer(-1)), pipers.clone()
		eachPiper(piper, scales.at("pipers"), func(id vector) {
			square := square(sub(x, broadcast(piper.at("x"))), sub(y, broadcast(piper.at("y"))))
			set(nearest, minUint(nearest, rankKey(square, idMask, id)))
		})
		set(block.at("keeper"), pick(leader, and(nearest, integer(idMask)), leader))

		loose := equal(leader, integer(-1))
		ifAny(not(leader), func() {
			row := indexed(pipers.at("x"), spill(mulInt(maxInt(leader, integer(0)), piperSize))).columns()
			set(loose, or(loose, cutOff(row[0], row[1], x, y)))
		})
		remains, distance := greater(x, integer(0)), sqrt(square(x, y))
		set(block.at("tag"), and(remains, or(shiftLeft(toInt(mul(distance, scale("tagPerMetre"))), 16), integer(1))))
		cost := add(add(mul(distance, scale("costPerMetre")), scale("costOfSide")), and(loose, scale("costOfFreedom")))
		set(block.at("cost"), and(remains, toInt(cost)))
		block.advance(1)
	})
}

// settle adds up the gains of four pipers at a time.
func settle() {
	eachBlock := func(body func(block pointer, paid vector)) {
		block, paid := pointerArgument("rats"), pointerArgument("paid")
		forEach(block, length("rats"), func() {
			body(block, paid.offset(0))
			paid.advance(lanes)
		})
	}
	piper, left := pointerArgument("seats"), load64(length("seats"))
	ids := [4]vector{load(integer(0)), load(integer(1)), load(integer(2)), load(integer(3))}
	repeat(asm.JGT, func() {
		gains := [4]vector{zeros(), zeros(), zeros(), zeros()}
		eachBlock(func(block pointer, paid vector) {
			fall, keeper := subInt(paid, block.at("cost")), load(block.at("keeper"))
			for i, gain := range gains {
				set(gain, addInt(gain, and(equal(keeper, ids[i]), fall)))
			}
		})
		sums := sumFour(gains)
		for i, id := range ids {
			asm.VPEXTRD(operand.U8(i), low(sums), piper.at("gain").Offset(i*piper.size()))
			set(id, addInt(id, integer(4)))
		}
		piper.advance(4)
		asm.SUBQ(imm(4), left)
	})
	eachBlock(func(block pointer, paid vector) { set(paid, block.at("cost")) })
}
