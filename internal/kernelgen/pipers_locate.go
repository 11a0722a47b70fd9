package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/x86"
)

// eachPiper moves a pointer over the pipers, and gives the body each one's id.
func eachPiper(piper pointer, count operand.Op, body func(id vector)) {
	id := zeros()
	forEach(piper, count, func() {
		body(id)
		set(id, addInt(id, integer(1)))
	})
}

// ratsOf points at the rules' columns, which a view's kernels read in place.
func ratsOf(view pointer) pointer { return view.follow("known.e").into("rats") }

func locateRats() {
	view := pointerArgument("v")
	scales, pipers, block := view.follow("scales"), view.follow("observers"), view.follow("rats")
	rats, half := newRatCursor(ratsOf(view)), broadcast64(scales.at("half"))
	unitsPerMetre := broadcast(scales.at("gateUnitsPerMetre"))
	rats.forEach(func() {
		x, y, leader := fromGate(rats.x(0), rats.x(1), half), fromGate(rats.y(0), rats.y(1), half), load(rats.leader())
		set(block.at("x"), x)
		set(block.at("y"), y)

		nearest, piper := load(integer(-1)), pipers.clone()
		eachPiper(piper, scales.at("piperCount"), func(id vector) {
			square := square(sub(x, broadcast(piper.at("x"))), sub(y, broadcast(piper.at("y"))))
			set(nearest, minUint(nearest, rankKey(square, idMask, id)))
		})
		set(block.at("assignee"), pick(leader, or(and(nearest, integer(idMask)), integer(1<<31)), leader))

		gateKey := or(shiftLeft(toInt(mul(sqrt(square(x, y)), unitsPerMetre)), 16), integer(1))
		set(block.at("gateKey"), and(greater(x, integer(0)), gateKey))
		block.advance(1)
	})
}

// locatePipers takes one piper at a time, with x and y side by side in half a register.
func locatePipers() {
	const atMost, swap = operand.U8(2), operand.U8(1)
	op := func(instruction any, operands ...vector) vector { return low(applyLow(instruction, operands...)) }
	view := pointerArgument("v")
	scales, observer, piper := view.follow("scales"), view.follow("observers"), view.follow("known.e").follow("pipers")
	half, one := op(x86.VMOVDDUP, scales.at("half")), op(x86.VMOVUPD, double(1))
	alongX := op(x86.VMOVQ, one)
	forEach(observer, scales.at("piperCount"), func() {
		offset := op(x86.VSUBPD, half, op(x86.VMOVUPD, piper.at("At")))
		squares := op(x86.VMULPD, offset, offset)
		length := op(x86.VSQRTPD, op(x86.VADDPD, op(x86.VPERMILPD, swap, squares), squares))
		onLeft := op(x86.VCMPPD, atMost, double(0), op(x86.VMOVDDUP, offset))
		distance := op(x86.VXORPD, length, op(x86.VANDPD, integer64(math.MinInt64), onLeft))
		inGate := op(x86.VCMPPD, atMost, double(rules.float("GateEpsilon")), length)
		axis := op(x86.VBLENDVPD, inGate, alongX, op(x86.VMULPD, op(x86.VDIVPD, distance, one), offset))
		asm.VMOVUPD(axis, observer.at("axis"))
		asm.VMOVQ(op(x86.VCVTPD2PSX, axis), observer.at("axisX"))
		asm.VMOVQ(op(x86.VCVTPD2PSX, offset), observer.at("x"))
		asm.VMOVD(op(x86.VCVTPD2PSX, distance), observer.at("gate"))

		music, refused := asm.GP32(), load32(imm(int(math.Float32bits(1)))).As32()
		asm.MOVBLZX(piper.at("Playing"), music)
		asm.MOVW(music.As16(), observer.at("music"))
		asm.CMPB(piper.at("Refusal"), operand.U8(rules.int("accepted")))
		asm.CMOVLEQ(integer(0), refused)
		asm.MOVL(refused, observer.at("refused"))
		piper.advance(1)
	})
}
