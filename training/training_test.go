package training

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"hamelin/agents"
	"hamelin/agents/learned"
	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/evaluation"
)

// With goal=6, perfect play takes 6 turns and random play about 14.
var relay = catalog.Entry{Game: envtest.Relay, Policies: envtest.RelayPolicies}

const nearlyPerfect = 6.3

func small(change func(*Settings)) Settings {
	s := must(Defaults(relay))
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
	return Train(context.Background(), NewFolder(dir), job)
}

// settingsFor reads flags, given as the members of a JSON object, and parameters.
func settingsFor(folder *Folder, entry catalog.Entry, flags string, params ...string) (Settings, error) {
	given, named := Settings{Params: params}, map[string]any{}
	text := []byte("{" + flags + "}")
	if err := errors.Join(json.Unmarshal(text, &given), json.Unmarshal(text, &named)); err != nil {
		panic(err)
	}
	return folder.Settings(entry, given, func(flag string) bool { return named[flag] != nil })
}

// command does what `hamelin train` does.
func command(ctx context.Context, folder *Folder, entry catalog.Entry, flags string, params ...string) (Status, error) {
	s, err := settingsFor(folder, entry, flags, params...)
	if err != nil {
		return Status{}, err
	}
	job, err := NewJob(entry, s, "")
	if err != nil {
		return Status{}, err
	}
	return Train(ctx, folder, job)
}

func resume(dir, flags string, params ...string) (Status, error) {
	return command(context.Background(), must(ResumeFolder(dir)), relay, flags, params...)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newTestTrainer(t *testing.T, entry catalog.Entry, s Settings) *trainer {
	s.Game = entry.Game.Name
	tr := must(newTrainer(must(NewJob(entry, s, "")), nil, Tally{}, 0))
	t.Cleanup(tr.close)
	return tr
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

func TestFromStartsWithACheckpointsNetworks(t *testing.T) {
	const from = "testdata/run-v1/" + PolicyFile
	folder := NewFolder(t.TempDir())
	must(Train(context.Background(), folder, must(NewJob(relay, small(func(s *Settings) { s.Rate, s.Hidden = 0, []int{3} }), from))))
	weights := func(c *learned.Checkpoint, err error) []float32 { return must(c, err).Networks["runner"].Weights }
	if !slices.Equal(weights(readCheckpoint(from)), weights(readCheckpoint(folder.Path(PolicyFile)))) {
		t.Error("the weights differ")
	}
}

func TestMemoryIsCountedBeforeItIsTaken(t *testing.T) {
	heavy := catalog.Entry{Game: envtest.Relay, Policies: maps.Clone(envtest.RelayPolicies)}
	heavy.Policies["heavy"] = func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		policy, err := heavy.Policies["greedy"](setup, role)
		policy.Bytes = maxBytes / 4
		return policy, err
	}
	for name, change := range map[string]func(*Settings){
		"others":  func(s *Settings) { s.Roles, s.Others = []string{"runner"}, "heavy" },
		"teacher": func(s *Settings) { s.Imitate, s.Teacher = 1, "heavy" },
	} {
		job := must(NewJob(heavy, small(change), ""))
		if _, err := newTrainer(job, nil, Tally{}, 0); err == nil || !strings.Contains(err.Error(), "lower --envs") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestATrainedRoleMayBeEmptyIfAnotherIsNot(t *testing.T) {
	entry := must(builtin.Catalog.Find("rescue"))
	for roles, want := range map[string]string{"fire police": "<nil>", "police": "with police=0, your roles would have no agents"} {
		s := must(Defaults(entry))
		s.Params, s.Roles, s.Envs = []string{"map=town", "police=0,2"}, strings.Fields(roles), 1
		tr, err := newTrainer(must(NewJob(entry, s, "")), nil, Tally{}, 0)
		if err == nil {
			tr.close()
		}
		if !strings.HasSuffix(fmt.Sprint(err), want) {
			t.Errorf("training %s gives %v", roles, err)
		}
	}
}

// An idle starter sends no runner, so every game lasts to its limit.
func TestRacesThatAreNeverFinishedLeaveARunItsTime(t *testing.T) {
	dir := t.TempDir()
	status := must(train(dir, small(func(s *Settings) {
		s.Params, s.Roles, s.Others = []string{"goal=1000", "limit=20000"}, []string{"runner"}, "idle"
		s.Steps, s.Rollout, s.Envs, s.Evaluations, s.Episodes, s.Stagger = 64, 4, 2, 16, 1000, 0
	})))
	if episodes := columnOf(dir, "episodes"); len(episodes) > 3 || status.Latest.Episodes > 20 || !status.Evaluated || status.Latest.Score != 20000 {
		t.Errorf("the evaluations played %v episodes, and the last gave %+v", episodes, *status.Latest)
	}
}

func TestAnEvaluationPlaysNoMoreSetupsThanEpisodes(t *testing.T) {
	s := small(func(s *Settings) { s.Params, s.Episodes = []string{"goal=1,2,3,4,5,6,7,8,9"}, 4 })
	if best := must(train(t.TempDir(), s)).Best; best.Episodes != 4 {
		t.Errorf("got %+v", best)
	}
}

func TestEvaluationsLeaveATimedRunTimeToLearn(t *testing.T) {
	job := must(NewJob(relay, small(func(s *Settings) { s.Minutes, s.Rollout, s.Evaluations, s.Episodes = 0.01, 100, 1000, 200 }), ""))
	rollouts, folder := 0, NewFolder(t.TempDir())
	job.Watch = func(Status) { rollouts++ }
	if status := must(Train(context.Background(), folder, job)); status.Evaluations > 3 && rollouts < 2*status.Evaluations {
		t.Errorf("%d rollouts had %d evaluations", rollouts, status.Evaluations)
	}
}

func TestAContainersMemoryLowersTheLimits(t *testing.T) {
	tr := newTestTrainer(t, relay, small(func(s *Settings) { s.Rollout = 1 << 22 }))
	for available, want := range map[int]string{1 << 30: "lower --rollout", 1 << 10: "lower --envs"} {
		if err := tr.checkMemory([]int{0, 1}, available); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), want) {
			t.Errorf("%d bytes give %v", available, err)
		}
	}
}

func TestTheAgentsOfTheEnvsCountTowardsTheirMemory(t *testing.T) {
	tr := newTestTrainer(t, relay, small(func(s *Settings) { s.Params = []string{"slots=64"} }))
	tr.Envs = 1 << 16
	if err := tr.checkMemory([]int{0, 1}, 2<<30); !errors.Is(err, ErrTooLarge) || !strings.Contains(err.Error(), "lower --envs") {
		t.Errorf("got %v", err)
	}
}

func TestTheLastRolloutEndsAtSteps(t *testing.T) {
	if status := must(train(t.TempDir(), small(func(s *Settings) { s.Steps = 1100 }))); status.Steps < 1100 || status.Steps > 1200 {
		t.Errorf("the run made %d steps", status.Steps)
	}
}

// Unless each is stopped, the rollout, the update and the evaluation would take minutes or more.
func TestATimedRunEndsHoweverLongItsPartsAre(t *testing.T) {
	s := small(func(s *Settings) {
		s.Params, s.Roles, s.Others = []string{"goal=1000", "limit=1000000"}, []string{"runner"}, "greedy"
		s.Minutes, s.Rollout, s.Epochs, s.Episodes, s.Threads, s.Hidden = 0.001, 1<<20, 1000, 10_000, 1, []int{256, 256}
	})
	job, folder, notices := must(NewJob(relay, s, "")), NewFolder(t.TempDir()), ""
	job.Notify = func(message string) { notices += message }
	status := must(Train(t.Context(), folder, job))
	if status.Best != nil || status.Steps >= s.Rollout || !strings.Contains(notices, "did not fit in the time") {
		t.Errorf("got %+v and the notices %q", status, notices)
	}
	if kept := must(readCheckpoint(folder.Path(PolicyFile))); kept.Notes["steps"] != strconv.Itoa(status.Steps) {
		t.Errorf("after %d steps, the policy is that of step %s", status.Steps, kept.Notes["steps"])
	}
}

// The bound is 1 turn, and random play often needs many times that.
func TestEvaluationsPlayEveryGameToItsEnd(t *testing.T) {
	s := small(func(s *Settings) { s.Params, s.Rate, s.Patience = []string{"goal=1", "limit=5000"}, 0, 1 })
	if best := must(train(t.TempDir(), s)).Best; best.Finished != 1 {
		t.Errorf("got %+v", best)
	}
}

func TestAResultThatWasCutShortMustAlsoWinOnItsOwnGames(t *testing.T) {
	times := func(scores ...float64) Result {
		var episodes []evaluation.Episode
		for _, score := range scores {
			episodes = append(episodes, evaluation.Episode{Score: score})
		}
		return summarise([][]evaluation.Episode{episodes})
	}
	for name, c := range map[string]struct{ better, worse Result }{
		"the first games are easy": {times(5, 5, 30, 30), times(10, 10)},
		"one lucky game":           {times(100, 5, 5, 5), times(90)},
		"better on both counts":    {times(5, 5), times(10, 10, 10)},
		"the same games":           {times(9, 1), times(5, 6)},
	} {
		if !c.better.replaces(c.worse, envs.Scoring{}) || c.worse.replaces(c.better, envs.Scoring{}) {
			t.Errorf("%s: the worse policy is kept", name)
		}
	}
}

func TestTheScoreOfSeveralSetups(t *testing.T) {
	of := func(means ...float64) Result {
		var played [][]evaluation.Episode
		for _, mean := range means {
			played = append(played, []evaluation.Episode{{Score: mean - 1, Progress: 4, Finished: true}, {Score: mean + 1}})
		}
		return summarise(played)
	}
	for want, means := range map[float64][]float64{4: {2, 8}, -5: {-2, -8}, 3: {-2, 8}, 5: {0, 10}, -7: {-7}} {
		if r := of(means...); math.Abs(r.Score-want) > 1e-9 || r.Finished != 0.5 || r.Progress != 2 {
			t.Errorf("the means %v give %+v; want a score of %v", means, r, want)
		}
	}
	higher := envs.Scoring{HigherIsBetter: true}
	for _, pair := range [][2]Result{{of(-1, -2), of(-3, -4)}, {of(1, 16), of(0, 16)}, {of(5, 5), of(1, 16)}} {
		if !pair[0].beats(pair[1], higher) || pair[1].beats(pair[0], higher) {
			t.Errorf("%+v should beat %+v", pair[0], pair[1])
		}
	}
}

func TestTheCurveMarksTheKeptPolicyAndTheLinesToBeat(t *testing.T) {
	entry := relay
	entry.Policies = map[string]envs.PolicyFactory{"greedy": agents.Idle, "expert": relay.Policies["greedy"]}
	dir := t.TempDir()
	status := must(Train(t.Context(), NewFolder(dir), must(NewJob(entry, small(nil), ""))))
	curve := string(read(dir, CurveFile))
	for _, want := range []string{">greedy 30", ">expert 6", fmt.Sprint(">kept: ", int(status.Best.Score)), "turns, lower is better"} {
		if !strings.Contains(curve, want) {
			t.Errorf("the curve lacks %q:\n%s", want, curve)
		}
	}
}
