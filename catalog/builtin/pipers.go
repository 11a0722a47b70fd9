package builtin

import (
	strategies "hamelin/agents/pipers"
	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/pipers"
	"hamelin/envs/pipers/compact"
	"hamelin/envs/pipers/entities"
	"hamelin/envs/pipers/full"
)

var pipersEntry = catalog.Entry{
	Game:       pipers.Game.WithViews(compact.View, entities.View, full.View),
	Policies:   strategies.Policies,
	ClassTable: strategies.ClassTable,
	Learned:    shipped("pipers"),
	Tasks:      pipersTasks,
	Training:   pipersTraining,
	Gymnasium:  []catalog.GymnasiumID{{ID: "Pipers-v0", Role: "piper", Params: envs.Params{"limit": 6000}}},
}
