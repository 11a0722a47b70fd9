package envs

import "hamelin/internal/aligned"

// DType is an array's element type, in numpy's notation.
type DType string

// The element types.
const (
	Bools    DType = "|b1"
	Bytes    DType = "|u1"
	Int32s   DType = "<i4"
	Int64s   DType = "<i8"
	Uint64s  DType = "<u8"
	Float32s DType = "<f4"
	Float64s DType = "<f8"
)

// Size is the bytes in one element.
func (d DType) Size() int { return int(d[2] - '0') }

// Observations holds rows of values, of the DType that their view declares.
type Observations []byte

// Float32s gives the values of a view whose type is Float32s.
func (o Observations) Float32s() []float32 { return aligned.As[float32](o) }

// Float64s gives the values of a view whose type is Float64s.
func (o Observations) Float64s() []float64 { return aligned.As[float64](o) }
