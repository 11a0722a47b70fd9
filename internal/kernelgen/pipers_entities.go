package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

var absentKey = entities.int("absent")

func locateRatEntities() {
	alignStack()
	view, headings := pointerArgument("v"), pointerArgument("headings")
	layout, block, rats := view.follow("layout"), view.follow("rats.blocks"), newRatCursor(ratsOf(view))
	half, perPiper := broadcast64(layout.at("Settings.Field.Half")), broadcast(layout.at("perPiper"))
	rats.forEach(func() {
		x := fromGate(rats.x(0), rats.x(1), half)
		set(block.at("x"), x)
		set(block.at("y"), fromGate(rats.y(0), rats.y(1), half))
		set(block.at("side"), pick(greater(x, integer(0)), float(1), float(-1)))
		heading := indexed(headings.offset(0), spill(shiftLeft(rats.heading(), 4))).columns()
		set(block.at("vectorX"), heading[0])
		set(block.at("vectorY"), heading[1])
		set(block.at("flag"), pick(rats.leader(), float(0), float(-1)))
		set(block.at("id"), mul(toFloat(addInt(rats.leader(), integer(1))), perPiper))
		block.advance(1)
	})
}

func measureEntities() {
	t, o := pointerArgument("t"), pointerArgument("o")
	x, y, id := broadcast(o.at("x")), broadcast(o.at("y")), broadcast(o.at("id"))
	block, keys, hides := t.follow("blocks"), t.follow("keys"), broadcast(t.at("hidesObserver"))
	forEach(block, t.length("blocks"), func() {
		key, hidden := square(sub(block.at("x"), x), sub(block.at("y"), y)), and(equal(id, block.at("id")), hides)
		set(keys.offset(0), minUint(or(key, hidden), integer(absentKey)))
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

// describeEntities works out eight rows at a time, and sends each to the place of its
// rank. Those that do not fit go to the start of the observation.
func describeEntities() {
	alignStack()
	t, o, obs := pointerArgument("t"), pointerArgument("o"), pointerArgument("obs")
	block, keys, first := t.follow("blocks"), t.follow("keys"), t.follow("keys")
	end := lea(first.index(load64(t.length("keys"))))
	forEach(block, t.length("blocks"), func() {
		key := load(keys.offset(0))
		rank := rankAmong(key, keys, first, end)
		fits := greaterInt(broadcast(t.at("filled")), rank)
		ifAny(fits, func() {
			places := spill(and(fits, addInt(shiftLeft(rank, 3), broadcast(t.at("offset")))))
			columns := entityColumns(block, o, key)
			present := greaterInt(integer(absentKey), key)
			for i, column := range columns {
				columns[i] = and(column, present)
			}
			left, right := transpose([4]vector(columns[:4])), transpose([4]vector(columns[4:]))
			for i := range left {
				set(obs.index(load32(lane(places, i))), apply(x86.VINSERTF128, operand.U8(1), low(right[i]), left[i]))
				set(obs.index(load32(lane(places, 4+i))), apply(x86.VPERM2F128, operand.U8(0x31), right[i], left[i]))
			}
		})
		keys.advance(lanes)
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

// entityColumns is table.describeOne.
func entityColumns(block, o pointer, key vector) []vector {
	distance, f := sqrt(key), frameOf(o)
	shrink := div(float(1), add(distance, float(earshot)))
	x, y := mul(sub(block.at("x"), broadcast(o.at("x"))), shrink), mul(sub(block.at("y"), broadcast(o.at("y"))), shrink)
	vectorX, vectorY := block.at("vectorX"), block.at("vectorY")
	return []vector{
		dot(f.x, f.y, x, y), cross(f.x, f.y, x, y), mul(distance, broadcast(o.at("perDiagonal"))), block.at("side"),
		dot(f.x, f.y, vectorX, vectorY), cross(f.x, f.y, vectorX, vectorY),
		xor(shiftLeft(equal(broadcast(o.at("id")), block.at("id")), 31), block.at("flag")), block.at("id"),
	}
}
