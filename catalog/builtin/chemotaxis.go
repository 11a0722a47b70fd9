package builtin

import (
	strategies "hamelin/agents/chemotaxis"
	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/chemotaxis"
	"hamelin/envs/chemotaxis/compact"
	"hamelin/envs/chemotaxis/full"
	"hamelin/envs/chemotaxis/grid"
)

var chemotaxisEntry = catalog.Entry{
	Game:       chemotaxis.Game.WithViews(compact.View, grid.View, full.View),
	Policies:   strategies.Policies,
	ClassTable: strategies.ClassTable,
	Learned:    shipped("chemotaxis"),
	Tasks:      chemotaxisTasks,
	Training: map[string]any{
		"steps": 20_000_000, "rollout": 16384, "patience": 2, "episodes": 100,
		// From scratch, the two roles spend long in jams before they agree on a cue.
		"imitate": 0.06, "anchor": 0.01, "rate": 1e-3, "gamma": []float64{0.99, 0.95}, "lambda": 0.9,
	},
	Gymnasium: []catalog.GymnasiumID{
		{ID: "ChemotaxisController-v0", Role: "controller"},
		{ID: "ChemotaxisAgent-v0", Role: "agent", Params: envs.Params{"roster": "stream"}},
		{ID: "ChemotaxisAgent-v1", Role: "agent"},
	},
}
