package evaluation

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
)

var thorough = flag.Bool("thorough", false, "simulate the intervals' coverage on the default games, which takes minutes")

// A population is a large tournament. Its figures stand for the true ones, and
// small tournaments are drawn from its seeds.
type population struct {
	game, params, policies string
	episodes               int
}

func TestIntervalsCoverTheTruth(t *testing.T) {
	trials, populations := 300, []population{
		{"chemotaxis", "", "greedy learned", 1500},
		{"chemotaxis", "size=10 budget=20", "greedy expert", 1000},
		{"pipers", "field=60 rats=20 pipers=1,2 limit=20000", "greedy learned:likeliest", 300},
		{"rescue", "map=town limit=100", "greedy expert", 100},
	}
	if *thorough {
		trials, populations = 1000, []population{
			{"chemotaxis", "", "greedy learned expert controller=learned agent=learned", 10_000},
			{"chemotaxis", "", "idle random greedy", 1500},
			{"chemotaxis", "size=10,30 budget=20,100", "greedy expert", 1500},
			{"pipers", "", "greedy learned learned:likeliest", 5000},
			{"pipers", "", "random greedy expert", 500},
			{"rescue", "", "idle random greedy learned expert centre=idle", 500},
			{"rescue", "map=town map_seed=1,2,3", "greedy fire=expert", 500},
		}
	}
	for _, p := range populations {
		t.Run(p.game+" "+p.params, func(t *testing.T) {
			whole, all := p.play(t)
			checkCoverage(t, whole, all, trials)
		})
	}
}

func checkCoverage(t *testing.T, whole *Comparison, all []Series, trials int) {
	truth, draw := estimates(whole), rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{8, 30, 100} {
		small := whole.Tournament
		small.Episodes = n
		given, missed := map[string]int{}, map[string]int{}
		for range trials {
			for name, e := range estimates(must(small.Compare(t.Context(), resample(all, n, draw)))) {
				if e.CI95 != nil {
					want := truth[name].Value
					given[name]++
					if want < e.CI95[0]-1e-9 || want > e.CI95[1]+1e-9 {
						missed[name]++
					}
				}
			}
		}
		worst, lowest := "", 1.0
		for _, name := range slices.Sorted(maps.Keys(truth)) {
			// A figure that few trials give an interval is judged over all the trials.
			coverage := 1 - float64(missed[name])/float64(given[name])
			if given[name] < trials/2 {
				coverage = 1 - float64(missed[name])/float64(trials)
			}
			if coverage < lowest {
				worst, lowest = name, coverage
			}
			if n == DefaultEpisodes && given[name] < trials && !strings.Contains(name, "if finished") {
				t.Errorf("%s has an interval in only %d of %d trials", name, given[name], trials)
			}
		}
		t.Logf("at %d episodes, the lowest coverage of %d figures is %.3f, of %s", n, len(truth), lowest, worst)
		if lowest < 0.9 {
			t.Fail()
		}
	}
}

func (p population) play(t *testing.T) (*Comparison, []Series) {
	entry := must(builtin.Catalog.Find(p.game))
	tournament := Tournament{Game: entry.Game, Episodes: p.episodes, Seed: 1000}
	for _, params := range must(catalog.ParseGrid(entry.Game, strings.Fields(p.params))) {
		tournament.Configs = append(tournament.Configs, Config{Params: params})
	}
	var policies []envs.JointPolicy
	for spec := range strings.FieldsSeq(p.policies) {
		tournament.Policies = append(tournament.Policies, Policy{Name: spec})
		policies = append(policies, must(Policy{Spec: spec}.Load(entry, catalog.Among(nil))))
	}
	whole, all := must(tournament.Run(t.Context(), Runner{}, policies...)), must(tournament.plan(t.Context(), policies))
	for i := range all {
		all[i].Episodes = whole.Results[i].Episodes
	}
	return whole, all
}

// resample draws the same n seeds' episodes from every series.
func resample(all []Series, n int, draw *rand.Rand) []Series {
	drawn := slices.Clone(all)
	for i := range drawn {
		drawn[i].Episodes = make([]Episode, n)
	}
	for at, seed := range Seeds(1000, n) {
		from := draw.IntN(len(all[0].Episodes))
		for i := range drawn {
			drawn[i].Episodes[at] = all[i].Episodes[from]
			drawn[i].Episodes[at].Seed = seed
		}
	}
	return drawn
}

// estimates names every figure of a comparison that can have an interval.
func estimates(c *Comparison) map[string]Estimate {
	found := map[string]Estimate{}
	add := func(owner string, figures map[string]*Estimate) {
		for name, e := range figures {
			if e != nil {
				found[owner+" "+name] = *e
			}
		}
	}
	for i, g := range c.Groups {
		for _, x := range g.Results {
			add(fmt.Sprint(i, " ", x.Policy), map[string]*Estimate{"mean": {x.Mean, x.CI95},
				"finish rate": {x.FinishRate, x.FinishRateCI95}, "if finished": x.FinishedMean, "efficiency": x.Efficiency})
		}
		for _, p := range g.Pairs {
			add(fmt.Sprint(i, " ", p.Policy, " - ", p.Against), map[string]*Estimate{"mean": {p.Mean, p.CI95},
				"if finished": p.FinishedMean, "efficiency": p.Efficiency})
		}
	}
	for _, s := range c.Ranking {
		add(s.Policy, map[string]*Estimate{"geometric mean": s.GeometricMean, "efficiency": s.Efficiency})
	}
	for _, p := range c.Overall {
		add(p.Policy+" - "+p.Against, map[string]*Estimate{"overall": &p.Difference})
	}
	return found
}
