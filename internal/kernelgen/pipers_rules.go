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
	rats, step := newRatCursor(pointerArgument("rats")), rules.int("hashStep")
	counter := addInt(fromRegister(load32(argument("key"))), each(func(i int) uint32 { return uint32(i * step) }))
	rats.forEach(func() {
		h := mulInt(xor(counter, shiftRight(counter, 16)), integer(rules.int("hashFactor1")))
		h = mulInt(xor(h, shiftRight(h, 15)), integer(rules.int("hashFactor2")))
		body(rats, shiftRight(h, 32-rollBits))
		set(counter, addInt(counter, integer(lanes*step)))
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

// walk finds the offset to each rat's leader in its early stage, and moves the
// rats in its late one.
func walk() {
	alignStack()
	walkSpeed, stillRadius := rules.float("WalkSpeed"), rules.float("StillRadius")
	e := pointerArgument("e")
	rats, places, field := newRatCursor(e.into("rats")), e.follow("places"), e.follow("rules").into("Settings.Field")
	steps := operand.Mem{Base: lea(operand.NewDataAddr(operand.Symbol{Name: "·strides"}, 0))}
	asm.MOVB(operand.U8(0), result("deferred"))
	side, fence := broadcast64(field.at("Side")), broadcast64(field.at("Half"))
	var dx, dy, distance [2]vector

	pipeline(rats.index, rats.count(), func(handOver func(vector) operand.Mem) {
		ifAny(not(rats.leader()), func() {
			for half := range 2 {
				x, y := lookUpVec(places.offset(places.size()), rats.leader(), half)
				x, y = sub64(x, rats.x(half)), sub64(y, rats.y(half))
				dx[half], dy[half] = handOver(x), handOver(y)
				distance[half] = handOver(apply(x86.VSQRTPD, square64(x, y)))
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
				distance, free := load(distance[half]), apply(x86.VPMOVSXDQ, lane(leader, 4*half))
				speed := clearBits(less64(distance, double(stillRadius)), double(walkSpeed))
				distance = max64(distance, double(stillRadius))
				set(stepX[half], pick64(free, stepX[half], mul64(div64(dx[half], distance), speed)))
				set(stepY[half], pick64(free, stepY[half], mul64(div64(dy[half], distance), speed)))
			}
		})
		for half := range 2 {
			x, y := add64(stepX[half], rats.x(half-2)), add64(stepY[half], rats.y(half-2))
			// One of the terms is negative if the step meets a wall or the fence's line.
			nearFence := sub64(and(sub64(x, fence), double(math.Float64frombits(1<<63-1))), double(walkSpeed+1e-6))
			toX[half], toY[half], bounces[half] = x, y, or(or(or(x, y), sub64(side, max64(x, y))), nearFence)
		}
		either := or(bounces[0], bounces[1])
		asm.VTESTPD(either, either)
		unless(asm.JEQ, func() {
			var bits [2]reg.GPVirtual
			for half := range 2 {
				set(toX[half], pick64(bounces[half], rats.x(half-2), toX[half]))
				set(toY[half], pick64(bounces[half], rats.y(half-2), toY[half]))
				bits[half] = signBits64(bounces[half])
			}
			asm.SHLL(operand.U8(4), bits[1].As32())
			asm.ORL(bits[1].As32(), bits[0].As32())
			rats.deferToGo(bits[0], -1)
		})
		for half := range 2 {
			set(rats.x(half-2), toX[half])
			set(rats.y(half-2), toY[half])
		}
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
