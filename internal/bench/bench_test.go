package bench

import (
	"slices"
	"strings"
	"testing"
	"time"

	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
	"hamelin/internal/aligned"
)

func caseOf(t *testing.T, entry catalog.Entry) *Case {
	t.Helper()
	c, err := NewCase(catalog.Selection{Entry: entry}, nil, "greedy", time.Millisecond)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

var relay = catalog.Entry{Game: envtest.Relay, Policies: envtest.RelayPolicies}

func TestEveryGameCanBeProfiled(t *testing.T) {
	for _, entry := range append(catalog.Catalog{relay}, builtin.Catalog...) {
		for _, packed := range []bool{false, true} {
			c := caseOf(t, entry)
			c.Batch = vector.Config{Envs: 3, Packed: packed}
			p, err := c.Profile(t.Context(), Parts())
			if err != nil {
				t.Fatal(entry.Game.Name, err)
			}
			var text strings.Builder
			// A measurement of zero has no line.
			if err := p.WriteText(&text); err != nil || strings.Count(text.String(), "\n") != 12 {
				t.Errorf("%v\n%s", err, &text)
			}
			if steps := p.Step.EnvRate * p.Step.Seconds; steps < 2.999 || steps > 3.001 {
				t.Errorf("%s: a step counts as %v env steps", entry.Game.Name, steps)
			}
			if !packed && p.Memory.InBatch < float64(c.Setup.Views[0].Observation.Size()*4) {
				t.Errorf("%s: a game takes %v bytes, less than an observation", entry.Game.Name, p.Memory.InBatch)
			}
		}
	}
}

// counted counts a policy's decisions.
type counted struct {
	envs.Policy
	decisions *int
}

func (c counted) Decide(actions []float64) {
	*c.decisions++
	c.Policy.Decide(actions)
}

func TestThePolicyIsAskedOnlyWhileRecording(t *testing.T) {
	c, decisions := caseOf(t, relay), 0
	greedy := c.Policy.ForRole
	c.Policy.ForRole = func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		player, err := greedy(setup, role)
		plain := player.New
		player.New = func(env any) envs.Policy { return counted{plain(env), &decisions} }
		return player, err
	}
	c.Duration = 20 * time.Millisecond
	// Greedy wins in six ticks, and at most 32 and 8 episodes are recorded.
	if _, err := c.RulesRate(t.Context()); err != nil || decisions == 0 || decisions > 32*6 {
		t.Errorf("rules: %d decisions, %v", decisions, err)
	}
	decisions = 0
	if _, err := c.PolicySteps(t.Context()); err != nil || decisions == 0 || decisions > 8*6 {
		t.Errorf("steps: %d decisions, %v", decisions, err)
	}
}

func TestChemotaxisIsTimedWithAllItsColours(t *testing.T) {
	entry, _ := builtin.Catalog.Find("chemotaxis")
	c := caseOf(t, entry).withAllColours()
	match, err := c.midGame(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	view, err := c.Setup.View("full", 0)
	if err != nil {
		t.Fatal(err)
	}
	space := view.Observation
	obs := make([]float64, space.Size())
	match.View(view, 0).Observe(aligned.Raw(obs), nil)
	field, offset, _ := space.Find("concentration")
	colours := slices.Collect(slices.Chunk(obs[offset:][:field.Size()], field.Size()/3))
	for i, levels := range colours {
		if slices.Max(levels) == 0 {
			t.Errorf("colour %d is absent", i)
		}
	}
}

func TestReadingsShowAMiss(t *testing.T) {
	var s Suite
	value := func(v float64) func() (float64, error) { return func() (float64, error) { return v, nil } }
	s.atLeast("slow", 3.22e6, "ticks/s", value(999_999))
	s.atMost("quick", 100e-6, "s", value(42e-6))
	s.atMost("large", 20e3, "B", value(1.5e6))
	var text strings.Builder
	_ = WriteReadings(&text, s.readings)
	const want = "work measured target slow 1M ticks/s at least 3.22M ticks/s MISSED quick 42 µs at most 100 µs met large 1.5 MB at most 20 kB MISSED"
	if got := strings.Join(strings.Fields(text.String()), " "); got != want {
		t.Error(got)
	}
}

func TestStepsGivesEveryBatchTheSameWork(t *testing.T) {
	for _, count := range []int{1, 50} {
		c := caseOf(t, relay)
		c.Batch.Envs, c.Steps = count, 200
		r, err := c.newHarness()
		if err != nil {
			t.Fatal(err)
		}
		defer r.Close()
		if recorded, _, err := c.recordSteps(t.Context(), r, (*harness).randomActions); err != nil || len(recorded) != c.Steps {
			t.Errorf("%d envs: recorded %d steps, %v", count, len(recorded), err)
		}
	}
}
