package main

import "github.com/mmcloughlin/avo/operand"

// settle credits the fall in each rat's cost to its owner.
func settle() {
	alignStack()
	e := pointerArgument("e")
	rats, pipers, gains := newRatCursor(e.into("rats")), e.follow("pipers"), e.follow("ledger.gain")
	costs, owners, game := e.follow("ledger.cost").index(rats.index), e.follow("ledger.owner").index(rats.index), e.follow("rules")
	scale := func(name string) vector { return broadcast(game.at("rewardScales." + name)) }
	perMetre, ofSide, ofFreedom := scale("perMetre"), scale("ofSide"), scale("ofFreedom")
	half, unowned := broadcast64(game.at("Settings.Field.Half")), zeros()
	rats.forEach(func() {
		x, y, leader := fromGate(rats.x(0), rats.x(1), half), fromGate(rats.y(0), rats.y(1), half), load(rats.leader())
		free := equal(leader, integer(-1))
		asm.CMPB(argument("anyOnLeft"), operand.U8(0))
		unless(asm.JEQ, func() {
			ifAny(not(leader), func() {
				offsets := spill(mulInt(maxInt(leader, integer(0)), integer(pipers.size())))
				x0, y0 := indexed(pipers.at("At"), offsets).vecs()
				x1, y1 := indexed(pipers.at("At"), lane(offsets, 4)).vecs()
				set(free, or(free, cutOff(fromGate(x0, x1, half), fromGate(y0, y1, half), x, y)))
			})
		})
		owner := pick(free, owners, leader)
		set(owners, owner)
		cost := add(add(mul(sqrt(square(x, y)), perMetre), ofSide), and(free, ofFreedom))
		cost = and(greater(x, integer(0)), toInt(cost))
		fall := subInt(costs, cost)
		set(costs, cost)

		fallOfUnowned := and(fall, equal(owner, integer(-1)))
		set(unowned, addInt(unowned, fallOfUnowned))
		fall = subInt(fall, fallOfUnowned)
		ifAny(not(equal(fall, integer(0))), func() {
			falls := spill(fall)
			for rat := range lanes {
				id := asm.GP64()
				asm.MOVLQSX(lane(owners, rat), id)
				asm.ADDL(load32(lane(falls, rat)).As32(), lane(gains.index(id), 1))
			}
		})
	})
	storeFirst(gains.offset(0), reduce(unowned, addInt))
}
