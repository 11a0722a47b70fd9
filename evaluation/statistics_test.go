package evaluation

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"hamelin/envs"
	"hamelin/envs/envtest"
)

// scored gives finished episodes with these scores on the first evaluation seeds.
func scored(scores ...float64) []Episode {
	episodes := make([]Episode, len(scores))
	for i, seed := range Seeds(0, len(scores)) {
		episodes[i] = Episode{Seed: seed, Score: scores[i], Finished: true, Bound: 1, Clock: int(scores[i])}
	}
	return episodes
}

func seriesOf(played ...[]Episode) (all []Series) {
	for _, episodes := range played {
		all = append(all, Series{Episodes: episodes, Limit: 10_000})
	}
	return all
}

// compare takes made-up episodes of the policies a, b and so on.
func compare(t *testing.T, scoring envs.Scoring, policies int, played ...[]Episode) *Comparison {
	t.Helper()
	game := *envtest.Relay
	game.Scoring = scoring
	tournament := Tournament{Game: &game, Episodes: len(played[0])}
	for i := range policies {
		tournament.Policies = append(tournament.Policies, Policy{Name: string(rune('a' + i))})
	}
	for i := range len(played) / policies {
		tournament.Configs = append(tournament.Configs, Config{Params: envs.Params{"goal": i + 1}})
	}
	report, err := tournament.Compare(t.Context(), seriesOf(played...))
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestInterquartileMean(t *testing.T) {
	for _, c := range []struct {
		scores []float64
		want   float64
	}{
		{[]float64{7}, 7},
		{[]float64{1000, 2, 4, -50}, 3},
		{[]float64{1, 2, 3, 10, 100}, 5},
		{[]float64{1, 2, 9}, 4},
		{[]float64{0, 1, 2, 3, 4, 15, 99}, 5},
	} {
		if got := interquartileMean(c.scores); !near(got, c.want) {
			t.Errorf("IQM of %v is %v, want %v", c.scores, got, c.want)
		}
	}
}

func TestTheFinishRateHasTheExactInterval(t *testing.T) {
	for k, want := range map[int]Interval{0: {0, 0.036217}, 98: {0.929616, 0.997569}, 100: {0.963783, 1}} {
		if got := shareInterval(k, 100); math.Abs(got[0]-want[0])+math.Abs(got[1]-want[1]) > 2e-6 {
			t.Errorf("%d of 100 gives %v, want %v", k, got, want)
		}
	}
}

func TestTheIntervalAgreesWithResampling(t *testing.T) {
	values, draw := []float64{60, 64, 67, 67, 70, 75, 81, 90, 140, 150}, rand.New(rand.NewPCG(1, 1))
	got := sample{values, 50, 2000}.estimate().CI95
	for end, extreme := range []float64{50, 2000} {
		means := make([]float64, 40_000)
		for i := range means {
			weights := 0.0
			for _, value := range append(values, extreme) {
				weight := draw.ExpFloat64()
				means[i], weights = means[i]+weight*value, weights+weight
			}
			means[i] /= weights
		}
		slices.Sort(means)
		if want := means[1000+38_000*end]; math.Abs(got[end]/want-1) > 0.03 {
			t.Errorf("the interval is %v, but resampling puts an end at %v", got, want)
		}
	}
}

func TestTooFewOrEqualScoresGiveNoInterval(t *testing.T) {
	for _, scores := range [][]float64{{5}, {1, 2, 3, 4, 5, 6, 7}, {5, 5, 5, 5, 5, 5, 5, 5, 6}} {
		if ci := compare(t, envs.Scoring{HigherIsBetter: true}, 1, scored(scores...)).Results[0].CI95; ci != nil {
			t.Errorf("%v has the interval %v", scores, ci)
		}
	}
}

func TestARaceLeadsWithFiguresThatTheLimitDoesNotSwamp(t *testing.T) {
	episodes := scored(2, 2, 4, 10_000)
	episodes[3].Finished = false
	c := compare(t, envs.Scoring{}, 2, episodes, scored(1, 1, 1, 1))
	if x := c.Results[0]; x.Mean != 2502 || !near(x.FinishedMean.Value, 8.0/3) || x.Efficiency.Value != 1.25/4 {
		t.Errorf("the result is %+v with %v and %v", x.Summary, x.FinishedMean, x.Efficiency)
	}
	if p := c.Pairs[0]; !near(p.FinishedMean.Value, -5.0/3) || p.Efficiency.Value != 1-1.25/4 || p.Significant || c.Winner != "" {
		t.Errorf("the pair is %+v with %v and %v", p, p.FinishedMean, p.Efficiency)
	}
}

func TestPairingRemovesTheLuckOfTheSeeds(t *testing.T) {
	c := compare(t, envs.Scoring{HigherIsBetter: true}, 2,
		scored(10, 500, 90, 3000, 70, 800, 20, 400), scored(21, 512, 103, 3014, 85, 816, 37, 418))
	if ci := c.Results[0].CI95; ci[1]-ci[0] < 1000 {
		t.Errorf("the mean's interval is %v", ci)
	}
	pair := c.Pairs[0]
	if pair.Policy != "b" || pair.Against != "a" || pair.Mean != 14.5 || pair.CI95[0] < 11 || pair.CI95[1] > 18 || !pair.Significant || c.Winner != "b" {
		t.Errorf("the pair is %+v with %v", pair, pair.CI95)
	}
}

func TestADecisionPastTheLimitIsMarked(t *testing.T) {
	quick, slow := scored(1, 2), scored(1, 2)
	quick[0].Slowest, slow[1].Slowest = 0.9, 1.1
	results := compare(t, envs.Scoring{DecisionLimit: time.Second}, 2, quick, slow).Results
	if results[0].TooSlow || !results[1].TooSlow || results[1].SlowestDecision != 1.1 {
		t.Errorf("the results are %+v", results)
	}
}

func TestWinsFollowTheScoreAndThenTheTieBreak(t *testing.T) {
	a, b := scored(5, 5, 5, 5, 5), scored(4, 4, 6, 5, 5)
	a[0].Progress, b[3].Progress = 9, 1
	if got := compare(t, envs.Scoring{}, 2, a, b).Pairs[0].Tally; got != (Tally{3, 1, 1}) {
		t.Errorf("lower is better: %+v", got)
	}
	if got := compare(t, envs.Scoring{HigherIsBetter: true}, 2, a, b).Pairs[0].Tally; got != (Tally{2, 1, 2}) {
		t.Errorf("higher is better: %+v", got)
	}
}

func TestRankingIsByGeometricMean(t *testing.T) {
	// The arithmetic mean would put a last.
	r := compare(t, envs.Scoring{}, 3, scored(1), scored(16), scored(16), scored(400), scored(100), scored(100))
	for i, want := range []struct {
		policy    string
		rank, led int
		mean      float64
	}{{"a", 1, 1, 20}, {"b", 2, 1, 40}, {"c", 2, 1, 40}} {
		if s := r.Ranking[i]; s.Policy != want.policy || s.Rank != want.rank || s.Led != want.led || !near(s.GeometricMean.Value, want.mean) {
			t.Errorf("standing %d is %+v with %+v, want %+v", i, s, s.GeometricMean, want)
		}
	}
}

func TestANegativeScoreRanksByTheArithmeticMean(t *testing.T) {
	c := compare(t, envs.Scoring{HigherIsBetter: true}, 2, scored(-5, -5), scored(1, 2), scored(-5, 0), scored(0, 0))
	if c.Ranking[0].Policy != "b" || c.Ranking[0].GeometricMean != nil {
		t.Errorf("the leader is %+v", c.Ranking[0])
	}
}

func TestAnIntervalStaysWithinWhatIsPossible(t *testing.T) {
	nearlyPerfect := sample{values: []float64{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0.9}, low: 0, high: 1}
	if interval := nearlyPerfect.estimate().CI95; interval[1] > 1 {
		t.Errorf("a share has the interval %v", *interval)
	}
}
