package main

import (
	"github.com/mmcloughlin/avo/operand"
)

// obstacles is not Field.Contains, and Field.Blocks, for four steps.
func obstacles(fromX, fromY, x, y, side, half vector) (outside, blocked vector) {
	outside = or(or(less64(x, double(0)), less64(y, double(0))), less64(side, max64(x, y)))
	endsOnFence, radius := equal64(x, half), double(rules.float("GateRadius"))
	meetsFence := or(endsOnFence, less64(mul64(sub64(fromX, half), sub64(x, half)), double(0)))
	y = pick64(endsOnFence, y, add64(mul64(div64(sub64(y, fromY), sub64(x, fromX)), sub64(half, fromX)), fromY))
	return outside, and(meetsFence, or(less64(y, sub64(half, radius)), less64(add64(half, radius), y)))
}

// movePipers takes four at a time. Refusals come and go, which defeats branch prediction.
func movePipers() {
	pipers, field, left := pointerArgument("pipers"), pointerArgument("field"), load64(length("pipers"))
	side, half := broadcast64(field.at("Side")), broadcast64(field.at("Half"))
	ofEach := func(path string) table {
		return func(i int) operand.Mem { return pipers.at(path).Offset(i * pipers.size()) }
	}
	repeat(asm.JGT, func() {
		fromX, fromY := ofEach("At").vecs()
		stepX, stepY := ofEach("Action.Step").vecs()
		x, y := add64(fromX, stepX), add64(fromY, stepY)
		outside, blocked := obstacles(fromX, fromY, x, y, side, half)
		refused := or(outside, blocked)
		x, y = pick64(refused, fromX, x), pick64(refused, fromY, y)
		for i, places := range []vector{zipLow64(x, y), zipHigh64(x, y)} {
			asm.VMOVUPD(low(places), ofEach("At")(i))
			asm.VEXTRACTF128(operand.U8(1), places, ofEach("At")(2+i))
		}
		refusals := pick64(outside, integer64(rules.int("outsideField")), and(blocked, integer64(rules.int("intoFence"))))
		halves := [2]vector{refusals, highHalf(refusals)}
		for i := range 4 {
			asm.VPEXTRB(operand.U8(i%2*8), low(halves[i/2]), ofEach("Refusal")(i))
			asm.MOVB(loadUint8(ofEach("Action.Play")(i)).As8(), ofEach("Playing")(i))
		}
		pipers.advance(4)
		asm.SUBQ(imm(4), left)
	})
}
