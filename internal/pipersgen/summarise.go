package main

// rowRegisters point at the rows of eight pipers.
var rowRegisters = [8]string{"R8", "R9", "R10", "R11", "R12", "R14", "R15", "BX"}

// summary writes features, which have a lane for each piper, into their rows.
type summary struct {
	pending []vector
	offset  int
}

func (s *summary) put(features ...vector) {
	for _, feature := range features {
		if s.pending = append(s.pending, feature); len(s.pending) == 4 {
			s.flush()
		}
	}
}

// flush goes from the last lane to the first, because lanes without a piper
// point at the last piper's row.
func (s *summary) flush() {
	rows := transpose([4]vector(s.pending))
	emit("CMPQ CX, $4")
	unless("JLE", func() {
		for i := 3; i >= 0; i-- {
			emit("VEXTRACTF128 $1, %s, %d(%s)", rows[i], s.offset, rowRegisters[4+i])
		}
	})
	for i := 3; i >= 0; i-- {
		emit("VMOVUPS %s, %d(%s)", rows[i].low(), s.offset, rowRegisters[i])
	}
	s.pending, s.offset = nil, s.offset+16
}

func scale(scales, name string) vector { return broadcast(at("scales_%s(%s)", name, scales)) }

// seatRow loads the row that starts at a field, from the eight seats at SI.
func seatRow(field string) [4]vector {
	return table(func(i int) vector { return at("(%s+%d*seat__size)(SI)", field, i) }).columns()
}

// summarise keeps the number of pipers still to do in CX.
func summarise() {
	emit("MOVQ seats_base+0(FP), SI")
	emit("MOVQ k+24(FP), DI")
	emit("MOVQ obs_base+40(FP), R8")
	emit("MOVQ scales_pipers(DI), CX")
	ids := spill(laneNumbers())
	repeat("JGT", func() {
		for i := 1; i < 8; i++ {
			emit("LEAQ %d(R8), %s", i*rowBytes, rowRegisters[i])
			emit("CMPQ CX, $%d", i)
			emit("CMOVQLE %s, %s", rowRegisters[i-1], rowRegisters[i])
		}
		var out summary
		place, pose := seatRow("seat_x"), seatRow("seat_axisX")
		x, y, f := spill(place[0]), spill(place[1]), frame{spill(pose[0]), spill(pose[1])}
		// The mates come at the end of long chains of results, so other work goes in between.
		mates := findMates(ids, x, y)
		out.putSelf(x, y, place[2], f, spill(toFloat(highWord(place[3]))), spill(pose[3]), spill(pose[2]))
		for i := range mates {
			mates[i].measure(x, y, f)
		}
		out.putRats(f)
		for _, m := range mates {
			out.putMate(m)
		}

		set(ids, addInt(ids, integer(8)))
		emit("ADDQ $(8*seat__size), SI")
		emit("ADDQ $%d, R8", 8*rowBytes)
		emit("SUBQ $8, CX")
	})
}

// mate is a team-mate of each of eight pipers, on the stack.
type mate struct{ none, seat, x, y, distance, gate, flockAndMusic vector }

func findMates(ids, x, y vector) (mates [2]mate) {
	first, second := load(integer(-1)), load(integer(-1))
	eachSeat("seats_base+0(FP)", "scales_pipers(DI)", func(other vector) {
		square := square(sub(broadcast("seat_x(DX)"), x), sub(broadcast("seat_y(DX)"), y))
		key := or(rankKey(square, idMask, other), equal(other, ids))
		set(second, minUint(second, maxUint(first, key)))
		set(first, minUint(first, key))
	})
	for i, key := range []vector{first, second} {
		none := equal(key, integer(-1))
		mates[i] = mate{none: spill(none), seat: spill(mulInt(clearBits(none, and(key, integer(idMask))), sizeOf("seat")))}
	}
	return mates
}

func (m *mate) measure(x, y vector, f frame) {
	emit("MOVQ seats_base+0(FP), DX")
	row := indexed("seat_x(DX)", m.seat).columns()
	x, y = f.turn(sub(row[0], x), sub(row[1], y))
	m.gate, m.flockAndMusic, m.x, m.y, m.distance = spill(row[2]), spill(row[3]), spill(x), spill(y), spill(root(square(x, y)))
}

func (s *summary) putSelf(x, y, gate vector, f frame, music, refused, rank vector) {
	squash := func(x vector, scale float32) vector { return div(x, add(abs(x), float(scale))) }
	closeness := func(distance vector) vector { return div(float(2), add(distance, float(2))) }
	perHalf := scale("DI", "perHalf")
	s.put(and(greater(x, integer(0)), float(1)), mul(perHalf, x), mul(perHalf, y), squash(x, 2))
	s.put(squash(y, 2), mul(gate, perHalf), squash(gate, earshot), f.x)
	half := broadcast(halfOp("VCVTPD2PSY", broadcast64("scales_half(DI)")).low())
	s.put(f.y, closeness(sub(half, abs(x))), closeness(add(half, y)), closeness(sub(half, y)))
	s.put(music, refused, rank, scale("DI", "team"))
	emit("MOVL remaining+32(FP), AX")
	remaining := fromRegister("AX")
	s.put(scale("DI", "size"), mul(toFloat(remaining), scale("DI", "perRat")), softCount(remaining))
}

func (s *summary) putRats(f frame) {
	sums := seatRow("seat_near")
	right := lowWord(sums[0])
	none := equal(right, integer(0))
	putNear := func(features ...vector) {
		for _, feature := range features {
			s.put(clearBits(none, feature))
		}
	}
	s.put(softCount(right))
	putNear(float(1))
	s.put(softCount(highWord(sums[0])), softCount(sums[1]))
	offset := func(steps vector) vector {
		return sub(mul(steps, float(1/(gridPerMetre*earshot))), float(gridMiddle/(gridPerMetre*earshot)))
	}
	count := toFloat(right)
	putNear(f.turn(offset(div(toFloat(sums[2]), count)), offset(div(toFloat(sums[3]), count))))

	keys := seatRow("seat_near+nearRats_farthest")
	x, y := offset(toFloat(and(shiftRight(keys[0], gridBits), integer(gridMask)))), offset(toFloat(and(keys[0], integer(gridMask))))
	putNear(f.turn(x, y))
	putNear(root(square(x, y)))
	closest := xor(keys[1], integer(-1))
	putNear(f.turn(direction(closest)))
	putNear(mul(keyDistance(closest), float(1/earshot)))

	loose := lowWord(keys[2])
	s.put(softCount(loose), and(equal(loose, integer(0)), float(1)), softCount(highWord(keys[2])))
}

func (s *summary) putMate(m mate) {
	none, perHalf := load(m.none), scale("DI", "perHalf")
	shrink, closeness := div(float(1), add(m.distance, float(0.01))), div(float(earshot), add(m.distance, float(earshot)))
	for _, feature := range []vector{mul(shrink, m.x), mul(shrink, m.y), mul(perHalf, m.distance), closeness,
		toFloat(highWord(m.flockAndMusic)), softCount(lowWord(m.flockAndMusic)), mul(perHalf, m.gate)} {
		s.put(clearBits(none, feature))
	}
}
