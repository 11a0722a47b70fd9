package nn

import "hamelin/internal/linalg"

// passRows is about how many rows, observations and candidates together, go
// through the graph at once, so that their activations stay in the cache.
const passRows = 256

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

	model  *model
	output Output
	loss   Loss
	first  int // the sample in the first row of this pass
	total  *value
}

// NewGraph returns a graph that follows the network's weights as they change.
func NewGraph(n *Network) *Graph {
	g := &Graph{Gradient: linalg.Vector(len(n.Weights))}
	p := newProgram(n, g.Gradient)
	g.model = buildModel(p, n.Layout)
	g.output = newOutput(g.model)
	g.total = p.apply(1, &op{
		name: "loss", inputs: []*value{g.model.output}, forward: g.evaluate,
		// The loss is the root of the graph, so its gradient was found with it.
		backward: func(total, _ *value) []*value {
			return []*value{p.apply(g.model.output.Cols, &op{
				name: "lossGradient", inputs: []*value{total}, forward: func(out *value) { out.Matrix = g.output.gradient },
			})}
		},
	})
	var weights []*value
	for _, s := range n.Shapes() {
		weights = append(weights, p.weights[s.Name])
	}
	p.differentiate(g.total, weights)
	return g
}

// Differentiate returns the loss summed over its samples, and sets Gradient to the gradient of that sum.
func (g *Graph) Differentiate(loss Loss) (total float64) {
	clear(g.Gradient)
	g.loss = loss
	for next, count := 0, loss.Len(); next < count; {
		g.model.reset()
		for g.first = next; next < count && !g.full(); next++ {
			g.model.add(loss.Input(next))
		}
		g.model.run()
		total += float64(g.total.Data[0])
	}
	return total
}

func (g *Graph) full() bool {
	candidates := 0
	for _, t := range g.model.tables {
		candidates += t.rows.Rows
	}
	return g.model.rest.Rows+candidates/4 >= passRows // A candidate's layers are narrow.
}

func (g *Graph) evaluate(total *value) {
	rows := g.model.output.Rows
	g.model.policy.compute(g.model.output.Matrix)
	g.output.gradient.Resize(rows)
	clear(g.output.gradient.Data)
	total.Resize(1)
	total.Data[0] = 0
	for row := range rows {
		g.output.moveTo(row)
		total.Data[0] += g.loss.Evaluate(g.first+row, &g.output)
		g.output.backwardSoftmax()
	}
}
