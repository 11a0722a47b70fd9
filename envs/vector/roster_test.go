package vector_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

// runners plays that role. With idle actions they pile up, one more each turn.
func runners(config vector.Config) vector.Config {
	config.Roles, config.Others = []string{"runner"}, perfect
	return config
}

func idleToEnd(d *envtest.Driver) *vector.Episode {
	for {
		d.SizeActions()
		clear(d.Actions[0])
		d.Advance()
		if len(d.Frame.Episodes) > 0 {
			return d.Frame.Episodes[0]
		}
	}
}

// defaultRoster is Relay without its slots parameter.
func defaultRoster(t *testing.T, limit int) *envs.Setup {
	game := *envtest.Relay
	game.Params = slices.DeleteFunc(slices.Clone(game.Params), func(p envs.Param) bool { return p.Name == envs.SlotsParam })
	game.Open = func(p envs.Params) (envs.Rules, error) {
		return envtest.Relay.Open(envs.Params{"goal": p["goal"], "limit": p["limit"], "slots": p.Int("limit") + 1})
	}
	setup, err := game.Configure(envs.Params{"limit": limit})
	wantNoError(t, err)
	return setup
}

func TestOnlyACutForWantOfSlotsHasNoScore(t *testing.T) {
	for reason, config := range map[string]vector.Config{
		"role runner outgrew its 2 slots": {Envs: 1},
		"role runner outgrew its 6 slots": {Envs: 1, RosterFactor: 3, Packed: true, Sparse: true},
		"the episode reached max_steps":   {Envs: 1, MaxSteps: 2, RosterFactor: 3},
	} {
		d := envtest.Drive(t, relay(t, envs.Params{"slots": 2}), runners(config), 0)
		e := idleToEnd(d)
		if !e.Truncated || e.Terminated || !d.Frame.Truncated[0] || e.Reason != reason || e.HasScore() != (config.MaxSteps > 0) {
			t.Errorf("want %q, got %+v with the reason %q", reason, e.Outcome, e.Reason)
		}
	}
}

func TestADefaultRosterNeverCuts(t *testing.T) {
	d := envtest.Drive(t, defaultRoster(t, 20), runners(vector.Config{Envs: 1}), 0)
	if e := idleToEnd(d); e.Reason != "" || e.Score != 20 || e.Clock != 20 {
		t.Errorf("got %+v with the reason %q", e.Outcome, e.Reason)
	}
	err := d.Reset(vector.Restart{Params: envs.Params{"limit": 21}}, d.Frame)
	wantError(t, err, "21 slots", "slots=22")
	if !errors.Is(err, vector.ErrIncompatible) {
		t.Errorf("%v is no ErrIncompatible", err)
	}
	longer, err := envtest.Drive(t, defaultRoster(t, 21), runners(vector.Config{Envs: 1}), 0).Snapshot()
	wantNoError(t, err)
	wantError(t, d.Restore(longer, d.Frame), "slots=22")
	wantNoError(t, d.Reset(vector.Restart{Params: envs.Params{"limit": 5}}, d.Frame))
	wantNoError(t, d.Reset(vector.Restart{Params: envs.Params{"limit": 20}}, d.Frame))
}

func TestABatchKeepsItsSlots(t *testing.T) {
	drive := func(slots int) *envtest.Driver {
		return envtest.Drive(t, relay(t, envs.Params{"slots": slots}), runners(vector.Config{Envs: 1}), 0)
	}
	d, roomy := drive(3), drive(40)
	wantError(t, d.Reset(vector.Restart{Params: envs.Params{"slots": 4}}, d.Frame), "from 3 to 4")
	snapshot, err := d.Snapshot()
	wantNoError(t, err)
	wantNoError(t, roomy.Restore(snapshot, roomy.Frame))
	if e := idleToEnd(roomy); e.Reason != "" || roomy.Setup().Params.Int("slots") != 40 {
		t.Errorf("the reason is %q and the parameters are %v", e.Reason, roomy.Setup().Params)
	}
	// Two runners are there before the first step.
	tiny := drive(1)
	wantError(t, tiny.Restore(snapshot, tiny.Frame), "outgrew its 1 slots", "slots=")
	if e := idleToEnd(tiny); e.HasScore() || e.Clock != 0 {
		t.Errorf("with one slot: %+v", e.Outcome)
	}
}

func TestASparseBatchGrowsAndAgreesWithADenseOne(t *testing.T) {
	const count = 5
	setup := relay(t, envs.Params{"slots": 1000, "limit": 80, "goal": 60})
	for _, mode := range []vector.Autoreset{vector.SameStep, vector.NextStep, vector.Wait} {
		dense := envtest.Drive(t, setup, vector.Config{Envs: count, Autoreset: mode}, 0)
		sparse := envtest.Drive(t, setup, vector.Config{Envs: count, Autoreset: mode, Packed: true, Sparse: true}, 0)
		firstBytes, episodes := sparse.FrameBytes(), 0
		for step := range 400 {
			for _, d := range []*envtest.Driver{dense, sparse} {
				d.Choose()
				if step < 100 { // a jam
					d.Actions[0] = slices.Repeat([]float64{1}, len(d.Actions[0]))
					clear(d.Actions[1])
				}
				d.Advance()
			}
			for env := range count {
				wantReward, wantDone := dense.Frame.Roles[1].Results(env)
				reward, done := sparse.Frame.Roles[1].Results(env)
				if len(reward) > 81 || !isPrefixOfZeros(reward, wantReward) || !isPrefixOfZeros(done, wantDone) {
					t.Fatalf("%s, step %d, env %d: rewards %v, slot_done %v", mode, step, env, reward, done)
				}
			}
			for i, want := range dense.Frame.Episodes {
				got := sparse.Frame.Episodes[i]
				if !slices.Equal(got.Returns, want.Returns) || mode == vector.SameStep && !isPrefixOfZeros(got.FinalObs[1], want.FinalObs[1]) {
					t.Fatalf("%s, step %d: the episodes differ", mode, step)
				}
				episodes++
			}
		}
		if size := sparse.FrameBytes(); episodes < count || size <= firstBytes || size > dense.FrameBytes()/5 {
			t.Errorf("%s: %d episodes; a frame went from %d to %d bytes, and a dense one has %d", mode, episodes, firstBytes, size, dense.FrameBytes())
		}
	}
}

func isPrefixOfZeros[S ~[]T, T comparable](prefix, whole S) bool {
	return slices.Equal(whole, append(slices.Clone(prefix), make(S, len(whole)-len(prefix))...))
}

func TestMemoryForAgentsIsAdmitted(t *testing.T) {
	setup := relay(t, envs.Params{"slots": 1000, "limit": 900})
	config := runners(vector.Config{Envs: 1, Admit: func(needs vector.Needs) error {
		if needs.FrameBytes > 4000 {
			return errors.New("too large")
		}
		return nil
	}})
	_, err := vector.NewBatch(setup, config)
	wantError(t, err, "too large", "packed=True", "slots=")
	config.Packed, config.Sparse = true, true
	d := envtest.Drive(t, setup, config, 0)
	first := bytes.Clone(d.Frame.Roles[0].Obs)
	for err = nil; err == nil; {
		d.SizeActions()
		err = d.Step(d.Actions, d.Frame)
	}
	wantError(t, d.Ready(), "no room for 65 agents", "too large")
	wantNoError(t, d.Reset(vector.Restart{Seed: new(uint64(0))}, d.Frame))
	if !bytes.Equal(d.Frame.Roles[0].Obs, first) {
		t.Error("the batch does not start again as it first did")
	}
}
