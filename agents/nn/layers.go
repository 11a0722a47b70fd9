package nn

import "hamelin/internal/linalg"

type activation bool

const (
	linear activation = false
	tanh   activation = true
)

var one = float32(1)

// affine is f(base + x·weight), where base is a bias or has a row for each of x's.
func (p *program) affine(x, weight, base *value, f activation) *value {
	return p.apply(weight.Cols, &op{
		name: "affine", inputs: []*value{x, weight, base},
		forward: func(y *value) {
			y.Resize(x.Rows)
			linalg.Mul(y.Matrix, x.Plain(), weight.Matrix, base.Matrix)
			if f == tanh {
				linalg.Tanh(y.Data)
			}
		},
		backward: func(y, gradient *value) []*value {
			if f == tanh {
				gradient = p.tanhGradient(y, gradient)
			}
			gradients := []*value{nil, p.weightGradient(weight, x, gradient), gradient}
			if !x.data {
				gradients[0] = p.inputGradient(weight, gradient)
			}
			if base.total.Rows > 0 {
				gradients[2] = p.biasGradient(base, gradient)
			}
			return gradients
		},
	})
}

func (p *program) tanhGradient(y, gradient *value) *value {
	return p.apply(y.Cols, &op{name: "tanhGradient", inputs: []*value{y, gradient}, forward: func(out *value) {
		out.Resize(y.Rows)
		linalg.TanhSlope(out.Data, gradient.Data, y.Data)
	}})
}

func (p *program) inputGradient(weight, gradient *value) *value {
	transposed := linalg.Matrix{Cols: weight.Rows}
	return p.apply(weight.Rows, &op{name: "inputGradient", inputs: []*value{weight, gradient}, forward: func(out *value) {
		transposed.Transpose(weight.Matrix)
		out.Resize(gradient.Rows)
		linalg.Mul(out.Matrix, gradient.Plain(), transposed, linalg.Matrix{})
	}})
}

func (p *program) weightGradient(weight, x, gradient *value) *value {
	return p.apply(weight.Cols, &op{name: "weightGradient", inputs: []*value{x, gradient}, forward: func(out *value) {
		out.Matrix = weight.total
		linalg.Mul(out.Matrix, x.Transposed(), gradient.Matrix, out.Matrix)
	}})
}

func (p *program) biasGradient(bias, gradient *value) *value {
	return p.apply(bias.Cols, &op{name: "biasGradient", inputs: []*value{gradient}, forward: func(out *value) {
		out.Matrix = bias.total
		linalg.Mul(out.Matrix, linalg.Repeated(&one, gradient.Rows), gradient.Matrix, out.Matrix)
	}})
}

// A reduction gives the weight of each of n rows.
type reduction func(n int) float32

func sum(int) float32    { return 1 }
func mean(n int) float32 { return 1 / float32(max(n, 1)) }

// pool folds each observation's rows into one. It is the transpose of broadcast.
func (p *program) pool(rows *value, t *table, by reduction) *value {
	weight := new(float32)
	return p.apply(rows.Cols, &op{
		name: "pool", inputs: []*value{rows},
		forward: func(out *value) {
			out.Resize(len(t.ends))
			for i := range t.ends {
				first, end := t.span(i)
				*weight = by(end - first)
				linalg.Mul(out.Slice(i, i+1), linalg.Repeated(weight, end-first), rows.Slice(first, end), linalg.Matrix{})
			}
		},
		backward: func(_, gradient *value) []*value { return []*value{p.broadcast(gradient, t, by)} },
	})
}

// broadcast repeats each observation's vector for every one of its rows.
func (p *program) broadcast(x *value, t *table, by reduction) *value {
	return p.apply(x.Cols, &op{
		name: "broadcast", inputs: []*value{x},
		forward: func(out *value) {
			out.Resize(len(t.places))
			for i := range t.ends {
				first, end := t.span(i)
				if first == end {
					continue
				}
				row, weight := out.Row(first), by(end-first)
				for j, v := range x.Row(i) {
					row[j] = weight * v
				}
				for next := first + 1; next < end; next++ {
					copy(out.Row(next), row)
				}
			}
		},
		backward: func(_, gradient *value) []*value { return []*value{p.pool(gradient, t, by)} },
	})
}

// A route joins a run of the output's columns to columns of the head or of a table's scores.
type route struct{ output, source, width int }

// routes lists the head's routes, then those of each table.
func routes(layout Layout) [][]route {
	all, filled := make([][]route, 1+len(layout.Tables)), make([]int, 1+len(layout.Tables))
	connect := func(source, output, width int) {
		all[source] = append(all[source], route{output, filled[source], width})
		filled[source] += width
	}
	column := 0
	for _, part := range layout.Parts {
		connect(0, column, part.Plain)
		if part.PerRow > 0 {
			connect(1+part.Table, column+part.Plain, part.PerRow)
		}
		column += layout.Choices(part)
	}
	connect(0, column, 1)
	return all
}

// assemble puts the head's outputs and the rows' scores in the order of the choices.
func (p *program) assemble(layout Layout, tables []*table, head *value, scores []*value) *value {
	sources, routes := append([]*value{head}, scores...), routes(layout)
	// transfer copies between the output and one source, or between their gradients.
	transfer := func(output, source *value, index int, toOutput bool) {
		for i := range output.Rows {
			whole, first, end := output.Row(i), i, i+1
			if index > 0 {
				first, end = tables[index-1].span(i)
			}
			for _, r := range routes[index] {
				for row := first; row < end; row++ {
					at := r.output
					if index > 0 {
						at += r.width * tables[index-1].places[row]
					}
					to, from := whole[at:at+r.width], source.Row(row)[r.source:][:r.width]
					if !toOutput {
						to, from = from, to
					}
					copy(to, from)
				}
			}
		}
	}
	return p.apply(layout.Logits()+1, &op{
		name: "assemble", inputs: sources,
		forward: func(out *value) {
			out.Resize(head.Rows)
			clear(out.Data)
			for index, source := range sources {
				transfer(out, source, index, true)
			}
		},
		backward: func(_, gradient *value) (gradients []*value) {
			for index, source := range sources {
				gradients = append(gradients, p.apply(source.Cols, &op{
					name: "disassemble", inputs: []*value{gradient, source},
					forward: func(out *value) {
						out.Resize(source.Rows)
						transfer(gradient, out, index, false)
					},
				}))
			}
			return gradients
		},
	})
}
