package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// paired makes the functions of vector.go emit AVX-512, with two vectors side by side in
// each register. So one description gives a kernel for one item at a time, and another
// for two. A vector in memory is loaded into both halves.
var paired bool

// inMode emits a body that is paired, or not.
func inMode(pairs bool, body func()) {
	before := paired
	paired = pairs
	body()
	paired = before
}

// halves is the number of vectors in a register.
func halves() int {
	if paired {
		return 2
	}
	return 1
}

func newRegister() reg.VecVirtual {
	if paired {
		return asm.ZMM()
	}
	return asm.YMM()
}

// renamed is an instruction that has another name in AVX-512.
type renamed struct{ single, paired any }

func (r renamed) present() any {
	if paired {
		return r.paired
	}
	return r.single
}

// applyMask is apply for an AVX-512 instruction that writes a mask register.
func applyMask(instruction any, operands ...operand.Op) operand.Op {
	to := asm.K()
	return define(to, instruction, append(loadAll(operands), to))
}

// loadAll replaces the operands in memory, of which a paired instruction would read 64 bytes.
func loadAll(operands []operand.Op) []operand.Op {
	for i, o := range operands {
		if operand.IsMem(o) {
			operands[i] = load(o)
		}
	}
	return operands
}

// applyComparison gives all ones in the lanes where it holds.
func applyComparison(instruction any, operands ...operand.Op) vector {
	if paired {
		return apply(x86.VPMOVM2D, applyMask(instruction, operands...))
	}
	return apply(instruction, operands...)
}

// sideBySide gives each half its own vector.
func sideBySide(value func(half int) vector) vector {
	if !paired {
		return value(0)
	}
	const lowHalves = operand.U8(0x44)
	return apply(x86.VSHUFF32X4, lowHalves, value(1), value(0))
}

// setHalves stores each half in its own place.
func setHalves(place func(half int) vector, v vector) {
	if !paired {
		set(place(0), v)
		return
	}
	for half := range 2 {
		asm.VEXTRACTF32X8(operand.U8(half), v, place(half))
	}
}

// eachHalf emits an unpaired body for each half of a register.
func eachHalf(v vector, body func(half int, v vector)) {
	if !paired {
		body(0, v)
		return
	}
	inMode(false, func() {
		for half := range 2 {
			body(half, apply(x86.VEXTRACTF32X8, operand.U8(half), v))
		}
	})
}

// setAside frees a register, unless there are the 32 of AVX-512.
func setAside(v vector) vector {
	if paired {
		return v
	}
	return spill(v)
}

// fourLanes readies the first or the last four lanes of a vector for broadcastWhereEqual.
// Unpaired, the vector must be in memory.
func fourLanes(v vector, first int) vector {
	if !paired {
		return lane(v.(operand.Mem), first)
	}
	quarters := map[int]operand.U8{0: 0xa0, 4: 0xf5}[first]
	return apply(x86.VSHUFF32X4, quarters, v, v)
}

// broadcastWhereEqual returns a function that broadcasts lane i of a vector to the lanes in which
// wanted equals lane i of labels. The rest are zero. Paired, the vectors must come from fourLanes.
func broadcastWhereEqual(labels vector, i int, wanted vector) func(v vector) vector {
	if !paired {
		chosen := equal(broadcast(lane(labels.(operand.Mem), i)), wanted)
		return func(v vector) vector { return and(broadcast(lane(v.(operand.Mem), i)), chosen) }
	}
	laneI := operand.U8(0x55 * i)
	chosen := applyMask(x86.VPCMPEQD, apply(x86.VPSHUFD, laneI, labels), wanted)
	return func(v vector) vector { return apply(x86.VPSHUFD_Z, laneI, v, chosen) }
}
