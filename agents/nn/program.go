package nn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"hamelin/internal/linalg"
)

// value is the buffer behind a node. The node's shape has the most rows that a
// pass may hold, and the buffer only those in use.
type value struct {
	linalg.Matrix
	node *gorgonia.Node
	// data marks an input. It needs no gradient, and its rows are not padded.
	data bool
	// like, for a node that Gorgonia or a stock layer made, is a value with as many rows.
	like *value
}

// left is the value as the left factor of a product.
func (v *value) left() linalg.Left {
	if v.data {
		return linalg.Unpadded(v.Data, v.Rows, v.Cols)
	}
	return v.Plain()
}

// paddedRow is a row for the kernels that take vectors.
func (v *value) paddedRow(i int) []float32 { return v.Slice(i, i+1).Data }

// appendRows adds rows to an input, and returns them to be filled.
func (v *value) appendRows(count int) []float32 {
	used := v.Rows * v.Cols
	v.Rows += count
	v.Data = slices.Grow(v.Data[:used], count*v.Cols)[:v.Rows*v.Cols]
	return v.Data[used:]
}

// program is a Gorgonia graph, with a step for each node in Gorgonia's order.
//
// It takes the steps itself. Gorgonia's tape machine gives the same results, but
// it allocates at every node and hands each run to another thread.
type program struct {
	graph   *gorgonia.ExprGraph
	values  map[*gorgonia.Node]*value
	weights map[string]*value
	ops     int
	steps   []func()
	// preparations rearrange weights for the backward pass.
	preparations []func()
	scratch      []float32
}

func newProgram() *program {
	return &program{graph: gorgonia.NewGraph(), values: map[*gorgonia.Node]*value{}, weights: map[string]*value{}}
}

func (p *program) leaf(v *value, rows int) *value {
	// Gorgonia merges inputs of one shape unless their names differ.
	name := gorgonia.WithName(fmt.Sprint("leaf", len(p.values)))
	v.node = gorgonia.NewMatrix(p.graph, tensor.Float32, name, gorgonia.WithShape(rows, v.Cols))
	p.values[v.node] = v
	return v
}

func (p *program) input(capacity, cols int) *value {
	return p.leaf(&value{Matrix: linalg.Matrix{Cols: cols}, data: true}, capacity)
}

func (p *program) weight(m linalg.Matrix) *value { return p.leaf(&value{Matrix: m}, m.Rows) }

// valueOf finds a node's buffer, or gives it one that is shaped like another value.
func (p *program) valueOf(node *gorgonia.Node, like *value) *value {
	if p.values[node] == nil {
		p.values[node] = &value{Matrix: linalg.Matrix{Cols: like.Cols}, node: node, like: cmp.Or(like.like, like)}
	}
	return p.values[node]
}

// differentiate has Gorgonia add the backward pass, and returns the gradient of the sum of out for each input.
func (p *program) differentiate(out *value, inputs []*value) (gradients []*value) {
	seed := p.input(out.node.Shape()[0], out.Cols)
	found, err := gorgonia.Backpropagate(gorgonia.Nodes{out.node}, gorgonia.Nodes{seed.node}, nodes(inputs))
	must(err)
	for i, node := range found {
		gradients = append(gradients, p.valueOf(node, inputs[i]))
	}
	return gradients
}

// compile lists the steps, once the graph is whole.
func (p *program) compile() {
	sorted, err := gorgonia.Sort(p.graph)
	must(err)
	stockResults := map[*gorgonia.Node]gorgonia.Value{}
	for _, node := range slices.Backward(sorted) {
		switch o := node.Op().(type) {
		case nil:
		case *op:
			p.steps = append(p.steps, o.run)
		default:
			step := p.sumStep(node)
			if step == nil {
				step = p.stockStep(node, stockResults)
			}
			p.steps = append(p.steps, step)
		}
	}
}

// sumStep gives our kernel to an addition by which Gorgonia sums the gradients of
// a value that is used twice. For any other node it returns nil.
func (p *program) sumStep(node *gorgonia.Node) func() {
	if !strings.HasPrefix(node.Op().String(), "+ ") {
		return nil
	}
	terms := p.children(node)
	x, y := p.values[terms[0]], p.values[terms[1]]
	if x == nil || y == nil {
		return nil
	}
	sum := p.valueOf(node, x)
	return func() {
		sum.Resize(x.Rows)
		linalg.Add(sum.Data, x.Data, y.Data)
	}
}

func (p *program) children(node *gorgonia.Node) (children gorgonia.Nodes) {
	for all := p.graph.From(node.ID()); all.Next(); {
		children = append(children, all.Node().(*gorgonia.Node))
	}
	return children
}

func (p *program) prepare() { runAll(p.preparations) }
func (p *program) run()     { runAll(p.steps) }

func runAll(steps []func()) {
	for _, step := range steps {
		step()
	}
}

// transposed returns a matrix that follows a weight's transpose from one prepare to the next.
func (p *program) transposed(weight *value) *linalg.Matrix {
	m := &linalg.Matrix{Cols: weight.Rows}
	p.preparations = append(p.preparations, func() { m.Transpose(weight.Matrix) })
	return m
}

// temporary returns a matrix that holds anything. All ops share its memory, which so stays in the cache.
func (p *program) temporary(rows, cols int) linalg.Matrix {
	m := linalg.Matrix{Data: p.scratch[:0], Cols: cols}
	m.Resize(rows)
	p.scratch = m.Data
	return m
}

func nodes(values []*value) gorgonia.Nodes {
	list := make(gorgonia.Nodes, len(values))
	for i, v := range values {
		if v != nil {
			list[i] = v.node
		}
	}
	return list
}

// must is for errors in a graph's form, which come from code and never from input.
func must(err error) {
	if err != nil {
		panic(fmt.Errorf("nn: %w", err))
	}
}
