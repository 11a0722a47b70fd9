package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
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

// sectorFeature addresses one feature of all sectors in a piper's observation.
func sectorFeature(row pointer, i int) vector { return row.offset(4*summaryWidth + vectorBytes*i) }

// scan describes the sectors in a second pass, where one piper's latency hides
// behind the next one's work. Until then the sums wait in the features' place.
func scan() {
	alignStack()
	view, obs := pointerArgument("v"), pointerArgument("obs")
	end := lea(obs.index(load64(length("obs"))))
	eachRow := func(body func(piper, row pointer, sums sectors)) {
		piper, row := view.follow("observers"), obs.clone()
		repeat(asm.JCS, func() {
			body(piper, row, sectors{sectorFeature(row, 0), sectorFeature(row, 1), sectorFeature(row, 2)})
			piper.advance(1)
			row.advance(rowWidth)
			asm.CMPQ(row, end)
		})
	}
	me := spill(zeros())
	eachRow(func(piper, _ pointer, sums sectors) {
		scanOne(view, piper, me, sums)
		set(me, addInt(me, integer(1)))
	})
	eachRow(describeSectors)
}

func scanOne(view, piper pointer, me vector, sums sectors) {
	cos, sin := float(compact.float("halfSectorCos")), float(compact.float("halfSectorSin"))
	f := frameOf(piper)
	edge := frame{spill(dot(f.x, f.y, cos, sin)), spill(cross(cos, sin, f.x, f.y))}
	piperX, piperY := broadcast(piper.at("x")), broadcast(piper.at("y"))
	block, index, headings := view.follow("rats"), asm.GP64(), ratsOf(view).follow("heading")
	measure := func() (r relativeRats) {
		r.x, r.y = sub(block.at("x"), piperX), sub(block.at("y"), piperY)
		r.distance2 = square(r.x, r.y)
		assignee := load(block.at("assignee"))
		r.mine = equal(and(assignee, integer(idMask)), me)
		r.available = or(r.mine, shiftSigned(assignee, 31))
		r.key, r.inEarshot = rankKey(r.distance2, headingMask, headings.index(index)), less(r.distance2, float(earshot*earshot))
		r.near = and(r.available, r.inEarshot)
		return r
	}

	all := sectors{zeros(), zeros(), zeros()}
	var octants, keys, gateKeys operand.Mem
	nearBlocks, nearCount := view.follow("nearBlocks"), zero64()
	pipeline(index, argument("paddedRats"), func(handOver func(vector) operand.Mem) {
		r := measure()
		// The list grows by one if any rat is near, without a branch.
		asm.MOVL(index.As32(), nearBlocks.index(nearCount))
		asm.NEGL(signBits(r.near).As32())
		asm.ADCQ(imm(0), nearCount)
		u, v := edge.turn(r.x, r.y)
		octant := pick(v, pick(u, integer(14), integer(12)), pick(u, integer(10), integer(8)))
		octant = subInt(octant, less(abs(u), abs(v)))
		// A rat that is not loose gets zero, which is no sector's octant.
		loose := clearBits(r.inEarshot, and(r.available, greater(block.at("x"), integer(0))))
		octants, keys = handOver(and(loose, octant)), handOver(r.key)
		gateKeys = handOver(or(and(r.mine, integer(1<<8)), block.at("gateKey")))
		block.advance(1)
	}, func() {
		sectorOctants := load(each(func(k int) uint32 { return [lanes]uint32{8, 9, 11, 10, 14, 15, 13, 12}[k] }))
		addFour := func(first int) {
			for rat := first; rat < first+4; rat++ {
				all.add(equal(broadcast(lane(octants, rat)), sectorOctants), lane(keys, rat), lane(gateKeys, rat))
			}
		}
		addFour(0)
		// The last block may be half padding.
		asm.CMPQ(lea(operand.Mem{Base: index, Disp: -4}), argument("rats"))
		unless(asm.JGE, func() { addFour(4) })
	})
	set(sums.counts, all.counts)
	set(sums.closest, all.closest)
	set(sums.farthest, all.farthest)

	nearRats{zeros(), zeros(), zeros()}.store(piper)
	asm.TESTQ(nearCount, nearCount)
	unless(asm.JEQ, func() {
		near := nearSums{zeros(), zeros(), zeros(), zeros(), spill(zeros()), spill(zeros())}
		repeat(asm.JNE, func() {
			asm.MOVL(nearBlocks.index(nearCount).Offset(-4), index.As32())
			asm.IMUL3Q(imm(block.size()/lanes), index, block)
			asm.ADDQ(view.at("rats"), block)
			near.add(measure(), cutOff(piperX, piperY, block.at("x"), block.at("y")), block.at("x"))
			asm.DECQ(nearCount)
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

// add counts one rat in the sector whose lane is set in inside.
func (s sectors) add(inside, key, gateKey vector) {
	gateKey = and(broadcast(gateKey), inside)
	set(s.closest, maxUint(s.closest, clearBits(broadcast(key), inside)))
	set(s.farthest, maxUint(s.farthest, gateKey))
	set(s.counts, apply(x86.VPADDUSB, gateKey, s.counts))
}

func describeSectors(piper, row pointer, s sectors) {
	key := not(s.closest)
	distance := keyDistance(key)
	x, y := direction(key)
	farthest := toFloat(highWord(s.farthest))
	rats, mine := and(s.counts, integer(0xff)), shiftRight(lowWord(s.counts), 8)
	storeFirst(piper.at("loose"), reduce(or(rats, shiftLeft(mine, 16)), addInt))

	empty, feature := equal(rats, integer(0)), 0
	put := func(v vector) {
		set(sectorFeature(row, feature), clearBits(empty, v))
		feature++
	}
	put(softCount(rats))
	put(softCount(mine))
	put(div(float(earshot), distance))
	x, y = frameOf(piper).turn(x, y)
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
