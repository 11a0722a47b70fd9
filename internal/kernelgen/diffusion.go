package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// A divider has the stages that divide a sum s by a count d, given d's inverse
// and the residue that rounding took from it, without the slow division instruction.
// A quotient by 3 or 5 lies at least a tenth of a unit from any rounding boundary, so
// a fused multiply-add that comes nearer than that gives s/d exactly.
type divider []func(*cells)

// cells is a vector of cells on the way to their means.
type cells struct{ sum, inverse, residue, count, mean vector }

// divideQuickly is s*inverse + s*residue. It needs the second product not to underflow.
func divideQuickly() divider {
	return divider{
		func(c *cells) { c.mean = mul64(c.sum, c.residue) },
		func(c *cells) { asm.VFMADD231PD(c.inverse, c.sum, c.mean) },
	}
}

// divideCarefully is q = s*inverse, then q + (s-q*d)*inverse, whose remainder is
// exact even among subnormal numbers. It finds d as countOf does.
func divideCarefully() divider {
	mirror, leadingBits := load(integer64(diffusion.int("mirror"))), load(integer64(diffusion.int("leadingBits")))
	return divider{
		func(c *cells) { c.inverse = load(c.inverse) },
		func(c *cells) { c.count = and(apply(x86.VPSUBQ, c.inverse, mirror), leadingBits) },
		func(c *cells) { c.mean = mul64(c.sum, c.inverse) },
		func(c *cells) { asm.VFNMADD231PD(c.count, c.mean, c.sum) },
		func(c *cells) { asm.VFMADD231PD(c.inverse, c.sum, c.mean) },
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
			all := make([]cells, len(run)-2)
			for v := range all {
				all[v] = cells{sum: add64(add64(run[v+1], at(north, v)), at(south, v)), inverse: at(inverses, v), residue: at(residues, v)}
			}
			for v := range all {
				all[v].sum = add64(add64(all[v].sum, run[v]), run[v+2])
			}
			// Taking each stage for all the vectors hides its latency.
			for _, stage := range divide {
				for v := range all {
					stage(&all[v])
				}
			}
			for v, c := range all {
				set(at(out, v), c.mean)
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
