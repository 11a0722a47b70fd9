package builtin

import (
	"testing"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/rescue/rescuetest"
	"hamelin/envs/vector"
)

// expertScores returns the expert's mean score without messages, playing directly and by its
// advice in the graph view.
func expertScores(t testing.TB, params envs.Params, seeds int) (direct, advised float64) {
	expert := must(catalog.ParsePolicy(rescueEntry, "expert", nil))
	setup := must(must(rescueEntry.Game.Configure(params)).With(envs.Params{"view": "graph", "messages": false}))
	match := vector.NewMatch(setup, must(expert.ForRoles(setup)))
	for seed := range uint64(seeds) {
		direct += match.Play(seed).Score
		d := envtest.Drive(t, setup, vector.Config{Envs: 1, Packed: true}, seed)
		for len(d.Frame.Episodes) == 0 {
			d.SizeActions()
			must(0, d.Advise(expert, d.Actions))
			must(0, d.Step(d.Actions, d.Frame))
		}
		advised += d.Frame.Episodes[0].Score
	}
	return direct / float64(seeds), advised / float64(seeds)
}

func TestTheRescueExpertKeepsItsScoreInTheGraphView(t *testing.T) {
	for _, name := range []string{"town", "city"} {
		if direct, advised := expertScores(t, envs.Params{"map": name, "map_seed": 1}, 6); advised < 0.9*direct {
			t.Errorf("%s: the expert scores %.1f, but %.1f through the view", name, direct, advised)
		}
	}
}

// BenchmarkRescueExpertInTheGraphView reports scores, with a seed for each iteration.
func BenchmarkRescueExpertInTheGraphView(b *testing.B) {
	for _, name := range []string{"town", "city", "Kobe", "VC", "Foligno", "sakae"} {
		b.Run(name, func(b *testing.B) {
			params := envs.Params{"map": name}
			if name != "town" && name != "city" {
				params["map"] = rescuetest.Source(b, name)
			}
			direct, advised := expertScores(b, params, b.N)
			b.ReportMetric(direct, "V")
			b.ReportMetric(advised, "V-in-view")
		})
	}
}
