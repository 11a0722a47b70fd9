package builtin

import (
	"maps"

	"hamelin/catalog"
	"hamelin/envs"
)

// A task names every parameter that has a default, so that a new default cannot change it.
// Once released it is never edited: a change is a new task with the next version.

var pipersBase = envs.Params{
	"field": 100, "rats": 50, "pipers": 4, "strict": false, "wander": false, "remove": false, "shaping": 1,
	// With one hold for all, every piper acts on every step, as MAPPO and QMIX libraries expect.
	"view": "entities", "actions": "discrete", "hold": 10, "rat_rows": 50, "mate_rows": 3,
}

var pipersTasks = []catalog.Task{{
	ID: "pipers/solo-v1", Tests: "planning a long route alone", Steps: 30e6, Role: "piper",
	// A lone piper acts on every step anyway, so it may choose its holds.
	Params: with(pipersBase, envs.Params{"pipers": 1, "mate_rows": 1, "hold": nil, "limit": 6000}),
}, {
	ID: "pipers/sparse-v1", Tests: "sharing out a few distant rats", Steps: 30e6, Role: "piper",
	Params: with(pipersBase, envs.Params{"field": 200, "rats": 20, "rat_rows": 20, "limit": 6000}),
}, {
	ID: "pipers/wander-v1", Tests: "herding rats that move at random", Steps: 30e6, Role: "piper",
	Params: with(pipersBase, envs.Params{"wander": true, "remove": true, "limit": 3500}),
}, {
	ID: "pipers/scale-v1", Tests: "playing a larger field with a larger team than in training", Steps: 60e6,
	Params: with(pipersBase, envs.Params{"mate_rows": 9}),
	Train:  envs.Params{"field": envs.List{100, 150, 200}, "pipers": envs.List{2, 4, 6}, "limit": 8000},
	Test:   envs.Params{"field": 400, "pipers": 10, "limit": 12_000},
}}

var chemotaxisBase = envs.Params{
	"map": "mix", "size": 20, "goal": 10, "period": 5, "limit": 250, "roster": "full", "shaping": 1,
	"view": "grid", "paths": true, "side": 20, "memory_bits": 8,
}

var trainingMaps, testMaps = envs.Params{"map_set": "train"}, envs.Params{"map_set": "test"}

var chemotaxisTasks = []catalog.Task{{
	ID: "chemotaxis/scarce-v1", Tests: "leading ten agents with ten drops", Steps: 30e6, Role: "controller",
	Params: with(chemotaxisBase, envs.Params{"budget": 10}),
	Train:  trainingMaps, Test: testMaps,
}, {
	ID: "chemotaxis/maze-v1", Tests: "signposting a long route with many turns", Steps: 30e6, Role: "controller",
	Params: with(chemotaxisBase, envs.Params{"map": "maze", "size": 31, "side": 31, "budget": 20, "limit": 350}),
	Train:  trainingMaps, Test: testMaps,
}, {
	ID: "chemotaxis/dense-v1", Tests: "keeping a crowd from jamming", Steps: 30e6, Role: "controller",
	Params: with(chemotaxisBase, envs.Params{"period": 1, "goal": 40, "budget": 30}),
	Train:  trainingMaps, Test: testMaps,
}, {
	ID: "chemotaxis/language-v1", Tests: "agreeing on what a drop means, and remembering it", Steps: 30e6,
	Params: with(chemotaxisBase, envs.Params{"map": "maze", "paths": false, "budget": 5}),
	Train:  trainingMaps, Test: testMaps,
}}

var rescueBase = envs.Params{
	"map": "city", "fires": 12, "blockades": 0.3, "brigades": 8, "police": 7, "ambulances": 7, "civilians": 79,
	"traffic": "jams", "fire_sight": 10, "tank": 15, "refill": 1, "messages": true, "hearing": 4, "centre_hearing": 16,
	"centres": true, "hear_by": "kind", "rounding": false, "strict_end": false, "limit": 300, "shaping": 1, "credit": 1,
	"view": "graph", "memory": true, "symbols": 8, "place_rows": 64, "landmarks": 8, "midrange_rows": 8,
	"fire_rows": 8, "target_rows": 4, "edge_rows": 64, "human_rows": 8, "inbox_rows": 12,
}

var townBase = with(rescueBase, envs.Params{"map": "town", "fires": 5, "brigades": 4, "police": 3, "ambulances": 3, "civilians": 30, "centre_hearing": 8})

var trainingCities, testCities = mapSeeds(1000, 64), mapSeeds(2000, 16)

var rescueTasks = []catalog.Task{{
	ID: "rescue/town-v1", Tests: "three kinds of team working together in a small town", Steps: 15e6,
	Params: townBase, Train: trainingCities, Test: testCities,
}, {
	ID: "rescue/cities-v1", Tests: "finding the way in a city that it has never seen", Steps: 15e6,
	Params: rescueBase, Train: trainingCities, Test: testCities,
}, {
	ID: "rescue/dark-v1", Tests: "remembering what was seen, and telling the others", Steps: 15e6,
	Params: with(townBase, envs.Params{"fire_sight": 2, "memory": false}), Train: trainingCities, Test: testCities,
}, {
	ID: "rescue/inferno-v1", Tests: "choosing which fires to fight when there are too many", Steps: 15e6, Role: "fire",
	Params: with(rescueBase, envs.Params{"fires": 30}), Train: trainingCities, Test: testCities,
}}

// with returns a copy of the base with changes, of which nil ones remove a parameter.
func with(base, changes envs.Params) envs.Params {
	params := maps.Clone(base)
	maps.Copy(params, changes)
	maps.DeleteFunc(params, func(_ string, value any) bool { return value == nil })
	return params
}

func mapSeeds(first, count int) envs.Params {
	seeds := make(envs.List, count)
	for i := range seeds {
		seeds[i] = first + i
	}
	return envs.Params{"map_seed": seeds}
}
