package main

import (
	"fmt"
	"math"
	"reflect"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
	"github.com/mmcloughlin/avo/x86"
)

// A vector is an AVX2 register or 32 bytes of memory. The functions here let a
// kernel be written as expressions: each puts its result in a new register.
type vector = operand.Op

const lanes, vectorBytes = 8, 32

// latest is the instruction that wrote the newest register.
var latest *ir.Instruction

// apply emits one of package x86's instructions with a new register as its last operand.
func apply(instruction any, operands ...operand.Op) vector {
	if paired {
		operands = loadAll(operands)
	}
	return applyAsIs(instruction, operands...)
}

// applyAsIs is apply for an instruction that reads a fixed number of bytes, paired or not.
func applyAsIs(instruction any, operands ...operand.Op) vector {
	to := newRegister()
	return define(to, instruction, append(operands, to))
}

// applyLow is apply for an instruction that writes the low half.
func applyLow(instruction any, operands ...operand.Op) vector {
	to := asm.YMM()
	return define(to, instruction, append(operands, to.AsX()))
}

// define goes by reflection, because the instructions' types differ by arity.
func define(to vector, instruction any, operands []operand.Op) vector {
	if names, ok := instruction.(renamed); ok {
		instruction = names.present()
	}
	var in []reflect.Value
	for _, o := range operands {
		in = append(in, reflect.ValueOf(o))
	}
	out := reflect.ValueOf(instruction).Call(in)
	err, _ := out[1].Interface().(error)
	latest = must(out[0].Interface().(*ir.Instruction), err)
	// Writing the low half clears the high one, which avo would otherwise keep alive.
	latest.Outputs = []operand.Op{to}
	asm.Instruction(latest)
	return to
}

func unary(instruction any) func(vector) vector {
	return func(a vector) vector { return apply(instruction, a) }
}

func binary(instruction any) func(a, b vector) vector {
	return func(a, b vector) vector { return apply(instruction, b, load(a)) }
}

func compare(instruction any, predicate operand.U8) func(a, b vector) vector {
	return func(a, b vector) vector { return applyComparison(instruction, predicate, b, load(a)) }
}

func shift(instruction any) func(vector, int) vector {
	return func(a vector, bits int) vector { return apply(instruction, operand.U8(bits), load(a)) }
}

var (
	// Eight float32.
	add, sub, mul, div = binary(x86.VADDPS), binary(x86.VSUBPS), binary(x86.VMULPS), binary(x86.VDIVPS)
	less, greater      = compare(x86.VCMPPS, 1), compare(x86.VCMPPS, 14)
	atLeast            = compare(x86.VCMPPS, 13)
	minimum, sqrt      = binary(x86.VMINPS), unary(x86.VSQRTPS)
	toInt, toFloat     = unary(x86.VCVTTPS2DQ), unary(x86.VCVTDQ2PS)

	// Four float64.
	add64, sub64, mul64, div64 = binary(x86.VADDPD), binary(x86.VSUBPD), binary(x86.VMULPD), binary(x86.VDIVPD)
	max64, less64              = binary(x86.VMAXPD), compare(x86.VCMPPD, 1)
	atMost64                   = compare(x86.VCMPPD, 2)
	equal64                    = compare(x86.VCMPPD, 0)
	broadcast64                = unary(x86.VBROADCASTSD)

	// Eight whole numbers, or bits. clearBits(mask, v) is v &^ mask.
	addInt, subInt, mulInt   = binary(x86.VPADDD), binary(x86.VPSUBD), binary(x86.VPMULLD)
	minUint, maxUint, maxInt = binary(x86.VPMINUD), binary(x86.VPMAXUD), binary(x86.VPMAXSD)
	and, or                  = binary(renamed{x86.VPAND, x86.VPANDD}), binary(renamed{x86.VPOR, x86.VPORD})
	xor, clearBits           = binary(renamed{x86.VPXOR, x86.VPXORD}), binary(renamed{x86.VPANDN, x86.VPANDND})
	shiftLeft, shiftRight    = shift(x86.VPSLLD), shift(x86.VPSRLD)
	shiftSigned              = shift(x86.VPSRAD)
)

func equal(a, b vector) vector      { return applyComparison(x86.VPCMPEQD, b, load(a)) }
func greaterInt(a, b vector) vector { return applyComparison(x86.VPCMPGTD, b, load(a)) }
func broadcast(v vector) vector     { return applyAsIs(x86.VBROADCASTSS, v) }

func low(v vector) vector { return v.(reg.Vec).AsX() }

func load(v vector) vector {
	if operand.IsRegister(v) {
		return v
	}
	return applyAsIs(renamed{x86.VMOVUPS, x86.VBROADCASTF32X8}, v)
}

// set overwrites memory with any vector, or a register with the latest result.
func set(place, v vector) {
	if operand.IsMem(place) {
		asm.VMOVUPS(load(v), place)
		return
	}
	if latest.Outputs[0] != v {
		panic("not the latest result")
	}
	latest.Outputs[0], latest.Operands[len(latest.Operands)-1] = place, place
}

// spill keeps a vector on the stack, where its lanes can also be read singly.
func spill(v vector) operand.Mem {
	slot := stackVectors(1)
	set(slot, v)
	return slot
}

// lane addresses four bytes of a vector in memory.
func lane(v operand.Mem, i int) operand.Mem { return v.Offset(4 * i) }

// constants holds each constant vector of the present file once.
var constants = map[[lanes]uint32]operand.Mem{}

func each(value func(lane int) uint32) vector {
	var words [lanes]uint32
	for i := range words {
		words[i] = value(i)
	}
	if _, known := constants[words]; !known {
		constants[words] = asm.StaticGlobal(fmt.Sprint("constant", len(constants)))
		asm.DataAttributes(attr.RODATA | attr.NOPTR)
		for i := 0; i < lanes; i += 2 {
			asm.AppendDatum(operand.U64(words[i+1])<<32 | operand.U64(words[i]))
		}
	}
	return constants[words]
}

func integer(n int) vector    { return each(func(int) uint32 { return uint32(n) }) }
func float(x float64) vector  { return integer(int(math.Float32bits(float32(x)))) }
func integer64(n int) vector  { return each(func(i int) uint32 { return uint32(n >> (i % 2 * 32)) }) }
func double(x float64) vector { return integer64(int(math.Float64bits(x))) }
func laneNumbers() vector     { return each(func(i int) uint32 { return uint32(i) }) }
func zeros() vector           { return load(integer(0)) }

// pick and pick64 take yes where the mask's sign bit is set.
func pick(mask, yes, no vector) vector {
	if paired {
		return apply(x86.VBLENDMPS, yes, no, applyMask(x86.VPMOVD2M, mask))
	}
	return apply(x86.VBLENDVPS, load(mask), yes, load(no))
}

func pick64(mask, yes, no vector) vector { return apply(x86.VBLENDVPD, load(mask), yes, load(no)) }

// ifAny emits a body that runs only if some lane's sign bit is set.
func ifAny(mask vector, body func()) {
	asm.VTESTPS(mask, mask)
	unless(asm.JEQ, body)
}

// signBits gathers the lanes' sign bits, in a byte for each vector.
func signBits(mask vector) reg.GPVirtual {
	bits := asm.GP64()
	if paired {
		asm.KMOVW(applyMask(x86.VPMOVD2M, mask), bits.As32())
	} else {
		asm.VMOVMSKPS(mask, bits.As32())
	}
	return bits
}

func signBits64(mask vector) reg.GPVirtual {
	bits := asm.GP64()
	asm.VMOVMSKPD(mask, bits.As32())
	return bits
}

// signBytes64 has a byte of 0 or 1 for each of four signs.
func signBytes64(mask vector) reg.Register {
	const spread, lowBits = operand.U32(0x00204081), operand.U32(0x01010101)
	bits := signBits64(mask).As32()
	asm.IMUL3L(spread, bits, bits)
	asm.ANDL(lowBits, bits)
	return bits
}

func not(v vector) vector            { return xor(v, integer(-1)) }
func abs(x vector) vector            { return and(x, integer(1<<31-1)) }
func abs64(x vector) vector          { return and(x, integer64(1<<63-1)) }
func dot(x, y, u, v vector) vector   { return add(mul(x, u), mul(y, v)) }
func cross(x, y, u, v vector) vector { return sub(mul(x, v), mul(y, u)) }
func square(x, y vector) vector      { return dot(x, y, x, y) }
func square64(x, y vector) vector    { return add64(mul64(x, x), mul64(y, y)) }
func lowWord(v vector) vector        { return and(v, integer(0xffff)) }
func highWord(v vector) vector       { return shiftRight(v, 16) }
func highHalf(v vector) vector       { return applyLow(x86.VEXTRACTI128, operand.U8(1), v) }

func fromRegister(r reg.GPVirtual) vector { return broadcast(low(applyLow(x86.VMOVD, r.As32()))) }

// narrow rounds two vectors of float64 to one of float32.
func narrow(first, second vector) vector {
	return joinHalves(applyLow(x86.VCVTPD2PSY, first), applyLow(x86.VCVTPD2PSY, second))
}

// highWords takes the high word of each float64 in two vectors.
func highWords(first, second vector) vector {
	const oddWords, inOrder = operand.U8(0xdd), operand.U8(0xd8)
	return apply(x86.VPERMPD, inOrder, apply(x86.VSHUFPS, oddWords, second, load(first)))
}

// joinHalves makes one vector of two low halves.
func joinHalves(first, second vector) vector {
	return apply(x86.VINSERTF128, operand.U8(1), low(second), first)
}

// reduce combines the lanes, and leaves the result in the first.
func reduce(v vector, combine func(a, b vector) vector) vector {
	v = load(v)
	v = combine(v, highHalf(v))
	v = combine(v, apply(x86.VPSHUFD, operand.U8(0x4e), v))
	return combine(v, apply(x86.VPSHUFD, operand.U8(0xb1), v))
}

// greatest64 puts the greatest of four float64 in every lane.
func greatest64(v vector) vector {
	const swapHalves, swapPairs = operand.U8(0x4e), operand.U8(5)
	v = max64(v, apply(x86.VPERMPD, swapHalves, v))
	return max64(v, apply(x86.VPERMILPD, swapPairs, v))
}

// sumFour adds up the lanes of each vector, and leaves the sums in the first four.
func sumFour(v [4]vector) vector {
	addPairs := binary(x86.VPHADDD)
	halves := addPairs(addPairs(v[0], v[1]), addPairs(v[2], v[3]))
	return addInt(halves, highHalf(halves))
}

// storeFirst writes the first lane.
func storeFirst(place, v vector) { asm.VMOVD(low(v), place) }

// A table gives the address of each lane's row of 16 bytes.
type table func(lane int) operand.Mem

// indexed is the table whose rows lie at a spilled vector of offsets from base.
func indexed(base, offsets operand.Mem) table {
	return func(i int) operand.Mem { return base.Idx(load32(lane(offsets, i)), 1) }
}

// pair loads two rows into one register.
func (t table) pair(first, second int) vector {
	v := applyLow(x86.VMOVUPS, t(first))
	return apply(x86.VINSERTF128, operand.U8(1), t(second), v)
}

// columns loads eight rows of four 32-bit values as columns.
func (t table) columns() [4]vector {
	return transpose([4]vector{t.pair(0, 4), t.pair(1, 5), t.pair(2, 6), t.pair(3, 7)})
}

var (
	zipLow, zipHigh     = binary(x86.VUNPCKLPS), binary(x86.VUNPCKHPS)
	zipLow64, zipHigh64 = binary(x86.VUNPCKLPD), binary(x86.VUNPCKHPD)
)

// transpose works on each half as a matrix of four by four.
func transpose(m [4]vector) [4]vector {
	a, c := load(m[0]), load(m[2])
	ab0, ab1, cd0, cd1 := zipLow(a, m[1]), zipHigh(a, m[1]), zipLow(c, m[3]), zipHigh(c, m[3])
	return [4]vector{zipLow64(ab0, cd0), zipHigh64(ab0, cd0), zipLow64(ab1, cd1), zipHigh64(ab1, cd1)}
}
