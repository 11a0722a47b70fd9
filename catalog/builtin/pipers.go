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
	Training: map[string]any{
		"steps": 30_000_000, "envs": 32, "patience": 16, "stagger": 400,
		// A game lasts up to thousands of decisions, and a short horizon makes pipers leave the last rats behind.
		"gamma": []float64{0.999}, "value-weight": 2,
	},
	Gymnasium: []catalog.GymnasiumID{{ID: "Pipers-v0", Role: "piper", Params: envs.Params{"limit": 6000}}},
}
