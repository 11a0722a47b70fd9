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

// ratsOf points at the rules' columns, which a view's kernels read in place.
func ratsOf(view pointer) pointer { return view.follow("known.e").into("rats") }

func locateRats() {
	view := pointerArgument("v")
	scales, pipers, block := view.follow("scales"), view.follow("observers"), view.follow("rats")
	rats, half := newRatCursor(ratsOf(view)), broadcast64(scales.at("half"))
	unitsPerMetre := broadcast(scales.at("gateUnitsPerMetre"))
	rats.forEach(func() {
		x, y, leader := fromGate(rats.x(0), rats.x(1), half), fromGate(rats.y(0), rats.y(1), half), load(rats.leader())
		set(block.at("x"), x)
		set(block.at("y"), y)

		nearest, piper := load(integer(-1)), pipers.clone()
		eachPiper(piper, scales.at("piperCount"), func(id vector) {
			square := square(sub(x, broadcast(piper.at("x"))), sub(y, broadcast(piper.at("y"))))
			set(nearest, minUint(nearest, rankKey(square, idMask, id)))
		})
		set(block.at("assignee"), pick(leader, or(and(nearest, integer(idMask)), integer(1<<31)), leader))

		gateKey := or(shiftLeft(toInt(mul(sqrt(square(x, y)), unitsPerMetre)), 16), integer(1))
		set(block.at("gateKey"), and(greater(x, integer(0)), gateKey))
		block.advance(1)
	})
}
