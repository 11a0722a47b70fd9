// Package aligned makes byte buffers that vector code and numpy like, and reads
// them as typed slices. Hamelin builds only for little-endian processors.
package aligned

import "unsafe"

// Boundary is the alignment: one cache line.
const Boundary = 64

// Up rounds a size up to the boundary.
func Up(size int) int { return (size + Boundary - 1) &^ (Boundary - 1) }

// Bytes makes a zeroed buffer that starts on the boundary.
func Bytes(size int) []byte {
	buffer := make([]byte, size+Boundary)
	skip := int(-uintptr(unsafe.Pointer(&buffer[0])) % Boundary)
	return buffer[skip : skip+size : skip+size]
}

// Element is a type that arrays are made of.
type Element interface {
	~bool | ~uint8 | ~int16 | ~int32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// As views suitably aligned bytes as elements.
func As[T Element](data []byte) []T {
	size := int(unsafe.Sizeof(*new(T)))
	if len(data) < size {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&data[0])), len(data)/size)
}

// Raw views elements as bytes.
func Raw[T Element](items []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(*new(T))))
}
