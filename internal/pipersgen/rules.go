package main

import "math"

// A kernel that passes over the rats has the swarm in DI, its columns in R8 to
// R11, and the index of the first of eight rats in CX.
const (
	ratCount   = "(swarm_x+8)(DI)"
	ratHeading = vector("0(R10)(CX*4)")
	ratLeader  = vector("0(R11)(CX*4)")
)

func ratX(half int) vector { return at("%d(R8)(CX*8)", 32*half) }
func ratY(half int) vector { return at("%d(R9)(CX*8)", 32*half) }

func loadColumns() {
	emit("MOVQ swarm_x(DI), R8")
	emit("MOVQ swarm_y(DI), R9")
	emit("MOVQ swarm_heading(DI), R10")
	emit("MOVQ swarm_leader(DI), R11")
}

func eachEightRats(body func()) {
	loadColumns()
	emit("XORL CX, CX")
	repeat("JLT", func() {
		body()
		emit("ADDQ $8, CX")
		emit("CMPQ CX, %s", ratCount)
	})
}

// leaveToGo puts the bits in BX into swarm.left, for the block so many after CX's.
func leaveToGo(block int, result string) {
	emit("MOVQ CX, AX")
	emit("SHRQ $3, AX")
	emit("ADDQ swarm_left(DI), AX")
	emit("MOVB BX, %d(AX)", block)
	emit("MOVB $1, %s(FP)", result)
}

// listen ranks the flutes in float32, and leaves the close calls to Go. The edge
// of earshot takes part as one more flute, whose label is zero.
func listen() {
	emit("MOVQ rats+0(FP), DI")
	emit("MOVB $0, left+41(FP)")
	heard, margin := zeros(), broadcast("margin+32(FP)")
	eachEightRats(func() {
		x, y := narrow(ratX(0), ratX(1)), narrow(ratY(0), ratY(1))
		first, second := load(float(earshot*earshot)), load(float(math.MaxFloat32))
		emit("MOVQ flutes_base+8(FP), SI")
		emit("MOVQ flutes_len+16(FP), DX")
		repeat("JNE", func() {
			wayX, wayY := sub(broadcast("flute_x(SI)"), x), sub(broadcast("flute_y(SI)"), y)
			square := mul(wayX, wayX)
			emit("VFMADD231PS %s, %[1]s, %s", wayY, square)
			key := rankKey(square, idMask, broadcast("flute_label(SI)"))
			set(second, minUint(second, maxUint(first, key)))
			set(first, minUint(first, key))
			emit("ADDQ $flute__size, SI")
			emit("DECQ DX")
		})
		label := and(first, integer(idMask))
		set(ratLeader, subInt(label, integer(1)))
		set(heard, or(heard, label))
		emit("VMOVMSKPS %s, BX", less(second, add(first, margin)))
		emit("TESTL BX, BX")
		unless("JEQ", func() { leaveToGo(0, "left+41") })
	})
	emit("VPTEST %s, %[1]s", heard)
	emit("SETNE heard+40(FP)")
}

// eachRoll gives eight rats at a time the random bits of which dice makes a roll.
func eachRoll(body func(random vector)) {
	const golden = 0x9e3779b9
	emit("MOVQ rats+0(FP), DI")
	emit("MOVL key+8(FP), AX")
	counter := addInt(fromRegister("AX"), each(func(i int) uint32 { return uint32(i) * golden }))
	eachEightRats(func() {
		h := mulInt(xor(counter, shiftRight(counter, 16)), integer(0x7feb352d))
		h = mulInt(xor(h, shiftRight(h, 15)), integer(0x846ca68b))
		body(shiftRight(h, 32-diceBits))
		set(counter, addInt(counter, integer(8*golden)))
	})
}

func roll(random vector, sides int64) vector {
	return shiftRight(mulInt(random, integer(sides)), diceBits)
}

func redraw() {
	eachRoll(func(random vector) { set(ratHeading, pick(ratLeader, ratHeading, roll(random, headings))) })
}

// wander's roll overflows, but only for the rats that do not turn.
func wander() {
	eachRoll(func(random vector) {
		turns := subInt(mulInt(random, integer(wanderOdds)), integer(1<<diceBits))
		set(ratHeading, pick(and(turns, ratLeader), roll(random, wanderOdds*headings), ratHeading))
	})
}

// walk works out the way to each rat's leader in its early stage, and moves the
// rats in its late one.
func walk() {
	emit("MOVQ rats+0(FP), DI")
	emit("MOVQ places_base+8(FP), SI")
	emit("MOVQ field+32(FP), DX")
	emit("LEAQ ·strides(SB), R12")
	emit("MOVB $0, left+40(FP)")
	side, fence := broadcast64("Field_Side(DX)"), broadcast64("Field_Half(DX)")
	loadColumns()
	ifLed := func(leaders vector, body func()) { ifAny(xor(leaders, integer(-1)), body) }
	var wayX, wayY, distance [2]vector

	pipeline(ratCount, func(handOver func(vector) vector) {
		ifLed(ratLeader, func() {
			for half := range 2 {
				x, y := points("16(SI)", ratLeader, half)
				x, y = sub64(x, ratX(half)), sub64(y, ratY(half))
				wayX[half], wayY[half] = handOver(x), handOver(y)
				distance[half] = handOver(op("VSQRTPD", square64(x, y)))
			}
		})
	}, func() {
		heading, leader := lane(ratHeading, -8), lane(ratLeader, -8)
		var stepX, stepY, toX, toY, awkward [2]vector
		for half := range 2 {
			stepX[half], stepY[half] = points("(R12)", heading, half)
		}
		ifLed(leader, func() {
			for half := range 2 {
				distance, free := load(distance[half]), op("VPMOVSXDQ", lane(leader, 4*half))
				speed := clearBits(less64(distance, double(trance)), double(walkSpeed))
				distance = max64(distance, double(trance))
				set(stepX[half], pick64(free, stepX[half], mul64(div64(wayX[half], distance), speed)))
				set(stepY[half], pick64(free, stepY[half], mul64(div64(wayY[half], distance), speed)))
			}
		})
		for half := range 2 {
			x, y := add64(stepX[half], ratX(half-2)), add64(stepY[half], ratY(half-2))
			// One of the terms is negative if the step meets a wall or the fence's line.
			nearFence := sub64(and(sub64(x, fence), double(math.Float64frombits(1<<63-1))), double(walkSpeed+1e-6))
			toX[half], toY[half], awkward[half] = x, y, or(or(or(x, y), sub64(side, max64(x, y))), nearFence)
		}
		emit("VTESTPD %s, %[1]s", or(awkward[0], awkward[1]))
		unless("JEQ", func() {
			for half, bits := range []string{"BX", "DX"} {
				set(toX[half], pick64(awkward[half], ratX(half-2), toX[half]))
				set(toY[half], pick64(awkward[half], ratY(half-2), toY[half]))
				emit("VMOVMSKPD %s, %s", awkward[half], bits)
			}
			emit("SHLL $4, DX")
			emit("ORL DX, BX")
			leaveToGo(-1, "left+40")
		})
		for half := range 2 {
			set(ratX(half-2), toX[half])
			set(ratY(half-2), toY[half])
		}
	})
}

// points looks up half of eight indexes in a table of Vec.
func points(base string, indexes vector, half int) (x, y vector) {
	rows := table(func(i int) vector {
		emit("MOVLQSX %s, AX", lane(indexes, 4*half+i))
		emit("ADDQ AX, AX")
		return at("%s(AX*8)", base)
	})
	even, odd := rows.pair(0, 2), rows.pair(1, 3)
	return op("VUNPCKLPD", odd, even), op("VUNPCKHPD", odd, even)
}
