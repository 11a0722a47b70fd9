package training

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"hamelin/agents/learned"
	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/internal/heap"
)

func TestEachRoleHasShippedWeightsWhoseCommandIsInTheManual(t *testing.T) {
	manual, bytes := string(must(os.ReadFile("../docs/shipped-weights.md"))), 0
	for _, entry := range builtin.Catalog {
		setup, team := must(entry.Game.Configure(nil)), must(entry.Learned.Checkpoint(""))
		for role, r := range setup.Spec.Roles {
			alone := must(entry.Learned.Checkpoint(r.Name))
			if len(alone.Networks) != 1 {
				t.Errorf("%s has no weights of its own", r.Name)
			}
			for _, c := range []*learned.Checkpoint{team, alone} {
				if _, _, err := c.Network(setup, role); err != nil {
					t.Error(err)
				}
				if !strings.Contains(manual, "\n    "+c.Notes["command"]+"\n") {
					t.Errorf("the manual lacks %s", c.Notes["command"])
				}
			}
			bytes += len(alone.Encode())
		}
		bytes += len(team.Encode())
	}
	if bytes > 5e6 {
		t.Errorf("the shipped weights take %d bytes", bytes)
	}
}

// A change to a game's views that leaves their sizes alone would spoil the weights silently.
func TestTheShippedTeamsKeepUpWithGreedy(t *testing.T) {
	for _, entry := range builtin.Catalog {
		setup := must(entry.Game.Configure(nil))
		total := func(spec string) (sum float64) {
			m := vector.NewMatch(setup, must(must(catalog.ParsePolicy(entry, spec, catalog.OnDisk)).ForRoles(setup)))
			for episode := range uint64(6) {
				sum += m.Play(vector.EvaluationSeed(0, episode)).Score
			}
			return sum
		}
		ours, greedy := total("learned"), total("greedy")
		if higher := entry.Game.Scoring.HigherIsBetter; higher && ours < greedy || !higher && ours > 1.1*greedy {
			t.Errorf("%s: learned scores %v in all, and greedy %v", entry.Game.Name, ours, greedy)
		}
	}
}

// An evaluation of a grid holds a joint policy for each configuration, and a batch a policy for each env.
func TestALearnedTeamKeepsOnlyWhatItStates(t *testing.T) {
	setup := must(must(builtin.Catalog.Find("pipers")).Game.Configure(nil))
	factory, match := must(builtin.Catalog[0].Learned.Checkpoint("")).PolicyFactory(learned.Sample), vector.NewMatch(setup, nil)
	match.Reset(1)
	policies, actions := make([]envs.Policy, 5000), make([]float64, len(match.Acting(0))*len(must(factory(setup, 0)).View.Action.Parts))
	before := heap.Live()
	var ready envs.RolePolicy
	for i := range policies {
		if i%50 == 0 {
			ready = must(factory(setup, 0))
		}
		policies[i] = ready.New(match.View(ready.View, 0).EnvView)
		policies[i].Decide(actions)
	}
	if each := (heap.Live() - before) / len(policies); each < ready.Bytes/2 || each > 2*ready.Bytes {
		t.Errorf("a policy keeps %d bytes, and states %d", each, ready.Bytes)
	}
	runtime.KeepAlive(policies)
}

// With the rows that they were trained on, they would never find the last rats of a larger game.
func TestTheShippedPipersSeeEveryRatAndMate(t *testing.T) {
	entry := must(builtin.Catalog.Find("pipers"))
	setup := must(entry.Game.Configure(envs.Params{"view": "entities", "rats": 700, "pipers": 20}))
	ready := must(must(entry.Learned.Checkpoint("")).PolicyFactory(learned.Sample)(setup, 0))
	if got, want := ready.View.Observation.Size(), setup.Views[0].Observation.Size(); got != want {
		t.Errorf("they observe %d values of %d", got, want)
	}
}
