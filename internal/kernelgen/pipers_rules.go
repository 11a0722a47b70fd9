package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

var (
	earshot = rules.float("Earshot")
	idMask  = rules.int("IDLimit") - 1
)

// ratCursor passes over the rats' columns, a vector at a time.
type ratCursor struct {
	columns, xs, ys, headings, leaders pointer
	// index is that of the vector's first rat.
	index reg.GPVirtual
}

func newRatCursor(c pointer) ratCursor {
	return ratCursor{c, c.follow("x"), c.follow("y"), c.follow("heading"), c.follow("leader"), asm.GP64()}
}

// A vector holds only four places, so x and y take the half of the eight rats.
func (r ratCursor) x(half int) vector    { return r.xs.index(r.index).Offset(vectorBytes * half) }
func (r ratCursor) y(half int) vector    { return r.ys.index(r.index).Offset(vectorBytes * half) }
func (r ratCursor) heading() operand.Mem { return r.headings.index(r.index) }
func (r ratCursor) leader() operand.Mem  { return r.leaders.index(r.index) }
func (r ratCursor) count() operand.Mem   { return r.columns.length("x") }

// fromGate takes half the field's side from eight coordinates, and rounds them to float32.
func fromGate(first, second, half vector) vector {
	return narrow(sub64(first, half), sub64(second, half))
}

// squash is arith.Squash.
func squash(x vector, scale float64) vector { return div(x, add(abs(x), float(scale))) }

// cutOff is arith.CutOff.
func cutOff(piperX, piperY, x, y vector) vector {
	return and(less(piperX, integer(0)), greater(abs(cross(x, y, piperX, piperY)), sub(x, piperX)))
}

func (r ratCursor) forEach(body func()) {
	asm.XORL(r.index.As32(), r.index.As32())
	repeat(asm.JLT, func() {
		body()
		asm.ADDQ(imm(lanes), r.index)
		asm.CMPQ(r.index, r.count())
	})
}

// deferToGo marks rats for the portable code, so many vectors after the cursor.
func (r ratCursor) deferToGo(bits reg.GPVirtual, vectors int) {
	at := load64(r.index)
	asm.SHRQ(operand.U8(3), at)
	asm.ADDQ(r.columns.at("deferred"), at)
	asm.MOVB(bits.As8(), operand.Mem{Base: at, Disp: vectors})
	asm.MOVB(operand.U8(1), result("deferred"))
}

func rankKey(square vector, labelMask int, label vector) vector {
	return or(and(square, integer(^labelMask)), label)
}

// keepTwoLeast updates the least and the second least key.
func keepTwoLeast(first, second, key vector) {
	set(second, minUint(second, maxUint(first, key)))
	set(first, minUint(first, key))
}

// listen ranks the playing pipers in float32, and defers the near ties. The edge
// of earshot takes part as one more piper, whose label is zero.
func listen() {
	rats := newRatCursor(pointerArgument("rats"))
	asm.MOVB(operand.U8(0), result("deferred"))
	heard, margin := zeros(), broadcast(argument("margin"))
	rats.forEach(func() {
		x, y := narrow(rats.x(0), rats.x(1)), narrow(rats.y(0), rats.y(1))
		first, second := load(float(earshot*earshot)), load(float(math.MaxFloat32))
		piper := pointerArgument("playing")
		forEach(piper, length("playing"), func() {
			dx, dy := sub(broadcast(piper.at("x")), x), sub(broadcast(piper.at("y")), y)
			square := mul(dx, dx)
			asm.VFMADD231PS(dy, dy, square)
			keepTwoLeast(first, second, rankKey(square, idMask, broadcast(piper.at("label"))))
		})
		label := and(first, integer(idMask))
		set(rats.leader(), subInt(label, integer(1)))
		set(heard, or(heard, label))
		ties := signBits(less(second, add(first, margin)))
		asm.TESTL(ties.As32(), ties.As32())
		unless(asm.JEQ, func() { rats.deferToGo(ties, 0) })
	})
	asm.VPTEST(heard, heard)
	asm.SETNE(result("heard"))
}

var headings, rollBits = rules.int("Headings"), rules.int("rollBits")

// eachRoll gives the body the random bits of each vector of rats.
func eachRoll(body func(rats ratCursor, random vector)) {
	rats, key := newRatCursor(pointerArgument("rats")), broadcast(argument("key"))
	ids := rats.columns.follow("id")
	rats.forEach(func() {
		h := addInt(mulInt(ids.index(rats.index), integer(rules.int("hashStep"))), key)
		h = mulInt(xor(h, shiftRight(h, 16)), integer(rules.int("hashFactor1")))
		h = mulInt(xor(h, shiftRight(h, 15)), integer(rules.int("hashFactor2")))
		body(rats, shiftRight(h, 32-rollBits))
	})
}

func roll(random vector, sides int) vector {
	return shiftRight(mulInt(random, integer(sides)), rollBits)
}

func redraw() {
	eachRoll(func(rats ratCursor, random vector) {
		set(rats.heading(), pick(rats.leader(), rats.heading(), roll(random, headings)))
	})
}

// wander's roll overflows, but only for the rats that do not turn.
func wander() {
	odds := rules.int("wanderOdds")
	eachRoll(func(rats ratCursor, random vector) {
		turns := subInt(mulInt(random, integer(odds)), integer(1<<rollBits))
		set(rats.heading(), pick(and(turns, rats.leader()), roll(random, odds*headings), rats.heading()))
	})
}

// walk finds the step towards each rat's leader in its early stage, and moves the
// rats in its late one.
func walk() {
	alignStack()
	walkSpeed, stillRadius := rules.float("WalkSpeed"), rules.float("StillRadius")
	e := pointerArgument("e")
	rats, places, field := newRatCursor(e.into("rats")), e.follow("places"), e.follow("rules").into("Settings.Field")
	steps := strides()
	asm.MOVB(operand.U8(0), result("deferred"))
	side, fence := broadcast64(field.at("Side")), broadcast64(field.at("Half"))
	var towardX, towardY [2]vector

	pipeline(rats.index, rats.count(), func(handOver func(vector) vector) {
		ifAny(not(rats.leader()), func() {
			for half := range 2 {
				x, y := lookUpVec(places.offset(places.size()), rats.leader(), half)
				x, y = sub64(x, rats.x(half)), sub64(y, rats.y(half))
				distance := apply(x86.VSQRTPD, square64(x, y))
				speed := clearBits(less64(distance, double(stillRadius)), double(walkSpeed))
				distance = max64(distance, double(stillRadius))
				towardX[half], towardY[half] = handOver(mul64(div64(x, distance), speed)), handOver(mul64(div64(y, distance), speed))
			}
		})
	}, func() {
		heading, leader := lane(rats.heading(), -lanes), lane(rats.leader(), -lanes)
		var stepX, stepY, toX, toY, bounces [2]vector
		for half := range 2 {
			stepX[half], stepY[half] = lookUpVec(steps, heading, half)
		}
		ifAny(not(leader), func() {
			for half := range 2 {
				free := apply(x86.VPMOVSXDQ, lane(leader, 4*half))
				set(stepX[half], pick64(free, stepX[half], towardX[half]))
				set(stepY[half], pick64(free, stepY[half], towardY[half]))
			}
		})
		for half := range 2 {
			x, y := add64(stepX[half], rats.x(half-2)), add64(stepY[half], rats.y(half-2))
			// One of the terms is negative if the step meets a wall or the fence's line.
			nearFence := sub64(abs64(sub64(x, fence)), double(walkSpeed+1e-6))
			toX[half], toY[half], bounces[half] = x, y, or(or(or(x, y), sub64(side, max64(x, y))), nearFence)
		}
		either := or(bounces[0], bounces[1])
		asm.VTESTPD(either, either)
		unless(asm.JEQ, func() {
			var bits [2]reg.GPVirtual
			var acrossX, acrossY [2]vector
			for half := range 2 {
				m := mirrored(rats.x(half-2), rats.y(half-2), stepX[half], stepY[half], side, fence)
				set(toX[half], pick64(m.unsure, rats.x(half-2), m.x))
				set(toY[half], pick64(m.unsure, rats.y(half-2), m.y))
				acrossX[half], acrossY[half] = spill(clearBits(m.unsure, m.acrossX)), spill(clearBits(m.unsure, m.acrossY))
				bits[half] = signBits64(m.unsure)
			}
			turned := mirroredHeading(heading, highWords(acrossX[0], acrossX[1]), headings)
			set(heading, mirroredHeading(turned, highWords(acrossY[0], acrossY[1]), headings/2))
			asm.SHLL(operand.U8(4), bits[1].As32())
			asm.ORL(bits[1].As32(), bits[0].As32())
			unless(asm.JEQ, func() { rats.deferToGo(bits[0], -1) })
		})
		for half := range 2 {
			set(rats.x(half-2), toX[half])
			set(rats.y(half-2), toY[half])
		}
	})
}

// mirroredSteps are those of four rats, with masks of the axes on which they were mirrored.
type mirroredSteps struct{ x, y, acrossX, acrossY, unsure vector }

// mirrored is Field.bounce. It is unsure of a step by the gate, or one that ends on the fence.
func mirrored(x, y, stepX, stepY, side, fence vector) (m mirroredSteps) {
	mirror := func(from, step, wall vector) vector { return sub64(wall, sub64(step, sub64(wall, from))) }
	atWalls := func(from, step vector) (to, outside vector) {
		to = add64(step, from)
		beyond := less64(side, to)
		outside = or(beyond, less64(to, double(0)))
		return pick64(outside, mirror(from, step, and(beyond, side)), to), outside
	}
	m.y, m.acrossY = atWalls(y, stepY)
	m.y, m.acrossY = spill(m.y), spill(m.acrossY)
	m.x, m.acrossX = atWalls(x, stepX)
	// This is positive if a place lies in the half that the rat comes from.
	atHome := func(to vector) vector { return mul64(sub64(to, fence), sub64(x, fence)) }
	crosses := less64(atHome(m.x), double(0))
	m.x, m.acrossX = pick64(crosses, mirror(x, stepX, fence), m.x), or(m.acrossX, crosses)
	reach := rules.float("WalkSpeed") + 1e-6
	byGate := and(less64(abs64(sub64(x, fence)), double(reach)), less64(abs64(sub64(y, fence)), double(rules.float("GateRadius")+reach)))
	m.unsure = or(byGate, atMost64(atHome(m.x), double(0)))
	return m
}

// mirroredHeading takes a heading from an angle where the mask is set, modulo a full turn.
func mirroredHeading(heading, mask vector, angle int) vector {
	turned := subInt(integer(angle%headings), heading)
	return pick(mask, addInt(turned, and(shiftSigned(turned, 31), integer(headings))), heading)
}

func strides() operand.Mem {
	return operand.Mem{Base: lea(operand.NewDataAddr(operand.Symbol{Name: "·strides"}, 0))}
}

func markActive() {
	e := pointerArgument("e")
	rats, marks, half := newRatCursor(e.into("rats")), e.follow("active"), broadcast64(e.follow("rules").at("Settings.Field.Half"))
	reach, inner, earshotSquared := broadcast(argument("reach")), broadcast(argument("inner")), broadcast(argument("earshotSquared"))
	halfway, steps := broadcast64(argument("halfway")), strides()
	rats.forEach(func() {
		var middleX, middleY [2]vector
		for i := range 2 {
			stepX, stepY := lookUpVec(steps, rats.heading(), i)
			middleX[i], middleY[i] = add64(mul64(stepX, halfway), rats.x(i)), add64(mul64(stepY, halfway), rats.y(i))
		}
		x, y := fromGate(middleX[0], middleX[1], half), fromGate(middleY[0], middleY[1], half)
		active := or(less(abs(x), reach), or(less(inner, abs(x)), less(inner, abs(y))))
		asm.CMPQ(e.length("playing"), imm(0))
		unless(asm.JEQ, func() {
			piper := e.follow("playing")
			forEach(piper, e.length("playing"), func() {
				set(active, or(active, less(square(sub(broadcast(piper.at("x")), x), sub(broadcast(piper.at("y")), y)), earshotSquared)))
			})
		})
		asm.MOVB(signBits(active).As8(), marks.offset(0))
		marks.advance(1)
	})
}

func drift() {
	rats, steps := newRatCursor(pointerArgument("rats")), strides()
	rats.forEach(func() {
		var x, y, stepX, stepY [2]vector
		for half := range 2 {
			stepX[half], stepY[half] = lookUpVec(steps, rats.heading(), half)
			x[half], y[half] = load(rats.x(half)), load(rats.y(half))
		}
		ticks := load64(argument("ticks"))
		repeat(asm.JNE, func() {
			for half := range 2 {
				set(x[half], add64(x[half], stepX[half]))
				set(y[half], add64(y[half], stepY[half]))
			}
			asm.DECQ(ticks)
		})
		for half := range 2 {
			set(rats.x(half), x[half])
			set(rats.y(half), y[half])
		}
		set(rats.leader(), integer(-1))
	})
}

// lookUpVec looks up half of eight indexes in an array of Vec.
func lookUpVec(array, indexes operand.Mem, half int) (x, y vector) {
	return table(func(i int) operand.Mem {
		index := asm.GP64()
		asm.MOVLQSX(lane(indexes, 4*half+i), index)
		asm.ADDQ(index, index)
		return array.Idx(index, 8)
	}).vecs()
}

// vecs loads four rows that are each a Vec.
func (t table) vecs() (x, y vector) {
	even, odd := t.pair(0, 2), t.pair(1, 3)
	return zipLow64(even, odd), zipHigh64(even, odd)
}
