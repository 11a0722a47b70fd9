package builtin

import "hamelin/catalog"

var pipersTraining = catalog.Training{
	Flags: catalog.Flags{
		"steps": 30_000_000, "envs": 32, "patience": 16, "stagger": 400,
		// A game lasts up to thousands of decisions, and a short horizon makes pipers leave the last rats behind.
		"gamma": []float64{0.999}, "value-weight": 2,
	},
	Views: map[string]catalog.Training{"entities": {Flags: catalog.Flags{
		"steps": 15_000_000, "pooling": "attention", "optimiser": "soap", "rate": 0.006, "hold-bonus": 0.04,
		"rollout": 16384, "minibatch": 1024, "epochs": 1, "patience": 7,
		// Returns are mostly the steady cost of time, so the value's errors are small and need more weight.
		"gamma": []float64{0.995}, "value-weight": 10,
		// On a large field an untrained team may never bring out a rat.
		"curriculum": []string{"field=50 finished>=0.9 share>=0.1"},
	}}},
	Tasks: map[string]catalog.Training{
		"pipers/solo-v1":   {Flags: catalog.Flags{"envs": 128, "curriculum": []string{}}},
		"pipers/wander-v1": {Flags: catalog.Flags{"curriculum": []string{}}},
		// A stage has to keep to the fields of the training split.
		"pipers/scale-v1": {Flags: catalog.Flags{"curriculum": []string{"field=100 finished>=0.9 share>=0.25"}, "envs": 36, "gamma": []float64{0.99}}},
	},
}
