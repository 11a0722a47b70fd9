package nn

import (
	"fmt"
	"sync"

	"gorgonia.org/gorgonia"
	"gorgonia.org/tensor"
)

// Layer is a layer written from stock Gorgonia ops. Gorgonia differentiates it.
type Layer struct {
	// Weights lists the layer's weights for an input of some width.
	Weights func(width int) []Shape
	// Apply returns a matrix of x's shape, each row of which depends on that row of x
	// alone. Rows that are not in use hold zeros, and must give finite results.
	// Each weight is an In×Out matrix.
	Apply func(x *gorgonia.Node, weights gorgonia.Nodes) (*gorgonia.Node, error)
}

var registered sync.Map // from a name to its Layer

// RegisterLayer lets an Architecture or a checkpoint name a layer.
func RegisterLayer(name string, layer Layer) { registered.Store(name, layer) }

func layerNamed(name string) Layer {
	layer, _ := registered.Load(name)
	return layer.(Layer)
}

// shapes names the weights by the layer's place in a network.
func (l Layer) shapes(place, width int) (shapes []Shape) {
	if l.Weights == nil {
		return nil
	}
	for _, s := range l.Weights(width) {
		s.Name = fmt.Sprint("layers.", place, ".", s.Name)
		shapes = append(shapes, s)
	}
	return shapes
}

func (p *program) stockLayer(x *value, name string, place int) *value {
	layer := layerNamed(name)
	var weights gorgonia.Nodes
	for _, s := range layer.shapes(place, x.Cols) {
		weights = append(weights, p.weights[s.Name].node)
	}
	y, err := layer.Apply(x.node, weights)
	must(err)
	if !y.Shape().Eq(x.node.Shape()) {
		must(fmt.Errorf("layer %s turns the shape %v into %v", name, x.node.Shape(), y.Shape()))
	}
	return p.valueOf(y, x)
}

// stockStep runs one of Gorgonia's own ops, on tensors.
func (p *program) stockStep(node *gorgonia.Node, results map[*gorgonia.Node]gorgonia.Value) func() {
	children, out := p.children(node), p.values[node]
	return func() {
		inputs := make([]gorgonia.Value, len(children))
		for i, child := range children {
			inputs[i] = results[child]
			if inputs[i] == nil {
				inputs[i] = p.values[child].tensor()
			}
		}
		result, err := node.Op().Do(inputs...)
		must(err)
		results[node] = result
		if out != nil {
			out.load(result)
		}
	}
}

// tensor copies the value into a tensor of its node's shape.
func (v *value) tensor() *tensor.Dense {
	shape := v.node.Shape()
	data := make([]float32, shape.TotalSize())
	if v.data {
		copy(data, v.Data[:v.Rows*v.Cols])
	} else {
		for i := range v.Rows {
			copy(data[i*v.Cols:], v.Row(i))
		}
	}
	return tensor.New(tensor.WithShape(shape.Clone()...), tensor.WithBacking(data))
}

// load copies the rows in use out of a tensor.
func (v *value) load(from gorgonia.Value) {
	data := tensor.Materialize(from.(tensor.Tensor)).Data().([]float32)
	v.Resize(v.like.Rows)
	for i := range v.Rows {
		copy(v.Row(i), data[i*v.Cols:])
	}
}
