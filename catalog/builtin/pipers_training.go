package builtin

import "hamelin/catalog"

var pipersTraining = catalog.Training{
	Flags: catalog.Flags{
		"steps": 30_000_000, "envs": 32, "patience": 16, "stagger": 400,
		// A game lasts up to thousands of decisions, and a short horizon makes pipers leave the last rats behind.
		"gamma": []float64{0.999}, "value-weight": 2,
	},
	Views: map[string]catalog.Training{"entities": {Flags: catalog.Flags{
		"optimiser": "soap", "rate": 0.006, "envs": 64, "rollout": 16384, "minibatch": 1024, "epochs": 1,
		"gamma": []float64{0.99}, "lambda": 0.9, "entropy": 0.005, "hold-bonus": 0.04, "patience": 5,
	}}},
}
