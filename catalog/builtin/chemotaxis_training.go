package builtin

import "hamelin/catalog"

var chemotaxisTraining = catalog.Training{
	Flags: catalog.Flags{
		"steps": 20_000_000, "rollout": 16384, "patience": 2, "episodes": 100,
		"rate": 1e-3, "gamma": []float64{0.99, 0.95}, "lambda": 0.9,
	},
	Imitation: catalog.Flags{"teacher": "greedy", "imitate": 0.06, "anchor": 0.01},
}
