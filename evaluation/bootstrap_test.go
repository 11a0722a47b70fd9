package evaluation

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"hamelin/catalog"
)

// madeUpMethod gives the normalised score of an episode. Its runs are zero for a fixed policy.
type madeUpMethod struct {
	name  string
	runs  int
	score func(task, run, episode int) float64
}

// ofMatrix scores the same in every episode.
func ofMatrix(name string, byRun [][]float64) madeUpMethod {
	return madeUpMethod{name, len(byRun), func(task, run, _ int) float64 { return byRun[run][task] }}
}

func madeUpTasks(tasks, episodes int, methods ...madeUpMethod) (b Benchmark, played []*Comparison) {
	for task := range tasks {
		base := &catalog.Selection{Task: &catalog.Task{ID: fmt.Sprint("relay/t", task, "-v1")}}
		c := &Comparison{Tournament: Tournament{Game: relay.Game, Base: base, Configs: []Config{{}}, Episodes: episodes}}
		for _, m := range methods {
			for run := range max(m.runs, 1) {
				policy, result := Policy{Name: m.name}, Result{Policy: m.name}
				if m.runs > 0 {
					policy.Run = fmt.Sprint("seed-", run)
				}
				for e := range episodes {
					result.Episodes = append(result.Episodes, Episode{Normalised: new(m.score(task, run, e))})
				}
				c.Tournament.Policies, c.Results = append(c.Tournament.Policies, policy), append(c.Results, result)
			}
		}
		b, played = append(b, c.Tournament), append(played, c)
	}
	return b, played
}

func compareMethods(t *testing.T, tasks, episodes int, methods ...madeUpMethod) *BenchmarkResult {
	b, played := madeUpTasks(tasks, episodes, methods...)
	return must(b.Compare(t.Context(), played))
}

var (
	matrixA = [][]float64{{.31, .62, 0, .88, .45}, {.35, .51, 0, .93, .12}, {.27, .66, .05, .79, .48}, {.40, .58, 0, .90, .52}, {.22, .70, .11, .85, .41}}
	matrixB = [][]float64{{.33, .40, 0, .81, .30}, {.25, .55, 0, .86, .44}, {.29, .47, .02, .70, .36}, {.19, .51, 0, .91, .27}}
)

// The wanted figures were recorded from rliable 1.2.0. Its intervals are random, so they agree only closely.
func TestFiguresAgreeWithRliable(t *testing.T) {
	r := compareMethods(t, 5, 8, ofMatrix("b", matrixB), ofMatrix("a", matrixA))
	a, b := r.Ranking[0], r.Ranking[1]
	for name, c := range map[string]struct {
		got                      Aggregate
		value, low, high, within float64
	}{
		"IQM of a":    {a.IQM, 0.44461538461538463, 0.3862, 0.4854, 0.005},
		"IQM of b":    {b.IQM, 0.362, 0.326, 0.397, 0.005},
		"mean of a":   {a.Mean, 0.4444, 0.4112, 0.4736, 0.005},
		"improvement": {r.Overall[0].Improvement, 0.73, 0.58, 0.87, 0.016},
		"above 0":     {a.Profile[0].Aggregate, 0.88, 0.8, 0.96, 1e-9},
		"above 0.3":   {a.Profile[30].Aggregate, 0.68, 0.56, 0.76, 0.041}, // 2.55% of all samples lie one step higher
		"above 0.5":   {a.Profile[50].Aggregate, 0.44, 0.4, 0.52, 1e-9},
	} {
		if math.Abs(c.got.Value-c.value) > 1e-12 || max(math.Abs(c.got.Rliable[0]-c.low), math.Abs(c.got.Rliable[1]-c.high)) > c.within {
			t.Errorf("%s is %v in %v; want %v in [%v %v]", name, c.got.Value, c.got.Rliable, c.value, c.low, c.high)
		}
	}
}

func TestAMethodsIntervalsRepeatWhateverItsRivals(t *testing.T) {
	alone := compareMethods(t, 5, 8, ofMatrix("a", matrixA))
	among := compareMethods(t, 5, 8, ofMatrix("b", matrixB), ofMatrix("a", matrixA))
	if !reflect.DeepEqual(alone.Ranking[0], among.Ranking[0]) {
		t.Errorf("alone it has %v, and among others %v", alone.Ranking[0].IQM.CI95, among.Ranking[0].IQM.CI95)
	}
}

func TestOneRunHasNoIntervalAndCannotWin(t *testing.T) {
	poor := madeUpMethod{"poor", 0, func(_, _, e int) float64 { return float64(e%2) / 10 }}
	r := compareMethods(t, 5, 100, poor, ofMatrix("once", matrixA[:1]))
	once, pair := r.Ranking[0], r.Overall[0]
	if once.IQM.CI95 != nil || once.IQM.Rliable != nil || r.ByTask[1].CI95 != nil || pair.Improvement.CI95 != nil || r.Winner != "" {
		t.Errorf("one run has %+v and %+v, and the winner is %q", once.IQM, pair, r.Winner)
	}
	if fixed := r.Ranking[1]; fixed.IQM.CI95 == nil || fixed.Covers != "episodes only" || once.Covers != "none: 1 run" {
		t.Errorf("the intervals cover %q and %q", fixed.Covers, once.Covers)
	}
	if r := compareMethods(t, 5, 100, poor, ofMatrix("often", matrixA)); r.Winner != "often" {
		t.Errorf("with five runs, the winner is %q", r.Winner)
	}
}

func TestFewRunsThatAllAgreeAreNotCertain(t *testing.T) {
	r := compareMethods(t, 1, 100, ofMatrix("a", [][]float64{{.8}, {.81}, {.82}}), ofMatrix("b", [][]float64{{.1}, {.11}, {.12}}))
	if p := r.Overall[0].Improvement; p.Value != 1 || p.Rliable[0] != 1 || math.Abs(p.CI95[0]-math.Cbrt(0.025)) > 1e-9 {
		t.Errorf("the probability of improvement is %v in %v", p.Value, p.CI95)
	}
}

func TestFewEpisodesLeaveTheImprovementInDoubtToo(t *testing.T) {
	always := func(name string, score float64) madeUpMethod {
		return madeUpMethod{name, 0, func(_, _, _ int) float64 { return score }}
	}
	for episodes, sure := range map[int]bool{10: false, 100: true} {
		if p := compareMethods(t, 1, episodes, always("a", 0.25), always("b", 0)).Overall[0]; p.Significant != sure || (p.Improvement.CI95[0] == 1) != sure {
			t.Errorf("%d episodes give the lead %v, and the improvement %v", episodes, p.Difference.CI95, p.Improvement.CI95)
		}
	}
}

func TestAScoreBelowIdleIsNotHidden(t *testing.T) {
	s := compareMethods(t, 2, 8, ofMatrix("harm", [][]float64{{-.5, .1}, {-.4, .2}})).Ranking[0]
	if s.Mean.Value >= 0 || s.Profile[0].Threshold >= -.5 || s.Profile[0].Value != 1 {
		t.Errorf("the mean is %v, and the profile starts at %+v", s.Mean.Value, s.Profile[0])
	}
}

// Each task has its own level. A run and an episode each add normal luck, and all methods share most of an episode's.
func TestIntervalsOverRunsCoverTheTruth(t *testing.T) {
	trials, shapes := 40, [][2]int{{1, 3}, {4, 3}}
	if *thorough {
		trials, shapes = 500, [][2]int{{1, 2}, {1, 3}, {1, 10}, {4, 3}, {12, 2}, {12, 3}, {12, 5}, {12, 10}}
	}
	const episodes, runLuck, episodeLuck, lead = 100, 0.05, 0.1, 0.02
	random := rand.New(rand.NewPCG(1, 2))
	normals := func(n int, deviation float64) (values []float64) {
		for range n {
			values = append(values, deviation*random.NormFloat64())
		}
		return values
	}
	for _, shape := range shapes {
		tasks, runs := shape[0], shape[1]
		var covered [4]float64
		for range trials {
			shared := normals(tasks*episodes, episodeLuck)
			draw := func(name string, centre float64) *method {
				luck := normals(tasks*runs, runLuck)
				_, played := madeUpTasks(tasks, episodes, madeUpMethod{name, runs, func(task, run, e int) float64 {
					level := centre + 0.4*((float64(task)+0.5)/float64(tasks)-0.5) // symmetric, so the true IQM is the centre
					return level + luck[task*runs+run] + shared[task*episodes+e] + episodeLuck/2*random.NormFloat64()
				}})
				return newMethod(name, played...)
			}
			a, b := draw("a", 0.5+lead), draw("b", 0.5)
			iqm, improvement := a.average(scoreMatrix.iqm), (1+math.Erf(lead/(2*runLuck)))/2
			for i, c := range []struct {
				interval *Interval
				truth    float64
			}{{iqm.CI95, 0.5 + lead}, {a.lead(b).CI95, lead}, {a.improvement(b).CI95, improvement}, {iqm.Rliable, 0.5 + lead}} {
				if c.interval[0] <= c.truth && c.truth <= c.interval[1] {
					covered[i] += 1 / float64(trials)
				}
			}
		}
		t.Logf("%d tasks, %d runs: IQM, lead, improvement and rliable's IQM cover %.3f", tasks, runs, covered)
		if min(covered[0], covered[1], covered[2]) < 0.92 {
			t.Errorf("with %d tasks and %d runs, the intervals cover only %.3f", tasks, runs, covered[:3])
		}
	}
}
