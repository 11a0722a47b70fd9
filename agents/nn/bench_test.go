package nn_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"hamelin/agents/nn"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/internal/aligned"
	"hamelin/training/ppo"
)

const minibatch, sequence = 512, 16

// The networks are the defaults of their views, but for what a kind names. The role is the game's first.
var kinds = []struct {
	name, game string
	params     envs.Params
	nn.Architecture
}{
	{"mlp", "pipers", nil, nn.Architecture{}},
	{"gru", "pipers", nil, nn.Architecture{Core: nn.GRU}},
	{"candidates", "rescue", envs.Params{"map": "town"}, nn.Architecture{}},
	{"pooling", "pipers", envs.Params{"view": "entities"}, nn.Architecture{}},
	{"attention", "pipers", envs.Params{"view": "entities"}, nn.Architecture{Pooling: nn.Attention}},
	{"convolution", "chemotaxis", envs.Params{"view": "grid", "size": 12}, nn.Architecture{}},
	{"padded", "chemotaxis", envs.Params{"view": "grid", "size": 12, "side": 31}, nn.Architecture{}},
	{"graph", "rescue", envs.Params{"view": "graph", "map": "town"}, nn.Architecture{}},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// observations returns what the first agent sees early in some games that greedy plays.
func observations(game string, params envs.Params) (view *envs.RoleView, inputs []nn.Input) {
	entry := must(builtin.Catalog.Find(game))
	setup := must(entry.Game.Configure(params))
	match := vector.NewMatch(setup, must(envs.JointPolicy{ForRole: entry.Policies["greedy"]}.ForRoles(setup)))
	view = setup.Views[0]
	for seed := uint64(0); len(inputs) < minibatch; seed++ {
		match.Reset(seed)
		for step := 0; step < sequence && !match.Tick(); step++ {
			agents, size, maskSize := len(match.Env.Agents(0)), view.Observation.Size(), view.Action.MaskSize()
			values, mask := make([]float32, agents*size), make([]bool, agents*maskSize)
			match.View(view, 0).Observe(aligned.Raw(values), mask)
			inputs = append(inputs, nn.Input{Observation: slices.Clone(values[:size]), Mask: mask[:maskSize]})
		}
	}
	return view, inputs[:minibatch]
}

func eachKind(b *testing.B, bench func(b *testing.B, n *nn.Network, inputs []nn.Input)) {
	for _, kind := range kinds {
		b.Run(kind.name, func(b *testing.B) {
			view, inputs := observations(kind.game, kind.params)
			kind.Hidden = []int{64, 64}
			n := nn.New(nn.LayoutFor(view.Observation, view.Action, kind.Architecture))
			n.Randomize(rand.New(rand.NewPCG(1, 2)))
			bench(b, n, inputs)
		})
	}
}

// measure also reports the fastest run, which a busy machine disturbs least.
func measure(b *testing.B, samples int, run func()) {
	fastest := time.Hour
	for b.Loop() {
		start := time.Now()
		run()
		fastest = min(fastest, time.Since(start))
	}
	b.ReportMetric(float64(b.N*samples)/b.Elapsed().Seconds(), "samples/s")
	b.ReportMetric(float64(samples)/fastest.Seconds(), "peak/s")
}

// sampled gives a PPO loss its inputs.
type sampled struct {
	ppo.Loss
	inputs []nn.Input
}

func (s *sampled) Input(i int) nn.Input { return s.inputs[i] }

// BenchmarkUpdate times the forward and backward passes of PPO's loss, and Adam, on one thread.
func BenchmarkUpdate(b *testing.B) {
	eachKind(b, func(b *testing.B, n *nn.Network, inputs []nn.Input) {
		loss := &sampled{ppo.Loss{Objective: ppo.Objective{Policy: 1, Value: 0.5, Entropy: 0.01, Clip: 0.2}}, inputs}
		actor, random := nn.NewActor(n), rand.New(rand.NewPCG(3, 4))
		for i := range inputs {
			if i%sequence == 0 {
				inputs[i].State = make([]float32, n.StateSize())
			}
			actor.Add(inputs[i])
			actor.Run()
			sample := &ppo.Sample{Action: make([]float64, len(n.Parts)), Advantage: float32(random.NormFloat64()), Return: random.Float32()}
			actor.Sample(i, random, sample.Action)
			sample.LogProb = actor.LogProb(i, sample.Action)
			loss.Samples = append(loss.Samples, sample)
		}
		graph, adam := nn.NewGraph(n), nn.NewAdam(n)
		graph.Differentiate(loss)
		measure(b, minibatch, func() {
			graph.Differentiate(loss)
			adam.Step(graph.Gradient, minibatch, 1e-7, 0.5)
		})
	})
}

// BenchmarkAct times the forward pass and the drawing of an action, in batches of a few sizes.
func BenchmarkAct(b *testing.B) {
	eachKind(b, func(b *testing.B, n *nn.Network, inputs []nn.Input) {
		actor, source, action, state := nn.NewActor(n), rand.NewPCG(3, 4), make([]float64, len(n.Parts)), make([]float32, n.StateSize())
		for _, batch := range []int{1, 1000} {
			b.Run(strconv.Itoa(batch), func(b *testing.B) {
				measure(b, batch, func() {
					actor.Reset()
					for i := range batch {
						input := inputs[i%len(inputs)]
						input.State = state
						actor.Add(input)
					}
					actor.Run()
					for i := range batch {
						actor.Sample(i, source, action)
					}
				})
			})
		}
	})
}
