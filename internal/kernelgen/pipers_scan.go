package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

var (
	summaryWidth, rowWidth = compact.int("summaryWidth"), compact.int("width")
	headingMask            = compact.int("headingMask")
	gridBits, gridMask     = compact.int("gridBits"), compact.int("gridMask")
	gridMiddle             = compact.float("gridMiddle")
	gridPerMetre           = compact.float("gridPerMetre")
)

// nearSums holds a running total of near rats in each lane.
type nearSums struct{ counts, cutOff, sumX, sumY, farthest, closest vector }

// nearRats is their grand total. The first four lanes of sums are its first 16 bytes.
type nearRats struct{ sums, farthest, closest vector }

// sectors has a lane for each sector. The low bytes of counts are rats and mine.
type sectors struct{ counts, closest, farthest vector }

// scanned is a piper, or two if paired.
type scanned struct {
	view, piper, row pointer
	id               reg.GPVirtual
}

// field addresses a field of one piper's observer.
func (s scanned) field(half int, path string) operand.Mem {
	return s.piper.at(path).Offset(half * s.piper.size())
}

func (s scanned) broadcast(path string) vector {
	return sideBySide(func(half int) vector { return broadcast(s.field(half, path)) })
}

func (s scanned) frame() frame { return frame{s.broadcast("axisX"), s.broadcast("axisY")} }

// feature addresses one feature of all sectors in a piper's observation.
func (s scanned) feature(i int) func(half int) vector {
	return func(half int) vector { return s.row.offset(4*(half*rowWidth+summaryWidth) + vectorBytes*i) }
}

// scan describes the sectors in a second pass, where one piper's latency hides
// behind the next one's work. Until then the sums wait in the features' place.
func scan() {
	alignStack()
	view := pointerArgument("v")
	eachRow := func(body func(scanned)) {
		s := scanned{view, pointerArgument("observers"), pointerArgument("obs"), load64(argument("firstID"))}
		repeat(asm.JLT, func() {
			body(s)
			s.piper.advance(halves())
			s.row.advance(halves() * rowWidth)
			asm.ADDQ(imm(halves()), s.id)
			asm.CMPQ(s.id, argument("endID"))
		})
	}
	eachRow(func(s scanned) {
		nearCounts := s.sumSectors()
		inMode(false, func() {
			for half, count := range nearCounts {
				s.sumNear(half, count)
			}
		})
	})
	eachRow(scanned.describeSectors)
}

// ratScan passes over the blocks of rats, and measures them from a piper.
type ratScan struct {
	x, y, id        vector
	block, headings pointer
	// index is that of the block's first rat.
	index reg.GPVirtual
}

func (s scanned) newRatScan(x, y, id vector) ratScan {
	return ratScan{x, y, id, s.view.follow("rats"), ratsOf(s.view).follow("heading"), asm.GP64()}
}

func (s scanned) idOf(half int) vector {
	return fromRegister(lea(operand.Mem{Base: s.id, Disp: half}))
}

func (s ratScan) measure() (r relativeRats) {
	r.x, r.y = sub(s.block.at("x"), s.x), sub(s.block.at("y"), s.y)
	r.distance2 = square(r.x, r.y)
	assignee := load(s.block.at("assignee"))
	r.mine = equal(and(assignee, integer(idMask)), s.id)
	r.available = or(r.mine, shiftSigned(assignee, 31))
	r.key = rankKey(r.distance2, headingMask, s.headings.index(s.index))
	r.inEarshot = less(r.distance2, float(earshot*earshot))
	r.near = and(r.available, r.inEarshot)
	return r
}

// nearBlock addresses an entry in one piper's list of the blocks that have a near rat.
func nearBlock(lists pointer, half int, entry reg.GPVirtual) operand.Mem {
	return lane(lists.index(entry), half)
}

// looseRats is what a vector of rats adds to the sectors. A rat that is not loose has
// the octant zero, which is no sector's.
type looseRats struct{ octants, keys, gateKeys vector }

// sumSectors also lists each piper's near blocks, and returns the lengths of the lists.
func (s scanned) sumSectors() (nearCounts []reg.GPVirtual) {
	cos, sin := float(compact.float("halfSectorCos")), float(compact.float("halfSectorSin"))
	f := s.frame()
	edge := frame{setAside(dot(f.x, f.y, cos, sin)), setAside(cross(cos, sin, f.x, f.y))}
	rats := s.newRatScan(s.broadcast("x"), s.broadcast("y"), setAside(sideBySide(s.idOf)))
	nearBlocks := s.view.follow("nearBlocks")
	for range halves() {
		nearCounts = append(nearCounts, zero64())
	}
	classify := func() looseRats {
		r := rats.measure()
		// A list grows by one if any rat is near, without a branch.
		near := signBits(r.near)
		for half, count := range nearCounts {
			if half > 0 {
				asm.SHRL(operand.U8(lanes), near.As32())
			}
			asm.MOVL(rats.index.As32(), nearBlock(nearBlocks, half, count))
			asm.NEGB(near.As8())
			asm.ADCQ(imm(0), count)
		}
		u, v := edge.turn(r.x, r.y)
		octant := pick(v, pick(u, integer(14), integer(12)), pick(u, integer(10), integer(8)))
		octant = subInt(octant, less(abs(u), abs(v)))
		loose := clearBits(r.inEarshot, and(r.available, greater(rats.block.at("x"), integer(0))))
		gateKeys := or(and(r.mine, integer(1<<8)), rats.block.at("gateKey"))
		rats.block.advance(1)
		return looseRats{and(loose, octant), not(r.key), gateKeys}
	}

	all := sectors{zeros(), zeros(), zeros()}
	var loose looseRats
	pipeline(rats.index, argument("paddedRats"), func(handOver func(vector) vector) {
		r := classify()
		loose = looseRats{handOver(r.octants), handOver(r.keys), handOver(r.gateKeys)}
	}, func() { all.add(loose, rats.index) })
	for i, sums := range []vector{all.counts, all.closest, all.farthest} {
		setHalves(s.feature(i), sums)
	}
	return nearCounts
}

func (s scanned) sumNear(half int, blocks reg.GPVirtual) {
	piper := pointer{lea(s.field(half, "x")), s.piper.elem}
	nearRats{zeros(), zeros(), zeros()}.store(piper)
	asm.TESTQ(blocks, blocks)
	unless(asm.JEQ, func() {
		rats := s.newRatScan(broadcast(piper.at("x")), spill(broadcast(piper.at("y"))), spill(s.idOf(half)))
		near := nearSums{zeros(), zeros(), zeros(), zeros(), spill(zeros()), spill(zeros())}
		repeat(asm.JNE, func() {
			nearBlocks, block := s.view.follow("nearBlocks"), rats.block
			asm.MOVL(nearBlock(nearBlocks, half, blocks).Offset(-nearBlocks.size()), rats.index.As32())
			asm.IMUL3Q(imm(block.size()/lanes), rats.index, block)
			asm.ADDQ(s.view.at("rats"), block)
			near.add(rats.measure(), cutOff(rats.x, rats.y, block.at("x"), block.at("y")), block.at("x"))
			asm.DECQ(blocks)
		})
		near.total().store(piper)
	})
}

// relativeRats is a vector of rats, measured from one piper.
type relativeRats struct{ x, y, distance2, key, mine, available, inEarshot, near vector }

func (n nearSums) add(r relativeRats, cutOff, fromFence vector) {
	right := and(r.near, greater(fromFence, integer(0)))
	set(n.cutOff, subInt(n.cutOff, and(right, cutOff)))
	set(n.counts, addInt(and(r.near, pick(right, integer(1), integer(1<<16))), n.counts))
	set(n.closest, maxUint(clearBits(r.key, right), n.closest))
	grid := func(v vector) vector {
		return and(right, toInt(add(mul(v, float(gridPerMetre)), float(gridMiddle+0.5))))
	}
	gridX, gridY := grid(r.x), grid(r.y)
	set(n.sumX, addInt(gridX, n.sumX))
	set(n.sumY, addInt(gridY, n.sumY))
	reach := and(right, toInt(mul(r.distance2, float(compact.float("stepsPerSquareMetre")))))
	set(n.farthest, maxUint(or(or(shiftLeft(reach, 2*gridBits), gridY), shiftLeft(gridX, gridBits)), n.farthest))
}

func (n nearSums) total() nearRats {
	return nearRats{sumFour([4]vector{n.counts, n.cutOff, n.sumX, n.sumY}), reduce(n.farthest, maxUint), reduce(n.closest, maxUint)}
}

func (n nearRats) store(piper pointer) {
	asm.VMOVUPS(low(n.sums), piper.at("near"))
	asm.VPEXTRW(operand.U8(0), low(n.sums), piper.at("nearRight"))
	storeFirst(piper.at("near.farthest"), n.farthest)
	storeFirst(piper.at("near.closest"), n.closest)
}

// add counts each rat in its sector. The rats end at an index, unless some are padding.
func (s sectors) add(r looseRats, end reg.GPVirtual) {
	octants := load(each(func(k int) uint32 { return [lanes]uint32{8, 9, 11, 10, 14, 15, 13, 12}[k] }))
	addFour := func(first int) {
		four := looseRats{fourLanes(r.octants, first), fourLanes(r.keys, first), fourLanes(r.gateKeys, first)}
		for rat := range 4 {
			inSector := broadcastWhereEqual(four.octants, rat, octants)
			gateKey := inSector(four.gateKeys)
			set(s.closest, maxUint(s.closest, inSector(four.keys)))
			set(s.farthest, maxUint(s.farthest, gateKey))
			set(s.counts, apply(x86.VPADDUSB, gateKey, s.counts))
		}
	}
	addFour(0)
	asm.CMPQ(lea(operand.Mem{Base: end, Disp: -4}), argument("rats"))
	unless(asm.JGE, func() { addFour(4) })
}

func (s scanned) describeSectors() {
	sums := sectors{sideBySide(s.feature(0)), sideBySide(s.feature(1)), sideBySide(s.feature(2))}
	key := not(sums.closest)
	distance := keyDistance(key)
	x, y := direction(key)
	farthest := toFloat(highWord(sums.farthest))
	rats, mine := and(sums.counts, integer(0xff)), shiftRight(lowWord(sums.counts), 8)
	eachHalf(or(rats, shiftLeft(mine, 16)), func(half int, counts vector) {
		storeFirst(s.field(half, "loose"), reduce(counts, addInt))
	})

	empty, feature := equal(rats, integer(0)), 0
	put := func(v vector) {
		setHalves(s.feature(feature), clearBits(empty, v))
		feature++
	}
	put(softCount(rats))
	put(softCount(mine))
	put(div(float(earshot), distance))
	x, y = s.frame().turn(x, y)
	const d = math.Sqrt2 / 2
	cosines := [lanes]float32{1, d, 0, -d, -1, -d, 0, d}
	middleX := each(func(k int) uint32 { return math.Float32bits(cosines[k]) })
	middleY := each(func(k int) uint32 { return math.Float32bits(cosines[(k+6)%lanes]) })
	put(dot(x, y, middleX, middleY))
	put(sub(mul(y, middleX), mul(x, middleY)))
	put(mul(farthest, float(1/compact.float("gateUnits"))))
}

// frame is the first axis of a turned pair of axes.
type frame struct{ x, y vector }

func frameOf(piper pointer) frame {
	return frame{broadcast(piper.at("axisX")), broadcast(piper.at("axisY"))}
}

func (f frame) turn(x, y vector) (along, across vector) {
	return dot(x, y, f.x, f.y), sub(mul(y, f.x), mul(x, f.y))
}

func keyDistance(key vector) vector { return sqrt(and(key, integer(^headingMask))) }

func direction(key vector) (x, y vector) {
	sine := func(t vector) vector { return mul(t, sub(float(1.5), mul(mul(t, t), float(0.5)))) }
	quarters := sub(float(2), mul(toFloat(and(key, integer(headingMask))), float(4/float64(headings))))
	t := sub(abs(quarters), float(1))
	return xor(sine(sub(float(1), abs(t))), and(quarters, integer(1<<31))), sine(t)
}

func softCount(n vector) vector {
	return mul(toFloat(subInt(toFloat(addInt(n, integer(1))), float(1))), float(compact.float("softCountScale")))
}
