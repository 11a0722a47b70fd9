package vector_test

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"hamelin/agents"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

var perfect = envs.JointPolicy{Name: "greedy", ForRole: envtest.RelayPolicies["greedy"]}

func relay(t testing.TB, params envs.Params) *envs.Setup {
	t.Helper()
	setup, err := envtest.Relay.Configure(params)
	if err != nil {
		t.Fatal(err)
	}
	return setup
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got the error %v; want one that mentions %q", err, word)
		}
	}
}

func wantNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wanderToEnd(d *envtest.Driver) *vector.Episode {
	d.Wander()
	for len(d.Frame.Episodes) == 0 {
		d.Wander()
	}
	return d.Frame.Episodes[0]
}

func TestAutoresetModesPlayTheSameEpisodes(t *testing.T) {
	drive := func(mode vector.Autoreset) *envtest.Driver {
		return envtest.Drive(t, relay(t, nil), vector.Config{Envs: 1, Autoreset: mode, Roles: []string{"runner"}, Others: perfect}, 3)
	}
	same, next, disabled := drive(vector.SameStep), drive(vector.NextStep), drive(vector.Disabled)
	for range 4 {
		want := wanderToEnd(same)
		for _, d := range []*envtest.Driver{next, disabled} {
			if got := wanderToEnd(d); got.Seed != want.Seed || got.Outcome != want.Outcome || got.Steps != want.Steps {
				t.Fatalf("%s played %+v; same_step played %+v", d.Config().Autoreset, got, want)
			}
			if !bytes.Equal(d.Frame.Roles[0].Obs, want.FinalObs[0]) || slices.Contains(d.Frame.Roles[0].Active, true) {
				t.Fatalf("%s does not show the last observation with no active slot", d.Config().Autoreset)
			}
		}
		wantError(t, disabled.Step(disabled.Actions, disabled.Frame), "env 0", "reset")
		wantNoError(t, disabled.Reset(vector.Restart{}, disabled.Frame))
		next.Wander()
		if !bytes.Equal(next.Digest(0), disabled.Digest(0)) || !bytes.Equal(next.Frame.Roles[0].Obs, same.Frame.Roles[0].Obs) {
			t.Fatal("the modes start the next episode differently")
		}
	}
}

func TestAnEndedEnvWaitsForItsReset(t *testing.T) {
	d := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 4, Autoreset: vector.Wait, Roles: []string{"runner"}, Others: perfect}, 0)
	var seeds []uint64
	for range 100 {
		d.Wander()
		for _, e := range d.Frame.Episodes {
			seeds = append(seeds, e.Seed)
		}
	}
	slices.Sort(seeds)
	if !slices.Equal(seeds, []uint64{0, 1, 2, 3}) || slices.Contains(d.Frame.Roles[0].Active, true) {
		t.Errorf("the episodes %v ended, and the slots %v are active", seeds, d.Frame.Roles[0].Active)
	}
}

func TestAReportedSeedReplaysItsEpisode(t *testing.T) {
	d := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 1}, 0)
	wanderToEnd(d)
	second := *wanderToEnd(d)
	if second.Seed == 0 || second.Seed >= 1<<52 {
		t.Errorf("autoreset drew the seed %d", second.Seed)
	}
	again := wanderToEnd(envtest.Drive(t, relay(t, nil), vector.Config{Envs: 1}, second.Seed))
	if again.Outcome != second.Outcome || again.Steps != second.Steps {
		t.Errorf("replayed %+v; first played %+v", again, second)
	}
}

func TestEvaluationSeedsLieApart(t *testing.T) {
	seen := map[uint64]bool{}
	for root := range uint64(40) {
		for n := range uint64(40) {
			train, eval := vector.TrainingSeed(root, n), vector.EvaluationSeed(root, n)
			if seen[train] || train >= 1<<52 || eval < 1<<52 || eval >= 1<<53 {
				t.Fatalf("root %d, n %d: training %d, evaluation %d", root, n, train, eval)
			}
			seen[train] = true
		}
	}
}

func TestResetByMaskLeavesTheOthers(t *testing.T) {
	d := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 3}, 0)
	first := d.Digest(0)
	for range 3 {
		d.Wander()
	}
	wantNoError(t, d.Observe(d.Frame))
	untouched := d.Digest(2)
	restart := vector.Restart{Mask: []bool{false, true, false}, Seeds: []*uint64{nil, new(uint64(0)), new(uint64(9))}}
	wantNoError(t, d.Reset(restart, d.Frame))
	if !bytes.Equal(d.Digest(1), first) || !bytes.Equal(d.Digest(2), untouched) || d.Match(2).Ticks() == 0 {
		t.Error("the mask did not pick env 1 alone")
	}
}

func TestPackedRowsAreTheActiveOnes(t *testing.T) {
	dense := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 9}, 0)
	packed := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 9, Packed: true}, 0)
	for range 200 {
		dense.Wander()
		packed.Wander()
		for i, p := range dense.Played() {
			want, got, width := dense.Frame.Roles[i], packed.Frame.Roles[i], p.Observation.Size()
			unseen := slices.Clone(want.Active)
			for row, env := range got.Env {
				at := int(env)*p.Slots + int(got.Slot[row])
				if !unseen[at] || !slices.Equal(got.Obs.Float32s()[row*width:][:width], want.Obs.Float32s()[at*width:][:width]) {
					t.Fatalf("packed row %d of %s is not that of env %d, slot %d", row, p.Name, env, got.Slot[row])
				}
				unseen[at] = false
			}
			if slices.Contains(unseen, true) || !slices.Equal(got.Reward, want.Reward) || !slices.Equal(got.SlotDone, want.SlotDone) {
				t.Fatalf("%s differs when packed", p.Name)
			}
		}
	}
}

func TestWaitingAgentsArePaidWhenNextObserved(t *testing.T) {
	d := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 1}, 0)
	var rewards []float32
	var done []bool
	for range 4 {
		d.SizeActions()
		wantNoError(t, d.Advise(perfect, d.Actions))
		d.Advance()
		runners := d.Frame.Roles[1]
		rewards, done = append(rewards, runners.Reward[0]), append(done, runners.SlotDone[0])
	}
	// The starter moves, runner 0 passes a door, the starter moves, runner 0 gets home.
	if !slices.Equal(rewards, []float32{0, 0, 1, 1}) || !slices.Equal(done, []bool{false, false, false, true}) {
		t.Errorf("rewards %v, slot_done %v", rewards, done)
	}
}

func TestNoTwoSeedsOrEnvsShareAnEpisode(t *testing.T) {
	const count = 16
	d := envtest.Drive(t, relay(t, nil), vector.Config{Envs: count}, 0)
	seen := map[uint64]bool{}
	for seed := range uint64(8) {
		restart := vector.Restart{Seed: &seed}
		for episode := range 20 {
			wantNoError(t, d.Reset(restart, d.Frame))
			if got := d.Match(0).Seed(); episode == 0 && got != seed {
				t.Fatalf("env 0 plays %d; want %d", got, seed)
			}
			for env := range count {
				seen[d.Match(env).Seed()] = true
			}
			restart = vector.Restart{}
		}
	}
	if len(seen) != 8*20*count {
		t.Errorf("only %d episodes differ", len(seen))
	}
}

func TestListedSeedsBesideASeedPickOnlyTheFirstEpisodes(t *testing.T) {
	listed, plain := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 2}, 0), envtest.Drive(t, relay(t, nil), vector.Config{Envs: 2}, 0)
	wantNoError(t, listed.Reset(vector.Restart{Seed: new(uint64(7)), Seeds: []*uint64{nil, new(uint64(8))}}, listed.Frame))
	wantNoError(t, plain.Reset(vector.Restart{Seed: new(uint64(7))}, plain.Frame))
	if listed.Match(0).Seed() != 7 || listed.Match(1).Seed() != 8 {
		t.Errorf("the first episodes are %d and %d", listed.Match(0).Seed(), listed.Match(1).Seed())
	}
	wantNoError(t, listed.Reset(vector.Restart{}, listed.Frame))
	wantNoError(t, plain.Reset(vector.Restart{}, plain.Frame))
	if second := listed.Match(1).Seed(); second != plain.Match(1).Seed() || second == vector.TrainingSeed(8, 1) {
		t.Error("env 1 goes on with the stream of its first episode")
	}
}

func TestBadActionsChangeNothing(t *testing.T) {
	d := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 2}, 0)
	before, err := d.Snapshot()
	wantNoError(t, err)
	for _, bad := range []float64{math.NaN(), math.Inf(1), -1, 2, 0.5} {
		d.Choose()
		d.Actions[0][1] = bad
		wantError(t, d.Step(d.Actions, d.Frame), "role starter", "env 1", "slot 0", "0 to 1")
	}
	wantError(t, d.Step([][]float64{{0}, nil}, d.Frame), "role starter", "2 rows")
	if after, _ := d.Snapshot(); !bytes.Equal(before, after) {
		t.Error("a refused step changed the envs")
	}
	d.Choose()
	d.Actions[1][0] = math.NaN() // the runners are waiting, so this is ignored
	d.Advance()
}

func TestResetChangesParamsThatLeaveTheSpacesAlone(t *testing.T) {
	d := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 2}, 0)
	wantError(t, d.Reset(vector.Restart{Params: envs.Params{"view": "full"}}, d.Frame), "view")
	wantError(t, d.Reset(vector.Restart{Params: envs.Params{"limit": 0}}, d.Frame), "limit", "1 to 1000000")
	wantNoError(t, d.Reset(vector.Restart{Params: envs.Params{"limit": 2, "goal": 50}}, d.Frame))
	if e := wanderToEnd(d); e.Clock != 2 || !e.Truncated {
		t.Errorf("with limit=2: %+v", e)
	}
}

func TestBadConfigsAreNamed(t *testing.T) {
	for want, config := range map[string]vector.Config{
		"num_envs":        {},
		"starter, runner": {Envs: 1, Roles: []string{"piper"}},
		"next_step":       {Envs: 1, Autoreset: "never"},
		"at least one":    {Envs: 1, Roles: []string{}},
		"nobody plays":    {Envs: 1, Roles: []string{"runner"}},
	} {
		_, err := vector.NewBatch(relay(t, nil), config)
		wantError(t, err, want)
	}
}

func TestPoliciesAndAdvisersAreAdmittedToo(t *testing.T) {
	const count, policyBytes = 4, 100_000
	heavy := func(name string) envs.JointPolicy {
		return envs.JointPolicy{Name: name, ForRole: func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
			policy, err := envtest.RelayPolicies["greedy"](setup, role)
			policy.Bytes = policyBytes
			return policy, err
		}}
	}
	bytes := 0 // as last admitted
	admit := func(needs vector.Needs) error {
		if needs.EnvBytes >= 3*count*policyBytes {
			return errors.New("too large")
		}
		bytes = needs.EnvBytes
		return nil
	}
	d := envtest.Drive(t, relay(t, nil), vector.Config{Envs: count, Roles: []string{"runner"}, Others: heavy("others"), Admit: admit}, 0)
	want := func(n int) {
		t.Helper()
		if policies := bytes / count / policyBytes; policies != n {
			t.Errorf("%d policies are admitted; want %d", policies, n)
		}
	}
	want(1)
	plain, err := d.Snapshot()
	wantNoError(t, err)
	d.SizeActions()
	wantNoError(t, d.Advise(heavy("first"), d.Actions))
	wantError(t, d.Advise(heavy("second"), d.Actions), "advice from second: too large")
	wantNoError(t, d.Advise(heavy("first"), d.Actions))
	want(2)
	smaller, err := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 1}, 0).Snapshot()
	wantNoError(t, err)
	wantError(t, d.Restore(smaller, d.Frame), "1 envs")
	want(2)
	advised, err := d.Snapshot()
	wantNoError(t, err)
	wantNoError(t, d.Restore(plain, d.Frame))
	want(1)
	unadvised := bytes
	wantNoError(t, d.Restore(advised, d.Frame))
	if bytes <= unadvised {
		t.Errorf("%d bytes are admitted with restored advisers, and %d without", bytes, unadvised)
	}
}

// With an idle starter, the game runs on to its limit once the only runner is home.
func TestAnAgentThatLeftLongBeforeTheStepEndsIsReported(t *testing.T) {
	idle := envs.JointPolicy{Name: "idle", ForRole: agents.Idle}
	d := envtest.Drive(t, relay(t, nil), vector.Config{Envs: 1, Roles: []string{"runner"}, Others: idle}, 0)
	for len(d.Frame.Episodes) == 0 {
		d.SizeActions()
		wantNoError(t, d.Advise(perfect, d.Actions))
		d.Advance()
	}
	if r := d.Frame.Roles[0]; !r.SlotDone[0] || r.Reward[0] != 1 {
		t.Errorf("the runner's slot is done: %v, with the reward %v", r.SlotDone[0], r.Reward[0])
	}
}
