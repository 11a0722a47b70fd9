package nn

import (
	"gorgonia.org/tensor"

	"hamelin/internal/linalg"
)

// Loss is a minibatch of samples, with the function of a network's output that training lowers.
type Loss interface {
	Len() int
	// Input returns what the network reads of a sample. For a network with a core,
	// samples come sequence by sequence, and the first of each has a State.
	Input(sample int) Input
	// Evaluate returns a sample's loss, and passes its derivatives to the output's Backward methods.
	Evaluate(sample int, output *Output) float32
}

// Graph holds a network's forward and backward passes, for one goroutine.
type Graph struct {
	// Gradient is laid out like the network's weights.
	Gradient []float32

	network *Network
	model   *model
	// gradients are those of one pass. Each adds to its total, which is a part of Gradient.
	gradients []*value
	totals    []linalg.Matrix

	loss   Loss
	output Output
	first  int // the sample in the first row of this pass
	sum    float64
}

// NewGraph returns a graph that follows the network's weights as they change.
func NewGraph(n *Network) *Graph {
	g := &Graph{Gradient: linalg.Vector(len(n.Weights)), network: n}
	g.build(passRows)
	return g
}

func (g *Graph) build(capacity int) {
	m := newModel(g.network, capacity)
	g.model, g.totals = m, nil
	g.output = Output{heads: newHeads(m), dScores: make([]linalg.Matrix, len(m.tables))}
	var weights []*value
	totals := g.network.Matrices(g.Gradient)
	for _, s := range g.network.Shapes() {
		weights, g.totals = append(weights, m.weights[s.Name]), append(g.totals, totals[s.Name])
	}
	g.gradients = m.differentiate(g.applyLoss(), weights)
	m.compile()
}

// applyLoss adds the root of the graph, which has each sample's loss. The Loss gives its gradient along with it.
func (g *Graph) applyLoss() *value {
	m, o := g.model, &g.output
	inputs, gradients := []*value{m.head}, []*linalg.Matrix{&o.dHead}
	for i, scores := range m.scores {
		if scores != nil {
			inputs, gradients = append(inputs, scores), append(gradients, &o.dScores[i])
		}
	}
	if weights := m.weights[logStd]; weights != nil {
		inputs, gradients = append(inputs, weights), append(gradients, &o.dLogStd)
	}
	return m.apply(&op{
		name: "loss", inputs: inputs,
		shape: func(in []tensor.Shape) tensor.Shape { return tensor.Shape{in[0][0], 1} },
		forward: func(losses *value) {
			for i, gradient := range gradients {
				gradient.Cols = inputs[i].Cols
				gradient.Resize(inputs[i].Rows)
				clear(gradient.Data)
			}
			g.evaluate(losses)
		},
		backward: func(_, _ *value, into []*value) {
			for i, gradient := range gradients {
				into[i].Matrix = *gradient
			}
		},
	})
}

func (g *Graph) evaluate(losses *value) {
	o := &g.output
	o.reset()
	o.add(g.model)
	losses.Resize(g.model.samples())
	for i := range losses.Rows {
		o.moveTo(i)
		loss := g.loss.Evaluate(g.first+i, o)
		o.backwardScale()
		losses.Row(i)[0] = loss
		g.sum += float64(loss)
	}
}

// Differentiate returns the loss summed over its samples, and sets Gradient to the gradient of that sum.
func (g *Graph) Differentiate(loss Loss) float64 {
	clear(g.Gradient)
	g.loss, g.first, g.sum = loss, 0, 0
	g.model.reset()
	g.model.prepare()
	for i := range loss.Len() {
		input := loss.Input(i)
		if g.model.full() && (input.State != nil || g.network.Core == "") {
			g.runPass()
		}
		if g.model.samples() == g.model.capacity {
			g.widen()
			input = loss.Input(i)
		}
		g.model.add(&input)
	}
	if g.model.samples() > 0 {
		g.runPass()
	}
	return g.sum
}

// widen makes room in the graph's shapes for a long sequence, which a pass must hold whole.
func (g *Graph) widen() {
	samples := g.model.samples()
	g.build(2 * samples)
	g.model.prepare()
	for i := range samples {
		g.model.add(new(g.loss.Input(g.first + i)))
	}
}

func (g *Graph) runPass() {
	g.model.run()
	for i, total := range g.totals {
		linalg.Add(total.Data, total.Data, g.gradients[i].Data)
	}
	g.first += g.model.samples()
	g.model.reset()
}
