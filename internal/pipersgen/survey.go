package main

// block addresses a column of the ratBlock in BX.
func block(column string) vector { return at("ratBlock_%s(BX)", column) }

// eachBlock loops with BX over the blocks, given where their address and count are.
func eachBlock(first, count string, body func()) {
	emit("MOVQ %s, BX", first)
	emit("MOVQ %s, CX", count)
	repeat("JNE", func() {
		body()
		emit("ADDQ $ratBlock__size, BX")
		emit("DECQ CX")
	})
}

// eachSeat loops with DX over the seats, and gives the body each one's id.
func eachSeat(first, count string, body func(id vector)) {
	id := zeros()
	emit("MOVQ %s, DX", first)
	emit("MOVQ %s, AX", count)
	repeat("JNE", func() {
		body(id)
		set(id, addInt(id, integer(1)))
		emit("ADDQ $seat__size, DX")
		emit("DECQ AX")
	})
}

func rankKey(square vector, labelMask int64, label vector) vector {
	return or(and(square, integer(^labelMask)), label)
}

func cutOff(piperX, piperY, x, y vector) vector {
	return and(less(piperX, integer(0)), greater(abs(cross(x, y, piperX, piperY)), sub(x, piperX)))
}

func chart() {
	emit("MOVQ view+0(FP), AX")
	emit("MOVQ survey_seats(AX), SI")
	emit("MOVQ survey_rats(AX), BX")
	emit("MOVQ rats+8(FP), DI")
	emit("MOVQ k+16(FP), R12")
	half, seatSize := broadcast64("scales_half(R12)"), sizeOf("seat")
	fromGate := func(column func(int) vector) vector {
		return narrow(sub64(column(0), half), sub64(column(1), half))
	}
	eachEightRats(func() {
		x, y, leader := fromGate(ratX), fromGate(ratY), load(ratLeader)
		gone := eitherNaN(x, x)
		x, y = clearBits(gone, x), clearBits(gone, y)
		set(block("x"), x)
		set(block("y"), y)
		set(block("leader"), pick(gone, integer(absent), leader))

		nearest := load(integer(-1))
		eachSeat("SI", "scales_pipers(R12)", func(id vector) {
			square := square(sub(x, broadcast("seat_x(DX)")), sub(y, broadcast("seat_y(DX)")))
			set(nearest, minUint(nearest, rankKey(square, idMask, id)))
		})
		set(block("keeper"), pick(leader, and(nearest, integer(idMask)), leader))

		loose := equal(leader, integer(-1))
		ifAny(xor(leader, integer(-1)), func() {
			seat := indexed("seat_x(SI)", spill(mulInt(maxInt(leader, integer(0)), seatSize))).columns()
			set(loose, or(loose, cutOff(seat[0], seat[1], x, y)))
		})
		remains, distance := greater(x, integer(0)), root(square(x, y))
		set(block("tag"), and(remains, or(shiftLeft(toInt(mul(distance, scale("R12", "tagPerMetre"))), 16), integer(1))))
		cost := add(add(mul(distance, scale("R12", "costPerMetre")), scale("R12", "costOfSide")), and(loose, scale("R12", "costOfFreedom")))
		set(block("cost"), and(remains, toInt(cost)))
		emit("ADDQ $ratBlock__size, BX")
	})
}

// settle adds up the gains of four seats at a time.
func settle() {
	const paid = vector("0(SI)")
	eachPaid := func(body func()) {
		emit("MOVQ paid_base+48(FP), SI")
		eachBlock("rats_base+24(FP)", "rats_len+32(FP)", func() {
			body()
			emit("ADDQ $32, SI")
		})
	}
	emit("MOVQ seats_base+0(FP), DX")
	emit("MOVQ seats_len+8(FP), AX")
	ids := [4]vector{load(integer(0)), load(integer(1)), load(integer(2)), load(integer(3))}
	repeat("JGT", func() {
		gains := [4]vector{zeros(), zeros(), zeros(), zeros()}
		eachPaid(func() {
			fall, keeper := subInt(paid, block("cost")), load(block("keeper"))
			for i, gain := range gains {
				set(gain, addInt(gain, and(equal(keeper, ids[i]), fall)))
			}
		})
		sums := sumFour(gains)
		for i, id := range ids {
			emit("VPEXTRD $%d, %s, (seat_gain+%[1]d*seat__size)(DX)", i, sums.low())
			set(id, addInt(id, integer(4)))
		}
		emit("ADDQ $(4*seat__size), DX")
		emit("SUBQ $4, AX")
	})
	eachPaid(func() { set(paid, block("cost")) })
}
