package main

import "github.com/mmcloughlin/avo/operand"

// settle credits the fall in each rat's cost to its owner.
func settle() {
	alignStack()
	e := pointerArgument("e")
	rats := newRatCursor(e.into("rats"))
	costs, owners, game := e.follow("ledger.cost").index(rats.index), e.follow("ledger.owner").index(rats.index), e.follow("rules")
	scale := func(name string) vector { return broadcast(game.at("rewardScales." + name)) }
	perMetre, ofSide, ofFreedom := scale("perMetre"), scale("ofSide"), scale("ofFreedom")
	half, unowned := broadcast64(game.at("Settings.Field.Half")), zeros()
	var falls vector
	pipeline(rats.index, rats.count(), func(handOver func(vector) vector) {
		x, y, leader := fromGate(rats.x(0), rats.x(1), half), fromGate(rats.y(0), rats.y(1), half), load(rats.leader())
		free := equal(leader, integer(-1))
		asm.CMPB(argument("anyOnLeft"), operand.U8(0))
		unless(asm.JEQ, func() {
			ifAny(not(leader), func() {
				pipers := e.follow("pipers")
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

		set(unowned, addInt(unowned, and(fall, equal(owner, integer(-1)))))
		falls = handOver(fall)
	}, func() { creditOwners(e.follow("ledger.gain"), e.length("pipers"), lane(owners, -lanes), falls) })
	storeFirst(e.follow("ledger.gain").offset(0), reduce(unowned, addInt))
}

// creditOwners has a lane for each piper, so that it needs no branch on who owns what.
func creditOwners(gains pointer, pipers operand.Op, owners, falls vector) {
	first, ids := zero64(), load(laneNumbers())
	repeat(asm.JLT, func() {
		place := lane(gains.index(first), 1)
		gain := func(rat int) vector { return broadcastWhereEqual(owners, rat, ids)(falls) }
		four := func(rat int) vector { return addInt(addInt(gain(rat), gain(rat+1)), addInt(gain(rat+2), gain(rat+3))) }
		set(place, addInt(addInt(four(0), four(4)), place))
		set(ids, addInt(ids, integer(lanes)))
		asm.ADDQ(imm(lanes), first)
		asm.CMPQ(first, pipers)
	})
}
