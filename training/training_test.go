package training

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hamelin/agents/learned"
	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/envs/envtest"
)

// With goal=6, perfect play takes 6 turns and random play about 14.
var relay = catalog.Entry{Game: envtest.Relay, Policies: envtest.RelayPolicies}

const nearlyPerfect = 6.3

func small(change func(*Settings)) Settings {
	s := Defaults("relay")
	s.Params, s.Steps, s.Threads, s.Evaluations, s.Hidden, s.Scorer = []string{"goal=6"}, 4000, 2, 2, []int{16}, 16
	s.Envs, s.Rollout, s.Minibatch, s.Rate, s.Gamma = 8, 1000, 128, 0.01, []float64{0.8}
	if change != nil {
		change(&s)
	}
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func train(dir string, s Settings) (Status, error) {
	job, err := NewJob(relay, s, "")
	if err != nil {
		return Status{}, err
	}
	folder := NewFolder(dir)
	defer folder.Close()
	return Train(context.Background(), folder, job)
}

func resume(dir string, steps int) (Status, error) {
	folder, err := ResumeFolder(dir)
	if err != nil {
		return Status{}, err
	}
	defer folder.Close()
	s := must(folder.Settings(Settings{Game: "relay", Steps: steps}, func(name string) bool { return name == "steps" }))
	return Train(context.Background(), folder, must(NewJob(relay, s, "")))
}

func TestItLearns(t *testing.T) {
	for name, change := range map[string]func(*Settings){
		"ppo":           func(*Settings) {},
		"one role":      func(s *Settings) { s.Roles = []string{"runner"} },
		"critic":        func(s *Settings) { s.Critic = true },
		"imitation":     func(s *Settings) { s.Imitate, s.ImitationRate = 1, 0.02 },
		"both":          func(s *Settings) { s.Imitate, s.Anchor = 0.3, 0.1 },
		"many settings": func(s *Settings) { s.Params, s.Patience = []string{"goal=6", "limit=8,30", "slots=3,8"}, 2 },
	} {
		t.Run(name, func(t *testing.T) {
			s := small(change)
			s.Steps = 60_000
			if status := must(train(t.TempDir(), s)); status.Best.Score > nearlyPerfect || status.Best.Finished < 1 {
				t.Errorf("after training: %+v", *status.Best)
			}
		})
	}
	untrained := must(train(t.TempDir(), small(func(s *Settings) { s.Rate = 0 })))
	if untrained.Best.Score < 1.5*nearlyPerfect {
		t.Errorf("the task is too easy to prove anything: %+v without learning", *untrained.Best)
	}
}

func TestTheSeedFixesTheWeights(t *testing.T) {
	weights := func(seed uint64) []float32 {
		dir := t.TempDir()
		must(train(dir, small(func(s *Settings) { s.Seed, s.Threads = seed, 3 })))
		return must(readCheckpoint(filepath.Join(dir, LatestFile))).Networks["runner"].Weights
	}
	if first := weights(1); !slices.Equal(first, weights(1)) || slices.Equal(first, weights(2)) {
		t.Error("want the same weights from one seed, and others from another")
	}
}

func TestAdvantagesOfWorkedEpisodes(t *testing.T) {
	// Three agents take turns. One is truncated, one terminates, and one is still playing.
	tr := &trail{student: &student{gamma: 0.5}, advantages: make([]moments, 1), decisions: []decision{
		{value: 1, reward: 2, next: 3}, {value: 1, reward: 2, next: 4}, {value: 3, reward: 1, next: 5},
		{value: 4, reward: 1, next: 6}, {value: 4, reward: 1, next: nothing}, {value: 2, reward: 9, next: awaited},
		{value: 10, next: unknown},
	}}
	for i := range tr.decisions {
		tr.decisions[i].seat = &seat{}
	}
	tr.estimate(0.5, 1)
	var got [][2]float32
	for _, e := range slices.Backward(tr.examples) {
		got = append(got, [2]float32{e.Advantage, e.Return})
	}
	// The errors are 2+2-1, 2+2-1, 1+1-3, 1+5-4 and 1-4; each adds a quarter of its successor's advantage.
	if want := [][2]float32{{3.5, 4.5}, {2.25, 3.25}, {-1, 2}, {2, 6}, {-3, 1}}; !slices.Equal(got, want) {
		t.Errorf("got advantages and returns %v, want %v", got, want)
	}
}

// A runner earns 1 at each of two laps and then leaves, and its lap is its first
// input. So the chains of decisions show whether any runs on into another life.
func TestNoSampleCrossesEpisodesOrAgents(t *testing.T) {
	job := must(NewJob(relay, small(func(s *Settings) { s.Params, s.Threads = []string{"goal=6", "limit=7"}, 1 }), ""))
	tr := must(newTrainer(job, job.from, Tally{}))
	defer tr.close()
	w, endings, made, used := tr.workers[0], map[int32]int{}, 0, 0
	for range 20 {
		if err := w.collect(300, lesson{}); err != nil {
			t.Fatal(err)
		}
		runners := w.trails[1]
		lap := func(i int) float32 { return 2 * row(runners.inputs, i, runners.width)[0] }
		for i, d := range runners.decisions {
			if endings[min(d.next, 0)]++; !slices.Contains(row(runners.inputs, i, runners.width), 1) {
				t.Fatal("an empty slot was recorded")
			}
			if d.next >= 0 && lap(int(d.next)) != lap(i)+d.reward || d.reward > 1 {
				t.Fatalf("lap %v with reward %v is followed by lap %v", lap(i), d.reward, lap(int(d.next)))
			}
		}
		for _, trail := range w.trails {
			trail.estimate(1, 1)
			used += len(trail.examples)
		}
		made += w.made
	}
	if len(endings) != 4 || used > made || used < made*9/10 {
		t.Errorf("%d of %d decisions became examples, with the endings %v", used, made, endings)
	}
}

func TestTruncationIsBootstrappedAndTerminationIsNot(t *testing.T) {
	for params, want := range map[string]float32{"goal=1000 limit=1": 0.8 * 5, "goal=1 limit=1000": 0} {
		job := must(NewJob(relay, small(func(s *Settings) {
			s.Params, s.Roles, s.Threads, s.Stagger = strings.Fields(params), []string{"starter"}, 1, 0
		}), ""))
		tr := must(newTrainer(job, job.from, Tally{}))
		defer tr.close()
		network, starter := tr.students[0].policy, tr.workers[0].trails[0]
		clear(network.Weights)
		network.Matrices(network.Weights)["head.bias"].Row(0)[2] = 5
		if err := tr.workers[0].collect(100, lesson{}); err != nil {
			t.Fatal(err)
		}
		starter.estimate(1, 0)
		if len(starter.examples) == 0 {
			t.Fatal("no examples")
		}
		for _, e := range starter.examples {
			if e.Return != want {
				t.Fatalf("%s: with values of 5 and no reward, a return is %v; want %v", params, e.Return, want)
			}
		}
	}
}

func TestAStoppedRunResumesWithItsOptimiser(t *testing.T) {
	dir := t.TempDir()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	job, folder := must(NewJob(relay, small(func(s *Settings) { s.Steps, s.Evaluations, s.Critic = 8000, 4, true }), "")), NewFolder(dir)
	job.Watch = func(s Status) {
		if s.Share > 0.6 {
			stop()
		}
	}
	if _, err := Train(ctx, folder, job); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if _, err := ResumeFolder(dir); err == nil || !strings.Contains(err.Error(), "another process") {
		t.Errorf("a folder in use gives %v", err)
	}
	folder.Close()

	before := must(readCheckpoint(filepath.Join(dir, LatestFile)))
	folder = must(ResumeFolder(dir))
	stopped := must(start(context.Background(), folder, must(NewJob(relay, folder.state.Settings, ""))))
	for name, m := range stopped.students[1].models() {
		if m.adam.Steps == 0 || slices.Max(m.adam.Square) == 0 || !slices.Equal(m.adam.Mean, before.Extras[name+"/mean"].Weights) {
			t.Errorf("%s lost its optimiser's state", name)
		}
	}
	if !slices.Equal(stopped.students[1].critic.Weights, before.Extras["runner/critic"].Weights) {
		t.Error("the critic was lost")
	}
	stopped.close()
	folder.Close()

	status := must(resume(dir, 8000))
	rows := must(csv.NewReader(bytes.NewReader(must(os.ReadFile(filepath.Join(dir, MetricsFile))))).ReadAll())
	if status.Steps < 8000 || status.Steps > 9100 || len(rows) != 1+4 {
		t.Errorf("the run ended after %d steps with the metrics %v", status.Steps, rows)
	}
	if err := xml.Unmarshal(must(os.ReadFile(filepath.Join(dir, CurveFile))), new(any)); err != nil {
		t.Error(err)
	}
}

func TestTheBestPolicyIsKept(t *testing.T) {
	dir := t.TempDir()
	good := must(train(dir, small(func(s *Settings) { s.Steps = 40_000 })))
	kept := must(os.ReadFile(filepath.Join(dir, PolicyFile)))
	folder := must(ResumeFolder(dir))
	defer folder.Close()
	s := folder.state.Settings
	s.Steps, s.Entropy, s.Evaluations = 80_000, 10, 1
	if spoilt := must(Train(context.Background(), folder, must(NewJob(relay, s, "")))); spoilt.Latest.Score <= good.Best.Score || *spoilt.Best != *good.Best {
		t.Errorf("the best was %+v; now the latest is %+v and the best %+v", good.Best, spoilt.Latest, spoilt.Best)
	}
	if !bytes.Equal(kept, must(os.ReadFile(filepath.Join(dir, PolicyFile)))) {
		t.Error("a worse policy replaced the best")
	}
}

func TestAFullDiskOrASecondRunDamagesNothing(t *testing.T) {
	dir := t.TempDir()
	must(train(dir, small(nil)))
	before := must(os.ReadFile(filepath.Join(dir, LatestFile)))
	if _, err := train(dir, small(nil)); err == nil || !strings.Contains(err.Error(), "--resume") {
		t.Errorf("a second run gives %v", err)
	}
	if _, err := os.Stat("/dev/full"); err == nil && os.Symlink("/dev/full", filepath.Join(dir, "."+LatestFile+".draft")) == nil {
		if _, err := resume(dir, 6000); err == nil || !strings.Contains(err.Error(), "no space") {
			t.Errorf("a full disk gives %v", err)
		}
	}
	if !bytes.Equal(before, must(os.ReadFile(filepath.Join(dir, LatestFile)))) {
		t.Error("the checkpoint changed")
	}
	must(resume(dir, 6000))
}

func TestARunOfVersion1Resumes(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/run-v1")); err != nil {
		t.Fatal(err)
	}
	if status := must(resume(dir, 42_000)); status.Evaluations != 3 || status.Latest.Score > nearlyPerfect {
		t.Errorf("got %+v with %+v", status, status.Latest)
	}
}

func TestFromStartsWithACheckpointsNetworks(t *testing.T) {
	const from = "testdata/run-v1/" + PolicyFile
	folder := NewFolder(t.TempDir())
	defer folder.Close()
	must(Train(context.Background(), folder, must(NewJob(relay, small(func(s *Settings) { s.Rate, s.Hidden = 0, []int{3} }), from))))
	weights := func(c *learned.Checkpoint, err error) []float32 { return must(c, err).Networks["runner"].Weights }
	if !slices.Equal(weights(readCheckpoint(from)), weights(readCheckpoint(folder.Path(PolicyFile)))) {
		t.Error("the weights differ")
	}
}

func TestBadSettingsAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	for want, change := range map[string]func(*Settings){
		"--rate is NaN":  func(s *Settings) { s.Rate = math.NaN() },
		"--steps is 0":   func(s *Settings) { s.Steps = 0 },
		"--gamma has 3":  func(s *Settings) { s.Gamma = []float64{1, 1, 1} },
		"unknown role":   func(s *Settings) { s.Roles = []string{"judge"} },
		"unknown policy": func(s *Settings) { s.Teacher = "sage" },
		"view=compact":   func(s *Settings) { s.Params = []string{"view=full"} },
		"2048 wide":      func(s *Settings) { s.Hidden = []int{1 << 30} },
		"no parameter":   func(s *Settings) { s.Params = []string{"rats=1"} },
		// Its latest.safetensors would be too large to read back.
		"lower --hidden": func(s *Settings) { s.Hidden = []int{2048, 2048, 2048} },
	} {
		dir := filepath.Join(t.TempDir(), "run")
		if _, err := train(dir, small(change)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s: the folder was made", want)
		}
	}
}

func TestMemoryIsCountedBeforeItIsTaken(t *testing.T) {
	heavy := catalog.Entry{Game: envtest.Relay, Policies: maps.Clone(envtest.RelayPolicies)}
	heavy.Policies["heavy"] = func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		player, err := heavy.Policies["greedy"](setup, role)
		player.Bytes = maxBytes / 4
		return player, err
	}
	for name, change := range map[string]func(*Settings){
		"others":  func(s *Settings) { s.Roles, s.Others = []string{"runner"}, "heavy" },
		"teacher": func(s *Settings) { s.Imitate, s.Teacher = 1, "heavy" },
		"agents":  func(s *Settings) { s.Params, s.Envs, s.Hidden = []string{"slots=64"}, 1<<16, []int{2048} },
	} {
		job := must(NewJob(heavy, small(change), ""))
		if _, err := newTrainer(job, job.from, Tally{}); err == nil || !strings.Contains(err.Error(), "lower --envs") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestARoleMustHaveAgentsInEverySetupOrNone(t *testing.T) {
	for _, police := range []string{"police=0,2", "police=2,0"} {
		s := Defaults("rescue")
		s.Params, s.Envs = []string{"map=town", police}, 1
		job := must(NewJob(must(builtin.Catalog.Find("rescue")), s, ""))
		if _, err := job.cast(); err == nil || !strings.Contains(err.Error(), "role police has no agents") {
			t.Errorf("%s gives %v", police, err)
		}
	}
}

func TestEvaluationsLeaveATimedRunTimeToLearn(t *testing.T) {
	job := must(NewJob(relay, small(func(s *Settings) { s.Minutes, s.Rollout, s.Evaluations, s.Episodes = 0.01, 100, 1000, 200 }), ""))
	rollouts, folder := 0, NewFolder(t.TempDir())
	defer folder.Close()
	job.Watch = func(Status) { rollouts++ }
	if status := must(Train(context.Background(), folder, job)); status.Evaluations > 3 && rollouts < 2*status.Evaluations {
		t.Errorf("%d rollouts had %d evaluations", rollouts, status.Evaluations)
	}
}

func TestSetupsAreSummarisedByTheirGeometricMean(t *testing.T) {
	r := summarize([]envs.Outcome{{Score: 1, Terminated: true}, {Score: 3}, {Score: 8, Progress: 4}, {Score: 8}}, 2)
	if math.Abs(r.Score-4) > 1e-9 || r.Finished != 0.25 || r.Progress != 1 {
		t.Errorf("got %+v", r)
	}
}
