package vector_test

import (
	"bytes"
	"errors"
	"runtime"
	"testing"

	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

func relayGrid(t testing.TB, params envs.Params) *envs.ParamGrid {
	t.Helper()
	grid, err := envtest.Relay.OpenGrid(params, nil)
	wantNoError(t, err)
	return grid
}

var shortRelays = envs.Params{"limit": envs.List{3, 6}, "goal": envs.List{1, 2, 9}}

func TestAVariedEnvDependsOnItsSeedAlone(t *testing.T) {
	const count = 40
	many := envtest.DriveGrid(t, relayGrid(t, shortRelays), vector.Config{Envs: count, Threads: 4}, 0)
	alone := envtest.DriveGrid(t, relayGrid(t, shortRelays), vector.Config{Envs: 1}, count-1)
	drawn := map[int]int{}
	for step := range 600 {
		many.Wander()
		alone.Wander()
		if !bytes.Equal(many.Digest(count-1), alone.Digest(0)) {
			t.Fatalf("step %d depends on the other envs", step)
		}
		for _, e := range many.Frame.Episodes {
			drawn[e.Variant.SetupIndex]++
			if e.Variant.SetupIndex != vector.DrawSetup(many.Grid(0), e.Seed) || e.Clock > e.Variant.Setup.Params.Int("limit") {
				t.Fatalf("the episode %+v was not played with %v", e, e.Variant.Params())
			}
		}
	}
	for setup := range 6 {
		if ratio := float64(drawn[setup]) / float64(drawn[0]); !(ratio > 0.8 && ratio < 1.25) {
			t.Errorf("the setups were drawn %v times", drawn)
		}
	}
}

func TestAWarmVariedBatchMakesNoNewMatches(t *testing.T) {
	made := 0
	counted := envs.JointPolicy{Name: "counted", ForRole: func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		policy, err := perfect.ForRole(setup, role)
		plain := policy.New
		policy.New = func(input any) envs.Policy {
			made++
			return plain(input)
		}
		return policy, err
	}}
	config := vector.Config{Envs: 4, Threads: 1, Roles: []string{"runner"}, Partners: []envs.JointPolicy{counted, perfect}}
	d := envtest.DriveGrid(t, relayGrid(t, shortRelays), config, 0)
	d.SizeActions()
	play := func() {
		for range 2000 {
			wantNoError(t, d.Advise(counted, d.Actions))
			d.Advance()
		}
	}
	play()
	// Every env may play one variant at once, each with its partner and its adviser.
	const most = 4 * 12 * 2
	if allocations := testing.AllocsPerRun(1, play); made > most || allocations > 200 {
		t.Errorf("%d policies were made, and 2000 steps allocated %v times", made, allocations)
	}
}

func TestAGridStopsOpeningAtTheMemoryLimit(t *testing.T) {
	heavy := *envtest.Relay
	heavy.Open = func(p envs.Params) (envs.Rules, error) {
		rules, err := envtest.Relay.Open(p)
		return heavyRules{rules, p.Int("goal")}, err
	}
	goals := make(envs.List, 500)
	for i := range goals {
		goals[i] = i + 1
	}
	admitted, most := 0, 0
	config := vector.Config{Envs: 2, Admit: func(needs vector.Needs) error {
		most = max(most, needs.EnvBytes)
		if needs.EnvBytes > 10*mapBytes {
			return errors.New("too large")
		}
		admitted = needs.EnvBytes
		return nil
	}}
	grid, err := heavy.OpenGrid(envs.Params{"goal": goals[:4], "limit": envs.List{3, 4, 5}}, config.Progress())
	wantNoError(t, err)
	d := envtest.DriveGrid(t, grid, config, 0)
	wantError(t, d.SetParams(vector.Change{Params: envs.Params{"goal": goals}}), "too large")
	if admitted/mapBytes != 4 || most > (11+runtime.GOMAXPROCS(0))*mapBytes {
		t.Errorf("%d maps are admitted, after opening %d; want 4, and no more than the limit", admitted/mapBytes, most/mapBytes)
	}
	wantNoError(t, d.Reset(vector.Restart{Params: envs.Params{"goal": 1}}, d.Frame))
	if admitted/mapBytes != 1 {
		t.Errorf("%d maps are admitted once one is played", admitted/mapBytes)
	}
}

const mapBytes = 10 << 20

// heavyRules has a large map for each goal.
type heavyRules struct {
	envs.Rules
	goal int
}

func (r heavyRules) Spec() *envs.Spec {
	spec := r.Rules.Spec()
	spec.Shared, spec.SharedBytes = r.goal, mapBytes
	return spec
}

func TestEnvsWithEqualParamsShareAGrid(t *testing.T) {
	d := envtest.DriveGrid(t, relayGrid(t, shortRelays), vector.Config{Envs: 3}, 0)
	first := d.Grid(0)
	wantNoError(t, d.SetParams(vector.Change{Envs: []int{1}, Params: envs.Params{"goal": 4}}, vector.Change{Envs: []int{2}, Params: envs.Params{"goal": 5}}))
	if d.Grid(0) != first || d.Grid(1) == d.Grid(2) {
		t.Error("the changes did not go to their own envs")
	}
	wantNoError(t, d.SetParams(vector.Change{Params: envs.Params{"goal": envs.List{"1", 2.0, 9}}}))
	if d.Grid(1) != first || d.Grid(2) != first {
		t.Error("a grid was opened again")
	}
}

func TestAnUnknownEnvOrSplitIsRefused(t *testing.T) {
	grid := relayGrid(t, shortRelays)
	_, err := vector.NewVariedBatch(grid, vector.Config{Envs: 1, Split: "validation"})
	wantError(t, err, `split is "validation"`)
	d := envtest.DriveGrid(t, grid, vector.Config{Envs: 3}, 0)
	wantError(t, d.SetParams(vector.Change{Envs: []int{3}, Params: envs.Params{"goal": 4}}), "env 3; allowed: 0 to 2")
}
