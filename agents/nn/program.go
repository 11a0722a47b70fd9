package nn

import (
	"fmt"
	"hash"
	"slices"

	"github.com/chewxy/hm"
	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"

	"hamelin/internal/linalg"
)

// value is the buffer behind a node. Its number of rows changes from batch to batch.
type value struct {
	linalg.Matrix
	node *gorgonia.Node
	// data marks an input, which needs no gradient.
	data bool
	// total is where a weight's gradient adds up.
	total linalg.Matrix
}

func (v *value) appendRow() []float32 {
	v.Resize(v.Rows + 1)
	return v.Row(v.Rows - 1)
}

// program is a list of ops in the order of their making. One that trains also
// enters them in a Gorgonia graph, whose differentiation appends the backward ops.
//
// It runs the list itself. Gorgonia's tape machine fixes every shape in advance,
// and hands each run to another thread, which would cost as much as a small batch.
type program struct {
	ops     []*op
	weights map[string]*value
	graph   *gorgonia.ExprGraph
	values  map[*gorgonia.Node]*value
}

// newProgram makes a program that only plays, or, given a vector for the gradient, one that trains.
func newProgram(n *Network, gradient []float32) *program {
	p := &program{weights: map[string]*value{}}
	var totals map[string]linalg.Matrix
	if gradient != nil {
		p.graph, p.values, totals = gorgonia.NewGraph(), map[*gorgonia.Node]*value{}, n.Matrices(gradient)
	}
	matrices := n.Matrices(n.Weights)
	for _, s := range n.Shapes() {
		p.weights[s.Name] = p.leaf(&value{Matrix: matrices[s.Name], total: totals[s.Name]})
	}
	return p
}

func (p *program) run() {
	for _, o := range p.ops {
		o.forward(o.out)
	}
}

// nominalShape is the shape that Gorgonia is told, since it knows no varying ones.
func nominalShape(v *value) tensor.Shape {
	return tensor.Shape{linalg.Lanes, linalg.Pad(max(v.Cols, 1))}
}

func (p *program) leaf(v *value) *value {
	if p.graph != nil {
		// Gorgonia merges inputs of one shape unless their names differ.
		name := gorgonia.WithName(fmt.Sprint("leaf", len(p.values)))
		v.node = gorgonia.NewMatrix(p.graph, tensor.Float32, name, gorgonia.WithShape(nominalShape(v)...))
		p.values[v.node] = v
	}
	return v
}

func (p *program) input(cols int) *value {
	return p.leaf(&value{Matrix: linalg.Matrix{Cols: cols}, data: true})
}

// apply adds an op whose output has the given width.
func (p *program) apply(cols int, o *op) *value {
	o.id, o.program, o.out = len(p.ops), p, &value{Matrix: linalg.Matrix{Cols: cols}}
	p.ops = append(p.ops, o)
	if p.graph != nil {
		o.out.node = gorgonia.Must(gorgonia.ApplyOp(o, nodes(o.inputs)...))
		p.values[o.out.node] = o.out
	}
	return o.out
}

// differentiate appends the ops that add the gradient of loss to each weight's total.
func (p *program) differentiate(loss *value, weights []*value) {
	seed := p.input(1)
	if _, err := gorgonia.Backpropagate(gorgonia.Nodes{loss.node}, gorgonia.Nodes{seed.node}, nodes(weights)); err != nil {
		panic(err) // The graph is ours, and no input changes its form.
	}
}

// valueOf finds a node's buffer. The only nodes without one are the additions by
// which Gorgonia sums the gradients of a value used twice; they get our kernel too.
func (p *program) valueOf(node *gorgonia.Node) *value {
	if p.values[node] == nil {
		var terms []*value
		for children := p.graph.From(node.ID()); children.Next(); {
			terms = append(terms, p.valueOf(children.Node().(*gorgonia.Node)))
		}
		out := &value{Matrix: linalg.Matrix{Cols: terms[0].Cols}, node: node}
		p.values[node] = out
		p.ops = append(p.ops, &op{out: out, forward: func(out *value) {
			out.Resize(terms[0].Rows)
			linalg.Add(out.Data, terms[0].Data, terms[1].Data)
		}})
	}
	return p.values[node]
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

// op is a fused operation, and a gorgonia.SDOp.
type op struct {
	name    string
	inputs  []*value
	forward func(out *value)
	// backward applies the ops that give each input's gradient from the output's.
	backward func(out, gradient *value) []*value

	id      int
	program *program
	out     *value
}

var _ gorgonia.SDOp = (*op)(nil)

func (o *op) Arity() int            { return len(o.inputs) }
func (o *op) ReturnsPtr() bool      { return false }
func (o *op) CallsExtern() bool     { return false }
func (o *op) OverwritesInput() int  { return -1 }
func (o *op) Hashcode() uint32      { return uint32(o.id) }
func (o *op) WriteHash(h hash.Hash) { fmt.Fprint(h, o) }
func (o *op) String() string        { return fmt.Sprint(o.name, o.id) }

func (o *op) Type() hm.Type {
	matrix := gorgonia.TensorType{Dims: 2, Of: tensor.Float32}
	return hm.NewFnType(slices.Repeat([]hm.Type{matrix}, len(o.inputs)+1)...)
}

func (o *op) InferShape(...gorgonia.DimSizer) (tensor.Shape, error) { return nominalShape(o.out), nil }

func (o *op) Do(inputs ...gorgonia.Value) (gorgonia.Value, error) {
	for i, input := range inputs {
		copy(o.inputs[i].Data, input.Data().([]float32))
	}
	o.forward(o.out)
	return tensor.New(tensor.WithShape(o.out.Rows, linalg.Pad(o.out.Cols)), tensor.WithBacking(o.out.Data)), nil
}

func (o *op) DiffWRT(int) []bool {
	wanted := make([]bool, len(o.inputs))
	for i, input := range o.inputs {
		wanted[i] = !input.data
	}
	return wanted
}

func (o *op) SymDiff(_ gorgonia.Nodes, _, gradient *gorgonia.Node) (gorgonia.Nodes, error) {
	return nodes(o.backward(o.out, o.program.valueOf(gradient))), nil
}
