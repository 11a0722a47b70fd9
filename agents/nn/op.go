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

// op is a fused operation, and a gorgonia.SDOp.
type op struct {
	name   string
	inputs []*value
	// shape gives the output's shape from the inputs', or nil if they do not match.
	shape   func(in []tensor.Shape) tensor.Shape
	forward func(out *value)
	// backward overwrites the gradient of each input, given that of the output. The
	// gradients have the inputs' sizes, and that of data is nil.
	backward func(out, gradient *value, into []*value)

	id      int
	program *program
	out     *value
}

var _ gorgonia.SDOp = (*op)(nil)

// apply adds an op to the graph, and returns its output.
func (p *program) apply(o *op) *value {
	p.ops++
	o.id, o.program = p.ops, p
	node, err := gorgonia.ApplyOp(o, nodes(o.inputs)...)
	must(err)
	o.out = &value{Matrix: linalg.Matrix{Cols: node.Shape()[1]}, node: node}
	p.values[node] = o.out
	return o.out
}

func shapeOfInput(i int) func([]tensor.Shape) tensor.Shape {
	return func(in []tensor.Shape) tensor.Shape { return in[i].Clone() }
}

func (o *op) run() { o.forward(o.out) }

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

func (o *op) InferShape(inputs ...gorgonia.DimSizer) (tensor.Shape, error) {
	shapes, err := gorgonia.DimSizersToShapes(inputs)
	if err != nil {
		return nil, err
	}
	if shape := o.shape(shapes); shape != nil {
		return shape, nil
	}
	return nil, fmt.Errorf("%s cannot take the shapes %v", o.name, shapes)
}

// Do lets Gorgonia's own machines run the op.
func (o *op) Do(inputs ...gorgonia.Value) (gorgonia.Value, error) {
	for i, input := range o.inputs {
		if input.like != nil {
			input.load(inputs[i])
		}
	}
	o.run()
	return o.out.tensor(), nil
}

func (o *op) DiffWRT(int) []bool {
	wanted := make([]bool, len(o.inputs))
	for i, input := range o.inputs {
		wanted[i] = !input.data
	}
	return wanted
}

// SymDiff adds a node for the gradient of each input. They share much of their
// work, so the first node does it all and the others follow it.
func (o *op) SymDiff(_ gorgonia.Nodes, _, gradientNode *gorgonia.Node) (gorgonia.Nodes, error) {
	gradient, into := o.program.valueOf(gradientNode, o.out), make([]*value, len(o.inputs))
	work := func(*value) {
		for i, input := range o.inputs {
			if into[i] != nil {
				into[i].Resize(input.Rows)
			}
		}
		o.backward(o.out, gradient, into)
	}
	after := gradient
	for i, input := range o.inputs {
		if input.data {
			continue
		}
		into[i] = o.program.apply(&op{name: o.name + "Gradient", inputs: []*value{input, o.out, after}, shape: shapeOfInput(0), forward: work})
		work, after = func(*value) {}, into[i]
	}
	return nodes(into), nil
}
