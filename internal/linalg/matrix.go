// Package linalg holds the float32 kernels under the neural networks: one matrix
// product and some functions of vectors and rows, each for AVX-512, AVX2, NEON and plain Go.
//
// Results differ between those paths in the last bits, so no game's rules use them.
package linalg

import "unsafe"

// Lanes is the unit of work. Rows and vectors are padded to a multiple of it,
// so that no kernel has a ragged end to deal with.
const Lanes = 16

// MaxCols bounds the width of a product.
const MaxCols = 1 << 13

// Pad rounds n up to a multiple of Lanes.
func Pad(n int) int { return (n + Lanes - 1) &^ (Lanes - 1) }

// Vector returns Pad(n) zeros that start on a cache line.
func Vector(n int) []float32 {
	data := make([]float32, Pad(n)+Lanes)
	skip := int(-uintptr(unsafe.Pointer(&data[0])) % (4 * Lanes) / 4)
	return data[skip : skip+Pad(n)]
}

// Matrix is row-major, with each row padded to Pad(Cols) values.
type Matrix struct {
	Data       []float32
	Rows, Cols int
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return Matrix{Vector(rows * Pad(cols)), rows, cols} }

// Row returns a row without its padding.
func (m Matrix) Row(i int) []float32 { return m.Data[i*Pad(m.Cols):][:m.Cols] }

// Slice returns the rows from first up to end.
func (m Matrix) Slice(first, end int) Matrix {
	return Matrix{m.Data[first*Pad(m.Cols) : end*Pad(m.Cols)], end - first, m.Cols}
}

// Resize sets the number of rows and keeps the old ones. New rows hold anything.
func (m *Matrix) Resize(rows int) {
	size := rows * Pad(m.Cols)
	if size > cap(m.Data) {
		m.Data = append(Vector(size + size/2)[:0], m.Data...)
	}
	m.Data, m.Rows = m.Data[:size], rows
}

// Transpose makes m the transpose of from, which has m.Cols rows.
func (m *Matrix) Transpose(from Matrix) {
	m.Resize(from.Cols)
	stride, i := Pad(m.Cols), 0
	for ; i+4 <= from.Rows; i += 4 {
		a, b, c, d := from.Row(i), from.Row(i+1), from.Row(i+2), from.Row(i+3)
		for j := range a {
			to := (*[4]float32)(m.Data[j*stride+i:])
			to[0], to[1], to[2], to[3] = a[j], b[j], c[j], d[j]
		}
	}
	for ; i < from.Rows; i++ {
		for j, v := range from.Row(i) {
			m.Data[j*stride+i] = v
		}
	}
}

// Left is the left factor of a product. The kernels read it one value at a
// time, so any layout will do and nothing has to be packed.
type Left struct {
	data             []float32
	rows, cols       int
	rowStep, colStep int
}

// Plain is m as a left factor.
func (m Matrix) Plain() Left { return Left{m.Data, m.Rows, m.Cols, Pad(m.Cols), 1} }

// Transposed is the transpose of m as a left factor.
func (m Matrix) Transposed() Left { return Left{m.Data, m.Cols, m.Rows, 1, Pad(m.Cols)} }

// Unpadded is a left factor whose rows follow each other with no padding.
func Unpadded(data []float32, rows, cols int) Left {
	return Left{data[:rows*cols], rows, cols, cols, 1}
}

// Transposed is the transpose of a.
func (a Left) Transposed() Left { return Left{a.data, a.cols, a.rows, a.colStep, a.rowStep} }

// Slice returns the rows from first up to end, of which there is at least one.
func (a Left) Slice(first, end int) Left {
	return Left{a.data[first*a.rowStep:], end - first, a.cols, a.rowStep, a.colStep}
}

// At returns one value.
func (a Left) At(row, col int) float32 { return a.data[row*a.rowStep+col*a.colStep] }

// Repeated is a row of n copies of *value. A product with it sums n rows.
func Repeated(value *float32, n int) Left { return Left{unsafe.Slice(value, 1), 1, n, 0, 0} }

var zeros = make([]float32, MaxCols)

// depthBlock keeps the part of the right factor in use within the caches.
const depthBlock = 128

// Mul sets c to base + a·b. The base is c itself, another matrix of its shape,
// one row that stands for all, or the zero Matrix for none.
// A row of c does not depend on where it lies, or on how many there are.
func Mul(c Matrix, a Left, b, base Matrix) { current().mul(&c, &a, &b, &base) }

func (k *kernels) mul(c *Matrix, a *Left, b, base *Matrix) {
	stride := Pad(c.Cols)
	start, startStep := base.Data, stride
	if base.Rows == 0 {
		start = zeros
	}
	if base.Rows <= 1 {
		startStep = 0
	}
	if a.rows != c.Rows || a.cols != b.Rows || b.Cols != c.Cols || len(c.Data) < c.Rows*stride ||
		len(b.Data) < b.Rows*stride || len(start) < (c.Rows-1)*startStep+stride {
		panic("linalg: the shapes of a product do not match")
	}
	if a.cols == 0 {
		for i := range c.Rows {
			copy(c.Row(i), start[i*startStep:])
		}
	}
	if a.cols == 0 || c.Rows == 0 {
		return
	}
	_ = a.data[(a.rows-1)*a.rowStep+(a.cols-1)*a.colStep]
	tiles := k.tilesFor(stride)
	for done, depth := 0, 0; done < a.cols; done += depth {
		depth = a.cols - done
		if depth > depthBlock*3/2 {
			depth = depthBlock
		}
		for row, i := 0, 0; row < c.Rows; i++ {
			if t := tiles[i]; row+t.height <= c.Rows {
				count := int(uint32(c.Rows-row) / uint32(t.height))
				t.strip(&c.Data[row*stride], &a.data[row*a.rowStep+done*a.colStep], &b.Data[done*stride],
					&start[row*startStep], a.rowStep, a.colStep, startStep, stride, depth, count)
				row += count * t.height
			}
		}
		start, startStep = c.Data, stride
	}
}
