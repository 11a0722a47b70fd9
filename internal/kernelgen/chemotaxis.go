package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// level is scale.Level, for the high words of eight concentrations.
func level(high vector) vector {
	above := maxInt(subInt(high, integer(scale.int("lowestLevel"))), integer(0))
	return div(toFloat(above), float(scale.float("levelRange")))
}

// neighbours keeps a direction in each lane, until it turns them into rows.
func neighbours() {
	levels, floor := pointerArgument("levels"), broadcast64(argument("floor"))
	bitOfLane := load(each(func(i int) uint32 { return 2 << (i / 2) }))
	open := equal(and(broadcast(argument("exits")), bitOfLane), bitOfLane)
	var around, slopes [3]vector
	for colour := range around {
		own := levels.offset(colour * 5 * 8)
		around[colour] = load(own.Offset(8))
		rise := and(open, sub64(zeroBelow(floor, around[colour]), zeroBelow(floor, broadcast64(own))))
		steepest := greatest64(abs64(rise))
		slopes[colour] = mul64(rise, div64(double(1), max64(steepest, double(scale.float("leastRise")))))
	}
	redGreen, blue := level(highWords(around[0], around[1])), level(highWords(around[2], around[2]))
	// The low halves become the first four floats of each row, and the high halves the last two.
	rows := transpose([4]vector{
		joinHalves(redGreen, applyLow(x86.VCVTPD2PSY, slopes[1])),
		joinHalves(highHalf(redGreen), applyLow(x86.VCVTPD2PSY, slopes[2])),
		blue, applyLow(x86.VCVTPD2PSY, slopes[0]),
	})
	out, stride := pointerArgument("rows"), load64(argument("stride"))
	for _, row := range rows {
		asm.VMOVUPS(low(row), out.offset(0))
		asm.VMOVQ(low(highHalf(row)), out.offset(16))
		asm.LEAQ(out.index(stride), out)
	}
}

// greedyAgents finds each agent's fresh drops and peaks of blue, and looks up its move.
func greedyAgents() {
	e := pointerArgument("known").follow("env")
	field, agent, action := e.follow("field"), e.follow("agents"), pointerArgument("actions")
	// An unused plane has no drops, so blue stands in for it and spares the cache.
	bluePlane := field.element(chemotaxis.int("Blue"))
	blues, red, green := valuesOf(bluePlane), valuesOf(field.element(0)), valuesOf(field.element(1))
	for colour, values := range []pointer{red, green} {
		asm.CMPB(field.element(colour).at("used"), operand.U8(0))
		asm.CMOVQEQ(blues, values)
	}
	medium := bluePlane.follow("medium")
	places, width, exits := medium.follow("place"), load64(medium.at("width")), e.follow("board").follow("exits")
	// A lane is behind if its number here is the heading.
	behind := load(each(func(i int) uint32 { return uint32((i/2+2)%4 + 1) }))
	unsensed := load(double(math.Nextafter(chemotaxis.float("Threshold"), 0)))

	forEach(agent, e.length("agents"), func() {
		cell := loadUint16(agent.at("Agent.Cell"))
		at := newStencil(places.index(cell).Offset(-2), width)
		blue := at.neighbours(blues)
		fresh := equal64(max64(max64(at.neighbours(red), at.neighbours(green)), blue), double(1))
		own := max64(at.own(blues), unsensed)

		heading := loadUint8(agent.at("AgentAction.Memory"))
		asm.CMPQ(heading, imm(chemotaxis.int("West")))
		asm.CMOVLHI(integer(chemotaxis.int("Stay")), heading.As32())
		blue = clearBits(equal(fromRegister(heading), behind), blue)
		peaks := signBits64(and(equal64(blue, greatest64(blue)), less64(own, blue)))

		row := loadUint8(exits.index(cell))
		asm.SHLQ(operand.U8(8), heading)
		asm.ADDQ(argument("moves"), heading)
		asm.ADDQ(peaks, heading)
		move := loadUint8(operand.Mem{Base: heading, Index: row, Scale: 8})

		firstFresh := signBits64(fresh)
		asm.ADDQ(firstFresh, firstFresh)
		asm.BSFQ(firstFresh, firstFresh)
		asm.CMOVQNE(firstFresh, move)
		// The move is the agent's next byte too.
		asm.VMOVUPD(low(applyLow(x86.VCVTDQ2PD, low(fromRegister(move)))), action.offset(0))
		action.advance(2)
	})
}

// fillPlane fills the board's part of a plane in strips of eight columns, of which the last may
// overlap the one before. The body readies a strip, and returns what gives its next row.
func fillPlane(body func(board pointer, firstCell reg.GPVirtual) func() vector) {
	column := zero64()
	repeat(asm.JLT, func() {
		board := pointerArgument("b")
		last := lea(operand.Mem{Base: load64(board.at("size")), Disp: -lanes})
		asm.CMPQ(column, last)
		asm.CMOVQGT(last, column)
		out, firstCell := pointerArgument("p").follow("Values"), load64(board.at("stride"))
		asm.LEAQ(out.index(column), out)
		asm.ADDQ(column, firstCell)
		nextRow, rows := body(board, firstCell), load64(board.at("size"))
		repeat(asm.JNE, func() {
			set(out.offset(0), nextRow())
			asm.LEAQ(out.index(load64(pointerArgument("p").at("Side"))), out)
			asm.DECQ(rows)
		})
		asm.ADDQ(imm(lanes), column)
		asm.CMPQ(column, pointerArgument("b").at("size"))
	})
}

// fillFromBoard fills a plane from one of the board's slices, which an instruction widens to words.
func fillFromBoard(slice string, widen any, convert func(vector) vector) {
	fillPlane(func(board pointer, cell reg.GPVirtual) func() vector {
		values := board.follow(slice)
		return func() vector {
			row := apply(widen, values.index(cell))
			asm.ADDQ(board.at("stride"), cell)
			return convert(row)
		}
	})
}

func writeWalls() {
	fillFromBoard("open", x86.VPMOVZXBD, func(open vector) vector { return and(equal(open, integer(0)), float(1)) })
}

func writeDistances() {
	size := broadcast(pointerArgument("b").at("size"))
	fillFromBoard("distance", x86.VPMOVSXWD, func(distance vector) vector {
		distance = maxInt(distance, integer(0))
		return div(toFloat(distance), toFloat(addInt(distance, size)))
	})
}

func writeLevels() {
	fillPlane(func(board pointer, firstCell reg.GPVirtual) func() vector {
		values, firstPlace := valuesOf(pointerArgument("field")), lea(board.follow("medium").follow("place").index(firstCell))
		places := make([]reg.GPVirtual, lanes)
		for i := range places {
			places[i] = loadUint16(operand.Mem{Base: firstPlace, Disp: 2 * i})
		}
		return func() vector {
			gather := func(places []reg.GPVirtual) vector {
				words := applyLow(x86.VMOVD, values.index(places[0]).Offset(4))
				for i := 1; i < len(places); i++ {
					words = applyLow(x86.VPINSRD, operand.U8(i), values.index(places[i]).Offset(4), low(words))
				}
				return words
			}
			row := joinHalves(gather(places[:4]), gather(places[4:]))
			asm.LEAQ(values.index(load64(pointerArgument("b").follow("medium").at("width"))), values)
			return level(row)
		}
	})
}
