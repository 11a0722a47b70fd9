package nn

import (
	"fmt"

	"hamelin/envs"
	"hamelin/internal/linalg"
)

// passRows is about how many rows go through the graph at once, so that their activations stay in the cache.
const passRows = 256

// Input is what a network reads for one decision.
type Input struct {
	// Observation is copied at once, and may be longer than the network's inputs. Mask may be empty.
	Observation []float32
	Mask        []bool
	// State is what the core remembered before this decision: zeros at an episode's
	// start. If it is nil, the decision follows the one that was added before it.
	State []float32
}

// model is a network as a program, with the samples of one pass.
type model struct {
	*program
	layout Layout
	// capacity is the number of samples that the graph's shapes allow for.
	capacity int

	vector    *value
	tables    []*table
	masks     [][]bool
	sequences sequences

	// state is what the heads read. Head has each part's plain logits or its mean, and then the value.
	state, head *value
	// scores has the logits of each table's rows, or nil if they are no candidates.
	scores []*value
}

// newModel is the only description of the forward pass, for playing and training alike.
func newModel(n *Network, capacity int) *model {
	m := &model{program: newProgram(), layout: n.Layout, capacity: capacity, scores: make([]*value, len(n.Tables))}
	matrices := n.Matrices(n.Weights)
	for _, s := range n.Shapes() {
		m.weights[s.Name] = m.weight(matrices[s.Name])
	}
	m.vector = m.input(capacity, n.vectorWidth())
	for _, shape := range n.Tables {
		m.tables = append(m.tables, newTable(m.program, n.Layout, shape, capacity))
	}
	rows := m.encodeRows()
	m.state = m.trunk(rows)
	for place, name := range n.Layers {
		m.state = m.stockLayer(m.state, name, place)
	}
	if n.Core == GRU {
		m.state = m.core(m.state)
	}
	m.head = m.dense(m.state, "head", linalg.Linear)
	for i := range m.tables {
		if n.scores(i) > 0 {
			m.scores[i] = m.point(rows[i], i)
		}
	}
	return m
}

func (m *model) weightOf(layer string) *value { return m.weights[layer+".weight"] }
func (m *model) biasOf(layer string) *value   { return m.weights[layer+".bias"] }

func (m *model) dense(x *value, layer string, f linalg.Activation) *value {
	return m.affine(x, m.weightOf(layer), m.biasOf(layer), f)
}

// encodeRows returns the rows of each table, after they have met their neighbours. Edges have none.
func (m *model) encodeRows() []*value {
	rows, f := make([]*value, len(m.tables)), m.layout.rowActivation()
	for i, t := range m.tables {
		if t.Kind == envs.Edges {
			continue
		}
		rows[i] = m.embed(i)
		for k := range t.links {
			layer := tableLayer(i, "convolutions.", k)
			rows[i] = m.convolve(rows[i], m.weightOf(layer), m.biasOf(layer), f, &t.links[k])
		}
	}
	for i, t := range m.tables {
		if t.Kind != envs.Edges {
			continue
		}
		for k := range m.layout.Rounds {
			round := tableLayer(i, "rounds.", k)
			messages := m.passMessages(rows[t.Of], m.dense(t.rows, round+".edge", linalg.Linear), &t.links[0])
			rows[t.Of] = m.affine(messages, m.weightOf(round+".messages"), m.dense(rows[t.Of], round+".own", linalg.Linear), f)
		}
	}
	return rows
}

func (m *model) embed(table int) (rows *value) {
	t, layer, f := m.tables[table], tableLayer(table, "embed"), m.layout.rowActivation()
	if condition := m.weightOf(tableLayer(table, "condition")); condition != nil {
		rows = m.rowAffine(t.rows, m.weightOf(layer), m.affine(m.vector, condition, m.biasOf(layer), linalg.Linear), f, t)
	} else {
		rows = m.dense(t.rows, layer, f)
	}
	for k := 1; k < m.layout.RowLayers; k++ {
		rows = m.dense(rows, tableLayer(table, "layers.", k), f)
	}
	return rows
}

func (m *model) trunk(rows []*value) *value {
	base := m.biasOf("trunk.0")
	for i := range m.tables {
		if rows[i] != nil {
			base = m.affine(m.pool(rows[i], i), m.weightOf(tableLayer(i, "pool")), base, linalg.Linear)
		}
	}
	x := m.affine(m.vector, m.weightOf("trunk.0"), base, linalg.Hyperbolic)
	for i := 1; i < len(m.layout.Hidden); i++ {
		x = m.dense(x, fmt.Sprint("trunk.", i), linalg.Hyperbolic)
	}
	return x
}

func (m *model) pool(rows *value, table int) *value {
	switch t := m.tables[table]; m.layout.Pooling {
	case MaxPooling:
		return m.maxPool(rows, t)
	case Attention:
		return m.attend(rows, m.dense(m.vector, tableLayer(table, "query"), linalg.Linear), t)
	default:
		return m.meanPool(rows, t)
	}
}

func (m *model) core(x *value) *value {
	s := &m.sequences
	s.initial.Cols = x.Cols
	packed := m.reorder(x, &s.sampleOf, &s.rowOf)
	var fromInput, weights [len(gruGates)]*value
	for i, gate := range gruGates {
		fromInput[i], weights[i] = m.dense(packed, "core.input."+gate, linalg.Linear), m.weightOf("core.state."+gate)
	}
	return m.reorder(m.recur(s, fromInput, weights, m.biasOf("core.state.new")), &s.rowOf, &s.sampleOf)
}

// point gives the logits of each row's choices.
func (m *model) point(rows *value, table int) *value {
	context := m.dense(m.state, tableLayer(table, "context"), linalg.Linear)
	mixed := m.rowAffine(rows, m.weightOf(tableLayer(table, "mix")), context, m.layout.rowActivation(), m.tables[table])
	return m.dense(mixed, tableLayer(table, "score"), linalg.Linear)
}

func (m *model) samples() int { return m.vector.Rows }

func (m *model) reset() {
	m.vector.Rows, m.masks = 0, m.masks[:0]
	m.sequences.reset()
	for _, t := range m.tables {
		t.reset()
	}
}

func (m *model) add(input *Input) {
	m.masks = append(m.masks, input.Mask)
	if m.layout.Core != "" {
		m.sequences.add(input.State)
	}
	vector, at := m.vector.appendRows(1), 0
	for _, t := range m.tables {
		vector = vector[copy(vector, input.Observation[at:t.Offset]):]
		at = t.Offset + t.Rows*t.Width
		switch t.Kind {
		case "":
			t.addEntities(input.Observation[t.Offset:at])
		case envs.Grid:
			t.addCells(input.Observation[t.Offset:at])
		default:
		}
	}
	copy(vector, input.Observation[at:m.layout.Inputs])
	for _, t := range m.tables {
		if t.Kind == envs.Edges && m.layout.Rounds > 0 {
			t.addEdges(input.Observation[t.Offset:][:t.Rows*t.Width], m.tables[t.Of])
		}
	}
}

func (m *model) full() bool {
	rows := 0
	for _, t := range m.tables {
		rows += t.rows.Rows
	}
	return m.samples()+rows/8 >= passRows // A row's layers are narrow.
}

func (m *model) run() {
	m.sequences.pack()
	m.program.run()
}
