package training

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hamelin/agents/nn"
	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
)

const (
	tinyRun    = `"steps":300,"rollout":150,"minibatch":64,"envs":2,"episodes":1,"evaluations":1,"threads":1`
	tinyPipers = "pipers field=20 rats=3 pipers=2 limit=60 view=entities"
	tinyGrid   = "chemotaxis size=8 goal=2 limit=20 view=grid"
	tinyGraph  = "rescue map=town limit=6 view=graph place_rows=24"
)

// trainBuiltin runs a tiny command, given the game and its parameters as one line. It scores no baseline.
func trainBuiltin(t *testing.T, folder *Folder, line, flags, from string) error {
	words := strings.Fields(line)
	entry := must(builtin.Catalog.Find(words[0]))
	entry.Policies = map[string]envs.PolicyFactory{"greedy": entry.Policies["greedy"]}
	s, err := settingsFor(folder, entry, strings.TrimSuffix(tinyRun+","+flags, ","), words[1:]...)
	if err != nil {
		return err
	}
	job, err := NewJob(entry, s, from)
	if err == nil {
		_, err = Train(t.Context(), folder, job)
	}
	return err
}

func TestEveryViewTrainsInEveryWayAndResumes(t *testing.T) {
	for _, line := range []string{
		tinyPipers, strings.Replace(tinyPipers, "rats=3 pipers=2", "rats=2,5 pipers=1,3 actions=continuous", 1),
		strings.Replace(tinyGrid, "size=8", "size=7,9", 1), tinyGraph, "chemotaxis size=7,9 goal=2 limit=20",
	} {
		for _, flags := range []string{`"core":"gru","critic":true,"teacher":"greedy","imitate":0.4`, `"blind":true,"critic":true`} {
			folder := NewFolder(t.TempDir())
			if err := trainBuiltin(t, folder, line, flags, ""); err != nil {
				t.Fatalf("%s with %s: %v", line, flags, err)
			}
			if err := trainBuiltin(t, must(ResumeFolder(folder.dir)), line, `"steps":900`, ""); err != nil {
				t.Errorf("resuming %s with %s: %v", line, flags, err)
			}
		}
	}
}

func TestAChemotaxisAgentGetsNoCore(t *testing.T) {
	folder := NewFolder(t.TempDir())
	check(t, trainBuiltin(t, folder, tinyGrid, `"core":"gru"`, ""))
	if networks := must(readCheckpoint(folder.Path(PolicyFile))).Networks; networks["controller"].StateSize() == 0 || networks["agent"].StateSize() > 0 {
		t.Errorf("the controller remembers %d values, and an agent %d", networks["controller"].StateSize(), networks["agent"].StateSize())
	}
	for _, from := range []string{"", folder.Path(PolicyFile)} {
		err := trainBuiltin(t, NewFolder(t.TempDir()), tinyGrid, `"core":"gru","role":["agent"]`, from)
		if !errors.Is(err, ErrUnusedSetting) || !strings.HasPrefix(err.Error(), "--core") {
			t.Errorf("an agent alone gives %v", err)
		}
	}
}

func TestEachFlagShapesTheNetworks(t *testing.T) {
	for line, flags := range map[string][]string{
		tinyPipers: {`"scorer":48`, `"row-layers":2`, `"core":"gru"`, `"pooling":"mean"`, `"pooling":"attention"`, `"pooling":"attention","heads":1`},
		tinyGrid:   {`"convolutions":5`, `"slopes":true`},
		tinyGraph:  {`"rounds":3`},
	} {
		var seen []string
		for _, flag := range append(flags, "") {
			words := strings.Fields(line)
			entry := must(builtin.Catalog.Find(words[0]))
			entry.Training = catalog.Training{}
			tr := newTestTrainer(t, entry, must(settingsFor(NewFolder(""), entry, strings.TrimSuffix(`"envs":1,`+flag, ","), words[1:]...)))
			layout := fmt.Sprintf("%+v", tr.learners[0].policy.Layout)
			if slices.Contains(seen, layout) {
				t.Errorf("%s gives a layout that another setting gives too: %s", flag, layout)
			}
			seen = append(seen, layout)
		}
	}
}

func TestFromBringsItsNetworksToOtherSizes(t *testing.T) {
	for line, larger := range map[string]string{
		tinyPipers: strings.Replace(tinyPipers, "rats=3 pipers=2", "rats=9 pipers=4", 1),
		tinyGrid:   strings.Replace(tinyGrid, "size=8", "size=11", 1),
	} {
		first, second := NewFolder(t.TempDir()), NewFolder(t.TempDir())
		check(t, trainBuiltin(t, first, line, `"core":"gru","critic":true,"scorer":48`, ""))
		from := first.Path(LatestFile)
		check(t, trainBuiltin(t, second, larger, `"critic":true,"rate":0,"sequence":4`, from))
		before, after := must(readCheckpoint(from)), must(readCheckpoint(second.Path(LatestFile)))
		for role, network := range before.Networks {
			if !slices.Equal(network.Weights, after.Networks[role].Weights) || !slices.Equal(before.Extras[role+"/critic"].Weights, after.Extras[role+"/critic"].Weights) {
				t.Errorf("%s: role %s lost its weights", larger, role)
			}
		}
		for _, flag := range []string{`"core":"none"`, `"blind":true`, `"scorer":16`} {
			if err := trainBuiltin(t, NewFolder(t.TempDir()), line, flag, from); err == nil || !strings.Contains(err.Error(), "--from brings its own") {
				t.Errorf("%s with %s gives %v", line, flag, err)
			}
		}
	}
}

// With weights that do not move, replaying a sequence must give the probabilities with which it was played.
func TestSequencesReplayAsTheyWerePlayed(t *testing.T) {
	tr := newTestTrainer(t, relay, small(func(s *Settings) { s.Core, s.Sequence, s.Rate, s.Params = nn.GRU, 3, 0, []string{"goal=6", "limit=9"} }))
	for _, l := range tr.learners {
		for i := range l.policy.Weights {
			l.policy.Weights[i] *= 8 // so that the memory matters to the choices
		}
	}
	for range 5 {
		check(t, tr.iterate(t.Context(), 300, tr.scheduleAt(0.5)))
		if kl := tr.losses.KL / tr.losses.Samples; !(math.Abs(kl) < 1e-7) {
			t.Fatalf("the KL divergence is %v", kl)
		}
	}
}

func TestTheSeedFixesARecurrentRunThroughAResume(t *testing.T) {
	weights := func() []float32 {
		dir := t.TempDir()
		must(train(dir, small(func(s *Settings) { s.Core, s.Critic, s.Threads = nn.GRU, true, 3 })))
		must(resume(dir, `"steps":6000,"sequence":4`))
		return must(readCheckpoint(filepath.Join(dir, LatestFile))).Networks["runner"].Weights
	}
	if !slices.Equal(weights(), weights()) {
		t.Error("the weights differ")
	}
}
