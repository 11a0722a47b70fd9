package graph_test

import (
	"testing"
	"time"

	"hamelin/envs"
	"hamelin/envs/vector"
)

// BenchmarkObserve times each view on the same positions: whole games of the default city, played
// at random through the compact view. It counts reading an action too.
func BenchmarkObserve(b *testing.B) {
	for name, params := range map[string]envs.Params{
		"compact": {"view": "compact"}, "graph": {"view": "graph"}, "graph-without-memory": {"view": "graph", "memory": false},
	} {
		b.Run(name, func(b *testing.B) {
			setup := must(game.Configure(params))
			match := vector.NewMatch(setup, nil)
			match.Reset(1)
			timed, driving := newPlayer(match, setup.Views), newPlayer(match, must(setup.With(envs.Params{"view": "compact"})).Views)
			var spent time.Duration
			floats, agents := 0, 0
			for b.Loop() {
				start := time.Now()
				for role := range timed.views {
					obs, _ := timed.observe(role)
					floats, agents = floats+len(obs), agents+len(match.Env.Agents(role))
					timed.decode(role, timed.choices[role])
				}
				spent += time.Since(start)
				if driving.step() {
					match.Reset(match.Seed() + 1)
				}
			}
			b.ReportMetric(float64(spent)/float64(floats), "ns/float")
			b.ReportMetric(float64(spent)/float64(agents), "ns/agent")
		})
	}
}
