package builtin

import (
	"errors"
	"fmt"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
	"hamelin/evaluation"
)

var splits = []vector.Split{vector.Train, vector.Test}

func openTask(id string, split vector.Split) (catalog.Selection, *envs.ParamGrid) {
	s := must(Catalog.Select(id, split))
	return s, must(s.Open(nil, nil))
}

// TestTasksAreFrozen fails if a task would play another game than it did. Keep the old
// behaviour under a parameter, or add the task's next version.
func TestTasksAreFrozen(t *testing.T) {
	var got []string
	for _, id := range Catalog.TaskIDs() {
		for _, split := range splits {
			got = append(got, describeSplit(openTask(id, split))...)
		}
	}
	const path = "testdata/tasks.txt"
	if *record {
		must(0, os.WriteFile(path, []byte(strings.Join(got, "\n")+"\n"), 0o644))
	}
	want := strings.Split(strings.TrimSpace(string(must(os.ReadFile(path)))), "\n")
	if len(got) != len(want) {
		t.Fatalf("the tasks have %d lines; want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Errorf("got %q; want %q", got[i], want[i])
		}
	}
}

func describeSplit(s catalog.Selection, grid *envs.ParamGrid) []string {
	draw := must(s.Draw(nil, 1))
	match := vector.NewMatch(draw.Setup, nil)
	match.Reset(draw.Seed)
	lines := []string{
		fmt.Sprintf("%s %s: rules version %d, %d steps", s.Name(), s.Split, s.Game.Version, s.Task.Steps),
		fmt.Sprintf("  %v", grid.Params),
		fmt.Sprintf("  seed 1 has the bound %.6g", match.Env.Outcome().Bound),
	}
	for role, view := range draw.Setup.Views {
		r := draw.Setup.Spec.Roles[role]
		lines = append(lines, fmt.Sprintf("  %s: %d slots, %s version %d, %d values, %d choices",
			r.Name, r.Slots, view.Name, view.Version, view.Observation.Size(), view.Action.MaskSize()))
	}
	return lines
}

func TestTasksLeaveNothingToADefault(t *testing.T) {
	for _, id := range Catalog.TaskIDs() {
		s, grid := openTask(id, vector.Test)
		for name := range grid.Params {
			if !s.Params().Has(name) {
				t.Errorf("%s does not name %s", id, name)
			}
		}
	}
}

func TestBothSplitsHaveTheSameSpaces(t *testing.T) {
	for _, id := range Catalog.TaskIDs() {
		_, train := openTask(id, vector.Train)
		_, test := openTask(id, vector.Test)
		for _, setup := range slices.Concat(train.Setups, test.Setups) {
			for role, view := range setup.Views {
				first := train.Setups[0].Views[role]
				if !reflect.DeepEqual(view.Observation, first.Observation) || !reflect.DeepEqual(view.Action, first.Action) {
					t.Fatalf("%s: the spaces of role %d differ with %v", id, role, setup.Params)
				}
			}
		}
	}
}

func TestNoSeedLeavesItsSplit(t *testing.T) {
	for _, split := range splits {
		s := must(Catalog.Select("pipers/wander-v1", split))
		setup := must(s.Draw(nil, 0)).Setup
		for _, seed := range append(evaluation.Seeds(0, 3), 0, 7, 1<<52-1, 1<<52, 1<<53, math.MaxUint64) {
			d := envtest.Drive(t, setup, vector.Config{Envs: 2, Split: s.Split, MaxSteps: 1}, seed)
			if first := d.Match(0).Seed(); first != must(s.Draw(nil, seed)).Seed {
				t.Errorf("%s: a batch plays %d for the seed %d, and Draw does not", split, first, seed)
			}
			for range 3 {
				d.Choose()
				d.Advance()
				for _, e := range d.Frame.Episodes {
					if isTraining := e.Seed < 1<<52; isTraining != (split == vector.Train) {
						t.Errorf("%s: a reset with %d led to the seed %d", split, seed, e.Seed)
					}
				}
			}
		}
	}
}

func TestTheSplitsShareNoCity(t *testing.T) {
	for _, task := range rescueTasks {
		train, test := task.Train["map_seed"].(envs.List), task.Test["map_seed"].(envs.List)
		if slices.ContainsFunc(test, func(seed any) bool { return slices.Contains(train, seed) }) {
			t.Errorf("%s trains on a city that it tests on", task.ID)
		}
	}
}

// Maps this small are so few that different seeds often give the same one.
func TestTheSplitsShareNoChemotaxisMap(t *testing.T) {
	for _, task := range chemotaxisTasks {
		splitOf := map[string]vector.Split{}
		for _, split := range splits {
			setup := must(must(Catalog.Select(task.ID, split)).Draw(envs.Params{"size": 5}, 0)).Setup
			for seed := range uint64(300) {
				text := string(must(setup.Rules.(envs.MapWriter).MapFiles(split.Seed(seed)))["map"])
				if other, seen := splitOf[text]; seen && other != split {
					t.Fatalf("both splits of %s have the map\n%s", task.ID, text)
				}
				splitOf[text] = split
			}
		}
	}
}

func TestAnOverrideDropsTheLabel(t *testing.T) {
	s := must(Catalog.Select("rescue/town-v1", vector.Test))
	for _, overrides := range []envs.Params{{"limit": 7}, {"limit": nil}, {"map_seed": 2000}, {"view": "compact"}, {"shaping": 0, "credit": 0}} {
		if label := s.Label(must(s.Open(overrides, nil))); label != "" {
			t.Errorf("with %v the label is %q", overrides, label)
		}
	}
	if label := s.Label(must(s.Open(envs.Params{"fires": "5"}, nil))); label != s.Task.ID {
		t.Errorf("with the task's own value the label is %q", label)
	}
	if label := must(s.In(vector.Train)).Label(must(s.Open(nil, nil))); label != "" {
		t.Errorf("the other split's grid has the label %q", label)
	}
}

func TestAnUnknownTaskNamesTheNearOnes(t *testing.T) {
	for name, want := range map[string][]string{
		"pipers/solo": {"pipers/solo-v1"}, "Pipers/Solo-v7": {"pipers/solo-v1"}, "maze": {"chemotaxis/maze-v1"},
		"rescue/village-v1": {"rescue/town-v1", "rescue/cities-v1", "rescue/dark-v1", "rescue/inferno-v1"},
		"rats/all-v1":       Catalog.TaskIDs(),
	} {
		_, err := Catalog.Select(name, "")
		named := slices.DeleteFunc(Catalog.TaskIDs(), func(id string) bool { return !strings.Contains(fmt.Sprint(err), id) })
		if !errors.Is(err, catalog.ErrUnknownTask) || !slices.Equal(named, want) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestEveryTaskLeavesRoomAboveGreedy(t *testing.T) {
	if testing.Short() {
		t.Skip("plays the experts")
	}
	for _, id := range Catalog.TaskIDs() {
		s, grid := openTask(id, vector.Test)
		greedy, expert := normalisedScores(t, s, grid, "greedy"), normalisedScores(t, s, grid, "expert")
		lead := 0.0
		for seed := range expert {
			lead += (expert[seed] - greedy[seed]) / float64(len(expert))
			if max(expert[seed], greedy[seed]) > 1 {
				t.Errorf("%s: a policy beats the bound of seed %d", id, seed)
			}
		}
		if lead < 0.1 {
			t.Errorf("%s: expert leads greedy by %.3f", id, lead)
		}
	}
}

func normalisedScores(t *testing.T, s catalog.Selection, grid *envs.ParamGrid, spec string) map[uint64]float64 {
	policy := must(evaluation.Policy{Spec: spec}.Load(s.Entry, catalog.Among(nil)))
	episodes := 8
	if s.Game.Name == "chemotaxis" {
		episodes = 40 // Greedy scores either about 1 or 0.
	}
	var jobs []evaluation.Job
	for _, seed := range evaluation.Seeds(0, episodes) {
		setup := grid.Setups[vector.DrawSetup(grid, seed)]
		jobs = append(jobs, evaluation.Job{Setup: setup, Policies: must(policy.ForRoles(setup)), Seeds: []uint64{seed}})
	}
	idle, scores := must(evaluation.Runner{}.IdleScores(t.Context(), jobs...)), map[uint64]float64{}
	for _, e := range slices.Concat(must(evaluation.Runner{}.Play(t.Context(), jobs...))...) {
		scores[e.Seed] = evaluation.Normalised(s.Game.Scoring, e, idle[e.Seed])
	}
	return scores
}
