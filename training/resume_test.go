package training

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"hamelin/catalog/builtin"
	"hamelin/envs"
)

func read(dir, name string) []byte { return must(os.ReadFile(filepath.Join(dir, name))) }

func copyOf(t *testing.T, fixture string) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(fixture)))
	return dir
}

// stopAt trains until a share of the run is done.
func stopAt(t *testing.T, dir string, s Settings, share float64) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	job := must(NewJob(relay, s, ""))
	job.Watch = func(s Status) {
		if s.Share > share {
			stop()
		}
	}
	if _, err := Train(ctx, NewFolder(dir), job); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}

// started opens a folder's run, and leaves it running until the returned function is called.
func started(dir, flags string) (*run, func()) {
	folder := must(ResumeFolder(dir))
	r := must(start(folder, must(NewJob(relay, must(settingsFor(folder, relay, flags)), ""))))
	return r, func() {
		r.close()
		folder.lock.release()
	}
}

func TestAStoppedRunResumesWithItsOptimiser(t *testing.T) {
	dir := t.TempDir()
	stopAt(t, dir, small(func(s *Settings) { s.Steps, s.Evaluations, s.Critic = 8000, 4, true }), 0.6)
	before := must(readCheckpoint(filepath.Join(dir, LatestFile)))
	r, end := started(dir, "")
	for name, m := range r.learners[1].models() {
		if m.adam.Steps == 0 || slices.Max(m.adam.Square) == 0 || !slices.Equal(m.adam.Mean, before.Extras[name+"/mean"].Weights) {
			t.Errorf("%s lost its optimiser's state", name)
		}
	}
	if !slices.Equal(r.learners[1].critic.Weights, before.Extras["runner/critic"].Weights) {
		t.Error("the critic was lost")
	}
	if _, err := resume(dir, ""); !errors.Is(err, ErrFolderInUse) {
		t.Errorf("a folder in use gives %v", err)
	}
	end()

	status := must(resume(dir, ""))
	rows := must(csv.NewReader(bytes.NewReader(read(dir, MetricsFile))).ReadAll())
	if status.Steps < 8000 || status.Steps > 8100 || len(rows) != 1+4 {
		t.Errorf("the run ended after %d steps with the metrics %v", status.Steps, rows)
	}
	check(t, xml.Unmarshal(read(dir, CurveFile), new(any)))
}

func TestARunThatIsStoppedInAnEvaluationReturnsTheContextsError(t *testing.T) {
	ctx, stop := context.WithCancelCause(t.Context())
	job := must(NewJob(relay, small(func(s *Settings) { s.Steps = 1 }), ""))
	job.Watch = func(Status) { stop(errors.New("a cause of the caller's own")) }
	if _, err := Train(ctx, NewFolder(t.TempDir()), job); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestWithoutLocksTheEarlierProcessGivesWay(t *testing.T) {
	dir := t.TempDir()
	check(t, os.Symlink("missing/folder", filepath.Join(dir, ".lock"))) // so that locking fails
	must(train(dir, small(nil)))
	first, end := started(dir, `"steps":9000`)
	defer end()
	if _, err := train(dir, small(nil)); !errors.Is(err, ErrRunExists) || first.save() != nil {
		t.Errorf("a new run in the folder gives %v, or stops the first", err)
	}
	must(resume(dir, `"steps":6000`))
	saved := read(dir, LatestFile)
	if err := first.save(); !errors.Is(err, ErrFolderInUse) || !bytes.Equal(saved, read(dir, LatestFile)) {
		t.Errorf("the first process saved with %v", err)
	}
}

func TestTheBestPolicyIsKept(t *testing.T) {
	dir := t.TempDir()
	good := must(train(dir, small(func(s *Settings) { s.Steps = 40_000 })))
	kept := originOf(dir)
	spoilt := must(resume(dir, `"steps":80000,"entropy":10,"evaluations":1`))
	if spoilt.Latest.Score <= good.Best.Score || spoilt.Best.Score != good.Best.Score {
		t.Errorf("the best was %+v; now the latest is %+v and the best %+v", good.Best, spoilt.Latest, spoilt.Best)
	}
	if now := originOf(dir); now.Digest != kept.Digest || now.Steps != kept.Steps || now.RunSteps != spoilt.Steps {
		t.Errorf("the best was %+v, and after %d steps is %+v", kept, spoilt.Steps, now)
	}
}

func TestARunThatWasMadeLongerKeepsItsScheduleWhenResumedAgain(t *testing.T) {
	dir := t.TempDir()
	must(train(dir, small(func(s *Settings) { s.Imitate = 0.5 })))
	var ends []float64
	for range 2 {
		r, end := started(dir, `"steps":40000`)
		ends = append(ends, r.Imitate)
		check(t, errors.Join(r.iterate(t.Context(), 1000, schedule{}), r.save()))
		end()
	}
	if ends[0] != ends[1] || ends[0] > 0.2 {
		t.Errorf("PPO began at the shares %v of the run", ends)
	}
}

func TestResumingRefusesWhatItCannotHonour(t *testing.T) {
	original := t.TempDir()
	stopAt(t, original, small(func(s *Settings) { s.Imitate = 0.3 }), 0.6)
	for flags, want := range map[string]string{
		`"hidden":[8]`:                 "keeps its networks",
		`"scorer":8`:                   "keeps its networks",
		`"core":"gru"`:                 "to change --core",
		`"blind":true`:                 "to change --blind",
		`"critic":true`:                "keeps its networks",
		`"role":["runner"]`:            "keeps its roles",
		`"steps":1000`:                 "counts the whole run",
		`"imitate":1`:                  "--imitate has no effect",
		`"imitate":0.1`:                "--imitate has no effect",
		`"imitate":0.3,"steps":100000`: "--imitate has no effect",
		`"teacher":"idle"`:             "--teacher has no effect",
		`"imitation-rate":0.1`:         "--imitation-rate has no effect",
		`"teacher":"idle","anchor":1`:  "",
		// The command that began a run may be repeated.
		`"hidden":[16],"steps":4000,"imitate":0.3,"teacher":"greedy"`: "",
	} {
		dir := copyOf(t, original)
		_, err := resume(dir, flags)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v; want %q", flags, err, want)
		}
		if err != nil && !bytes.Equal(read(dir, LatestFile), read(original, LatestFile)) {
			t.Errorf("%s changed the run", flags)
		}
	}
}

func TestAFinishedRunGoesOnOnlyIfItIsMadeLonger(t *testing.T) {
	dir := t.TempDir()
	// Stopped just before its last evaluation, it is not finished yet.
	stopAt(t, dir, small(nil), 0.99)
	if status := must(resume(dir, "")); status.Evaluations != 2 {
		t.Errorf("got %+v", status)
	}
	for _, dir := range []string{dir, copyOf(t, "testdata/run-v1")} {
		if _, err := resume(dir, ""); !errors.Is(err, ErrFinished) {
			t.Errorf("got %v", err)
		}
		must(resume(dir, `"minutes":0.0001`))
	}
}

func TestParametersAreMergedByName(t *testing.T) {
	dir := t.TempDir()
	must(train(dir, small(func(s *Settings) { s.Params = []string{"goal=5,6", "limit=20", "slots=9"} })))
	must(resume(dir, `"steps":5000`, "limit=25", "slots=", "shaping=0"))
	if got, want := must(ResumeFolder(dir)).state.Settings.Params, []string{"goal=5,6", "limit=25", "shaping=0"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAChangedMapOrPolicyIsRefusedUnlessItIsNamedAgain(t *testing.T) {
	entry := must(builtin.Catalog.Find("chemotaxis"))
	t.Chdir(t.TempDir())
	write := func(name string, data []byte) { check(t, os.WriteFile(name, data, 0o666)) }
	write("my.map", []byte("5\n1 1 4 4\n2 2\n"))
	write("mate", must(entry.Learned.Checkpoint("")).Encode())
	must(command(t.Context(), NewFolder("run"), entry, `"steps":100,"episodes":1,"envs":2,"role":["agent"],"others":"mate"`, "map=my.map", "goal=1"))
	steps := 100
	again := func(flags string, params ...string) error {
		steps += 100
		_, err := command(t.Context(), must(ResumeFolder("run")), entry, fmt.Sprint(flags, `"steps":`, steps), params...)
		return err
	}
	check(t, again(""))

	write("my.map", []byte("5\n1 1 4 4\n3 3\n"))
	if err := again(""); !errors.Is(err, ErrInputChanged) || !strings.Contains(err.Error(), "my.map") {
		t.Errorf("a changed map gives %v", err)
	}
	check(t, again("", "map=my.map"))

	write("mate", must(entry.Learned.Checkpoint("controller")).Encode())
	if err := again(""); !errors.Is(err, ErrInputChanged) || !strings.Contains(err.Error(), "--others") {
		t.Errorf("a changed policy gives %v", err)
	}
	check(t, again(`"others":"mate",`))
	check(t, again(""))
}

func TestARunOfEveryVersionResumes(t *testing.T) {
	for version := 1; version <= stateVersion; version++ {
		status := must(resume(copyOf(t, fmt.Sprint("testdata/run-v", version)), `"steps":42000`))
		if status.Evaluations != 3 || status.Latest.Score > nearlyPerfect {
			t.Errorf("version %d gives %+v with %+v", version, status, status.Latest)
		}
	}
}

func TestNewerRulesUpgradeARunOnce(t *testing.T) {
	newer := relay
	newer.Game = new(*relay.Game)
	newer.Game.Version++
	newer.Game.Upgrade = func(_ int, stored envs.Params) { stored["limit"] = 25 }
	dir := copyOf(t, "testdata/run-v2")
	if s := must(settingsFor(must(ResumeFolder(dir)), newer, "")); !slices.Contains(s.Params, "limit=25") {
		t.Errorf("the parameters are %v", s.Params)
	}
	must(command(t.Context(), must(ResumeFolder(dir)), newer, `"steps":41000`, "limit=26"))
	if s := must(settingsFor(must(ResumeFolder(dir)), newer, "")); !slices.Contains(s.Params, "limit=26") {
		t.Errorf("the parameters became %v", s.Params)
	}
	if _, err := resume(dir, `"steps":42000`); !errors.Is(err, envs.ErrNewerVersion) {
		t.Errorf("the older rules give %v", err)
	}
}

// Hamelin 0.1.0 wrote these runs. Each one's command is in its metadata.
func TestReleasedRunsResume(t *testing.T) {
	t.Chdir(copyOf(t, "testdata/released"))
	runs := must(filepath.Glob("*/" + LatestFile))
	if len(runs) == 0 {
		t.Fatal("there are no runs")
	}
	for _, latest := range runs {
		dir := filepath.Dir(latest)
		folder := must(ResumeFolder(dir))
		entry, before := must(builtin.Catalog.Find(folder.latest.Game)), folder.state
		status, err := command(t.Context(), folder, entry, `"steps":3000`)
		if err != nil {
			t.Fatalf("%s: %v", dir, err)
		}
		after := must(ResumeFolder(dir)).state
		if status.Steps < 3000 || !reflect.DeepEqual(after.History[:len(before.History)], before.History) || !allAmong(before.Settings.Params, after.Settings.Params) {
			t.Errorf("%s went from %+v to %+v", dir, before, after)
		}
		if s := after.Settings; s.Optimiser != Adam || len(s.Curriculum)+len(s.Prefer) > 0 || s.HoldBonus != 0 {
			t.Errorf("%s took up today's defaults: %+v", dir, s)
		}
		if entry.Game.Name == "rescue" && !slices.Contains(after.Settings.Params, "traffic=free") {
			t.Errorf("%s went on with %v", dir, after.Settings.Params)
		}
		if dir == "chemotaxis-size" && !slices.Contains(after.Settings.Params, "slots=24") {
			t.Errorf("slots=6 stood for 24, and the run went on with %v", after.Settings.Params)
		}
		for role, state := range before.Learners {
			if after.Learners[role].Updates <= state.Updates || after.Learners[role].Rollouts != state.Rollouts+1 {
				t.Errorf("%s: %s went from %+v to %+v", dir, role, state, after.Learners[role])
			}
		}
	}
}

// Hamelin 0.1.0 read only the first wall on a line.
func TestAReleasedRunReadsItsMapAsItDid(t *testing.T) {
	t.Chdir(copyOf(t, "testdata/released"))
	check(t, os.WriteFile("own.map", []byte("8\n1 1 7 7\n3 4 6 6\n"), 0o666))
	entry := must(builtin.Catalog.Find("chemotaxis"))
	for i, params := range [][]string{nil, nil, {"map=own.map"}, nil} {
		folder := must(ResumeFolder("chemotaxis-map"))
		job := must(NewJob(entry, must(settingsFor(folder, entry, fmt.Sprint(`"steps":`, 2500+100*i), params...)), ""))
		must(Train(t.Context(), folder, job))
		played := fmt.Sprintf("%s", must(job.grid.Setups[0].Rules.(envs.MapWriter).MapFiles(0)))
		if namedAgain := i >= 2; strings.Contains(played, "6 6") != namedAgain {
			t.Errorf("resume %d played %q", i, played)
		}
	}
}
