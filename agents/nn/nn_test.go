package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
	"hamelin/internal/linalg"
	"hamelin/internal/simd"
)

// No size here is a multiple of a tile.
var layouts = map[string]Layout{
	"plain":      {Inputs: 7, Hidden: []int{19, 5}, Parts: []Part{{Plain: 5}}},
	"multi-part": {Inputs: 7, Hidden: []int{9}, Parts: []Part{{Plain: 3}, {Plain: 18}}},
	"critic":     {Inputs: 21, Hidden: []int{7, 3, 5}},
	"only rows":  {Inputs: 15, Hidden: []int{5}, Scorer: 7, Tables: []Table{{0, 5, 3}}, Parts: []Part{{1, 0, 3}}},
	"two tables": {
		Inputs: 33, Hidden: []int{11, 7}, Scorer: 17, Tables: []Table{{2, 5, 3}, {19, 3, 4}},
		Parts: []Part{{2, 1, 1}, {Plain: 3}, {1, 0, 2}, {1, 1, 3}},
	},
}

func fill(random *rand.Rand, m linalg.Matrix) {
	for i := range m.Rows {
		for j := range m.Cols {
			m.Row(i)[j] = random.Float32() - 0.5
		}
	}
}

func randomNetwork(random *rand.Rand, layout Layout) *Network {
	n := New(layout)
	for _, s := range n.Shapes() {
		fill(random, n.Matrices(n.Weights)[s.Name])
	}
	return n
}

type example struct {
	Observation    []float32
	Mask           []bool
	Action, Advice []float64
}

// testLoss weighs all that an Output offers. The value's term is its square.
type testLoss struct {
	examples                       []*example
	action, advice, entropy, value float32
}

func (l testLoss) on(examples []*example) *testLoss {
	l.examples = examples
	return &l
}

func (l *testLoss) Len() int { return len(l.examples) }
func (l *testLoss) Input(i int) Input {
	return Input{Observation: l.examples[i].Observation, Mask: l.examples[i].Mask}
}

func (l *testLoss) Evaluate(i int, o *Output) float32 {
	e := l.examples[i]
	o.BackwardLogProb(e.Action, l.action)
	o.BackwardLogProb(e.Advice, l.advice)
	o.BackwardEntropy(l.entropy)
	o.BackwardValue(2 * l.value * o.Value())
	return l.action*o.LogProb(e.Action) + l.advice*o.LogProb(e.Advice) + l.entropy*o.Entropy() + l.value*o.Value()*o.Value()
}

// randomExamples have absent rows, and masks in every other one.
func randomExamples(random *rand.Rand, n *Network, count int) (examples []*example) {
	actor := NewActor(n)
	for i := range count {
		e := &example{Action: make([]float64, len(n.Parts)), Advice: make([]float64, len(n.Parts))}
		for range n.Inputs {
			e.Observation = append(e.Observation, 2*random.Float32()-1)
		}
		for _, t := range n.Tables {
			for row := range t.Rows {
				if i == 1 || random.IntN(3) == 0 {
					clear(e.Observation[t.Offset+row*t.Width:][:t.Width])
				}
			}
		}
		for _, p := range n.Parts {
			for j := range n.Choices(p) * (i % 2) {
				e.Mask = append(e.Mask, j == 0 || random.IntN(3) > 0)
			}
		}
		actor.Reset()
		actor.Add(Input{Observation: e.Observation, Mask: e.Mask})
		actor.Run()
		actor.Sample(0, random, e.Action)
		actor.Sample(0, random, e.Advice)
		examples = append(examples, e)
	}
	return examples
}

// checkGradient compares a gradient with central differences of f over the matrix x.
func checkGradient(t *testing.T, name string, x, gradient linalg.Matrix, f func() float64) {
	t.Helper()
	const h = 0.01
	gradient.Data = slices.Clone(gradient.Data)
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			x.Row(i)[j] = v + h
			above := f()
			x.Row(i)[j] = v - h
			below := f()
			x.Row(i)[j] = v
			got, want := float64(gradient.Row(i)[j]), (above-below)/(2*h)
			if math.Abs(got-want) > 2e-3*(1+math.Abs(want)) {
				t.Fatalf("%s[%d,%d]: the gradient is %v, and differences give %v", name, i, j, got, want)
			}
		}
	}
}

func TestEachModelAgainstFiniteDifferences(t *testing.T) {
	losses := map[string]testLoss{
		"action": {action: 1}, "value": {value: 1}, "entropy": {entropy: 1},
		"all": {action: 0.7, advice: -0.3, value: 0.5, entropy: -0.1},
	}
	for name, layout := range layouts {
		for term, loss := range losses {
			if testing.Short() && term != "all" {
				continue
			}
			t.Run(name+"/"+term, func(t *testing.T) {
				random := rand.New(rand.NewPCG(1, 2))
				n := randomNetwork(random, layout)
				examples, graph, probe := randomExamples(random, n, 7), NewGraph(n), NewGraph(n)
				graph.Differentiate(loss.on(examples))
				gradients := n.Matrices(graph.Gradient)
				for name, weights := range n.Matrices(n.Weights) {
					checkGradient(t, name, weights, gradients[name], func() float64 { return probe.Differentiate(loss.on(examples)) })
				}
			})
		}
	}
}

func TestEachOpAgainstFiniteDifferences(t *testing.T) {
	rows := &table{ends: []int{2, 2, 7}, places: []int{1, 3, 0, 1, 2, 3, 4}}
	for name, c := range map[string]struct {
		shapes [][2]int
		apply  func(p *program, in []*value) *value
	}{
		"linear":         {[][2]int{{7, 5}, {5, 19}, {7, 19}}, func(p *program, in []*value) *value { return p.affine(in[0], in[1], in[2], linear) }},
		"tanh":           {[][2]int{{7, 17}, {17, 3}, {1, 3}}, func(p *program, in []*value) *value { return p.affine(in[0], in[1], in[2], tanh) }},
		"used twice":     {[][2]int{{5, 3}, {3, 3}}, func(p *program, in []*value) *value { return p.affine(in[0], in[1], in[0], tanh) }},
		"pool mean":      {[][2]int{{7, 19}}, func(p *program, in []*value) *value { return p.pool(in[0], rows, mean) }},
		"pool sum":       {[][2]int{{7, 5}}, func(p *program, in []*value) *value { return p.pool(in[0], rows, sum) }},
		"broadcast mean": {[][2]int{{3, 5}}, func(p *program, in []*value) *value { return p.broadcast(in[0], rows, mean) }},
		"broadcast sum":  {[][2]int{{3, 19}}, func(p *program, in []*value) *value { return p.broadcast(in[0], rows, sum) }},
		"assemble": {[][2]int{{3, 2}, {7, 3}}, func(p *program, in []*value) *value {
			return p.assemble(layouts["only rows"], []*table{rows}, in[0], in[1:])
		}},
	} {
		t.Run(name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(3, 4))
			n := New(layouts["plain"])
			p := newProgram(n, n.Weights)
			var inputs []*value
			for i, shape := range c.shapes {
				v := p.leaf(&value{Matrix: linalg.NewMatrix(shape[0], shape[1])})
				fill(random, v.Matrix)
				if name != "assemble" && i == 1 || shape[0] == 1 {
					v.total = linalg.NewMatrix(shape[0], shape[1])
				}
				inputs = append(inputs, v)
			}
			out := c.apply(p, inputs)
			p.run()
			// The function is the output's dot product with a fixed matrix, which is thus its gradient.
			direction := p.input(out.Cols)
			direction.Resize(out.Rows)
			fill(random, direction.Matrix)
			root := p.apply(1, &op{
				name: "dot", inputs: []*value{out}, forward: func(*value) {},
				backward: func(_, _ *value) []*value { return []*value{direction} },
			})
			p.differentiate(root, inputs)
			for i, input := range inputs {
				gradient := p.valueOf(input.node.Deriv())
				clear(input.total.Data)
				p.run()
				checkGradient(t, string(rune('a'+i)), input.Matrix, gradient.Matrix, func() (dot float64) {
					p.run()
					for j, v := range out.Data {
						dot += float64(v * direction.Data[j])
					}
					return dot
				})
			}
		})
	}
}

func TestGradientsAddUpOverPassesAndAgreeAcrossKernels(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	n := randomNetwork(random, layouts["two tables"])
	examples, graph := randomExamples(random, n, passRows+3), NewGraph(n)
	loss := testLoss{action: 1, value: 1}.on(examples)
	want := make([]float32, len(n.Weights))
	simd.Portably(func() {
		for i := range examples {
			graph.Differentiate(loss.on(examples[i : i+1]))
			linalg.Add(want, want, graph.Gradient)
		}
	})
	graph.Differentiate(loss)
	for i, got := range graph.Gradient {
		if math.Abs(float64(got-want[i])) > 1e-3 {
			t.Fatalf("element %d is %v, want %v", i, got, want[i])
		}
	}
	for range 20 {
		again := NewGraph(n)
		again.Differentiate(loss)
		if !slices.Equal(again.Gradient, graph.Gradient) {
			t.Fatal("two graphs of one network give different bits")
		}
	}
	if allocs := testing.AllocsPerRun(3, func() { graph.Differentiate(loss) }); allocs > 0 {
		t.Errorf("a warm graph allocates %v times", allocs)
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

func TestLayoutComesFromTheSpec(t *testing.T) {
	role := &envs.RoleView{}
	role.Observation = envs.Space{{Name: "self", Shape: []int{2}}, {Name: "beds", Shape: []int{5, 3}}, {Name: "clock"}}
	role.Action.Parts = []envs.Part{{Choices: 4}, {Choices: 11, Candidates: "beds", PerCandidate: 2}}
	l := LayoutFor(role.Observation, role.Action, Architecture{Hidden: []int{8}, RowWidth: 4})
	if l.Check() != nil || l.Inputs != 18 || !slices.Equal(l.Tables, []Table{{2, 5, 3}}) || !slices.Equal(l.Parts, []Part{{Plain: 4}, {1, 0, 2}}) {
		t.Errorf("got %+v", l)
	}
	if err := layouts["plain"].Fits(role); l.Fits(role) != nil || err == nil || !strings.Contains(err.Error(), "observes 18") {
		t.Errorf("a network of 7 inputs gives %v", err)
	}
}
