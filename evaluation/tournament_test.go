package evaluation

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"weak"

	"hamelin/agents"
	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

var relay = catalog.Entry{Game: envtest.Relay, Policies: envtest.RelayPolicies,
	ClassTable: "goal\tlimit\tbest\tbound\n3\t30\t6\t3\n4\t30\t4\t4\n5\t30\t3\t2\n5\t2\t1\t1\n"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gridOf(episodes int, args ...string) Tournament {
	t := Tournament{Game: relay.Game, Episodes: episodes}
	for _, params := range must(catalog.ParseGrid(relay.Game, args)) {
		t.Configs = append(t.Configs, Config{Params: params})
	}
	return t
}

func run(ctx context.Context, t Tournament, threads int, onEpisode func(), specs ...string) (*Comparison, error) {
	var policies []envs.JointPolicy
	for i, spec := range specs {
		t.Policies = append(t.Policies, Policy{Name: spec, Spec: spec})
		policies = append(policies, must(t.Policies[i].Load(relay, catalog.Among(nil))))
	}
	return t.Run(ctx, Runner{Threads: threads, OnEpisode: onEpisode}, policies...)
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("the error is %v, want one with %q", err, part)
	}
}

func TestEverySeedIsPlayedToTheEndAndReplays(t *testing.T) {
	var told atomic.Int64
	tournament := gridOf(25, "goal=3,12", "limit=14")
	for _, threads := range []int{1, 4} {
		told.Store(0)
		report := must(run(t.Context(), tournament, threads, func() { told.Add(1) }, "random", "runner=idle", "greedy"))
		if told.Load() != 150 || len(report.Results) != 6 || len(report.Pairs) != 6 {
			t.Fatalf("%d episodes, %d results and %d pairs", told.Load(), len(report.Results), len(report.Pairs))
		}
		for _, result := range report.Results {
			setup := must(relay.Game.Configure(result.Params))
			byRole := must(must(catalog.ParsePolicy(relay, result.Policy, catalog.Among(nil))).ForRoles(setup))
			for i, e := range result.Episodes {
				match := vector.NewMatch(setup, byRole)
				o := match.Play(e.Seed)
				if e != (Episode{vector.EvaluationSeed(0, uint64(i)), o.Score, o.Terminated, o.Progress, o.Bound, o.Clock, match.Decisions, e.Thinking, e.Slowest, nil}) {
					t.Fatalf("%s reported %+v, but the seed gives %+v", result.Policy, e, o)
				}
			}
		}
		if stuck := report.Results[1]; stuck.Mean != 14 || stuck.FinishRate != 0 || stuck.Thinking <= 0 {
			t.Errorf("unfinished games must score the limit: %+v", stuck.Summary)
		}
	}
}

func TestAnInterruptedTournamentKeepsItsGames(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	games := 0
	c, err := run(ctx, gridOf(16, "goal=3,4,5"), 1, func() {
		games++
		if games == 32+23 {
			cancel()
		}
	}, "random", "greedy")
	if !errors.Is(err, context.Canceled) || !c.Partial || len(c.Results) != 4 || c.Ranking[0].Games != 16 {
		t.Fatalf("the error is %v, with %+v", err, c)
	}
	whole, a, b, pair := c.Results[0], c.Results[2], c.Results[3], c.Pairs[1]
	if len(a.Episodes) != 12 || len(b.Episodes) != 11 || pair.Wins+pair.Ties+pair.Losses != 11 {
		t.Errorf("the policies have %d and %d games, and the pair is %+v", len(a.Episodes), len(b.Episodes), pair)
	}
	if whole.CI95 == nil || a.CI95 != nil || pair.CI95 != nil {
		t.Error("only a whole series has intervals")
	}
}

func TestAGridHoldsFewConfigurationsAtOnce(t *testing.T) {
	var opened []weak.Pointer[envs.Setup]
	held := 0
	counting := envs.JointPolicy{ForRole: func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		if role == 0 {
			runtime.GC()
			opened = slices.DeleteFunc(opened, func(s weak.Pointer[envs.Setup]) bool { return s.Value() == nil })
			held, opened = max(held, len(opened)), append(opened, weak.Make(setup))
		}
		return agents.Idle(setup, role)
	}}
	tournament := gridOf(1, "goal=1,2,3,4,5,6,7,8,9,10")
	tournament.Policies = []Policy{{Name: "counting"}}
	must(tournament.Run(t.Context(), Runner{Threads: 1}, counting))
	if held > 2 {
		t.Errorf("%d configurations were open at once", held)
	}
}

func TestCancellingStopsAnEpisodeThatIsUnderWay(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	decisions := 0
	setup := must(relay.Game.Configure(envs.Params{"limit": 1e6}))
	_, err := Runner{Threads: 1}.Play(ctx, Job{setup, scripted(setup, func() {
		decisions++
		if decisions == 10 {
			cancel()
		}
	}), Seeds(0, 5)})
	if !errors.Is(err, context.Canceled) || decisions != 10 {
		t.Errorf("after %d decisions the error is %v", decisions, err)
	}
}

func TestATimeBudgetGivesTheFirstSeeds(t *testing.T) {
	setup, seeds := must(relay.Game.Configure(nil)), Seeds(0, 5000)
	episodes := must(Runner{TimeBudget: 1}.Play(t.Context(), Job{setup, scripted(setup, func() {}), seeds}))[0]
	if len(episodes) == 0 || len(episodes) > runtime.GOMAXPROCS(0) {
		t.Fatalf("%d episodes were played in no time", len(episodes))
	}
	for i, e := range episodes {
		if e.Seed != seeds[i] || e.Clock != 30 {
			t.Errorf("episode %d is %+v", i, e)
		}
	}
}

func TestAPanicNamesItsSeed(t *testing.T) {
	setup := must(relay.Game.Configure(nil))
	_, err := Runner{}.Play(t.Context(), Job{setup, scripted(setup, func() { panic("lost") }), []uint64{42}})
	wantError(t, err, "seed 42: lost")
}

// scripted idles, and calls a function at each decision.
func scripted(setup *envs.Setup, decide func()) []*envs.RolePolicy {
	byRole := must(envs.JointPolicy{ForRole: agents.Idle}.ForRoles(setup))
	for _, policy := range byRole {
		idle := policy.New
		policy.New = func(env any) envs.Policy { return hooked{idle(env), decide} }
	}
	return byRole
}

type hooked struct {
	envs.Policy
	decide func()
}

func (h hooked) Decide(actions []float64) {
	h.decide()
	h.Policy.Decide(actions)
}

func TestBadTournamentsAreRefusedBeforeAnyGame(t *testing.T) {
	played := func() { t.Error("a game was played") }
	refusal := func(tournament Tournament, threads int, specs ...string) error {
		_, err := run(t.Context(), tournament, threads, played, specs...)
		return err
	}
	wantError(t, refusal(gridOf(0), 0, "idle"), "episodes is 0")
	wantError(t, refusal(gridOf(MaxGames, "goal=1,2"), 0, "idle"), "the limit is 10000000")
	wantError(t, refusal(gridOf(1), 0), "there are 0 policies")
	wantError(t, refusal(gridOf(1), -1, "idle"), "threads is -1")
	wantError(t, refusal(gridOf(1), 0, "idle", "cook=idle"), `unknown role "cook"`)
}

func TestReportRefusesEpisodesThatWouldBiasIt(t *testing.T) {
	tournament := gridOf(3)
	tournament.Policies = []Policy{{Name: "mine"}}
	refusal := func(played ...[]Episode) error {
		_, err := tournament.Compare(t.Context(), seriesOf(played...))
		return err
	}
	shuffled := scored(1, 2, 3)
	slices.Reverse(shuffled)
	wantError(t, refusal(), "0 series")
	wantError(t, refusal(scored(1, 2, 3, 4)), "3 seeds in order")
	wantError(t, refusal(shuffled), "3 seeds in order")
	wantError(t, refusal(scored(1, 2, math.NaN())), "not a finite number")
}

func TestClassSuiteComparesWithTheTable(t *testing.T) {
	report := must(run(t.Context(), must(ClassSuite(relay, Selection{})), 0, nil, "greedy"))
	var means []float64
	for _, result := range report.Results {
		means = append(means, result.Mean)
	}
	if !slices.Equal(means, []float64{3, 4, 5, 2}) {
		t.Fatalf("means are %v", means)
	}
	class := report.Ranking[0].Class
	if class.Tally != (Tally{1, 1, 2}) || class.RowsFinished != 3 || report.Ranking[0].Finished != 750 ||
		!near(class.OverBest.Value, math.Pow(3.0/6*5/3*2, 0.25)) || !near(class.OverBound.Value, math.Pow(5.0/2*2, 0.25)) {
		t.Errorf("the standing is %+v with %+v", report.Ranking[0], class)
	}
}

func TestSelectingRows(t *testing.T) {
	for _, c := range []struct {
		selection Selection
		want      any // the rows, or part of the error
	}{
		{Selection{Rows: "4, 1-3/2"}, []int{1, 3, 4}},
		{Selection{Args: []string{"goal=5,3", "limit=30"}}, []int{1, 3}},
		{Selection{Args: []string{"goal=5", "slots=2"}, Rows: "1-3"}, []int{3}},
		{Selection{Args: []string{"goal=5,9"}}, "it has 3, 4, 5"},
		{Selection{Args: []string{"goal=5"}, Rows: "1"}, "no row"},
		{Selection{Args: []string{"slots=1,2"}}, "one value"},
		{Selection{Rows: "2-5"}, "from 1 to 4"},
		{Selection{Rows: "1-4/0"}, "from 1 to 4"},
	} {
		suite, err := ClassSuite(relay, c.selection)
		if part, fails := c.want.(string); fails {
			wantError(t, err, part)
			continue
		}
		var rows []int
		for _, config := range suite.Configs {
			rows = append(rows, config.Class.Row)
		}
		if !reflect.DeepEqual(rows, c.want) {
			t.Errorf("%+v gives rows %v and %v, want %v", c.selection, rows, err, c.want)
		}
	}
	if suite := must(ClassSuite(relay, Selection{Args: []string{"slots=2"}})); suite.Configs[3].Params["slots"] != 2 {
		t.Errorf("slots is not set in %v", suite.Configs[3].Params)
	}
}

func FuzzSelection(f *testing.F) {
	f.Add("1,2-4/2", "goal=3,5")
	f.Add("999999999-1", "slots=4")
	f.Fuzz(func(t *testing.T, rows, arg string) {
		suite, err := ClassSuite(relay, Selection{Rows: rows, Args: []string{arg}})
		if n := len(suite.Configs); err == nil && (n < 1 || n > 4) {
			t.Errorf("%d rows", n)
		}
	})
}
