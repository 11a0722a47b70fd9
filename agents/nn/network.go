package nn

import (
	"math"
	"math/rand/v2"
	"strings"

	"hamelin/internal/linalg"
)

// Network is a layout with its weights. Many goroutines may read it at once.
type Network struct {
	Layout
	// Weights holds every matrix, padding included, as one vector for an optimiser.
	Weights []float32
}

// New returns a network of zeros. The layout must have passed Check.
func New(layout Layout) *Network {
	size := 0
	for _, s := range layout.Shapes() {
		size += s.In * linalg.Pad(s.Out)
	}
	return &Network{layout, linalg.Vector(size)}
}

// Matrices cuts a vector laid out like Weights into its In×Out matrices, by name.
func (n *Network) Matrices(vector []float32) map[string]linalg.Matrix {
	matrices := map[string]linalg.Matrix{}
	for _, s := range n.Shapes() {
		size := s.In * linalg.Pad(s.Out)
		matrices[s.Name] = linalg.Matrix{Data: vector[:size:size], Rows: s.In, Cols: s.Out}
		vector = vector[size:]
	}
	return matrices
}

// Randomize draws weights to start training from. Those of the last layers are
// small, so that the first policy is nearly uniform.
func (n *Network) Randomize(random *rand.Rand) {
	matrices := n.Matrices(n.Weights)
	for _, s := range n.Shapes() {
		if s.Bias {
			continue
		}
		deviation := 1 / math.Sqrt(float64(s.In))
		if s.Name == "head.weight" || strings.HasSuffix(s.Name, "score.weight") {
			deviation /= 100
		}
		for i := range s.In {
			for j := range s.Out {
				matrices[s.Name].Row(i)[j] = float32(deviation * random.NormFloat64())
			}
		}
	}
}

// table holds the rows that are present in a batch, one observation after another.
type table struct {
	rows *value
	// ends[i] is where observation i's rows end, and places[r] is row r's index in its observation.
	ends, places []int
}

func (t *table) span(observation int) (first, end int) {
	if observation > 0 {
		first = t.ends[observation-1]
	}
	return first, t.ends[observation]
}

// model is a network compiled to a program, with the batch that it runs on.
type model struct {
	*program
	layout Layout
	rest   *value
	tables []*table
	// output has a row for each observation: the logits of every part, then the value.
	output *value
	policy softmax
}

// buildModel is the only description of the forward pass, for playing and training alike.
func buildModel(p *program, layout Layout) *model {
	weight := func(layer string) *value { return p.weights[layer+".weight"] }
	bias := func(layer string) *value { return p.weights[layer+".bias"] }
	dense := func(x *value, layer string, f activation) *value { return p.affine(x, weight(layer), bias(layer), f) }

	m := &model{program: p, layout: layout, rest: p.input(weight(trunkLayer(0)).Rows), policy: newSoftmax(layout)}
	var embedded, scores []*value
	base := bias(trunkLayer(0))
	for i, t := range layout.Tables {
		m.tables = append(m.tables, &table{rows: p.input(t.Width)})
		embedded = append(embedded, dense(m.tables[i].rows, tableLayer(i, "embed"), tanh))
		base = p.affine(p.pool(embedded[i], m.tables[i], mean), weight(tableLayer(i, "pool")), base, linear)
	}
	trunk := p.affine(m.rest, weight(trunkLayer(0)), base, tanh)
	for i := 1; i < len(layout.Hidden); i++ {
		trunk = dense(trunk, trunkLayer(i), tanh)
	}
	m.output = dense(trunk, "head", linear)
	for i, t := range m.tables {
		context := p.broadcast(dense(trunk, tableLayer(i, "context"), linear), t, sum)
		mixed := p.affine(embedded[i], weight(tableLayer(i, "mix")), context, tanh)
		scores = append(scores, dense(mixed, tableLayer(i, "score"), linear))
	}
	if len(scores) > 0 {
		m.output = p.assemble(layout, m.tables, m.output, scores)
	}
	return m
}

func (m *model) reset() {
	m.rest.Resize(0)
	m.policy.masks = m.policy.masks[:0]
	for _, t := range m.tables {
		t.rows.Resize(0)
		t.ends, t.places = t.ends[:0], t.places[:0]
	}
}

// Input is what a network reads for one decision.
type Input struct {
	// Observation may be longer than the network's inputs. Mask may be empty.
	Observation []float32
	Mask        []bool
	// State is what the core remembered before this decision: zeros at an episode's
	// start. If it is nil, the decision follows the one that was added before it.
	State []float32
}

func (m *model) add(input Input) {
	observation, mask := input.Observation, input.Mask
	m.policy.masks = append(m.policy.masks, mask)
	rest, at := m.rest.appendRow(), 0
	for i, shape := range m.layout.Tables {
		t := m.tables[i]
		rest = rest[copy(rest, observation[at:shape.Offset]):]
		at = shape.Offset
		for place := range shape.Rows {
			if row := observation[at : at+shape.Width]; present(row) {
				copy(t.rows.appendRow(), row)
				t.places = append(t.places, place)
			}
			at += shape.Width
		}
		t.ends = append(t.ends, len(t.places))
	}
	copy(rest, observation[at:])
}

func present(row []float32) bool {
	for _, v := range row {
		if v != 0 {
			return true
		}
	}
	return false
}
