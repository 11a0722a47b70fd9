package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

// These are the kernels of rescue's graph view. They take four keys at a time.
const keysInVector = 4

// forKeys emits a loop over the argument keys, and gives its body the site of each key.
func forKeys(body func(keys pointer, site func(i int) pointer)) {
	keys, sites, left := pointerArgument("keys"), pointerArgument("sites"), load64(length("keys"))
	site := func(i int) pointer {
		p := pointer{load32(keys.offset(i * keys.size())), sites.elem}
		asm.IMUL3Q(imm(sites.size()), p, p)
		asm.ADDQ(sites, p)
		return p
	}
	repeat(asm.JGT, func() {
		body(keys, site)
		keys.advance(keysInVector)
		asm.SUBQ(imm(keysInVector), left)
	})
}

// agentPoint repeats the argument at, which is two 32-bit coordinates.
func agentPoint() vector { return broadcast64(load64Vector(pointerArgument("at").offset(0))) }

func load64Vector(from operand.Mem) vector { return low(applyLow(x86.VMOVQ, from)) }

func measureKeys() {
	from := agentPoint()
	forKeys(func(keys pointer, site func(int) pointer) {
		squares := func(first, second int) vector {
			points := applyLow(x86.VPINSRQ, operand.U8(1), site(second).at("at"), load64Vector(site(first).at("at")))
			way := apply(x86.VCVTDQ2PD, low(subInt(points, from)))
			return mul64(way, way)
		}
		// Adding neighbours interleaves the two vectors.
		sums := binary(x86.VHADDPD)(squares(0, 2), squares(1, 3))
		distances := apply(x86.VPMOVZXDQ, low(applyLow(x86.VCVTPD2PSY, sums)))
		set(keys.offset(0), or(shift(x86.VPSLLQ)(distances, 32), keys.offset(0)))
	})
}

func writeSites() {
	alignStack()
	from, row, stride := agentPoint(), pointerArgument("table"), load64(argument("width"))
	asm.SHLQ(operand.U8(2), stride)
	inLane := func(lane int, x float64, others float64) vector {
		return load(each(func(i int) uint32 {
			if i == lane {
				return math.Float32bits(float32(x))
			}
			return math.Float32bits(float32(others))
		}))
	}
	// A row's way is east, north and distance, which is 1 - half * scale and not negative.
	const distance = 2
	half := graph.float("halfDistance")
	minusHalf, one, floor := inLane(distance, -half, 0), inLane(distance, 1, 0), inLane(distance, 0, math.Inf(-1))
	forKeys(func(keys pointer, site func(int) pointer) {
		// This leaves the squared distances in the even lanes.
		squared := shift(x86.VPSRLQ)(keys.offset(0), 32)
		scales := spill(div(float(1), add(sqrt(squared), float(half))))
		for i := range keysInVector {
			s := site(i)
			// The whole site is copied, and the way then replaces its point.
			set(row.offset(0), s.at("columns"))
			way := toFloat(applyLow(x86.VMOVQ, low(subInt(apply(x86.VBROADCASTSD, s.at("at")), from))))
			way = add(mul(or(way, minusHalf), broadcast(lane(scales, 2*i))), one)
			asm.VMOVUPS(low(binary(x86.VMAXPS)(way, floor)), row.offset(4*graph.int("placeEast")))
			asm.ADDQ(stride, row)
		}
	})
}
