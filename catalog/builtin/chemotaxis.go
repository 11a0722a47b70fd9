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
	Training:   chemotaxisTraining,
	Gymnasium: []catalog.GymnasiumID{
		{ID: "ChemotaxisController-v0", Role: "controller"},
		{ID: "ChemotaxisAgent-v0", Role: "agent", Params: envs.Params{"roster": "stream"}},
		{ID: "ChemotaxisAgent-v1", Role: "agent"},
	},
}
