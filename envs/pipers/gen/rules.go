package main

import "math"

// eachEightRats loops with CX as the first rat's index. It needs the swarm in
// DI, and puts its columns in R8 to R11.
func eachEightRats(body func()) {
	emit("MOVQ swarm_x(DI), R8")
	emit("MOVQ swarm_y(DI), R9")
	emit("MOVQ swarm_heading(DI), R10")
	emit("MOVQ swarm_leader(DI), R11")
	emit("XORL CX, CX")
	repeat("JLT", func() {
		body()
		emit("ADDQ $8, CX")
		emit("CMPQ CX, (swarm_x+8)(DI)")
	})
}

const ratHeading, ratLeader = vector("0(R10)(CX*4)"), vector("0(R11)(CX*4)")

func ratX(half int) vector { return at("%d(R8)(CX*8)", 32*half) }
func ratY(half int) vector { return at("%d(R9)(CX*8)", 32*half) }

func listen() {
	emit("MOVQ rats+0(FP), DI")
	heard, doubt := zeros(), zeros()
	eachEightRats(func() {
		// beaten is the square that the best one replaced.
		var best, beaten, leader [2]vector
		for half := range 2 {
			best[half], beaten[half], leader[half] = load(double(earshot*earshot)), load(double(math.MaxFloat64)), load(integer(-1))
		}
		emit("MOVQ flutes_base+8(FP), SI")
		emit("MOVQ flutes_len+16(FP), DX")
		emit("TESTQ DX, DX")
		unless("JEQ", func() {
			repeat("JNE", func() {
				x, y, id := broadcast64("flute_at(SI)"), broadcast64("(flute_at+8)(SI)"), broadcast64("flute_id(SI)")
				for half := range 2 {
					square := square64(sub64(x, ratX(half)), sub64(y, ratY(half)))
					nearer := less64(square, best[half])
					set(beaten[half], pick64(nearer, best[half], beaten[half]))
					set(leader[half], pick64(nearer, id, leader[half]))
					set(best[half], min64(square, best[half]))
				}
				emit("ADDQ $flute__size, SI")
				emit("DECQ DX")
			})
		})
		for half := range 2 {
			set(doubt, or(doubt, sub64(beaten[half], mul64(best[half], double(1+0x1p-49)))))
		}
		leaders := op("VPERMQ $0xd8,", op("VSHUFPS $0x88,", leader[1], leader[0]))
		set(ratLeader, leaders)
		set(heard, or(heard, xor(leaders, integer(-1))))
	})
	emit("VTESTPS %s, %[1]s", heard)
	emit("SETNE heard+32(FP)")
	emit("VTESTPD %s, %[1]s", doubt)
	emit("SETNE doubt+33(FP)")
}

func redraw() {
	const golden = 0x9e3779b9
	emit("MOVQ rats+0(FP), DI")
	emit("MOVL key+8(FP), AX")
	counter := addInt(fromRegister("AX"), each(func(i int) uint32 { return uint32(i) * golden }))
	eachEightRats(func() {
		h := mulInt(xor(counter, shiftRight(counter, 16)), integer(0x7feb352d))
		h = mulInt(xor(h, shiftRight(h, 15)), integer(0x846ca68b))
		set(ratHeading, pick(ratLeader, ratHeading, shiftRight(mulInt(shiftRight(h, 9), integer(headings)), 23)))
		set(counter, addInt(counter, integer(8*golden)))
	})
}

func walk() {
	emit("MOVQ rats+0(FP), DI")
	emit("MOVQ pipers_base+8(FP), SI")
	emit("MOVQ field+32(FP), DX")
	side, fence, piperSize := broadcast64("Field_Side(DX)"), broadcast64("Field_Half(DX)"), sizeOf("piper")
	emit("LEAQ ·strides(SB), R12")
	emit("MOVQ swarm_unmoved(DI), R14")
	emit("MOVB $0, unmoved+40(FP)")
	eachEightRats(func() {
		var stepX, stepY [2]vector
		strides := indexed("(R12)", spill(shiftLeft(ratHeading, 4)))
		for half := range 2 {
			stepX[half], stepY[half] = strides.points(4 * half)
		}
		ifAny(xor(ratLeader, integer(-1)), func() {
			pipers := indexed("piper_At(SI)", spill(mulInt(maxInt(ratLeader, integer(0)), piperSize)))
			for half := range 2 {
				x, y := pipers.points(4 * half)
				x, y = sub64(x, ratX(half)), sub64(y, ratY(half))
				distance := op("VSQRTPD", square64(x, y))
				still, free := less64(distance, double(trance)), op("VPMOVSXDQ", lane(ratLeader, 4*half))
				set(stepX[half], pick64(free, stepX[half], clearBits(still, mul64(div64(x, distance), double(walkSpeed)))))
				set(stepY[half], pick64(free, stepY[half], clearBits(still, mul64(div64(y, distance), double(walkSpeed)))))
			}
		})
		for half, bits := range []string{"BX", "DX"} {
			x, y := load(ratX(half)), load(ratY(half))
			toX, toY := add64(x, stepX[half]), add64(y, stepY[half])
			// Each term is negative if the step meets a wall or the fence's line.
			sameSide := sub64(mul64(sub64(x, fence), sub64(toX, fence)), double(0x1p-500))
			awkward := or(or(toX, toY), or(sub64(side, max64(toX, toY)), sameSide))
			set(ratX(half), pick64(awkward, x, toX))
			set(ratY(half), pick64(awkward, y, toY))
			emit("VMOVMSKPD %s, %s", awkward, bits)
		}
		emit("SHLL $4, DX")
		emit("ORL DX, BX")
		emit("MOVB BX, (R14)")
		unless("JEQ", func() { emit("MOVB $1, unmoved+40(FP)") })
		emit("INCQ R14")
	})
}
