package nn

import (
	"gorgonia.org/tensor"

	"hamelin/internal/linalg"
)

// affine is f(base + x·weight), where base is a bias or has a row for each of x's.
func (p *program) affine(x, weight, base *value, f linalg.Activation) *value {
	isBias, spare := base.node.Shape()[0] == 1, linalg.Vector(weight.Cols)
	productGradient := p.productGradient(x, weight)
	return p.apply(&op{
		name: "affine", inputs: []*value{x, weight, base}, shape: productShape,
		forward: func(y *value) {
			y.Resize(x.Rows)
			linalg.Mul(y.Matrix, x.left(), weight.Matrix, base.Matrix)
			f.Apply(y.Data)
		},
		backward: func(y, gradient *value, into []*value) {
			before, sums := into[2].Matrix, spare
			if isBias {
				before, sums = p.temporary(y.Rows, y.Cols), into[2].Data
			}
			f.Gradient(before, gradient.Matrix, y.Matrix, sums)
			productGradient(before, into)
		},
	})
}

// rowAffine is affine over a table's rows, with a row of base for each sample.
func (p *program) rowAffine(x, weight, base *value, f linalg.Activation, t *table) *value {
	productGradient := p.productGradient(x, weight)
	return p.apply(&op{
		name: "rowAffine", inputs: []*value{x, weight, base}, shape: productShape,
		forward: func(y *value) {
			y.Resize(x.Rows)
			left := x.left()
			for i := range base.Rows {
				if first, end := t.span(i); first < end {
					rows := y.Slice(first, end)
					linalg.Mul(rows, left.Slice(first, end), weight.Matrix, base.Slice(i, i+1))
					f.Apply(rows.Data)
				}
			}
		},
		backward: func(y, gradient *value, into []*value) {
			before := p.temporary(y.Rows, y.Cols)
			for i := range base.Rows {
				first, end := t.span(i)
				f.Gradient(before.Slice(first, end), gradient.Slice(first, end), y.Slice(first, end), into[2].paddedRow(i))
			}
			productGradient(before, into)
		},
	})
}

func productShape(in []tensor.Shape) tensor.Shape {
	x, weight, base := in[0], in[1], in[2]
	if x[1] != weight[0] || base[1] != weight[1] {
		return nil
	}
	return tensor.Shape{x[0], weight[1]}
}

// productGradient returns a function that turns the gradient of x·weight into those of x and weight.
func (p *program) productGradient(x, weight *value) func(gradient linalg.Matrix, into []*value) {
	var transposed *linalg.Matrix
	if !x.data {
		transposed = p.transposed(weight)
	}
	return func(gradient linalg.Matrix, into []*value) {
		linalg.Mul(into[1].Matrix, x.left().Transposed(), gradient, linalg.Matrix{})
		if !x.data {
			linalg.Mul(into[0].Matrix, gradient.Plain(), *transposed, linalg.Matrix{})
		}
	}
}
