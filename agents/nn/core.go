package nn

import (
	"slices"

	"hamelin/internal/linalg"
)

var gruGates = [...]string{"reset", "update", "new"}

// sequences packs the samples of a pass step by step, the longest sequence first. So each
// step is a run of rows, and those that go on to the next step are its first.
type sequences struct {
	// By sequence: the state that it starts from, its first sample and its length.
	initial         linalg.Matrix
	starts, lengths []int32

	// byLength lists the sequences, and bounds has the first row of each step and then the number of rows.
	byLength []int32
	bounds   []int
	// sampleOf and rowOf map packed rows to samples, and back.
	sampleOf, rowOf []int32
}

func (s *sequences) reset() {
	s.initial.Resize(0)
	s.starts, s.lengths, s.rowOf = s.starts[:0], s.lengths[:0], s.rowOf[:0]
}

// add starts a sequence if there is a state. The first starts from zeros if there is none.
func (s *sequences) add(state []float32) {
	if state != nil || len(s.starts) == 0 {
		s.initial.Resize(len(s.starts) + 1)
		row := s.initial.Row(len(s.starts))
		clear(row[copy(row, state):])
		s.starts, s.lengths = append(s.starts, int32(len(s.rowOf))), append(s.lengths, 0)
	}
	s.lengths[len(s.lengths)-1]++
	s.rowOf = append(s.rowOf, 0)
}

func (s *sequences) pack() {
	s.byLength, s.bounds, s.sampleOf = s.byLength[:0], append(s.bounds[:0], 0), s.sampleOf[:0]
	for i := range s.starts {
		s.byLength = append(s.byLength, int32(i))
	}
	slices.SortStableFunc(s.byLength, func(a, b int32) int { return int(s.lengths[b] - s.lengths[a]) })
	for step := int32(0); len(s.sampleOf) < len(s.rowOf); step++ {
		for _, i := range s.byLength {
			if s.lengths[i] <= step {
				break
			}
			s.rowOf[s.starts[i]+step] = int32(len(s.sampleOf))
			s.sampleOf = append(s.sampleOf, s.starts[i]+step)
		}
		s.bounds = append(s.bounds, len(s.sampleOf))
	}
}

// reorder gives row i of the output row order[i] of x. The inverse undoes that.
func (p *program) reorder(x *value, order, inverse *[]int32) *value {
	return p.apply(&op{
		name: "reorder", inputs: []*value{x}, shape: shapeOfInput(0),
		forward: func(out *value) {
			out.Resize(x.Rows)
			linalg.Gather(out.Matrix, x.Matrix, *order)
		},
		backward: func(_, gradient *value, into []*value) { linalg.Gather(into[0].Matrix, gradient.Matrix, *inverse) },
	})
}

// gru is the recurrent part of a GRU. Its arrays follow gruGates.
type gru struct {
	*program
	*sequences
	// fromInput is the input's share of each gate, and weights give the state's share. Of those,
	// only the last gate's has a bias.
	fromInput, weights [3]*value
	bias               *value
	transposed         [3]*linalg.Matrix

	previous, reset, update, fresh, recalled, dRecalled linalg.Matrix
}

// recur returns the state after each packed row.
func (p *program) recur(s *sequences, fromInput, weights [3]*value, bias *value) *value {
	g := &gru{program: p, sequences: s, fromInput: fromInput, weights: weights, bias: bias}
	for i, weight := range weights {
		g.transposed[i] = p.transposed(weight)
	}
	return p.apply(&op{
		name: "recur", inputs: slices.Concat(fromInput[:], weights[:], []*value{bias}),
		shape: shapeOfInput(0), forward: g.forward, backward: g.backward,
	})
}

func gates(first, end int, reset, update, fresh, recalled linalg.Matrix) linalg.GRUGates {
	return linalg.GRUGates{
		Reset: reset.Slice(first, end).Data, Update: update.Slice(first, end).Data,
		Fresh: fresh.Slice(first, end).Data, Recalled: recalled.Slice(first, end).Data,
	}
}

func (g *gru) forward(state *value) {
	for _, m := range [...]*linalg.Matrix{&state.Matrix, &g.previous, &g.reset, &g.update, &g.fresh, &g.recalled} {
		m.Cols = state.Cols
		m.Resize(len(g.rowOf))
	}
	copy(g.fresh.Data, g.fromInput[2].Data)
	for step := range len(g.bounds) - 1 {
		first, end := g.bounds[step], g.bounds[step+1]
		previous := g.previous.Slice(first, end)
		if step == 0 {
			linalg.Gather(previous, g.initial, g.byLength)
		} else {
			copy(previous.Data, state.Slice(g.bounds[step-1], first).Data)
		}
		linalg.Mul(g.reset.Slice(first, end), previous.Plain(), g.weights[0].Matrix, g.fromInput[0].Slice(first, end))
		linalg.Mul(g.update.Slice(first, end), previous.Plain(), g.weights[1].Matrix, g.fromInput[1].Slice(first, end))
		linalg.Mul(g.recalled.Slice(first, end), previous.Plain(), g.weights[2].Matrix, g.bias.Matrix)
		linalg.GRUStep(state.Slice(first, end).Data, previous.Data, gates(first, end, g.reset, g.update, g.fresh, g.recalled))
	}
}

func (g *gru) backward(state, gradient *value, into []*value) {
	g.dRecalled.Cols = state.Cols
	g.dRecalled.Resize(state.Rows)
	dProducts := [...]linalg.Matrix{into[0].Matrix, into[1].Matrix, g.dRecalled}
	// Past the packed rows lies the gradient of the initial states, which nothing reads.
	dState := g.temporary(state.Rows+len(g.starts), state.Cols)
	clear(dState.Data[copy(dState.Data, gradient.Data):])
	for step := len(g.bounds) - 2; step >= 0; step-- {
		first, end, before := g.bounds[step], g.bounds[step+1], state.Rows
		if step > 0 {
			before = g.bounds[step-1]
		}
		dPrevious := dState.Slice(before, before+end-first)
		linalg.GRUStepGradient(gates(first, end, into[0].Matrix, into[1].Matrix, into[2].Matrix, g.dRecalled), dPrevious.Data,
			dState.Slice(first, end).Data, state.Slice(first, end).Data, gates(first, end, g.reset, g.update, g.fresh, g.recalled))
		if step == 0 {
			break
		}
		for i, d := range dProducts {
			linalg.Mul(dPrevious, d.Slice(first, end).Plain(), *g.transposed[i], dPrevious)
		}
	}
	for i, d := range dProducts {
		linalg.Mul(into[3+i].Matrix, g.previous.Transposed(), d, linalg.Matrix{})
	}
	linalg.Linear.Gradient(g.dRecalled, g.dRecalled, g.dRecalled, into[6].Data)
}
