package evaluation

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/envs/vector"
)

func relayTasks() catalog.Catalog {
	entry := relay
	entry.Tasks = []catalog.Task{
		{ID: "relay/short-v1", Params: envs.Params{"goal": 2}},
		{ID: "relay/varied-v1", Train: envs.Params{"goal": 1}, Test: envs.Params{"goal": envs.List{3, 4, 5}}},
	}
	return catalog.Catalog{entry}
}

func benchmarkOf(games catalog.Catalog, episodes int, tasks []string, specs ...string) (b Benchmark, loaded [][]envs.JointPolicy) {
	for i, task := range tasks {
		t, entry, _ := NewTournament(games, task)
		t.Configs, t.Episodes, loaded = []Config{{}}, episodes, append(loaded, nil)
		for p, spec := range specs {
			t.Policies = append(t.Policies, Policy{Name: spec, Spec: spec})
			loaded[i] = append(loaded[i], must(t.Policies[p].Load(entry, catalog.Among(nil))))
		}
		b = append(b, t)
	}
	return b, loaded
}

func TestEachEpisodeOfATaskDrawsFromItsTestSplit(t *testing.T) {
	b, policies := benchmarkOf(relayTasks(), 30, []string{"relay/varied-v1"}, "greedy")
	result := must(b.Run(t.Context(), Runner{}, policies)).Results[0]
	grid, goals := must(b[0].Open(nil)), map[float64]bool{}
	for _, e := range result.Episodes {
		goals[e.Progress] = true
		if goal := grid.Setups[vector.DrawSetup(grid, e.Seed)].Params.Int("goal"); e.Progress != float64(goal) || goal < 3 {
			t.Errorf("seed %d brought %v home, and draws the goal %d", e.Seed, e.Progress, goal)
		}
	}
	if result.Task != "relay/varied-v1" || len(goals) != 3 || *result.Normalised != result.Efficiency.Value {
		t.Errorf("%q has the goals %v, and the normalised score %v", result.Task, goals, *result.Normalised)
	}
}

func TestRescueIsNormalisedSeedBySeed(t *testing.T) {
	b, policies := benchmarkOf(builtin.Catalog, 3, []string{"rescue/town-v1"}, "idle", "greedy")
	results := must(b.Run(t.Context(), Runner{}, policies)).Results
	for i, e := range results[1].Episodes {
		idle := results[0].Episodes[i]
		if want := (e.Score - idle.Score) / (e.Bound - idle.Score); *e.Normalised != want || *idle.Normalised != 0 {
			t.Errorf("seed %d has %v and idle %v; want %v and 0", e.Seed, *e.Normalised, *idle.Normalised, want)
		}
	}
}

func TestOnlyAChangedValueOverridesATask(t *testing.T) {
	for arg, want := range map[string]string{"goal=2": "relay/short-v1", "limit=30": "relay/short-v1", "goal=3": "", "limit=9": "", "goal=2,3": ""} {
		tournament, _, _ := NewTournament(relayTasks(), "relay/short-v1")
		tournament.Configs = gridOf(1, arg).Configs
		tournament.Prune()
		result := must(run(t.Context(), tournament, 1, nil, "greedy")).Results[0]
		if result.Task != want || (result.Normalised != nil) != (want != "") || arg == "limit=9" && result.Params["goal"] != 2 {
			t.Errorf("with %s, the task is %q, with %v and the normalised score %v", arg, result.Task, result.Params, result.Normalised)
		}
	}
}

func TestAnInterruptedBenchmarkRanksNobody(t *testing.T) {
	b, policies := benchmarkOf(relayTasks(), 10, relayTasks().TaskIDs(), "greedy", "random")
	ctx, stop := context.WithCancel(t.Context())
	var games atomic.Int64
	r, err := b.Run(ctx, Runner{Threads: 1, OnEpisode: func() {
		if games.Add(1) == 25 {
			stop()
		}
	}}, policies)
	if !errors.Is(err, context.Canceled) || !r.Partial || len(r.Results) != 4 || len(r.ByTask) != 2 || len(r.Ranking)+len(r.Scores) > 0 {
		t.Errorf("the error is %v, and the result %+v", err, r)
	}
}

func TestRunsThatWouldMisleadAreRefused(t *testing.T) {
	for want, spoil := range map[string]func(b Benchmark){
		`"a" lacks seed-1 on relay/t1-v1`:   func(b Benchmark) { b[1].Policies = append(b[1].Policies[:1], b[1].Policies[2:]...) },
		"relay/t0-v1 is named twice":        func(b Benchmark) { b[1] = b[0] },
		`two policies have the name "a"`:    func(b Benchmark) { b[0].Policies[4].Run = "" },
		"p was trained on relay/t0-v1":      func(b Benchmark) { b[1].Policies[0].Origins = []Origin{{Path: "p", Task: "relay/t0-v1"}} },
		"or one with overridden parameters": func(b Benchmark) { b[1].Policies[0].Origins = []Origin{{Steps: 1}} },
		"p has not been trained yet":        func(b Benchmark) { b[0].Policies[0].Origins = []Origin{{Path: "p", Task: "relay/t0-v1"}} },
		"no overridden parameter":           func(b Benchmark) { b[0].Configs = []Config{{Params: envs.Params{"goal": 9}}} },
		`"a seed-0" and "a seed-1" are the same`: func(b Benchmark) {
			b[0].Policies[0].Origins = []Origin{{Task: "relay/t0-v1", Steps: 1, Digest: "d"}}
			b[0].Policies[1].Origins = b[0].Policies[0].Origins
		},
	} {
		b, _ := madeUpTasks(2, 1, ofMatrix("a", matrixA))
		spoil(b)
		wantError(t, b.Check(), want)
	}
}

func TestFindRuns(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"m/g/t-v1/seed-10/p", "m/g/t-v1/seed-9/p", "m/g/t-v1/seed-notes", "one[1]/p", "loose/a.st", "loose/b.st",
		"gap/seed-0/p", "gap/seed-1/other", "both/p", "both/seed-0/p"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	const seeds = "[{seed-9 m/g/t-v1/seed-9/p} {seed-10 m/g/t-v1/seed-10/p}]"
	for pattern, want := range map[string]string{
		"m": seeds, "m/{task}": seeds, "m/g/t-v1": seeds, "m/{task}/seed-[0-9]*": seeds,
		"one[1]": "[{one[1] one[1]/p}]", "loose/*.st": "[{a.st loose/a.st} {b.st loose/b.st}]",
	} {
		if got := filepath.ToSlash(fmt.Sprint(must(FindRuns(pattern, "g/t-v1", "p")))); got != want {
			t.Errorf("%s gives %s; want %s", pattern, got, want)
		}
	}
	for pattern, want := range map[string]string{
		"m": "on g/u-v1: m holds no p, seed-N or g/u-v1", "m/{task}": "there is no m/g/u-v1",
		"gap": filepath.FromSlash("there is no gap/seed-1/p"), "both": "holds a run, and others",
	} {
		_, err := FindRuns(pattern, "g/u-v1", "p")
		wantError(t, err, want)
	}
}

// stalling does something before its first decision.
type stalling struct {
	envs.Policy
	stall func()
}

func (s *stalling) Decide(actions []float64) {
	s.stall()
	s.stall = func() {}
	s.Policy.Decide(actions)
}

func TestTheSlowestDecisionCountsWorkAndNotWaiting(t *testing.T) {
	const long = 60 * time.Millisecond
	slowest := func(stall func()) time.Duration {
		job := must(NewJob(relay.Game, nil, must(catalog.ParsePolicy(relay, "greedy", catalog.Among(nil)))))
		stalled := *job.Policies[0]
		stalled.New = func(input any) envs.Policy { return &stalling{job.Policies[0].New(input), stall} }
		played := must(Runner{Timed: true}.Play(t.Context(), Job{job.Setup, []*envs.RolePolicy{&stalled, job.Policies[1]}, []uint64{1}}))
		return time.Duration(played[0][0].Slowest * float64(time.Second))
	}
	waiting := slowest(func() { time.Sleep(long) })
	working := slowest(func() {
		start := threadTime()
		for now := start; now-start < long; {
			now = threadTime()
		}
	})
	if waiting > long/2 || working < long/2 {
		t.Errorf("waiting counts as %v, and working as %v", waiting, working)
	}
}
