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

// randomExamples have absent rows, masks in every other one, and ratios on both
// sides of a clip of 0.2 but not near its corners.
func randomExamples(random *rand.Rand, n *Network, count int) (examples []*Example) {
	actor := NewActor(n)
	for i := range count {
		e := &Example{Action: make([]float64, len(n.Parts)), Advice: make([]float64, len(n.Parts))}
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
		actor.Add(e.Observation, e.Mask)
		actor.Run()
		actor.Sample(0, random, e.Action)
		actor.Sample(0, random, e.Advice)
		e.LogProb = actor.LogProb(0, e.Action) + []float32{-0.5, -0.05, 0.05, 0.5}[random.IntN(4)]
		e.Advantage, e.Return = float32(random.NormFloat64()), random.Float32()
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
	objectives := map[string]Objective{
		"ppo": {Policy: 1, Clip: 0.2}, "imitation": {Imitation: 1}, "value": {Value: 1}, "entropy": {Entropy: 1},
		"all": {Policy: 0.7, Imitation: 0.3, Value: 0.5, Entropy: 0.1, Clip: 0.2},
	}
	for name, layout := range layouts {
		for term, objective := range objectives {
			if testing.Short() && term != "all" {
				continue
			}
			t.Run(name+"/"+term, func(t *testing.T) {
				random := rand.New(rand.NewPCG(1, 2))
				n := randomNetwork(random, layout)
				examples, learner, probe := randomExamples(random, n, 7), NewLearner(n), NewLearner(n)
				learner.Differentiate(examples, objective)
				gradients := n.Matrices(learner.Gradient)
				for name, weights := range n.Matrices(n.Weights) {
					checkGradient(t, name, weights, gradients[name], func() float64 {
						total, _ := probe.Differentiate(examples, objective)
						return total
					})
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
		"linear":      {[][2]int{{7, 5}, {5, 19}, {7, 19}}, func(p *program, in []*value) *value { return p.affine(in[0], in[1], in[2], linear) }},
		"tanh":        {[][2]int{{7, 17}, {17, 3}, {1, 3}}, func(p *program, in []*value) *value { return p.affine(in[0], in[1], in[2], tanh) }},
		"used twice":  {[][2]int{{5, 3}, {3, 3}}, func(p *program, in []*value) *value { return p.affine(in[0], in[1], in[0], tanh) }},
		"pool mean":   {[][2]int{{7, 19}}, func(p *program, in []*value) *value { return p.pool(in[0], rows, mean) }},
		"pool sum":    {[][2]int{{7, 5}}, func(p *program, in []*value) *value { return p.pool(in[0], rows, sum) }},
		"spread mean": {[][2]int{{3, 5}}, func(p *program, in []*value) *value { return p.spread(in[0], rows, mean) }},
		"spread sum":  {[][2]int{{3, 19}}, func(p *program, in []*value) *value { return p.spread(in[0], rows, sum) }},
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
				if fill(random, v.Matrix); name != "assemble" && i == 1 || shape[0] == 1 {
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
	examples, learner := randomExamples(random, n, passRows+3), NewLearner(n)
	objective := Objective{Policy: 1, Value: 1, Clip: 0.2}
	want := make([]float32, len(n.Weights))
	simd.Portably(func() {
		for i := range examples {
			learner.Differentiate(examples[i:i+1], objective)
			linalg.Add(want, want, learner.Gradient)
		}
	})
	learner.Differentiate(examples, objective)
	for i, got := range learner.Gradient {
		if math.Abs(float64(got-want[i])) > 1e-3 {
			t.Fatalf("element %d is %v, want %v", i, got, want[i])
		}
	}
	for range 20 {
		again := NewLearner(n)
		if again.Differentiate(examples, objective); !slices.Equal(again.Gradient, learner.Gradient) {
			t.Fatal("two graphs of one network give different bits")
		}
	}
	if allocs := testing.AllocsPerRun(3, func() { learner.Differentiate(examples, objective) }); allocs > 0 {
		t.Errorf("a warm learner allocates %v times", allocs)
	}
}

func TestSamplingFollowsTheMaskedSoftmax(t *testing.T) {
	n := New(layouts["plain"])
	copy(n.Matrices(n.Weights)["head.bias"].Row(0), []float32{-200, 900, -199, -201, -300})
	want := []float64{1, 0, math.E, 1 / math.E, 0}
	actor, action, source := NewActor(n), make([]float64, 1), rand.NewPCG(7, 8)
	actor.Add(make([]float32, n.Inputs), []bool{true, false, true, true, true})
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
	if actor.Likeliest(0, action); action[0] != 2 {
		t.Errorf("the likeliest choice is %v, want 2", action[0])
	}
}

func TestAdamFollowsItsDefinition(t *testing.T) {
	n := New(layouts["plain"])
	adam, gradient := NewAdam(n), make([]float32, len(n.Weights))
	var weight, mean, square float64
	for i, g := range []float64{0.1, -3, 0.02} {
		gradient[0] = float32(4 * g)
		adam.Step(gradient, 4, 0.01, 0.5)
		g = max(g, -0.5)
		mean, square = 0.9*mean+0.1*g, 0.999*square+0.001*g*g
		weight -= 0.01 * mean / (1 - math.Pow(0.9, float64(i+1))) / (math.Sqrt(square/(1-math.Pow(0.999, float64(i+1)))) + 1e-5)
	}
	gradient[0] = float32(math.NaN())
	adam.Step(gradient, 4, 0.01, 0.5)
	if !(math.Abs(float64(n.Weights[0])-weight) < 1e-7) || n.Weights[1] != 0 {
		t.Errorf("the weights are %v, want %v and 0", n.Weights[:2], weight)
	}
}

func TestLayoutComesFromTheSpec(t *testing.T) {
	role := &envs.RoleView{}
	role.Observation = envs.Space{{Name: "self", Shape: []int{2}}, {Name: "beds", Shape: []int{5, 3}}, {Name: "clock"}}
	role.Action.Parts = []envs.Part{{Choices: 4}, {Choices: 11, Candidates: "beds", PerCandidate: 2}}
	l := LayoutFor(role, []int{8}, 4)
	if l.Check() != nil || l.Inputs != 18 || !slices.Equal(l.Tables, []Table{{2, 5, 3}}) || !slices.Equal(l.Parts, []Part{{Plain: 4}, {1, 0, 2}}) {
		t.Errorf("got %+v", l)
	}
	if err := layouts["plain"].Fits(role); l.Fits(role) != nil || err == nil || !strings.Contains(err.Error(), "observes 18") {
		t.Errorf("a network of 7 inputs gives %v", err)
	}
}
