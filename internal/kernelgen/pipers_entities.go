package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

func sideOf(x vector) vector { return pick(greater(x, integer(0)), float(1), float(-1)) }

func idOf(observer pointer) vector {
	return broadcast(lane(observer.at("self"), entities.int("idColumn")))
}

// eightRows holds eight columns as a row for each lane, in halves.
type eightRows struct{ left, right [4]vector }

func rowsOf(columns ...vector) eightRows {
	return eightRows{transpose([4]vector(columns[:4])), transpose([4]vector(columns[4:]))}
}

func (r eightRows) storeFirstFour(to table) {
	for i := range r.left {
		set(to(i), apply(x86.VINSERTF128, operand.U8(1), low(r.right[i]), r.left[i]))
	}
}

func (r eightRows) storeLastFour(to table) {
	for i := range r.left {
		set(to(4+i), apply(x86.VPERM2F128, operand.U8(0x31), r.right[i], r.left[i]))
	}
}

func (r eightRows) store(to table) {
	r.storeFirstFour(to)
	r.storeLastFour(to)
}

func describePipers() {
	view := pointerArgument("v")
	layout, block, o, refused := view.follow("layout"), view.follow("mates.blocks"), view.follow("observers"), view.follow("refused")
	scale := func(name string) vector { return broadcast(layout.at(name)) }
	observers := func(field string, offset int) table {
		return func(i int) operand.Mem { return o.at(field).Offset(i*o.size() + offset) }
	}
	forEach(block, view.length("mates.blocks"), func() {
		x, y, perHalfDiagonal := load(block.at("x")), load(block.at("y")), mul(scale("perDiagonal"), float(2))
		side, length := sideOf(x), sqrt(square(x, y))
		set(block.at("side"), side)
		set(block.at("vectorX"), xor(mul(x, perHalfDiagonal), integer(1<<31)))
		set(block.at("vectorY"), xor(mul(y, perHalfDiagonal), integer(1<<31)))
		gate, outside := mul(length, side), greater(length, float(rules.float("GateEpsilon")))
		axisX, axisY := pick(outside, div(x, gate), float(1)), and(outside, div(y, gate))
		for i, rows := range transpose([4]vector{x, y, axisX, axisY}) {
			asm.VMOVUPS(low(rows), observers("x", 0)(i))
			asm.VEXTRACTF128(operand.U8(1), rows, observers("x", 0)(4+i))
		}
		rowsOf(
			mul(x, scale("perHalf")), mul(y, scale("perHalf")), side, squash(x, entities.float("fineScale")),
			mul(gate, perHalfDiagonal), squash(gate, earshot), axisX, axisY,
		).store(observers("self", 0))
		rowsOf(
			block.at("flag"), refused.offset(0), block.at("id"), scale("perPiper"),
			scale("size"), scale("crowd"), broadcast(argument("shareLeft")), broadcast(argument("time")),
		).store(observers("self", vectorBytes))
		o.advance(lanes)
		refused.advance(lanes)
	})
}

func locateRatEntities() {
	alignStack()
	view, headings := pointerArgument("v"), pointerArgument("headings")
	layout, block, rats := view.follow("layout"), view.follow("rats.blocks"), newRatCursor(ratsOf(view))
	half, perPiper := broadcast64(layout.at("Settings.Field.Half")), broadcast(layout.at("perPiper"))
	rats.forEach(func() {
		x := fromGate(rats.x(0), rats.x(1), half)
		set(block.at("x"), x)
		set(block.at("y"), fromGate(rats.y(0), rats.y(1), half))
		set(block.at("side"), sideOf(x))
		heading := indexed(headings.offset(0), spill(shiftLeft(rats.heading(), 4))).columns()
		set(block.at("vectorX"), heading[0])
		set(block.at("vectorY"), heading[1])
		set(block.at("flag"), pick(rats.leader(), float(0), float(-1)))
		set(block.at("id"), mul(toFloat(addInt(rats.leader(), integer(1))), perPiper))
		block.advance(1)
	})
}

func measureEntities(t, o pointer) {
	x, y, id := broadcast(o.at("x")), broadcast(o.at("y")), idOf(o)
	block, keys, hides := t.follow("blocks"), t.follow("keys"), broadcast(t.at("hidesObserver"))
	forEach(block, t.length("blocks"), func() {
		key, hidden := square(sub(block.at("x"), x), sub(block.at("y"), y)), and(equal(id, block.at("id")), hides)
		set(keys.offset(0), minUint(or(key, hidden), integer(entities.int("absent"))))
		keys.advance(lanes)
	})
}

func markEntities() {
	t, limit, count := pointerArgument("t"), broadcast(argument("limit")), zero64()
	marks, keys := t.follow("marks"), t.follow("keys")
	forEach(marks, t.length("marks"), func() {
		inside := signBits(greaterInt(limit, keys.offset(0)))
		asm.MOVB(inside.As8(), marks.offset(0))
		asm.POPCNTL(inside.As32(), inside.As32())
		asm.ADDQ(inside, count)
		keys.advance(lanes)
	})
	asm.MOVQ(count, result("count"))
}

func describeEntities() {
	alignStack()
	t, o, obs := pointerArgument("t"), pointerArgument("observers"), pointerArgument("obs")
	layout, first := t.follow("layout"), t.follow("keys")
	end := lea(first.index(load64(t.length("keys"))))
	forEach(o, length("observers"), func() {
		measureEntities(t, o)
		// Each of eight rows goes to the place of its rank or, if it does not fit, to
		// the start of the observation.
		block, keys := t.follow("blocks"), first.clone()
		forEach(block, t.length("blocks"), func() {
			key := load(keys.offset(0))
			rank := rankAmong(key, keys, first, end)
			fits := greaterInt(broadcast(t.at("filled")), rank)
			ifAny(fits, func() {
				places := spill(and(fits, addInt(shiftLeft(rank, 3), broadcast(t.at("offset")))))
				to := func(i int) operand.Mem { return obs.index(load32(lane(places, i))) }
				fitting, rows := signBits(fits), entityRows(layout, block, o, key)
				rows.storeFirstFour(to)
				asm.CMPQ(fitting, imm(1<<4))
				unless(asm.JLT, func() { rows.storeLastFour(to) })
			})
			keys.advance(lanes)
		})
		asm.LEAQ(obs.index(load64(layout.at("width"))), obs)
	})
}

// rankAmong counts, for each key of the vector at own, the keys from first to end that
// are less, or equal and earlier.
func rankAmong(key vector, own, first pointer, end operand.Op) vector {
	rank, other := zeros(), first.clone()
	countBelow := func(bound func(lane int) vector) {
		below := func(i int) vector { return greaterInt(bound(i), broadcast(lane(other.offset(0), i))) }
		for i := 0; i < lanes; i += 4 {
			set(rank, subInt(rank, addInt(addInt(below(i), below(i+1)), addInt(below(i+2), below(i+3)))))
		}
		other.advance(lanes)
	}
	countUpTo := func(stop operand.Op, bound vector) {
		asm.CMPQ(other, stop)
		unless(asm.JEQ, func() {
			repeat(asm.JNE, func() {
				countBelow(func(int) vector { return bound })
				asm.CMPQ(other, stop)
			})
		})
	}
	countUpTo(own, addInt(key, integer(1)))
	countBelow(func(i int) vector {
		return addInt(key, each(func(lane int) uint32 { return uint32(min(max(lane-i, 0), 1)) }))
	})
	countUpTo(end, key)
	return rank
}

// entityRows is table.describeOne.
func entityRows(layout, block, o pointer, key vector) eightRows {
	distance, f := sqrt(key), frameOf(o)
	shrink := div(float(1), add(distance, float(earshot)))
	x, y := mul(sub(block.at("x"), broadcast(o.at("x"))), shrink), mul(sub(block.at("y"), broadcast(o.at("y"))), shrink)
	vectorX, vectorY := block.at("vectorX"), block.at("vectorY")
	return rowsOf(
		dot(f.x, f.y, x, y), cross(f.x, f.y, x, y), mul(distance, broadcast(layout.at("perDiagonal"))), block.at("side"),
		dot(f.x, f.y, vectorX, vectorY), cross(f.x, f.y, vectorX, vectorY),
		xor(shiftLeft(equal(idOf(o), block.at("id")), 31), block.at("flag")), block.at("id"),
	)
}

// allowMoves is Field.Allows for the step of each move, four at a time.
func allowMoves() {
	const vecBytes = 16
	p, moves, allowed := pointerArgument("p"), pointerArgument("moves"), pointerArgument("allowed")
	field := func(path string) vector { return broadcast64(p.at(path)) }
	axisX, axisY, speed, fromX, fromY := field("axis.X"), field("axis.Y"), field("speed"), field("at.X"), field("at.Y")
	side, half := field("field.Side"), field("field.Half")
	for first := 0; first < entities.int("directions"); first += 4 {
		along, across := table(func(i int) operand.Mem { return moves.offset(vecBytes * (first + i)) }).vecs()
		x := add64(fromX, mul64(sub64(mul64(along, axisX), mul64(across, axisY)), speed))
		y := add64(fromY, mul64(add64(mul64(along, axisY), mul64(across, axisX)), speed))
		outside, blocked := obstacles(fromX, fromY, x, y, side, half)
		asm.MOVL(signBytes64(not(or(outside, blocked))), allowed.offset(first))
	}
}
