package pipers_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/envtest"
	"hamelin/envs/pipers"
	"hamelin/envs/replay"
	"hamelin/envs/vector"
)

var holdsGame = envs.Params{"field": 20, "rats": 9, "pipers": 3, "limit": 250, "view": "entities"}

// tickByTick plays chosen holds the plain way, beside a batch.
type tickByTick struct {
	*game
	left   []int
	earned []float64
	ended  bool
}

func newTickByTick(t *testing.T, seed uint64) *tickByTick {
	p := &tickByTick{game: newGame(t, holdsGame), left: make([]int, 3), earned: make([]float64, 3)}
	p.Reset(seed)
	return p
}

// step takes the due pipers' actions, and returns the ticks until the next is due.
func (p *tickByTick) step(actions map[int][]float64) (ticks int32) {
	for id, action := range actions {
		native := make([]float64, len(p.native))
		p.view.Decode(slices.Repeat(action, p.Pipers), native)
		copy(p.native[3*id:][:3], native[3*id:])
		p.left[id] = 1 << int(action[2])
	}
	p.Act(0, p.native)
	for ; !p.ended && slices.Min(p.left) > 0; ticks++ {
		p.ended = p.Tick()
		rewards := envs.Rewards{Reward: make([]float32, p.Pipers)}
		p.CollectRewards(0, &rewards)
		for id, reward := range rewards.Reward {
			p.left[id]--
			p.earned[id] += float64(reward)
		}
	}
	return ticks
}

// checkRows compares the frame with the plain game, and returns the actions of those who are due.
func (p *tickByTick) checkRows(t *testing.T, d *envtest.Driver) map[int][]float64 {
	r, width, actions := d.Frame.Roles[0], p.space.Size(), map[int][]float64{}
	obs, mask := p.observeEntities(t)
	flags := len(mask) / p.Pipers
	for id, left := range p.left {
		row := id
		if d.Config().Packed {
			row = len(actions)
		}
		switch {
		case r.Active[id] != (left == 0):
			t.Fatalf("piper %d has %d ticks left, and active is %v", id, left, r.Active[id])
		case left == 0:
			actions[id] = d.Actions[0][3*row:][:3]
			if !slices.Equal(r.Obs.Float32s()[row*width:][:width], obs[id*width:][:width]) || !slices.Equal(r.Mask[row*flags:][:flags], mask[id*flags:][:flags]) {
				t.Fatalf("piper %d has the wrong row", id)
			}
		case !d.Config().Packed:
			d.Actions[0][3*row] = math.NaN() // it must be ignored
			if !slices.Equal(r.Obs.Float32s()[row*width:][:width], make([]float32, width)) {
				t.Fatalf("piper %d is holding, but is not observed as zeros", id)
			}
		}
	}
	return actions
}

func TestChosenHoldsPlayAsTickByTick(t *testing.T) {
	for _, mode := range []vector.Autoreset{vector.SameStep, vector.NextStep, vector.Disabled, vector.Wait} {
		for _, packed := range []bool{false, true} {
			d := envtest.Drive(t, newGame(t, holdsGame).setup, vector.Config{Envs: 1, Autoreset: mode, Packed: packed}, 3)
			for range 2 {
				playBeside(t, d, newTickByTick(t, d.Match(0).Seed()))
				if mode == vector.NextStep || mode == vector.Wait {
					d.Wander()
				}
				if mode == vector.Disabled || mode == vector.Wait {
					must(t, d.Reset(vector.Restart{}, d.Frame))
				}
				if mode != vector.SameStep && d.Frame.Ticks[0] != 0 {
					t.Errorf("%s: a reset took %d ticks", mode, d.Frame.Ticks[0])
				}
			}
		}
	}
}

func playBeside(t *testing.T, d *envtest.Driver, plain *tickByTick) {
	for step := 0; !plain.ended; step++ {
		if step%5 == 4 {
			snapshot, err := d.Snapshot()
			must(t, err)
			must(t, d.Restore(snapshot, d.Frame))
		}
		d.Choose()
		ticks := plain.step(plain.checkRows(t, d))
		d.Advance()
		if d.Frame.Ticks[0] != ticks || plain.ended != (len(d.Frame.Episodes) > 0) {
			t.Fatalf("step %d took %d ticks and ended %d episodes; expected %d and %v", step, d.Frame.Ticks[0], len(d.Frame.Episodes), ticks, plain.ended)
		}
		for id, got := range d.Frame.Roles[0].Reward {
			want := 0.0
			if plain.left[id] == 0 || plain.ended {
				want, plain.earned[id] = plain.earned[id], 0
			}
			if math.Abs(float64(got)-want) > 1e-5 {
				t.Fatalf("step %d paid piper %d %v; expected %v", step, id, got, want)
			}
		}
	}
}

// holder plays through the entities view. Its choices depend on who is due, on what
// they see, and on all its earlier choices.
type holder struct {
	view   envs.DueView
	source *envs.RoleView
	random rand.PCG
}

func (h *holder) Start(seed uint64)    { h.random.Seed(seed, 1) }
func (h *holder) Codec(c *codec.Codec) { c.Values(&h.random) }

func (h *holder) Decide(actions []float64) {
	due, width := h.view.Due(), h.source.Observation.Size()
	obs := make(envs.Observations, 4*len(due)*width)
	h.view.Observe(obs, make([]bool, len(due)*h.source.Action.MaskSize()))
	for k, slot := range due {
		draw := h.random.Uint64() + uint64(slot) + uint64(math.Float32bits(obs.Float32s()[k*width]))
		copy(actions[3*k:], []float64{float64(draw % 17), float64(draw / 17 % 2), float64(draw / 34 % 6)})
	}
}

var holderPolicy = envs.JointPolicy{Name: "holder", ForRole: func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
	view, err := setup.View("entities", role)
	return envs.RolePolicy{View: view, New: func(input any) envs.Policy { return &holder{view: input.(envs.DueView), source: view} }}, err
}}

func TestAPolicyWithChosenHoldsPlaysAlikeInAMatchAndAsAnAdviser(t *testing.T) {
	const seed = 4
	setup := newGame(t, holdsGame).setup
	policies, err := holderPolicy.ForRoles(setup)
	must(t, err)
	want := vector.NewMatch(setup, policies)
	want.Play(seed + 1)
	want.Play(seed)
	compare := func(name string, got envs.Env) {
		for id := range 3 {
			if got, want := got.Knowledge(0).(pipers.Knowledge).Piper(id), want.Env.Knowledge(0).(pipers.Knowledge).Piper(id); got != want {
				t.Errorf("%s: piper %d ends at %v; expected %v", name, id, got, want)
			}
		}
	}

	moved := vector.NewMatch(setup, policies)
	moved.Reset(seed)
	for !moved.Tick() {
		saver := codec.NewEncoder(nil)
		moved.Codec(saver)
		saved, err := saver.Close()
		must(t, err)
		moved = vector.NewMatch(setup, policies)
		moved.Codec(codec.NewDecoder(saved))
	}
	compare("saved at every tick", moved.Env)

	for _, view := range []string{"entities", "full"} {
		callers, err := setup.With(envs.Params{"view": view})
		must(t, err)
		d := envtest.Drive(t, callers, vector.Config{Envs: 1, Packed: true, Autoreset: vector.Wait}, seed)
		for len(d.Frame.Episodes) == 0 {
			snapshot, err := d.Snapshot()
			must(t, err)
			must(t, d.Restore(snapshot, d.Frame))
			d.SizeActions()
			must(t, d.Advise(holderPolicy, d.Actions))
			d.Advance()
		}
		compare("advising in "+view, d.Match(0).Env)
	}

	recorded, err := replay.Record(context.Background(), setup, holderPolicy, seed)
	must(t, err)
	played, err := recorded.Verify(context.Background())
	must(t, err)
	compare("replayed", played.Env)
}
