package main

import "math"

// binary makes a function of a three-operand instruction.
func binary(name string) func(a, b vector) vector {
	return func(a, b vector) vector { return op(name, b, load(a)) }
}

func unary(name string) func(vector) vector {
	return func(a vector) vector { return op(name, a) }
}

func shift(name string) func(vector, int) vector {
	return func(a vector, bits int) vector { return op(name, at("$%d", bits), load(a)) }
}

var (
	// Eight float32.
	add, sub, mul, div = binary("VADDPS"), binary("VSUBPS"), binary("VMULPS"), binary("VDIVPS")
	less, greater      = binary("VCMPPS $1,"), binary("VCMPPS $14,")
	eitherNaN          = binary("VCMPPS $3,")
	root               = unary("VSQRTPS")
	toInt, toFloat     = unary("VCVTTPS2DQ"), unary("VCVTDQ2PS")

	// Four float64.
	add64, sub64, mul64, div64 = binary("VADDPD"), binary("VSUBPD"), binary("VMULPD"), binary("VDIVPD")
	max64, less64              = binary("VMAXPD"), binary("VCMPPD $1,")
	broadcast64                = unary("VBROADCASTSD")

	// Eight whole numbers, or bits. clearBits(mask, v) is v &^ mask.
	addInt, subInt, mulInt, equal = binary("VPADDD"), binary("VPSUBD"), binary("VPMULLD"), binary("VPCMPEQD")
	minUint, maxUint, maxInt      = binary("VPMINUD"), binary("VPMAXUD"), binary("VPMAXSD")
	and, or, xor, clearBits       = binary("VPAND"), binary("VPOR"), binary("VPXOR"), binary("VPANDN")
	shiftLeft, shiftRight         = shift("VPSLLD"), shift("VPSRLD")
	broadcast                     = unary("VBROADCASTSS")
)

func each(value func(lane int) uint32) vector {
	var words [8]uint32
	for i := range words {
		words[i] = value(i)
	}
	return constant(words)
}

func integer(n int64) vector { return each(func(int) uint32 { return uint32(n) }) }
func float(x float32) vector { return integer(int64(math.Float32bits(x))) }
func double(x float64) vector {
	return each(func(i int) uint32 { return uint32(math.Float64bits(x) >> (i % 2 * 32)) })
}
func laneNumbers() vector { return each(func(i int) uint32 { return uint32(i) }) }
func zeros() vector       { return load(integer(0)) }

// pick and pick64 take yes where the mask's sign bit is set.
func pick(mask, yes, no vector) vector   { return op("VBLENDVPS", load(mask), yes, load(no)) }
func pick64(mask, yes, no vector) vector { return op("VBLENDVPD", load(mask), yes, load(no)) }

// ifAny emits a body that runs only if some lane's sign bit is set.
func ifAny(mask vector, body func()) {
	emit("VTESTPS %s, %s", mask, mask)
	unless("JEQ", body)
}

func abs(x vector) vector            { return and(x, integer(1<<31-1)) }
func dot(x, y, u, v vector) vector   { return add(mul(x, u), mul(y, v)) }
func cross(x, y, u, v vector) vector { return sub(mul(x, v), mul(y, u)) }
func square(x, y vector) vector      { return dot(x, y, x, y) }
func square64(x, y vector) vector    { return add64(mul64(x, x), mul64(y, y)) }
func lowWord(v vector) vector        { return and(v, integer(0xffff)) }
func highWord(v vector) vector       { return shiftRight(v, 16) }

// narrow rounds two vectors of float64 to one of float32.
func narrow(low, high vector) vector {
	low, high = halfOp("VCVTPD2PSY", low), halfOp("VCVTPD2PSY", high)
	return op("VINSERTF128 $1,", high.low(), low)
}

// reduce combines the lanes, and leaves the result in the first.
func reduce(v vector, combine func(a, b vector) vector) vector {
	v = load(v)
	v = combine(v, halfOp("VEXTRACTI128 $1,", v))
	v = combine(v, op("VPSHUFD $0x4e,", v))
	return combine(v, op("VPSHUFD $0xb1,", v))
}

// sumFour adds up the lanes of each vector, and leaves the sums in the first four.
func sumFour(v [4]vector) vector {
	addPairs := binary("VPHADDD")
	halves := addPairs(addPairs(v[0], v[1]), addPairs(v[2], v[3]))
	return addInt(halves, halfOp("VEXTRACTI128 $1,", halves))
}

// storeFirst writes the first lane.
func storeFirst(place, v vector) { emit("VMOVD %s, %s", v.low(), place) }

// A table gives the address of a lane's row of 16 bytes. It may use AX.
type table func(lane int) vector

// indexed is the table whose rows lie at a spilled vector of offsets from base.
func indexed(base string, offsets vector) table {
	return func(i int) vector {
		emit("MOVL %s, AX", lane(offsets, i))
		return at("%s(AX*1)", base)
	}
}

func (t table) pair(low, high int) vector {
	v := halfOp("VMOVUPS", t(low))
	return op("VINSERTF128 $1,", t(high), v)
}

// columns loads eight rows of four 32-bit values as columns.
func (t table) columns() [4]vector {
	return transpose([4]vector{t.pair(0, 4), t.pair(1, 5), t.pair(2, 6), t.pair(3, 7)})
}

// transpose works on each half as a matrix of four by four.
func transpose(m [4]vector) [4]vector {
	a, b := load(m[0]), load(m[2])
	ab0, ab1 := op("VUNPCKLPS", m[1], a), op("VUNPCKHPS", m[1], a)
	cd0, cd1 := op("VUNPCKLPS", m[3], b), op("VUNPCKHPS", m[3], b)
	return [4]vector{op("VUNPCKLPD", cd0, ab0), op("VUNPCKHPD", cd0, ab0), op("VUNPCKLPD", cd1, ab1), op("VUNPCKHPD", cd1, ab1)}
}

// sizeOf returns a vector of a Go type's size.
func sizeOf(goType string) vector {
	emit("MOVL $%s__size, AX", goType)
	return fromRegister("AX")
}

func fromRegister(name vector) vector { return broadcast(halfOp("VMOVD", name).low()) }
