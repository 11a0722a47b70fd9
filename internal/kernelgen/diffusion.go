package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// A divider divides a sum s by a count d, given d's inverse and the residue that
// rounding took from it, without the slow division instruction. A quotient by 3 or
// 5 lies at least a tenth of a unit from any rounding boundary, so a fused
// multiply-add that comes nearer than that gives s/d exactly.
type divider func(sum, inverse, residue vector) vector

// divideQuickly is s*inverse + s*residue. It needs the second product not to underflow.
func divideQuickly() divider {
	return func(sum, inverse, residue vector) vector {
		quotient := mul64(sum, residue)
		asm.VFMADD231PD(inverse, sum, quotient)
		return quotient
	}
}

// divideCarefully is q = s*inverse, then q + (s-q*d)*inverse, whose remainder is
// exact even among subnormal numbers. It finds d as countOf does.
func divideCarefully() divider {
	bits := func(name string) vector {
		return load(each(func(i int) uint32 { return uint32(diffusion.int(name) >> (i % 2 * 32)) }))
	}
	mirror, leadingBits := bits("mirror"), bits("leadingBits")
	return func(sum, inverse, _ vector) vector {
		inverse = load(inverse)
		count := and(apply(x86.VPSUBQ, inverse, mirror), leadingBits)
		quotient := mul64(sum, inverse)
		asm.VFNMADD231PD(count, quotient, sum)
		asm.VFMADD231PD(inverse, sum, quotient)
		return quotient
	}
}

// sweep sets each cell of some rows to the mean of itself and its neighbours.
func sweep(newDivider func() divider) {
	const unroll = 3
	row, inverses, residues := load64(argument("cells")), load64(argument("inverse")), load64(argument("residue"))
	width, step, rows := load64(argument("width")), load64(argument("step")), load64(argument("rows"))
	north, south, out := load64(row), load64(row), load64(row)
	asm.SUBQ(width, north)
	asm.ADDQ(width, south)
	asm.SUBQ(step, out)
	// These are offsets into a row: of its last vector, and of where unrolling must stop.
	last, unrolledEnd := lea(operand.Mem{Base: width, Disp: -vectorBytes}), lea(operand.Mem{Base: width, Disp: -vectorBytes * unroll})
	divide := newDivider()

	repeat(asm.JNE, func() {
		offset := zero64()
		at := func(base reg.Register, v int) vector {
			return operand.Mem{Base: base, Index: offset, Scale: 1, Disp: vectorBytes * v}
		}
		// means diffuses all but the first and the last of a run of vectors.
		means := func(run ...vector) {
			var means []vector
			for v, self := range run[1 : len(run)-1] {
				sum := add64(add64(add64(add64(self, at(north, v)), at(south, v)), run[v]), run[v+2])
				means = append(means, divide(sum, at(inverses, v), at(residues, v)))
			}
			for v, mean := range means {
				set(at(out, v), mean)
			}
		}
		// West of the first vector is the last, a lane up; east of the last is the first, a lane down.
		rotate := func(v vector, order, emptyLane operand.U8) vector {
			return apply(x86.VBLENDPD, emptyLane, integer(0), apply(x86.VPERMPD, order, v))
		}
		west, self := rotate(operand.Mem{Base: row, Index: last, Scale: 1}, 0x93, 1), load(at(row, 0))
		loop := func(vectors int, end reg.Register) {
			asm.CMPQ(offset, end)
			unless(asm.JGE, func() {
				repeat(asm.JLT, func() {
					run := []vector{west, self}
					for v := range vectors {
						run = append(run, load(at(row, v+1)))
					}
					means(run...)
					asm.VMOVAPD(run[vectors], west)
					asm.VMOVAPD(run[vectors+1], self)
					asm.ADDQ(imm(vectorBytes*vectors), offset)
					asm.CMPQ(offset, end)
				})
			})
		}
		loop(unroll, unrolledEnd)
		loop(1, last)
		means(west, self, rotate(operand.Mem{Base: row}, 0x39, 8))
		for _, p := range []reg.Register{row, north, south, out, inverses, residues} {
			asm.ADDQ(step, p)
		}
		asm.DECQ(rows)
	})
}
