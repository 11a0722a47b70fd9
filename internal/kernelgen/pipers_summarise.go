package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// summary describes eight pipers at a time, one in each lane.
type summary struct {
	pipers, scales pointer
	// left counts the pipers still to do, and rows point at these eight's observations.
	left reg.GPVirtual
	rows [lanes]reg.GPVirtual
	// pending features are written four at a time, at offset in each row.
	pending []vector
	offset  int
}

func summarise() {
	alignStack()
	s := &summary{pipers: pointerArgument("observers"), scales: pointerArgument("k")}
	s.rows[0], s.left = pointerArgument("obs").GPVirtual, load64(s.scales.at("piperCount"))
	ids := spill(laneNumbers())
	repeat(asm.JGT, func() {
		for i := 1; i < lanes; i++ {
			s.rows[i] = lea(operand.Mem{Base: s.rows[0], Disp: 4 * rowWidth * i})
			asm.CMPQ(s.left, imm(i))
			asm.CMOVQLE(s.rows[i-1], s.rows[i])
		}
		place, pose := s.fourFields("x"), s.fourFields("axisX")
		x, y, f := spill(place[0]), spill(place[1]), frame{spill(pose[0]), spill(pose[1])}
		// Each step of finding the mates has a long latency, so other work goes in between.
		mates := s.findMates(ids, x, y)
		s.putSelf(x, y, place[2], f, spill(toFloat(highWord(place[3]))), spill(pose[3]), spill(pose[2]))
		for i := range mates {
			mates[i].measure(x, y, f)
		}
		s.putRats(f)
		for _, m := range mates {
			s.putMate(m)
		}

		set(ids, addInt(ids, integer(lanes)))
		s.pipers.advance(lanes)
		asm.ADDQ(imm(4*rowWidth*lanes), s.rows[0])
		asm.SUBQ(imm(lanes), s.left)
	})
}

func (s *summary) put(features ...vector) {
	for _, feature := range features {
		s.pending = append(s.pending, feature)
		if len(s.pending) == 4 {
			s.flush()
		}
	}
}

// flush goes from the last lane to the first, because lanes without a piper
// point at the last piper's row.
func (s *summary) flush() {
	rows := transpose([4]vector(s.pending))
	place := func(lane int) operand.Mem { return operand.Mem{Base: s.rows[lane], Disp: s.offset} }
	asm.CMPQ(s.left, imm(4))
	unless(asm.JLE, func() {
		for i := 3; i >= 0; i-- {
			asm.VEXTRACTF128(operand.U8(1), rows[i], place(4+i))
		}
	})
	for i := 3; i >= 0; i-- {
		asm.VMOVUPS(low(rows[i]), place(i))
	}
	s.pending, s.offset = nil, s.offset+16
}

func (s *summary) scale(name string) vector { return broadcast(s.scales.at(name)) }

// fourFields loads the 16 bytes that start at a field, from each of the pipers.
func (s *summary) fourFields(first string) [4]vector {
	return table(func(i int) operand.Mem { return s.pipers.at(first).Offset(i * s.pipers.size()) }).columns()
}

// mate is a team-mate of each of eight pipers, on the stack.
type mate struct{ none, offset, x, y, distance, gate, nearAndMusic operand.Mem }

func (s *summary) findMates(ids, x, y vector) (mates [2]mate) {
	first, second, other := load(integer(-1)), load(integer(-1)), pointerArgument("observers")
	eachPiper(other, s.scales.at("piperCount"), func(id vector) {
		square := square(sub(broadcast(other.at("x")), x), sub(broadcast(other.at("y")), y))
		keepTwoLeast(first, second, or(rankKey(square, idMask, id), equal(id, ids)))
	})
	for i, key := range []vector{first, second} {
		none := equal(key, integer(-1))
		mates[i] = mate{none: spill(none), offset: spill(mulInt(clearBits(none, and(key, integer(idMask))), integer(other.size())))}
	}
	return mates
}

func (m *mate) measure(x, y vector, f frame) {
	row := indexed(pointerArgument("observers").at("x"), m.offset).columns()
	x, y = f.turn(sub(row[0], x), sub(row[1], y))
	m.gate, m.nearAndMusic, m.x, m.y, m.distance = spill(row[2]), spill(row[3]), spill(x), spill(y), spill(sqrt(square(x, y)))
}

func (s *summary) putSelf(x, y, gate vector, f frame, music, refused, rank vector) {
	fine := compact.float("fineScale")
	closeness := func(distance vector) vector { return div(float(fine), add(distance, float(fine))) }
	perHalf := s.scale("perHalf")
	s.put(and(greater(x, integer(0)), float(1)), mul(perHalf, x), mul(perHalf, y), squash(x, fine))
	s.put(squash(y, fine), mul(gate, perHalf), squash(gate, earshot), f.x)
	half := broadcast(low(applyLow(x86.VCVTPD2PSY, broadcast64(s.scales.at("half")))))
	s.put(f.y, closeness(sub(half, abs(x))), closeness(add(half, y)), closeness(sub(half, y)))
	s.put(music, refused, rank, s.scale("team"))
	remaining := fromRegister(load32(argument("remaining")))
	s.put(s.scale("size"), mul(toFloat(remaining), s.scale("perRat")), softCount(remaining))
}

func (s *summary) putRats(f frame) {
	sums := s.fourFields("near")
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

	keys := s.fourFields("near.farthest")
	x, y := offset(toFloat(and(shiftRight(keys[0], gridBits), integer(gridMask)))), offset(toFloat(and(keys[0], integer(gridMask))))
	putNear(f.turn(x, y))
	putNear(sqrt(square(x, y)))
	closest := not(keys[1])
	putNear(f.turn(direction(closest)))
	putNear(mul(keyDistance(closest), float(1/earshot)))

	loose := lowWord(keys[2])
	s.put(softCount(loose), and(equal(loose, integer(0)), float(1)), softCount(highWord(keys[2])))
}

func (s *summary) putMate(m mate) {
	none, perHalf := load(m.none), s.scale("perHalf")
	shrink := div(float(1), add(m.distance, float(compact.float("mateEpsilon"))))
	closeness := div(float(earshot), add(m.distance, float(earshot)))
	for _, feature := range []vector{mul(shrink, m.x), mul(shrink, m.y), mul(perHalf, m.distance), closeness,
		toFloat(highWord(m.nearAndMusic)), softCount(lowWord(m.nearAndMusic)), mul(perHalf, m.gate)} {
		s.put(clearBits(none, feature))
	}
}
