package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// A divider has the stages that divide a sum s by a count d, given d's inverse,
// without the slow division instruction.
// A quotient by 3 or 5 lies at least a tenth of a unit from any rounding boundary, so
// a fused multiply-add that comes nearer than that gives s/d exactly.
type divider []func(*cells)

// cells is a vector of cells on the way to their means.
type cells struct{ sum, inverse, count, mean vector }

// divideQuickly is s*inverse + s*residue, where the residue is what rounding took from
// the inverse. It needs the second product not to underflow.
func divideQuickly() divider {
	// The residue's high word is precise enough, and that of the inverse finds it.
	high := func(x float64) uint32 { return uint32(math.Float64bits(x) >> 32) }
	byInverse := map[uint32]uint32{high(1./3) % lanes: high(0x1p-54 / 3), high(1./5) % lanes: high(-0x1p-54 / 5)}
	residues := load(each(func(i int) uint32 { return byInverse[uint32(i)] }))
	return divider{
		func(c *cells) { c.inverse = load(c.inverse) },
		func(c *cells) { c.mean = mul64(c.sum, apply(x86.VPERMD, residues, c.inverse)) },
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
	row, inverses := load64(argument("cells")), load64(argument("inverse"))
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
				all[v] = cells{sum: add64(add64(run[v+1], at(north, v)), at(south, v)), inverse: at(inverses, v)}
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
		for _, p := range []reg.Register{row, north, south, out, inverses} {
			asm.ADDQ(step, p)
		}
		asm.DECQ(rows)
	})
}

// stencil holds the places of a cell and its neighbours in a plane.
type stencil struct{ self, north, east, south, west reg.GPVirtual }

// newStencil takes the address of the west neighbour's place, which the next two follow.
func newStencil(places operand.Mem, width operand.Op) stencil {
	s := stencil{west: loadUint16(places), self: loadUint16(places.Offset(2)), east: loadUint16(places.Offset(4))}
	s.north, s.south = load64(s.self), load64(s.self)
	asm.SUBQ(width, s.north)
	asm.ADDQ(width, s.south)
	return s
}

// valuesOf points at a plane's place 0.
func valuesOf(plane pointer) pointer {
	values := plane.follow("storage")
	asm.LEAQ(values.index(load64(plane.at("origin"))), values)
	return values
}

func (s stencil) own(values pointer) vector { return broadcast64(values.index(s.self)) }

// neighbours loads north to west.
func (s stencil) neighbours(values pointer) vector {
	pair := func(first, second reg.Register) vector {
		return applyLow(x86.VMOVHPD, values.index(second), low(applyLow(x86.VMOVSD, values.index(first))))
	}
	return joinHalves(pair(s.north, s.east), pair(s.south, s.west))
}

// around reads a cell and its four neighbours from each plane.
func around() {
	planes, levels, floor := pointerArgument("planes"), pointerArgument("levels"), broadcast64(argument("floor"))
	at := newStencil(pointerArgument("places").offset(0), planes.element(0).follow("medium").at("width"))
	for colour := range diffusion.int("Colours") {
		plane, own, neighbours := planes.element(colour), zeros(), zeros()
		asm.CMPB(plane.at("used"), operand.U8(0))
		unless(asm.JEQ, func() {
			values := valuesOf(plane)
			set(own, zeroBelow(floor, at.own(values)))
			set(neighbours, zeroBelow(floor, at.neighbours(values)))
		})
		out := levels.offset(colour * 5 * 8)
		asm.VMOVSD(low(own), out)
		set(out.Offset(8), neighbours)
	}
}

func zeroBelow(floor, v vector) vector { return clearBits(less64(v, floor), v) }
