package builtin

import (
	"runtime"
	"testing"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/internal/heap"
)

// The server's limits rest on these estimates.
func TestGamesAndPoliciesStateTheirMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("the experts plan for minutes under an emulator")
	}
	const count, ticks, slack = 4, 30, 8 << 10
	for game, settings := range map[string][]envs.Params{
		"pipers":     {nil, {"field": 250, "rats": 600, "pipers": 9}},
		"chemotaxis": {nil, {"size": 60, "goal": 20}},
		"rescue":     {{"map": "town"}, {"map": "city", "civilians": 120}},
	} {
		entry := must(Catalog.Find(game))
		for _, params := range settings {
			for _, policy := range catalog.PolicyNames(entry) {
				setup := must(entry.Game.Configure(params))
				policies := must(must(catalog.ParsePolicy(entry, policy, catalog.Among(nil))).ForRoles(setup))
				play := func(seed uint64) *vector.Match {
					m := vector.NewMatch(setup, policies)
					for m.Reset(seed); m.Ticks() < ticks && !m.Tick(); {
					}
					return m
				}
				matches := []*vector.Match{play(0)} // makes what all matches share
				before := heap.Live()
				for seed := range uint64(count) {
					matches = append(matches, play(seed))
				}
				used, stated := (heap.Live()-before)/count, setup.Spec.EnvBytes+envs.PolicyBytes(policies)
				runtime.KeepAlive(matches)
				if used > 2*stated+slack {
					t.Errorf("%s %v with %s takes %d bytes, but states %d", game, params, policy, used, stated)
				}
			}
		}
	}
}

func TestTheGraphViewStatesTheMemoryThatItsEnvsShare(t *testing.T) {
	game := must(Catalog.Find("rescue")).Game
	compact := must(game.Configure(nil))
	for _, rows := range []int{128, 1024} {
		setup := must(game.Configure(envs.Params{"view": "graph", "place_rows": rows}))
		match := vector.NewMatch(setup, nil)
		before := heap.Live()
		match.View(setup.Views[0], 0)
		taken := heap.Live() - before
		runtime.KeepAlive(match)
		stated := vector.GridBytes(setup.Grid()) - vector.GridBytes(compact.Grid())
		if stated < taken*9/10 || stated > taken*3/2 {
			t.Errorf("with %d rows the view takes %d bytes, and states %d", rows, taken, stated)
		}
	}
}
