package evaluation

import (
	"math"
	"math/rand/v2"
	"testing"

	"hamelin/envs"
	"hamelin/envs/envtest"
)

// scored gives finished episodes with these scores on the first evaluation seeds.
func scored(scores ...float64) []Episode {
	episodes := make([]Episode, len(scores))
	for i, seed := range Seeds(0, len(scores)) {
		episodes[i] = Episode{Seed: seed, Score: scores[i], Finished: true, Clock: 1}
	}
	return episodes
}

// reportOf reports on made-up episodes of the policies a, b and so on.
func reportOf(t *testing.T, scoring envs.Scoring, policies int, played ...[]Episode) *Report {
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
	report, err := tournament.Report(t.Context(), played)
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
		{[]float64{1, 2, 3, 10, 100}, (0.75*2 + 3 + 0.75*10) / 2.5},
	} {
		if got := interquartileMean(c.scores); !near(got, c.want) {
			t.Errorf("IQM of %v is %v, want %v", c.scores, got, c.want)
		}
	}
}

func TestIntervalsCoverTheTrueMean(t *testing.T) {
	const trials = 600
	draw := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{8, 40} {
		covered := 0
		for range trials {
			scores := make([]float64, n)
			for i := range scores {
				scores[i] = 100 + 10*draw.NormFloat64()
			}
			if s, _ := summarize(scored(scores...)); s.CI95[0] <= 100 && 100 <= s.CI95[1] {
				covered++
			}
		}
		if share := float64(covered) / trials; share < 0.92 || share > 0.98 {
			t.Errorf("with %d episodes the interval covers the mean in %.3f of trials", n, share)
		}
	}
}

func TestALongListGetsTheNormalInterval(t *testing.T) {
	const n = 4 * mostDraws
	scores := make([]float64, n)
	for i := range scores {
		scores[i] = float64(i % 2 * 2) // deviation 1
	}
	s, _ := summarize(scored(scores...))
	if width, want := s.CI95[1]-s.CI95[0], 2*1.96/math.Sqrt(n); math.Abs(width/want-1) > 0.08 {
		t.Errorf("the interval is %v wide, want about %v", width, want)
	}
}

func TestPairingRemovesTheLuckOfTheSeeds(t *testing.T) {
	r := reportOf(t, envs.Scoring{}, 2, scored(10, 500, 90, 3000), scored(9, 499, 89, 2999))
	if ci := r.Results[0].CI95; ci[1]-ci[0] < 1000 {
		t.Errorf("the mean's interval is %v", ci)
	}
	pair := r.Pairs[0]
	if pair.Policy != "b" || pair.Against != "a" || pair.Difference != -1 || !near(pair.CI95[0], -1) || !near(pair.CI95[1], -1) || pair.Tally != (Tally{Wins: 4}) {
		t.Errorf("pair is %+v", pair)
	}
}

func TestWinsFollowTheScoreAndThenTheTieBreak(t *testing.T) {
	a, b := scored(5, 5, 5, 5, 5), scored(4, 4, 6, 5, 5)
	a[0].Progress, b[3].Progress = 9, 1
	if got := reportOf(t, envs.Scoring{}, 2, a, b).Pairs[0].Tally; got != (Tally{3, 1, 1}) {
		t.Errorf("lower is better: %+v", got)
	}
	if got := reportOf(t, envs.Scoring{HigherIsBetter: true}, 2, a, b).Pairs[0].Tally; got != (Tally{2, 1, 2}) {
		t.Errorf("higher is better: %+v", got)
	}
}

func TestRankingIsByGeometricMean(t *testing.T) {
	// The arithmetic mean would put a last.
	r := reportOf(t, envs.Scoring{}, 3, scored(1), scored(16), scored(16), scored(400), scored(100), scored(100))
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

func TestZeroAndNegativeScoresGiveEveryOutput(t *testing.T) {
	for _, low := range []float64{0, -5} {
		r := reportOf(t, envs.Scoring{HigherIsBetter: true}, 2, scored(low, low), scored(1, 2), scored(low, 0), scored(0, 0))
		if r.Ranking[0].Policy != "b" && low < 0 || (r.Ranking[0].GeometricMean == nil) != (low < 0) {
			t.Errorf("with a score of %v the leader is %+v", low, r.Ranking[0])
		}
		for format, text := range outputs(t, r) {
			if found := notANumber.FindString(text); found != "" {
				t.Errorf("with a score of %v the %s holds %s", low, format, found)
			}
		}
	}
}
