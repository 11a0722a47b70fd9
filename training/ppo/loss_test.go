package ppo

import (
	"math"
	"slices"
	"testing"

	"hamelin/agents/nn"
)

func near(got, want []float32) bool {
	return slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 })
}

// The network gives the probabilities 3/4 and 1/4 and the value 1, whatever it sees.
// Each case lists the loss, then its derivatives by the two logits and the value.
func TestWorkedLosses(t *testing.T) {
	network := nn.New(nn.Layout{Inputs: 1, Hidden: []int{1}, Parts: []nn.Part{{Plain: 2}}})
	copy(network.Matrices(network.Weights)["head.bias"].Row(0), []float32{float32(math.Log(3)), 0, 1})
	graph := nn.NewGraph(network)
	took := func(action, probability float64, advantage float32) Sample {
		return Sample{Action: []float64{action}, Advice: []float64{1}, LogProb: float32(math.Log(probability)), Advantage: advantage, Return: 3}
	}
	clipped := Objective{Policy: 1, Clip: 0.2}
	for name, c := range map[string]struct {
		Objective
		Sample
		want []float32
	}{
		"a ratio of 15/14 is inside the clip":   {clipped, took(0, 0.7, 2), []float32{-2.142857, -0.535714, 0.535714, 0}},
		"a gain stops at a ratio of 1.2":        {clipped, took(0, 0.5, 2), []float32{-2.4, 0, 0, 0}},
		"a loss goes on to the ratio of 1.5":    {clipped, took(0, 0.5, -2), []float32{3, 0.75, -0.75, 0}},
		"avoidance stops at a ratio of 0.8":     {clipped, took(1, 0.5, -2), []float32{1.6, 0, 0, 0}},
		"a good action at 0.5 is still raised":  {clipped, took(1, 0.5, 2), []float32{-1, 0.75, -0.75, 0}},
		"the entropy is 0.562335":               {Objective{Entropy: 0.1}, Sample{}, []float32{-0.0562335, 0.020599, -0.020599, 0}},
		"a part without a bonus has no entropy": {Objective{Entropy: 0.1, NoBonus: 1}, Sample{}, []float32{0, 0, 0, 0}},
		"the value misses by 2":                 {Objective{Value: 0.5}, Sample{Return: 3}, []float32{2, 0, 0, -2}},
		"the advice has a cross-entropy of ln4": {Objective{Imitation: 0.5}, took(0, 1, 0), []float32{0.693147, 0.375, -0.375, 0}},
		"a long hold turns an advantage of 1 into 2": {
			Objective{Policy: 1, Clip: 0.2, HoldBonus: 0.5},
			Sample{Action: []float64{0}, LogProb: float32(math.Log(0.7)), Advantage: 1, LogHold: 2},
			[]float32{-2.142857, -0.535714, 0.535714, 0},
		},
		"the terms add up": {
			Objective{Policy: 0.5, Imitation: 0.5, Value: 0.5, Entropy: 0.1, Clip: 0.2}, took(0, 0.5, -2),
			[]float32{1.5 + 0.693147 + 2 - 0.0562335, 0.375 + 0.375 + 0.020599, -0.770599, -2},
		},
	} {
		c.Observation = []float32{0}
		total := graph.Differentiate(&Loss{Objective: c.Objective, Samples: []*Sample{&c.Sample}})
		got := append([]float32{float32(total)}, network.Matrices(graph.Gradient)["head.bias"].Row(0)...)
		if !near(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}

	sample := took(0, 0.5, 2)
	sample.Observation = []float32{0}
	loss := &Loss{Objective: Objective{Policy: 0.1, Imitation: 0.1, Clip: 0.2}, Samples: []*Sample{&sample}}
	graph.Differentiate(loss)
	loss.Totals.Add(loss.Totals)
	s := loss.Totals
	var got []float32
	for _, total := range []float64{s.Policy, s.Imitation, s.Value, s.Entropy, s.KL, s.Clipped} {
		got = append(got, float32(total/s.Samples))
	}
	if want := []float32{-2.4, 1.386294, 4, 0.562335, 0.094535, 1}; s.Samples != 2 || !near(got, want) {
		t.Errorf("the totals are %+v; want the means %v", s, want)
	}
}

func TestExpIsAsExactAsAFloat32(t *testing.T) {
	for x := float32(-1); x < 1; x += 1.0 / 64 {
		if got, want := float64(exp(x)), math.Exp(float64(x)); math.Abs(got/want-1) > 3e-7 {
			t.Errorf("exp(%v) = %v, want %v", x, got, want)
		}
	}
}
