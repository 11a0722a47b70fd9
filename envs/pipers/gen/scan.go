package main

import "math"

// nearRats holds a running nearRats for each lane.
type nearRats struct{ counts, cutOff, sumX, sumY, farthest, closest vector }

// sectors has a lane for each sector. The low bytes of counts are rats and mine.
type sectors struct{ counts, closest, farthest vector }

func scan() {
	emit("MOVQ view+0(FP), R8")
	emit("MOVQ survey_seats(R8), DX")
	emit("MOVQ obs_base+32(FP), DI")
	emit("MOVQ obs_len+40(FP), AX")
	emit("LEAQ (DI)(AX*4), R9")
	me := spill(zeros())
	repeat("JCS", func() {
		scanOne(me)
		set(me, addInt(me, integer(1)))
		emit("ADDQ $seat__size, DX")
		emit("ADDQ $%d, DI", rowBytes)
		emit("CMPQ DI, R9")
	})
}

// scanOne works on the seat in DX, and its row in DI.
func scanOne(me vector) {
	seat := func(name string) vector { return broadcast(at("seat_%s(DX)", name)) }
	cos, sin := float(0.9238795325112867), float(0.3826834323650898)
	axisX, axisY := seat("axisX"), seat("axisY")
	edgeX, edgeY := spill(dot(axisX, axisY, cos, sin)), spill(cross(cos, sin, axisX, axisY))
	seatX, seatY := seat("x"), seat("y")
	zero := zeros()
	near := nearRats{spill(zero), spill(zero), spill(zero), spill(zero), spill(zero), spill(zero)}
	all := sectors{zeros(), zeros(), zeros()}

	emit("MOVQ headings_base+8(FP), SI")
	emit("XORL R10, R10") // whether any rat is near
	eachBlock("survey_rats(R8)", "(survey_rats+8)(R8)", func() {
		x, y := sub(block("x"), seatX), sub(block("y"), seatY)
		distance2, leader := square(x, y), load(block("leader"))
		available := or(equal(leader, integer(-1)), equal(leader, me))
		key, inEarshot := rankKey(distance2, headingMask, "(SI)"), less(distance2, float(earshot*earshot))
		isNear := and(available, inEarshot)
		ifAny(isNear, func() {
			emit("INCL R10")
			near.add(isNear, x, y, distance2, key, cutOff(seatX, seatY, block("x"), block("y")))
		})
		u, v := dot(x, y, edgeX, edgeY), sub(mul(y, edgeX), mul(x, edgeY))
		octant := or(or(shiftLeft(shiftRight(v, 31), 2), shiftLeft(shiftRight(u, 31), 1)), shiftRight(sub(abs(u), abs(v)), 31))
		// A rat that is not loose gets an octant that no sector has.
		loose := clearBits(inEarshot, and(available, greater(block("x"), integer(0))))
		octant = and(loose, or(octant, integer(8)))
		all.add(spill(octant), spill(key), spill(or(and(equal(block("keeper"), me), integer(1<<8)), block("tag"))))
		emit("ADDQ $32, SI")
	})
	near.store()
	all.store(seat("axisX"), seat("axisY"))
}

func (n nearRats) add(isNear, x, y, distance2, key, cutOff vector) {
	right := and(isNear, greater(block("x"), integer(0)))
	set(n.cutOff, subInt(n.cutOff, and(right, cutOff)))
	set(n.counts, addInt(and(isNear, pick(right, integer(1), integer(1<<16))), n.counts))
	set(n.closest, maxUint(clearBits(key, right), n.closest))
	grid := func(v vector) vector {
		return and(right, toInt(add(mul(v, float(gridPerMetre)), float(gridMiddle+0.5))))
	}
	gridX, gridY := grid(x), grid(y)
	set(n.sumX, addInt(gridX, n.sumX))
	set(n.sumY, addInt(gridY, n.sumY))
	reach := and(right, toInt(mul(distance2, float(128))))
	set(n.farthest, maxUint(or(shiftLeft(or(shiftLeft(reach, gridBits), gridX), gridBits), gridY), n.farthest))
}

func (n nearRats) store() {
	sums, farthest, closest := zeros(), zeros(), zeros()
	emit("TESTL R10, R10")
	unless("JEQ", func() {
		addPairs := binary("VPHADDD")
		halves := addPairs(addPairs(n.counts, n.cutOff), addPairs(n.sumX, n.sumY))
		set(sums, addInt(halves, halfOp("VEXTRACTI128 $1,", halves)))
		set(farthest, reduce(n.farthest, maxUint))
		set(closest, reduce(n.closest, maxUint))
	})
	emit("VMOVUPS %s, seat_near(DX)", sums.low())
	emit("VPEXTRW $0, %s, seat_flock(DX)", sums.low())
	storeFirst("(seat_near+nearRats_farthest)(DX)", farthest)
	storeFirst("(seat_near+nearRats_closest)(DX)", closest)
}

// add takes eight rats in turn, and offers each to all the sectors at once.
func (s sectors) add(octants, keys, tags vector) {
	sectorOctants := load(constant([8]uint32{8, 9, 11, 10, 14, 15, 13, 12}))
	for rat := range 8 {
		inside := equal(broadcast(lane(octants, rat)), sectorOctants)
		tag := and(broadcast(lane(tags, rat)), inside)
		set(s.closest, maxUint(s.closest, clearBits(broadcast(lane(keys, rat)), inside)))
		set(s.farthest, maxUint(s.farthest, tag))
		set(s.counts, op("VPADDUSB", tag, s.counts))
	}
}

func (s sectors) store(axisX, axisY vector) {
	rats, mine := and(s.counts, integer(0xff)), shiftRight(lowWord(s.counts), 8)
	storeFirst("seat_loose(DX)", reduce(or(rats, shiftLeft(mine, 16)), addInt))

	empty, feature := equal(rats, integer(0)), 0
	put := func(v vector) {
		set(at("%d(DI)", summaryBytes+32*feature), clearBits(empty, v))
		feature++
	}
	put(softCount(rats))
	put(softCount(mine))
	key := xor(s.closest, integer(-1))
	put(div(float(earshot), keyDistance(key)))
	x, y := frame{axisX, axisY}.turn(direction(key))
	const d = math.Sqrt2 / 2
	cosines := [8]float32{1, d, 0, -d, -1, -d, 0, d}
	middleX := each(func(k int) uint32 { return math.Float32bits(cosines[k]) })
	middleY := each(func(k int) uint32 { return math.Float32bits(cosines[(k+6)%8]) })
	put(dot(x, y, middleX, middleY))
	put(sub(mul(y, middleX), mul(x, middleY)))
	put(mul(toFloat(highWord(s.farthest)), float(1.0/tagUnits)))
}

type frame struct{ x, y vector }

func (f frame) turn(x, y vector) (along, across vector) {
	return dot(x, y, f.x, f.y), sub(mul(y, f.x), mul(x, f.y))
}

func keyDistance(key vector) vector { return root(and(key, integer(^headingMask))) }

func direction(key vector) (x, y vector) {
	wave := func(t vector) vector { return mul(t, sub(float(1.5), mul(mul(t, t), float(0.5)))) }
	quarters := sub(float(2), mul(toFloat(and(key, integer(headingMask))), float(1.0/90)))
	t := sub(abs(quarters), float(1))
	return xor(wave(sub(float(1), abs(t))), and(quarters, integer(1<<31))), wave(t)
}

func softCount(n vector) vector {
	return mul(toFloat(subInt(toFloat(addInt(n, integer(1))), float(1))), float(math.Ln2/2/(1<<23)))
}
