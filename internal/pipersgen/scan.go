package main

import "math"

// nearSums holds a running total of near rats in each lane.
type nearSums struct{ counts, cutOff, sumX, sumY, farthest, closest vector }

// nearRats is their grand total. The first four lanes of sums are its first row.
type nearRats struct{ sums, farthest, closest vector }

// sectors has a lane for each sector. The low bytes of counts are rats and mine.
type sectors struct{ counts, closest, farthest vector }

func sectorFeature(i int) vector { return at("%d(DI)", summaryBytes+32*i) }

func seat(name string) vector { return broadcast(at("seat_%s(DX)", name)) }

// scan describes the sectors in a pass of its own, where the pipers' long chains
// of results overlap. Until then the sums wait in the features' place.
func scan() {
	emit("MOVQ view+0(FP), R8")
	emit("MOVQ headings_base+8(FP), SI")
	emit("MOVQ survey_nearBlocks(R8), R11")
	emit("MOVQ obs_base+32(FP), R10")
	emit("MOVQ obs_len+40(FP), AX")
	emit("LEAQ (R10)(AX*4), R9")
	me, sums := spill(zeros()), sectors{sectorFeature(0), sectorFeature(1), sectorFeature(2)}
	eachRow(func() {
		scanOne(me, sums)
		set(me, addInt(me, integer(1)))
	})
	eachRow(sums.describe)
}

// eachRow loops with DX over the seats, and with DI over their rows.
func eachRow(body func()) {
	emit("MOVQ survey_seats(R8), DX")
	emit("MOVQ R10, DI")
	repeat("JCS", func() {
		body()
		emit("ADDQ $seat__size, DX")
		emit("ADDQ $%d, DI", rowBytes)
		emit("CMPQ DI, R9")
	})
}

func scanOne(me vector, sums sectors) {
	cos, sin := float(0.9238795325112867), float(0.3826834323650898)
	axisX, axisY := seat("axisX"), seat("axisY")
	edgeX, edgeY := spill(dot(axisX, axisY, cos, sin)), spill(cross(cos, sin, axisX, axisY))
	seatX, seatY := seat("x"), seat("y")
	// look measures the block in BX, whose first rat is CX.
	look := func() (r sighting) {
		r.x, r.y = sub(block("x"), seatX), sub(block("y"), seatY)
		r.distance2 = square(r.x, r.y)
		leader := load(block("leader"))
		r.available = or(equal(leader, integer(-1)), equal(leader, me))
		r.key, r.inEarshot = rankKey(r.distance2, headingMask, "(SI)(CX*4)"), less(r.distance2, float(earshot*earshot))
		r.near = and(r.available, r.inEarshot)
		return r
	}

	all := sectors{zeros(), zeros(), zeros()}
	var octants, keys, tags vector
	emit("XORL R12, R12")
	emit("MOVQ survey_rats(R8), BX")
	pipeline("headings_len+16(FP)", func(handOver func(vector) vector) {
		r := look()
		// The list at R11 grows by one if any rat is near. R12 is its length.
		emit("MOVL CX, (R11)(R12*4)")
		emit("VMOVMSKPS %s, AX", r.near)
		emit("NEGL AX")
		emit("ADCQ $0, R12")
		u, v := frame{edgeX, edgeY}.turn(r.x, r.y)
		octant := pick(v, pick(u, integer(14), integer(12)), pick(u, integer(10), integer(8)))
		octant = subInt(octant, less(abs(u), abs(v)))
		// A rat that is not loose gets zero, which is no sector's octant.
		loose := clearBits(r.inEarshot, and(r.available, greater(block("x"), integer(0))))
		octants, keys = handOver(and(loose, octant)), handOver(r.key)
		tags = handOver(or(and(equal(block("keeper"), me), integer(1<<8)), block("tag")))
		emit("ADDQ $ratBlock__size, BX")
	}, func() { all.add(octants, keys, tags) })
	set(sums.counts, all.counts)
	set(sums.closest, all.closest)
	set(sums.farthest, all.farthest)

	nearRats{zeros(), zeros(), zeros()}.store()
	emit("TESTL R12, R12")
	unless("JEQ", func() {
		near := nearSums{zeros(), zeros(), zeros(), zeros(), spill(zeros()), spill(zeros())}
		repeat("JNE", func() {
			emit("MOVL -4(R11)(R12*4), CX")
			emit("IMUL3Q $(ratBlock__size/8), CX, BX")
			emit("ADDQ survey_rats(R8), BX")
			near.add(look(), cutOff(seatX, seatY, block("x"), block("y")))
			emit("DECL R12")
		})
		near.total().store()
	})
}

// sighting is eight rats as one piper sees them.
type sighting struct{ x, y, distance2, key, available, inEarshot, near vector }

func (n nearSums) add(r sighting, cutOff vector) {
	right := and(r.near, greater(block("x"), integer(0)))
	set(n.cutOff, subInt(n.cutOff, and(right, cutOff)))
	set(n.counts, addInt(and(r.near, pick(right, integer(1), integer(1<<16))), n.counts))
	set(n.closest, maxUint(clearBits(r.key, right), n.closest))
	grid := func(v vector) vector {
		return and(right, toInt(add(mul(v, float(gridPerMetre)), float(gridMiddle+0.5))))
	}
	gridX, gridY := grid(r.x), grid(r.y)
	set(n.sumX, addInt(gridX, n.sumX))
	set(n.sumY, addInt(gridY, n.sumY))
	reach := and(right, toInt(mul(r.distance2, float(128))))
	set(n.farthest, maxUint(or(or(shiftLeft(reach, 2*gridBits), gridY), shiftLeft(gridX, gridBits)), n.farthest))
}

func (n nearSums) total() nearRats {
	return nearRats{sumFour([4]vector{n.counts, n.cutOff, n.sumX, n.sumY}), reduce(n.farthest, maxUint), reduce(n.closest, maxUint)}
}

func (n nearRats) store() {
	emit("VMOVUPS %s, seat_near(DX)", n.sums.low())
	emit("VPEXTRW $0, %s, seat_flock(DX)", n.sums.low())
	storeFirst("(seat_near+nearRats_farthest)(DX)", n.farthest)
	storeFirst("(seat_near+nearRats_closest)(DX)", n.closest)
}

// add takes eight rats in turn, and offers each to all the sectors at once.
func (s sectors) add(octants, keys, tags vector) {
	sectorOctants := load(constant([8]uint32{8, 9, 11, 10, 14, 15, 13, 12}))
	offer := func(rat int) {
		inside := equal(broadcast(lane(octants, rat)), sectorOctants)
		tag := and(broadcast(lane(tags, rat)), inside)
		set(s.closest, maxUint(s.closest, clearBits(broadcast(lane(keys, rat)), inside)))
		set(s.farthest, maxUint(s.farthest, tag))
		set(s.counts, op("VPADDUSB", tag, s.counts))
	}
	for rat := range 4 {
		offer(rat)
	}
	// The last block may be half padding.
	emit("LEAQ -4(CX), AX")
	emit("CMPQ AX, rats+56(FP)")
	unless("JGE", func() {
		for rat := 4; rat < 8; rat++ {
			offer(rat)
		}
	})
}

func (s sectors) describe() {
	key := xor(s.closest, integer(-1))
	distance := keyDistance(key)
	x, y := direction(key)
	farthest := toFloat(highWord(s.farthest))
	rats, mine := and(s.counts, integer(0xff)), shiftRight(lowWord(s.counts), 8)
	storeFirst("seat_loose(DX)", reduce(or(rats, shiftLeft(mine, 16)), addInt))

	empty, feature := equal(rats, integer(0)), 0
	put := func(v vector) {
		set(sectorFeature(feature), clearBits(empty, v))
		feature++
	}
	put(softCount(rats))
	put(softCount(mine))
	put(div(float(earshot), distance))
	x, y = frame{seat("axisX"), seat("axisY")}.turn(x, y)
	const d = math.Sqrt2 / 2
	cosines := [8]float32{1, d, 0, -d, -1, -d, 0, d}
	middleX := each(func(k int) uint32 { return math.Float32bits(cosines[k]) })
	middleY := each(func(k int) uint32 { return math.Float32bits(cosines[(k+6)%8]) })
	put(dot(x, y, middleX, middleY))
	put(sub(mul(y, middleX), mul(x, middleY)))
	put(mul(farthest, float(1.0/tagUnits)))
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
