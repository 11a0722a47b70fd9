package pipers

import (
	"maps"
	"testing"

	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
)

// advisedTicks is the expert's mean score when it plays through the entities view.
func advisedTicks(t testing.TB, params envs.Params, actions string, games int) float64 {
	params = maps.Clone(params)
	params["view"], params["actions"] = "entities", actions
	setup, err := testGame.Configure(params)
	must(t, err)
	d, sum := envtest.Drive(t, setup, vector.Config{Envs: games, Threads: 1, Packed: true, Autoreset: vector.Wait}, 0), 0.0
	for d.ActionRows(0) > 0 {
		d.SizeActions()
		must(t, d.Advise(envs.JointPolicy{Name: "expert", ForRole: Policies["expert"]}, d.Actions))
		must(t, d.Step(d.Actions, d.Frame))
		for _, e := range d.Frame.Episodes {
			sum += e.Score
		}
	}
	return sum / float64(games)
}

func TestTheExpertKeepsItsScoreThroughContinuousEntities(t *testing.T) {
	const games = 4
	for _, params := range []envs.Params{size(100, 50, 4), size(50, 20, 2, "strict")} {
		if direct, advised := meanTicks(t, params, "expert", games), advisedTicks(t, params, "continuous", games); advised > 1.01*direct {
			t.Errorf("%v: %.0f ticks through the view, and %.0f directly", params, advised, direct)
		}
	}
}

// BenchmarkExpertThroughEntities reports the default game's ticks, over 32 seeds.
func BenchmarkExpertThroughEntities(b *testing.B) {
	const games = 32
	params := size(100, 50, 4)
	for b.Loop() {
		b.ReportMetric(meanTicks(b, params, "expert", games), "direct")
		b.ReportMetric(advisedTicks(b, params, "continuous", games), "continuous")
		b.ReportMetric(advisedTicks(b, params, "discrete", games), "discrete")
	}
}
