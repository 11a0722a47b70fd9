package training

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/evaluation"
)

const shortTask = `"task":"relay/short-v1"`

func relayWithTask() catalog.Entry {
	entry := relay
	entry.Tasks = []catalog.Task{{
		ID: "relay/short-v1", Steps: 1500, Params: envs.Params{"limit": 40}, Train: envs.Params{"goal": envs.List{2, 3}}, Test: envs.Params{"goal": 9},
	}}
	entry.Training = catalog.Training{
		Flags: catalog.Flags{"params": []string{"shaping=0.5"}, "rollout": 500, "envs": 4, "evaluations": 1},
		Tasks: map[string]catalog.Training{"relay/short-v1": {Flags: catalog.Flags{"episodes": 6}}},
	}
	return entry
}

func notesOf(dir string) map[string]string {
	return must(readCheckpoint(filepath.Join(dir, LatestFile))).Notes
}

func originOf(dir string) evaluation.Origin {
	return must(evaluation.Origins(relay, filepath.Join(dir, PolicyFile), catalog.OnDisk))[0]
}

func TestATaskGivesItsBudgetAndItsLabel(t *testing.T) {
	entry, dir := relayWithTask(), t.TempDir()
	status := must(command(t.Context(), NewFolder(dir), entry, shortTask+`,"seed":7`))
	if status.Steps < 1500 || status.Steps > 1600 || status.Best.Episodes != 6 || !(*status.Best.Normalised > 0 && *status.Best.Normalised <= 1) {
		t.Errorf("got %+v with %+v", status, *status.Best)
	}
	if notes := notesOf(dir); notes["task"] != "relay/short-v1" || notes["seed"] != "7" || columnOf(dir, "normalised") == nil {
		t.Errorf("the run has the notes %.200v and the metrics %s", notes, read(dir, MetricsFile))
	}
	// The label survives a resume, and an override drops it for good.
	for i, c := range []struct{ params, label string }{{"", "relay/short-v1"}, {"limit=40", "relay/short-v1"}, {"limit=41", ""}, {"limit=", ""}} {
		must(command(t.Context(), must(ResumeFolder(dir)), entry, fmt.Sprint(`"steps":`, 2000+500*i), strings.Fields(c.params)...))
		if label := notesOf(dir)["task"]; label != c.label || (columnOf(dir, "normalised") == nil) != (c.label == "") {
			t.Errorf("resumed with %q, it has the label %q and the metrics %s", c.params, label, read(dir, MetricsFile))
		}
	}
}

func TestARunOnATaskNeverPlaysItsTest(t *testing.T) {
	entry := relayWithTask()
	job := must(NewJob(entry, must(settingsFor(NewFolder(""), entry, shortTask)), ""))
	must(Train(t.Context(), NewFolder(t.TempDir()), job))
	if len(job.own().games) != 2 {
		t.Errorf("it is scored on %d setups", len(job.own().games))
	}
	for _, game := range job.own().games {
		for _, seed := range game.Seeds {
			if goal := game.Setup.Params.Int("goal"); goal > 3 || vector.Test.Seed(seed) == seed {
				t.Errorf("it is scored on goal=%d with the seed %d", goal, seed)
			}
		}
	}
}

func TestACurriculumOnATaskKeepsOutOfItsTest(t *testing.T) {
	entry := relayWithTask()
	for _, c := range []struct {
		stage, override string
		refused         bool
	}{{"goal=9", "", true}, {"goal=2,8", "", true}, {"goal = 2, limit=30", "", false}, {"goal=9", "limit=41", false}} {
		flags := fmt.Sprintf(`%s,"curriculum":["%s finished>=1"]`, shortTask, c.stage)
		_, err := NewJob(entry, must(settingsFor(NewFolder(""), entry, flags, strings.Fields(c.override)...)), "")
		if (err != nil) != c.refused || c.refused && !strings.Contains(err.Error(), "outside the training split") {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}

func TestTheKeptPolicySaysWhetherItsRunEnded(t *testing.T) {
	dir := t.TempDir()
	ctx, stop := context.WithCancel(t.Context())
	job := must(NewJob(relay, small(nil), ""))
	job.Watch = func(s Status) {
		if s.Evaluated {
			stop()
		}
	}
	if _, err := Train(ctx, NewFolder(dir), job); err == nil || !originOf(dir).Unfinished || originOf(dir).RunSteps != 0 {
		t.Errorf("a stopped run gives %v and leaves %+v", err, originOf(dir))
	}
	if status := must(resume(dir, "")); originOf(dir).Unfinished || originOf(dir).RunSteps != status.Steps {
		t.Errorf("a run that ended after %d steps leaves %+v", status.Steps, originOf(dir))
	}
}

func TestOnlyARunOfTheTaskResumesAsIt(t *testing.T) {
	dir := t.TempDir()
	must(train(dir, small(nil)))
	if _, err := settingsFor(must(ResumeFolder(dir)), relayWithTask(), shortTask); err == nil || !strings.Contains(err.Error(), "of relay, not relay/short-v1") {
		t.Errorf("got %v", err)
	}
}

func TestStepsAddUpOverRunsThatStartFromOthers(t *testing.T) {
	from, total := "", 0
	for range 3 {
		folder := NewFolder(t.TempDir())
		must(Train(t.Context(), folder, must(NewJob(relay, small(func(s *Settings) { s.Steps = 500 }), from))))
		total += must(resume(folder.dir, `"steps":1000`)).Steps
		from = folder.Path(LatestFile)
	}
	if got := notesOf(filepath.Dir(from))["total_steps"]; got != fmt.Sprint(total) {
		t.Errorf("got %s, want %d", got, total)
	}
}

func TestEveryTaskKeepsItsLabelUnderTheDefaults(t *testing.T) {
	for _, entry := range builtin.Catalog {
		for _, task := range entry.Tasks {
			if testing.Short() && task.Train.Has("map_seed") {
				continue
			}
			job := must(NewJob(entry, must(settingsFor(NewFolder(""), entry, fmt.Sprintf(`"task":%q`, task.ID))), ""))
			if job.label != task.ID || job.Steps != task.Steps || job.Teacher != "" {
				t.Errorf("%s has the label %q and the settings %+v", task.ID, job.label, job.Settings)
			}
		}
		for id := range entry.Training.Tasks {
			must(catalog.Catalog{entry}.Select(id, vector.Train))
		}
	}
}
