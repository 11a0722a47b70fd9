package main

import "github.com/mmcloughlin/avo/operand"

// settle credits the fall in each rat's cost to its owner, and defers the rats
// that change hands.
func settle() {
	alignStack()
	e := pointerArgument("e")
	rats, pipers, gains := newRatCursor(e.into("rats")), e.follow("pipers"), e.follow("ledger.gain")
	costs, owners, game := e.follow("ledger.cost").index(rats.index), e.follow("ledger.owner").index(rats.index), e.follow("rules")
	scale := func(name string) vector { return broadcast(game.at("rewardScales." + name)) }
	perMetre, ofSide, ofFreedom := scale("perMetre"), scale("ofSide"), scale("ofFreedom")
	half, unowned := broadcast64(game.at("Settings.Field.Half")), zeros()
	asm.MOVB(operand.U8(0), result("deferred"))
	rats.forEach(func() {
		x, y, leader, owner := fromGate(rats.x, half), fromGate(rats.y, half), load(rats.leader()), load(owners)
		free, changesHands := equal(leader, integer(-1)), zeros()
		ifAny(not(leader), func() {
			set(changesHands, not(or(free, equal(leader, owner))))
			rats.deferAny(changesHands)
			offsets := spill(mulInt(maxInt(leader, integer(0)), integer(pipers.size())))
			var xs, ys [2]vector
			for i := range 2 {
				xs[i], ys[i] = indexed(pipers.at("At"), lane(offsets, 4*i)).vecs()
			}
			piperX := fromGate(func(i int) vector { return xs[i] }, half)
			piperY := fromGate(func(i int) vector { return ys[i] }, half)
			set(free, or(free, cutOff(piperX, piperY, x, y)))
		})
		cost := add(add(mul(sqrt(square(x, y)), perMetre), ofSide), and(free, ofFreedom))
		before := load(costs)
		fall := clearBits(changesHands, subInt(before, and(greater(x, integer(0)), toInt(cost))))
		set(costs, subInt(before, fall))

		set(unowned, addInt(unowned, and(fall, equal(owner, integer(-1)))))
		ifAny(not(owner), func() {
			// Here each lane is a piper.
			falls, ids, first := spill(fall), load(laneNumbers()), zero64()
			repeat(asm.JLT, func() {
				gain := lane(gains.index(first), 1)
				sum := load(gain)
				for rat := range lanes {
					sum = addInt(sum, and(equal(broadcast(lane(owners, rat)), ids), broadcast(lane(falls, rat))))
				}
				set(gain, sum)
				set(ids, addInt(ids, integer(lanes)))
				asm.ADDQ(imm(lanes), first)
				asm.CMPQ(first, e.length("pipers"))
			})
		})
	})
	storeFirst(gains.offset(0), reduce(unowned, addInt))
}
