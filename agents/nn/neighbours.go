package nn

import (
	"gorgonia.org/tensor"

	"hamelin/internal/linalg"
)

const (
	// taps is the number of cells that a convolution reads for each.
	taps = 9
	// patchCells is how many cells' neighbourhoods are laid out at once. They stay in the first cache.
	patchCells = 48
)

// dilation is the distance between the taps of a grid's i-th convolution.
func dilation(i int) int { return 1 << (i % 4) }

// convolve is f(bias + the 3x3 convolution of a grid's cells). The links name each
// cell's taps, counting cells from 1; an absent cell is 0, and reads as zeros.
func (p *program) convolve(x, weight, bias *value, f linalg.Activation, links *[]int32) *value {
	width := x.Cols
	tapped, byInput := linalg.NewMatrix(patchCells*taps, width), linalg.NewMatrix(width, taps*width)
	// eachPatch visits blocks of cells, each cell a row with its taps side by side.
	eachPatch := func(cells linalg.Matrix, visit func(patch linalg.Matrix, first, end int)) {
		clear(cells.Row(0))
		for first := 0; first < x.Rows; first += patchCells {
			end := min(first+patchCells, x.Rows)
			linalg.Gather(tapped.Slice(0, (end-first)*taps), cells, (*links)[first*taps:])
			visit(linalg.Matrix{Data: tapped.Data, Rows: end - first, Cols: taps * width}, first, end)
		}
	}
	// A cell is the opposite tap of each of its taps. So both gradients come from the patches
	// of the output's gradient, with the weight's taps reversed and each of them transposed.
	reversed := linalg.NewMatrix(taps*width, width)
	p.preparations = append(p.preparations, func() {
		for tap := range taps {
			block := reversed.Slice(tap*width, (tap+1)*width)
			block.Transpose(weight.Slice((taps-1-tap)*width, (taps-tap)*width))
		}
	})
	return p.apply(&op{
		name: "convolve", inputs: []*value{x, weight, bias},
		shape: func(in []tensor.Shape) tensor.Shape {
			return productShape([]tensor.Shape{{in[0][0], taps * in[0][1]}, in[1], in[2]})
		},
		forward: func(y *value) {
			y.Resize(x.Rows)
			cells := p.temporary(1+x.Rows, width)
			copy(cells.Data[width:], x.Data)
			eachPatch(cells, func(patch linalg.Matrix, first, end int) {
				linalg.Mul(y.Slice(first, end), patch.Plain(), weight.Matrix, bias.Matrix)
				f.Apply(y.Slice(first, end).Data)
			})
		},
		backward: func(y, gradient *value, into []*value) {
			cells := p.temporary(1+x.Rows, width)
			f.Gradient(cells.Slice(1, cells.Rows), gradient.Matrix, y.Matrix, into[2].Data)
			clear(byInput.Data)
			eachPatch(cells, func(patch linalg.Matrix, first, end int) {
				linalg.Mul(into[0].Slice(first, end), patch.Plain(), reversed, linalg.Matrix{})
				linalg.Mul(byInput, x.Slice(first, end).Transposed(), patch, byInput)
			})
			for row := range weight.Rows {
				copy(into[1].Row(row), byInput.Row(row % width)[(taps-1-row/width)*width:])
			}
		},
	})
}

// passMessages gives each node the sum, over its edges, of relu(the other node + the edge).
func (p *program) passMessages(nodes, edges *value, links *[]int32) *value {
	return p.apply(&op{
		name: "passMessages", inputs: []*value{nodes, edges}, shape: shapeOfInput(0),
		forward: func(sums *value) {
			sums.Resize(nodes.Rows)
			clear(sums.Data)
			linalg.Messages(sums.Matrix, nodes.Matrix, edges.Matrix, *links)
		},
		backward: func(_, gradient *value, into []*value) {
			clear(into[0].Data)
			linalg.MessagesGradient(into[0].Matrix, into[1].Matrix, gradient.Matrix, nodes.Matrix, edges.Matrix, *links)
		},
	})
}
