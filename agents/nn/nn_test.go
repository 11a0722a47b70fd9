package nn

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gorgonia.org/gorgonia"

	"hamelin/envs"
	"hamelin/internal/heap"
	"hamelin/internal/linalg"
	"hamelin/internal/simd"
)

func init() {
	RegisterLayer("gate", Layer{
		Weights: func(width int) []Shape { return []Shape{{Name: "gate.weight", In: width, Out: width, Gain: 1}} },
		Apply: func(x *gorgonia.Node, weights gorgonia.Nodes) (*gorgonia.Node, error) {
			gate := gorgonia.Must(gorgonia.Tanh(gorgonia.Must(gorgonia.Mul(x, weights[0]))))
			return gorgonia.Add(x, gorgonia.Must(gorgonia.HadamardProd(x, gate)))
		},
	})
}

func entities(offset, rows, width int) Table { return Table{Offset: offset, Rows: rows, Width: width} }
func pointer(plain, table, perRow int) Part  { return Part{Plain: plain, Table: table, PerRow: perRow} }

var (
	twoTables = []Table{entities(2, 5, 3), entities(19, 3, 4)}
	board     = Table{Offset: 3, Rows: 70, Width: 2, Kind: envs.Grid, Columns: 10, Empty: []float32{1, 0}}
	roads     = []Table{{Offset: 1, Rows: 9, Width: 4, Kind: envs.Edges, Of: 1}, entities(37, 6, 3)}
)

// Where a size may be any, it is no multiple of a tile.
var layouts = map[string]Layout{
	"plain":      {Inputs: 7, Hidden: []int{19, 5}, Parts: []Part{{Plain: 5}}},
	"multi-part": {Inputs: 7, Hidden: []int{9}, Parts: []Part{{Plain: 3}, {Plain: 18}}},
	"real":       {Inputs: 7, Hidden: []int{9}, Parts: []Part{{Low: -1, High: 1}, {Plain: 2}, {Low: 2, High: 7}}},
	"critic":     {Inputs: 55, Hidden: []int{7, 3, 5}, RowWidth: 16, Pooling: MaxPooling, Tables: roads},
	"only rows":  {Inputs: 15, Hidden: []int{5}, RowWidth: 7, Tables: []Table{entities(0, 5, 3)}, Parts: []Part{pointer(1, 0, 3)}},
	"mean": {
		Inputs: 33, Hidden: []int{11, 7}, RowWidth: 17, Tables: twoTables,
		Parts: []Part{pointer(2, 1, 1), {Plain: 3}, pointer(1, 0, 2), pointer(1, 1, 3)},
	},
	"max":       {Inputs: 33, Hidden: []int{7}, RowWidth: 32, RowLayers: 2, Pooling: MaxPooling, Tables: twoTables, Parts: []Part{pointer(0, 1, 1)}},
	"attention": {Inputs: 33, Hidden: []int{7}, RowWidth: 32, Pooling: Attention, Heads: 3, Tables: twoTables, Parts: []Part{pointer(1, 0, 1)}},
	"grid": {
		Inputs: 143, Hidden: []int{7}, RowWidth: 16, Pooling: MaxPooling, Convolutions: 4, Tables: []Table{board},
		Parts: []Part{pointer(1, 0, 1), {Plain: 3}},
	},
	"slopes":    {Inputs: 143, Hidden: []int{7}, RowWidth: 16, Slopes: true, Convolutions: 1, Tables: []Table{board}, Parts: []Part{pointer(1, 0, 1)}},
	"wide grid": {Inputs: 143, Hidden: []int{7}, RowWidth: 32, Convolutions: 1, Tables: []Table{board}, Parts: []Part{pointer(1, 0, 2)}},
	"edges": {
		Inputs: 55, Hidden: []int{7}, RowWidth: 32, Pooling: MaxPooling, Rounds: 2, Tables: roads,
		Parts: []Part{pointer(1, 1, 2), pointer(1, 1, 1)},
	},
	"gru":   {Inputs: 33, Hidden: []int{5, 19}, Core: GRU, RowWidth: 5, Tables: twoTables, Parts: []Part{pointer(2, 1, 1)}},
	"stock": {Inputs: 7, Hidden: []int{9}, Layers: []string{"gate", "gate"}, Core: GRU, Parts: []Part{{Plain: 3}}},
}

func eachLayout(t *testing.T, test func(t *testing.T, random *rand.Rand, n *Network)) {
	eachLayoutBut(t, "", test)
}

func eachLayoutBut(t *testing.T, omitted string, test func(t *testing.T, random *rand.Rand, n *Network)) {
	for _, name := range slices.Sorted(maps.Keys(layouts)) {
		if name == omitted {
			continue
		}
		t.Run(name, func(t *testing.T) {
			if err := layouts[name].Check(); err != nil {
				t.Fatal(err)
			}
			random := rand.New(rand.NewPCG(1, 2))
			test(t, random, randomNetwork(random, layouts[name]))
		})
	}
}

// randomNetwork has no weight near zero, as the biases and the last layers start.
func randomNetwork(random *rand.Rand, layout Layout) *Network {
	n := New(layout)
	matrices := n.Matrices(n.Weights)
	for _, s := range n.Shapes() {
		for i := range s.In {
			fill(random, matrices[s.Name].Row(i), 2/math.Sqrt(float64(s.In+8)))
		}
	}
	return n
}

func fill(random *rand.Rand, values []float32, bound float64) []float32 {
	for i := range values {
		values[i] = float32(bound * (2*random.Float64() - 1))
	}
	return values
}

type example struct {
	Input
	Action, Advice []float64
}

// testLoss weighs all that an Output offers. The value's term is its square.
type testLoss struct{ examples []*example }

const actionWeight, adviceWeight, entropyWeight, valueWeight = 0.7, -0.3, -0.4, 0.5

func (l *testLoss) Len() int          { return len(l.examples) }
func (l *testLoss) Input(i int) Input { return l.examples[i].Input }

func (l *testLoss) Evaluate(i int, o *Output) float32 {
	e := l.examples[i]
	o.BackwardLogProb(e.Action, actionWeight)
	o.BackwardLogProb(e.Advice, adviceWeight)
	o.BackwardEntropy(entropyWeight)
	o.BackwardValue(2 * valueWeight * o.Value())
	return actionWeight*o.LogProb(e.Action) + adviceWeight*o.LogProb(e.Advice) + entropyWeight*o.Entropy() + valueWeight*o.Value()*o.Value()
}

// randomObservation leaves each row empty with some chance, and a grid's last line and column always.
func randomObservation(random *rand.Rand, l Layout, absent float64) []float32 {
	observation := fill(random, make([]float32, l.Inputs), 1)
	for _, t := range l.Tables {
		field := observation[t.Offset:]
		for row := range t.Rows {
			isAbsent := random.Float64() < absent
			switch {
			case t.Kind == envs.Grid && (isAbsent || row%t.Columns == t.Columns-1 || row >= t.Rows-t.Columns):
				for channel, v := range t.Empty {
					field[channel*t.Rows+row] = v
				}
			case t.Kind != envs.Grid && isAbsent:
				clear(field[row*t.Width:][:t.Width])
			case t.Kind == envs.Edges:
				for end, nodes := 0, l.Tables[t.Of].Rows; end < 2; end++ {
					field[row*t.Width+end] = float32(1+random.IntN(nodes)) / float32(nodes)
				}
			}
		}
	}
	return observation
}

// randomLoss has sequences of these lengths. Every other sample has a mask, and the second has no rows.
func randomLoss(random *rand.Rand, n *Network, lengths ...int) *testLoss {
	loss, actor := &testLoss{}, NewActor(n)
	for _, length := range lengths {
		for step := range length {
			i, absent := loss.Len(), 0.3
			if i == 1 {
				absent = 1
			}
			e := &example{Input{Observation: randomObservation(random, n.Layout, absent)}, make([]float64, len(n.Parts)), make([]float64, len(n.Parts))}
			if step == 0 {
				e.State = fill(random, make([]float32, n.StateSize()), 1)
			}
			for _, p := range n.Parts {
				for j := range n.Choices(p) * (i % 2) {
					e.Mask = append(e.Mask, j == 0 || random.IntN(3) > 0)
				}
			}
			actor.Add(e.Input)
			loss.examples = append(loss.examples, e)
		}
	}
	actor.Run()
	for i, e := range loss.examples {
		actor.Sample(i, random, e.Action)
		actor.Sample(i, random, e.Advice)
	}
	return loss
}

func near[T float32 | float64](got T, want, tolerance float64) bool {
	return math.Abs(float64(got)-want) <= tolerance*(1+math.Abs(want))
}

func TestAnActorFollowsTheFormulas(t *testing.T) {
	eachLayout(t, func(t *testing.T, random *rand.Rand, n *Network) {
		// A sequence goes on from one pass to the next.
		lengths := []int{2, passRows + 1}
		if n.Core == "" {
			lengths[1] = 20
		}
		loss, actor, r := randomLoss(random, n, lengths...), NewActor(n), newReference(n)
		for _, e := range loss.examples {
			actor.Add(e.Input)
		}
		actor.Run()
		for i, e := range loss.examples {
			logProb, _, _, value := r.evaluate(e)
			if !near(actor.LogProb(i, e.Action), logProb, 1e-4) || !near(actor.Value(i), value, 1e-4) ||
				!slices.EqualFunc(actor.State(i), r.state, func(got float32, want float64) bool { return near(got, want, 1e-4) }) {
				t.Fatalf("sample %d has log-probability %v, value %v and state %v; want %v, %v and %v",
					i, actor.LogProb(i, e.Action), actor.Value(i), actor.State(i), logProb, value, r.state)
			}
		}
	})
}

// Each op lies on the way to some weight. The differences are the reference's, whose
// precision allows steps so small that they cross no kink.
func TestGradientsAgainstFiniteDifferences(t *testing.T) {
	eachLayout(t, func(t *testing.T, random *rand.Rand, n *Network) {
		loss, graph, r := randomLoss(random, n, 2, 3, 1), NewGraph(n), newReference(n)
		if got, want := graph.Differentiate(loss), r.loss(loss); !near(got, want, 1e-4) {
			t.Fatalf("the loss is %v, want %v", got, want)
		}
		for _, s := range n.Shapes() {
			const h = 1e-7
			gradient, direction, got := n.Matrices(graph.Gradient)[s.Name], fill(random, make([]float32, s.In*s.Out), 1), 0.0
			lossAfter := func(step float64) float64 {
				for i, d := range direction {
					r.weights[s.Name][i/s.Out][i%s.Out] += step * float64(d)
				}
				return r.loss(loss)
			}
			for i, d := range direction {
				got += float64(d * gradient.Row(i / s.Out)[i%s.Out])
			}
			above := lossAfter(h)
			if want := (above - lossAfter(-h)) / h; !near(got, want, 2e-4) || want == 0 && len(direction) > 0 {
				t.Errorf("%s: the slope in a random direction is %v, and differences give %v", s.Name, got, want)
			}
		}
	})
}

func sameGradients(t *testing.T, got, want []float32) {
	t.Helper()
	for i := range got {
		if !near(got[i], float64(want[i]), 1e-3) {
			t.Fatalf("element %d is %v, want %v", i, got[i], want[i])
		}
	}
}

func TestGradientsAddUpOverPassesAndAgreeAcrossKernels(t *testing.T) {
	eachLayout(t, func(t *testing.T, random *rand.Rand, n *Network) {
		lengths := []int{3, passRows + 5, 7, 4}
		if n.Convolutions > 0 {
			lengths[1] = 20
		}
		loss, graph, want := randomLoss(random, n, lengths...), NewGraph(n), make([]float32, len(n.Weights))
		simd.Portably(func() {
			rest := loss.examples
			for _, length := range lengths {
				graph.Differentiate(&testLoss{rest[:length]})
				linalg.Add(want, want, graph.Gradient)
				rest = rest[length:]
			}
		})
		graph.Differentiate(loss)
		sameGradients(t, graph.Gradient, want)
		for range 3 {
			again := NewGraph(n)
			again.Differentiate(loss)
			if !slices.Equal(again.Gradient, graph.Gradient) {
				t.Fatal("two graphs of one network give different bits")
			}
		}
	})
}

func TestNothingAllocatesOnceWarm(t *testing.T) {
	// Stock ops allocate their results.
	eachLayoutBut(t, "stock", func(t *testing.T, random *rand.Rand, n *Network) {
		loss, graph, actor, action := randomLoss(random, n, 3, passRows), NewGraph(n), NewActor(n), make([]float64, len(n.Parts))
		if allocs := testing.AllocsPerRun(2, func() {
			graph.Differentiate(loss)
			actor.Reset()
			for _, e := range loss.examples {
				actor.Add(e.Input)
			}
			actor.Run()
			actor.Sample(0, random, action)
		}); allocs > 0 && !heap.RaceDetector {
			t.Errorf("%v allocations", allocs)
		}
	})
}

func TestGorgoniasOwnMachineGivesTheSameGradient(t *testing.T) {
	// Gorgonia has no empty tensors.
	eachLayoutBut(t, "only rows", func(t *testing.T, random *rand.Rand, n *Network) {
		loss, ours, theirs := randomLoss(random, n, 2, 3), NewGraph(n), NewGraph(n)
		ours.Differentiate(loss)
		theirs.build(8)
		m := theirs.model
		m.steps = []func(){func() {
			for _, node := range m.graph.Inputs() {
				must(gorgonia.Let(node, m.values[node].tensor()))
			}
			results := make([]gorgonia.Value, len(theirs.gradients))
			for i, gradient := range theirs.gradients {
				gorgonia.Read(gradient.node, &results[i])
			}
			must(gorgonia.NewTapeMachine(m.graph).RunAll())
			for i, gradient := range theirs.gradients {
				gradient.like = &value{Matrix: theirs.totals[i]}
				gradient.load(results[i])
			}
		}}
		theirs.Differentiate(loss)
		sameGradients(t, theirs.Gradient, ours.Gradient)
	})
}

func TestRowsThatTieShareNoGradient(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	n := randomNetwork(random, layouts["max"])
	loss, graph, r := randomLoss(random, n, 1), NewGraph(n), newReference(n)
	rows := loss.examples[0].Observation[2:17]
	copy(rows, slices.Repeat([]float32{0.5, -0.2, 0.9}, 5))
	graph.Differentiate(loss)
	for j, got := range n.Matrices(graph.Gradient)["tables.0.embed.bias"].Row(0) {
		before := r.loss(loss)
		r.weights["tables.0.embed.bias"][0][j] += 1e-7
		if want := (r.loss(loss) - before) / 1e-7; !near(got, want, 1e-4) {
			t.Fatalf("element %d is %v, want %v", j, got, want)
		}
	}
}

func TestARealPartIsDrawnFromItsGaussianAndPlayedInsideItsBounds(t *testing.T) {
	n := New(layouts["real"])
	// The last part's mean is 6.5, and its deviation 2.5/e.
	copy(n.Matrices(n.Weights)["head.bias"].Row(0), []float32{-3, 0, 0, 0.8})
	copy(n.Matrices(n.Weights)["log_std"].Row(0), []float32{0, -1})
	actor, action, source := NewActor(n), make([]float64, 3), rand.NewPCG(7, 8)
	actor.Add(Input{Observation: make([]float32, n.Inputs)})
	actor.Run()
	const draws = 20000
	counts := make([]float64, RealBins)
	for range draws {
		actor.Sample(0, source, action)
		n.Clip(action)
		if action[0] < -1 || action[2] > 7 {
			t.Fatalf("%v is out of bounds", action)
		}
		counts[min(int((action[2]-2)/5*RealBins), RealBins-1)]++
	}
	chances := actor.Probabilities(0, 2)
	for bin, chance := range widened(chances) {
		if math.Abs(counts[bin]-draws*chance) > 1+4*math.Sqrt(draws*chance) {
			t.Errorf("bin %d was drawn %v times, with chance %v", bin, counts[bin], chance)
		}
	}
	if want := math.Erfc(0.25/(2.5/math.E)/math.Sqrt2) / 2; !near(chances[RealBins-1], want, 1e-5) {
		t.Errorf("the last bin has chance %v, want %v", chances[RealBins-1], want)
	}
	actor.Likeliest(0, action)
	if action[0] != -1 || !near(action[2], 6.5, 1e-6) {
		t.Errorf("the likeliest action is %v", action)
	}
}

func TestSamplingFollowsTheMaskedSoftmax(t *testing.T) {
	n := New(layouts["plain"])
	copy(n.Matrices(n.Weights)["head.bias"].Row(0), []float32{-200, 900, -199, -201, -300})
	want := []float64{1, 0, math.E, 1 / math.E, 0}
	actor, action, source := NewActor(n), make([]float64, 1), rand.NewPCG(7, 8)
	actor.Add(Input{Observation: make([]float32, n.Inputs), Mask: []bool{true, false, true, true, true}})
	actor.Run()
	const draws, scale = 20000, 1 + math.E + 1/math.E
	counts := make([]float64, len(want))
	for range draws {
		actor.Sample(0, source, action)
		counts[int(action[0])]++
	}
	for j := range want {
		chance := math.Exp(float64(actor.LogProb(0, []float64{float64(j)})))
		if math.Abs(counts[j]-draws*want[j]/scale) > 4*math.Sqrt(draws*want[j]/scale) || math.Abs(chance-want[j]/scale) > 1e-5 {
			t.Errorf("choice %d was drawn %v times with chance %v; want a chance of %v", j, counts[j], chance, want[j]/scale)
		}
	}
	actor.Likeliest(0, action)
	if action[0] != 2 {
		t.Errorf("the likeliest choice is %v, want 2", action[0])
	}
}

func TestWorkedAdamSteps(t *testing.T) {
	n := New(layouts["plain"])
	adam, gradient := NewAdam(n), make([]float32, len(n.Weights))
	// Each row has the sum of two samples' gradients, then the first weight's mean, square and value.
	for _, c := range []struct{ sum, want []float32 }{
		// The mean gradient, (3, 4), is clipped to (0.3, 0.4). A first step has the length of the rate.
		{[]float32{6, 8}, []float32{0.03, 9e-5, -0.01 * 0.3 / (0.3 + 1e-5)}},
		// Corrected for their bias, the moments are 0.017/0.19 and 9.991e-5/0.001999.
		{[]float32{-0.2, 0}, []float32{0.017, 9.991e-5, -0.01400168}},
		{[]float32{float32(math.NaN()), 0}, []float32{0.017, 9.991e-5, -0.01400168}},
	} {
		copy(gradient, c.sum)
		adam.Step(gradient, 2, 0.01, 0.5)
		got := []float32{adam.Mean[0], adam.Square[0], n.Weights[0]}
		if !slices.EqualFunc(got, c.want, func(a, b float32) bool { return math.Abs(float64(a/b-1)) < 1e-5 }) || n.Weights[2] != 0 {
			t.Errorf("after the gradient %v: got %v, want %v", c.sum, got, c.want)
		}
	}
}
