package training

import (
	"math"
	"slices"
	"strings"
	"testing"

	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/training/ppo"
)

// rollout returns a role's samples from the first worker, with unscaled rewards and a lambda of 1.
func rollout(t *testing.T, tr *trainer, role, steps int) []*ppo.Sample {
	t.Helper()
	w := tr.workers[0]
	check(t, w.collect(t.Context(), steps, schedule{}))
	return samplesOf(w.samplers[role], 1)
}

func samplesOf(s *sampler, rewardScale float32) []*ppo.Sample {
	s.Lambda = 1
	s.Estimate(rewardScale)
	return s.Samples(nil, 1)
}

// fixValue makes a role's network act at random, with the same value everywhere.
func fixValue(tr *trainer, role int, value float32) {
	network := tr.learners[role].policy
	clear(network.Weights)
	bias := network.Matrices(network.Weights)["head.bias"].Row(0)
	bias[len(bias)-1] = value
}

// A runner earns 1 at each of two laps and then leaves, and its first input is half
// its lap. So a larger return would have run on into another life.
func TestNoSampleCrossesEpisodesOrAgents(t *testing.T) {
	tr := newTestTrainer(t, relay, small(func(s *Settings) { s.Params, s.Threads, s.Gamma = []string{"goal=6", "limit=7"}, 1, []float64{1} }))
	fixValue(tr, 1, 0)
	made, used, whole := 0, 0, 0
	for range 20 {
		for _, s := range rollout(t, tr, 1, 300) {
			laps := 2*s.Observation[0] + s.Return
			if !slices.Contains(s.Observation, 1) || laps > 2 {
				t.Fatalf("the input %v has the return %v", s.Observation, s.Return)
			}
			used, whole = used+1, whole+int(laps)/2
		}
		made, used = made+tr.workers[0].steps, used+len(samplesOf(tr.workers[0].samplers[0], 1))
	}
	if whole == 0 || used > made || used < made*9/10 {
		t.Errorf("%d of %d steps became samples, and %d of those ran to the end", used, made, whole)
	}
}

func TestTruncationIsBootstrappedAndTerminationIsNot(t *testing.T) {
	for params, want := range map[string]float32{"goal=1000 limit=1": 0.8 * 5, "goal=1 limit=1000": 0} {
		tr := newTestTrainer(t, relay, small(func(s *Settings) {
			s.Params, s.Roles, s.Threads, s.Stagger = strings.Fields(params), []string{"starter"}, 1, 0
		}))
		fixValue(tr, 0, 5)
		rollout(t, tr, 0, 100)
		samples := samplesOf(tr.workers[0].samplers[0], 0)
		if len(samples) == 0 || slices.ContainsFunc(samples, func(s *ppo.Sample) bool { return s.Return != want }) {
			t.Errorf("%s: with values of 5 and no reward, the samples are %v; want returns of %v", params, samples, want)
		}
	}
}

// In cliff, each of two agents pays 1 for each of 4 ticks, dead or alive. The
// second dies by choosing 1. They observe the tick and their slot.
type cliff struct {
	terminates bool
	ticks      int
	dead, told bool
}

func cliffGame(terminates bool) catalog.Entry {
	view := &envs.View{Name: "compact", Version: 1, Open: func(envs.Rules, envs.Params, int) (envs.RoleView, error) {
		return envs.RoleView{
			Observation: envs.Space{{Name: "tick", High: 4}, {Name: "slot", High: 1}},
			New:         func(knowledge any) envs.EnvView { return knowledge.(*cliff) },
		}, nil
	}}
	return catalog.Entry{Policies: relay.Policies, Game: &envs.Game{
		Name: "cliff", Version: 1, Views: []*envs.View{view},
		Open: func(envs.Params) (envs.Rules, error) { return &cliff{terminates: terminates}, nil },
	}}
}

func (c *cliff) Spec() *envs.Spec {
	return &envs.Spec{Roles: []envs.Role{{Name: "walker", Slots: 2, Action: envs.ActionSpace{Parts: []envs.Part{{Name: "jump", Choices: 2}}}}}}
}

func (c *cliff) NewEnv() envs.Env             { return new(*c) }
func (c *cliff) Reset(uint64)                 { *c = cliff{terminates: c.terminates} }
func (c *cliff) Knowledge(int) any            { return c }
func (c *cliff) Codec(*codec.Codec)           {}
func (c *cliff) Act(_ int, actions []float64) { c.dead = c.dead || actions[1] == 1 }

func (c *cliff) Agents(int) []int32 {
	if c.dead {
		return []int32{0}
	}
	return []int32{0, 1}
}

func (c *cliff) Tick() bool {
	c.ticks++
	return c.ticks == 4
}

func (c *cliff) CollectRewards(_ int, into *envs.Rewards) {
	into.Add(0, -1)
	into.Add(1, -1)
	if c.dead && !c.told {
		into.MarkDone(1)
	}
	c.told = c.dead
}

func (c *cliff) Outcome() envs.Outcome {
	return envs.Outcome{Terminated: c.ticks == 4 && c.terminates, Truncated: c.ticks == 4 && !c.terminates}
}

func (c *cliff) Observe(obs envs.Observations, _ []bool) {
	copy(obs.Float32s(), []float32{float32(c.ticks), 0, float32(c.ticks), 1})
}

func TestDyingGainsNothing(t *testing.T) {
	// By tick. A truncated episode goes on with a value of -16.
	for terminates, want := range map[bool][]float32{true: {-1.875, -1.75, -1.5, -1}, false: {-2.875, -3.75, -5.5, -9}} {
		tr := newTestTrainer(t, cliffGame(terminates), small(func(s *Settings) {
			s.Params, s.Threads, s.Envs, s.Stagger, s.Gamma = nil, 1, 1, 0, []float64{0.5}
		}))
		fixValue(tr, 0, -16)
		deaths := 0
		for _, s := range rollout(t, tr, 0, 200)[:150] { // The last may be of an unfinished episode.
			if tick := int(s.Observation[0]); s.Return != want[tick] {
				t.Fatalf("terminates=%v: the input %v and the action %v have the return %v; want %v", terminates, s.Observation, s.Action, s.Return, want[tick])
			}
			deaths += int(s.Observation[1]) * int(s.Action[0])
		}
		if deaths == 0 {
			t.Error("nobody died")
		}
	}
}

func TestASmallStaggerSpreadsTheEpisodes(t *testing.T) {
	tr := newTestTrainer(t, cliffGame(true), small(func(s *Settings) { s.Params, s.Threads, s.Stagger = nil, 1, 3 }))
	rollout(t, tr, 0, 100)
	ticks := map[int]bool{}
	for env := range tr.Envs {
		ticks[tr.workers[0].batch.Match(env).Ticks()] = true
	}
	if len(ticks) < 2 {
		t.Errorf("all envs are at tick %v", ticks)
	}
}

func TestRunsWithOtherSeedsShareNoEpisode(t *testing.T) {
	runOf := map[uint64]uint64{}
	for seed := range uint64(4) {
		tr := newTestTrainer(t, relay, small(func(s *Settings) { s.Seed, s.Threads = seed, 1 }))
		for range 200 {
			rollout(t, tr, 0, 1)
			for env := range tr.Envs {
				episode := tr.workers[0].batch.Match(env).Seed()
				if other, seen := runOf[episode]; seen && other != seed {
					t.Fatalf("the seeds %d and %d both play episode %d", other, seed, episode)
				}
				runOf[episode] = seed
			}
		}
	}
}

// Random agents jam, and are then many more than a stream that flows.
func TestNoChemotaxisEpisodeIsCutForWantOfSlots(t *testing.T) {
	entry := must(builtin.Catalog.Find("chemotaxis"))
	s := must(Defaults(entry))
	s.Params, s.Roles, s.Curriculum = []string{"map=maze", "goal=1000", "limit=600"}, []string{"agent"}, nil
	s.Envs, s.Threads, s.Patience, s.Stagger, s.Hidden, s.Others = 1, 1, 0, 0, []int{4}, "idle"
	tr := newTestTrainer(t, entry, s)
	frame := tr.workers[0].frame
	for len(frame.Episodes) == 0 {
		rollout(t, tr, 0, 1)
	}
	if episode := frame.Episodes[0]; episode.Reason != "" || episode.Clock != 600 {
		t.Errorf("the episode ended at turn %d: %s", episode.Clock, episode.Reason)
	}
}

func TestShortAndLongGamesGiveAsManySamples(t *testing.T) {
	for _, count := range []int{2, 6} {
		tr := newTestTrainer(t, relay, small(func(s *Settings) {
			s.Params, s.Roles, s.Threads, s.Envs, s.Stagger = []string{"goal=1000", "limit=1,9,30"}, []string{"starter"}, 1, count, 0
		}))
		samples := make([]int, 3)
		for _, s := range rollout(t, tr, 0, 3000) {
			samples[s.Group]++
		}
		if slices.Min(samples) < 900 {
			t.Errorf("with %d envs, the samples by setup are %v", count, samples)
		}
	}
}

// Without shaping, a piper pays the same for each tick. So if the value is that of paying it for ever,
// every return is the value, however the holds fall and wherever the limit cuts them.
func TestChosenHoldsLeaveTheValueOfASteadyCostAlone(t *testing.T) {
	entry := must(builtin.Catalog.Find("pipers"))
	s := must(Defaults(entry))
	s.Params = strings.Fields("view=entities field=100 rats=5 pipers=3 limit=45 shaping=0")
	s.Envs, s.Threads, s.Stagger, s.Critic, s.Gamma = 4, 1, 5, false, []float64{0.5}
	tr := newTestTrainer(t, entry, s)
	const costOfATick, meanHold = 0.004, 10.5
	value := float32(-costOfATick / (1 - math.Pow(0.5, 1/meanHold)))
	fixValue(tr, 0, value)
	for range 3 {
		samples := rollout(t, tr, 0, 200)
		if len(samples) < 150 {
			t.Fatalf("there are %d samples", len(samples))
		}
		for _, sample := range samples {
			if !near([]float32{sample.Return}, []float32{value}) {
				t.Fatalf("the action %v has the return %v; want %v", sample.Action, sample.Return, value)
			}
		}
	}
}
