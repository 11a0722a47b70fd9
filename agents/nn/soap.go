package nn

import (
	"gonum.org/v1/gonum/blas/blas32"

	"hamelin/internal/linalg"
)

const (
	// refreshInterval is the number of steps between updates of the bases.
	refreshInterval = 16
	// maxBasis is the longest side of a layer that is rotated, since the cost grows with its cube.
	maxBasis = 512
)

// SOAP is Adam in the eigenbases of each layer's gradients (Vyas et al., arXiv 2409.11321).
// It learns much faster where a layer's inputs are correlated, as pooled rows are.
type SOAP struct {
	// adam sees rotated gradients, and writes its step into change.
	adam            *Adam
	weights, change []float32
	rotations       []rotation
}

// NewSOAP returns an optimiser that has taken no step.
func NewSOAP(n *Network) *SOAP {
	change := New(n.Layout)
	s := &SOAP{adam: NewAdam(change), weights: n.Weights, change: change.Weights, rotations: newRotations(n.Layout)}
	s.adam.beta2 = 0.99 // The axes move, so old squares go stale.
	return s
}

// Step takes one step of SOAP. The rate rises over the first steps, while the bases settle.
func (s *SOAP) Step(gradient []float32, samples int, rate, maxNorm float64) (norm float64) {
	const warmUp = 4 * refreshInterval
	norm = s.adam.norm(gradient, samples)
	if !isFinite(norm) {
		return norm
	}
	blas32.Scal(float32(min(1, maxNorm/norm)/float64(samples)), strided(gradient))
	for i := range s.rotations {
		r := &s.rotations[i]
		r.observe(gradient)
		if s.adam.Steps%refreshInterval == 0 {
			r.rotateBack(s.adam.Mean)
			r.inputs.refresh()
			r.outputs.refresh()
			r.rotate(s.adam.Mean)
		}
		r.rotate(gradient)
	}
	clear(s.change)
	s.adam.descend(gradient, 1, rate*min(float64(s.adam.Steps+1)/warmUp, 1))
	for i := range s.rotations {
		s.rotations[i].rotateBack(s.change)
	}
	linalg.Add(s.weights, s.weights, s.change)
	return norm
}

// rotation gives one layer the axes in which its gradients are uncorrelated.
// The layer's bias counts as the weights of one more input.
type rotation struct {
	offset          int
	inputs, outputs basis
	// half is room for the layer with one side rotated, and transposed for its transpose.
	half, transposed linalg.Matrix
}

func newRotations(layout Layout) (rotations []rotation) {
	shapes, offset := layout.Shapes(), 0
	for i, s := range shapes {
		rows := s.In
		if i+1 < len(shapes) && shapes[i+1].Bias && shapes[i+1].Out == s.Out {
			rows++
		}
		if !s.Bias && s.In > 0 && max(s.In, s.Out) <= maxBasis {
			rotations = append(rotations, rotation{
				offset: offset, inputs: newBasis(rows), outputs: newBasis(s.Out),
				half: linalg.NewMatrix(rows, s.Out), transposed: linalg.NewMatrix(s.Out, rows),
			})
		}
		offset += s.In * linalg.Pad(s.Out)
	}
	return rotations
}

// of finds the layer in a vector that is laid out like the weights.
func (r *rotation) of(vector []float32) linalg.Matrix {
	return linalg.Matrix{Data: vector[r.offset:][:len(r.half.Data)], Rows: r.half.Rows, Cols: r.half.Cols}
}

func (r *rotation) observe(gradient []float32) {
	g := r.of(gradient)
	r.transposed.Transpose(g)
	linalg.Mul(r.inputs.covariance, g.Plain(), r.transposed, r.inputs.covariance)
	linalg.Mul(r.outputs.covariance, g.Transposed(), g, r.outputs.covariance)
}

func (r *rotation) rotate(vector []float32) {
	linalg.Mul(r.half, r.inputs.rows.Plain(), r.of(vector), linalg.Matrix{})
	linalg.Mul(r.of(vector), r.half.Plain(), r.outputs.columns, linalg.Matrix{})
}

func (r *rotation) rotateBack(vector []float32) {
	linalg.Mul(r.half, r.inputs.columns.Plain(), r.of(vector), linalg.Matrix{})
	linalg.Mul(r.of(vector), r.half.Plain(), r.outputs.rows, linalg.Matrix{})
}

// basis follows the eigenvectors of a running covariance. It holds them both as rows and as columns.
type basis struct{ covariance, rows, columns linalg.Matrix }

func newBasis(size int) basis {
	b := basis{linalg.NewMatrix(size, size), linalg.NewMatrix(size, size), linalg.NewMatrix(size, size)}
	for i := range size {
		b.rows.Row(i)[i], b.columns.Row(i)[i] = 1, 1
	}
	return b
}

// refresh takes one step of orthogonal iteration, and forgets some of the covariance.
func (b *basis) refresh() {
	// The ridge keeps the vectors independent where the gradient has no part,
	// and the floor keeps those parts from decaying into slow subnormal numbers.
	const keep, ridge, floor, minTrace = 0.8, 2e-5, 1e-9, 1e-16
	var trace float32
	for i := range b.covariance.Rows {
		trace += b.covariance.Row(i)[i]
	}
	if trace < minTrace {
		return
	}
	for i := range b.covariance.Rows {
		row := b.covariance.Row(i)
		for j, v := range row {
			row[j] = keep*v + floor*trace
		}
		row[i] += ridge * trace
	}
	linalg.Mul(b.rows, b.columns.Transposed(), b.covariance, linalg.Matrix{})
	orthonormalise(b.rows)
	b.columns.Transpose(b.rows)
}

// orthonormalise is modified Gram-Schmidt on the rows.
func orthonormalise(m linalg.Matrix) {
	for i := range m.Rows {
		row := strided(m.Row(i))
		blas32.Scal(1/blas32.Nrm2(row), row)
		for j := i + 1; j < m.Rows; j++ {
			later := strided(m.Row(j))
			blas32.Axpy(-blas32.Dot(row, later), row, later)
		}
	}
}

func strided(x []float32) blas32.Vector { return blas32.Vector{N: len(x), Data: x, Inc: 1} }
