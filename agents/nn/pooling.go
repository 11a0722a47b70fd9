package nn

import (
	"math"

	"gorgonia.org/tensor"

	"hamelin/internal/linalg"
)

// Each op here folds a table's rows into one row for each sample, which is zeros if it has none.

// pooledShape has a row for each sample, of so many blocks as wide as the table's rows, and then some more columns.
func (t *table) pooledShape(blocks, more int) func([]tensor.Shape) tensor.Shape {
	return func(in []tensor.Shape) tensor.Shape { return tensor.Shape{in[0][0] / t.Rows, blocks*in[0][1] + more} }
}

// eachSample visits the samples that have rows, after clearing the output of the others.
func (t *table) eachSample(out *value, visit func(sample, first, end int)) {
	out.Resize(len(t.ends))
	for i := range t.ends {
		if first, end := t.span(i); first < end {
			visit(i, first, end)
		} else {
			clear(out.paddedRow(i))
		}
	}
}

// eachSpan visits the samples that have rows.
func (t *table) eachSpan(visit func(sample, first, end int)) {
	for i := range t.ends {
		if first, end := t.span(i); first < end {
			visit(i, first, end)
		}
	}
}

func countFeature(rows int) float32 { return float32(math.Log(float64(1+rows)) / 4) }

func (p *program) meanPool(rows *value, t *table) *value {
	share := new(float32)
	shares := func(n int) linalg.Left {
		*share = 1 / float32(n)
		return linalg.Repeated(share, n)
	}
	return p.apply(&op{
		name: "meanPool", inputs: []*value{rows}, shape: t.pooledShape(1, 0),
		forward: func(out *value) {
			t.eachSample(out, func(i, first, end int) {
				linalg.Mul(out.Slice(i, i+1), shares(end-first), rows.Slice(first, end), linalg.Matrix{})
			})
		},
		backward: func(_, gradient *value, into []*value) {
			t.eachSpan(func(i, first, end int) {
				linalg.Mul(into[0].Slice(first, end), shares(end-first).Transposed(), gradient.Slice(i, i+1), linalg.Matrix{})
			})
		},
	})
}

// maxPool gives the rows' mean, their maximum and their number.
func (p *program) maxPool(rows *value, t *table) *value {
	width := rows.Cols
	return p.apply(&op{
		name: "maxPool", inputs: []*value{rows}, shape: t.pooledShape(2, 1),
		forward: func(out *value) {
			t.eachSample(out, func(i, first, end int) {
				pooled := out.Row(i)
				linalg.MeanMax(pooled, pooled[width:], rows.Slice(first, end))
				pooled[2*width] = countFeature(end - first)
			})
		},
		backward: func(out, gradient *value, into []*value) {
			t.eachSpan(func(i, first, end int) {
				linalg.MeanMaxGradient(into[0].Slice(first, end), gradient.Row(i), gradient.Row(i)[width:], out.Row(i)[width:], rows.Slice(first, end))
			})
		},
	})
}

// attend gives, for each head, the rows' mean weighted by the softmax of their products
// with its query, and then their number. The rows are their own keys and values: the
// projections of those are linear, and so fold into the layers on either side.
func (p *program) attend(rows, queries *value, t *table) *value {
	width, heads := rows.Cols, queries.Cols/rows.Cols
	byHead := func(v *value, sample int) linalg.Matrix {
		return linalg.Matrix{Data: v.Row(sample)[:heads*width], Rows: heads, Cols: width}
	}
	// weights has a column for each head.
	weights, transposed, identity := linalg.Matrix{Cols: heads}, linalg.NewMatrix(width, heads), linalg.NewMatrix(heads, heads)
	for i := range heads {
		identity.Row(i)[i] = 1
	}
	// products sets out to each row's product with each head's vector. At this size the kernels transpose faster than Go.
	products := func(out, rows, vectors linalg.Matrix) {
		linalg.Mul(transposed, vectors.Transposed(), identity, linalg.Matrix{})
		linalg.Mul(out, rows.Plain(), transposed, linalg.Matrix{})
	}
	return p.apply(&op{
		name: "attend", inputs: []*value{rows, queries}, shape: t.pooledShape(heads, 1),
		forward: func(out *value) {
			weights.Resize(rows.Rows)
			t.eachSample(out, func(i, first, end int) {
				own, attention := rows.Slice(first, end), weights.Slice(first, end)
				out.Row(i)[heads*width] = countFeature(end - first)
				if own.Rows == 1 { // A lone row has all the attention, whatever the queries.
					for head := range heads {
						copy(byHead(out, i).Row(head), own.Row(0))
					}
					return
				}
				products(attention, own, byHead(queries, i))
				linalg.Softmax(attention)
				linalg.Mul(byHead(out, i), attention.Transposed(), own, linalg.Matrix{})
			})
		},
		backward: func(_, gradient *value, into []*value) {
			t.eachSample(into[1], func(i, first, end int) {
				own, attention, dRows := rows.Slice(first, end), weights.Slice(first, end), into[0].Slice(first, end)
				if own.Rows == 1 {
					clear(into[1].paddedRow(i))
					clear(dRows.Row(0))
					for head := range heads {
						linalg.Add(dRows.Row(0), dRows.Row(0), byHead(gradient, i).Row(head))
					}
					return
				}
				dScores := p.temporary(end-first, heads)
				products(dScores, own, byHead(gradient, i))
				linalg.SoftmaxGradient(dScores, attention)
				linalg.Mul(byHead(into[1], i), dScores.Transposed(), own, linalg.Matrix{})
				linalg.Mul(dRows, attention.Plain(), byHead(gradient, i), linalg.Matrix{})
				linalg.Mul(dRows, dScores.Plain(), byHead(queries, i), dRows)
			})
		},
	})
}
