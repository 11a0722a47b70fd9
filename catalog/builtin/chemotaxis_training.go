package builtin

import "hamelin/catalog"

var chemotaxisTraining = catalog.Training{
	Flags: catalog.Flags{
		"steps": 20_000_000, "rollout": 16384, "patience": 2, "episodes": 100,
		"rate": 1e-3, "gamma": []float64{0.99, 0.95}, "lambda": 0.9,
	},
	Imitation: catalog.Flags{"teacher": "greedy", "imitate": 0.06, "anchor": 0.01},
	Views:     map[string]catalog.Training{"grid": chemotaxisGridTraining},
}

var chemotaxisGridTraining = catalog.Training{
	Flags: catalog.Flags{
		"steps": 30_000_000, "rollout": 8192, "epochs": 1, "optimiser": "soap", "rate": 0.004,
		"hidden": []int{32, 32}, "pooling": "max", "slopes": true, "convolutions": 2,
		// A drop shows its effect within a few turns, and all that comes later is noise.
		// So the horizon is short, and the charge stands for what the budget is worth.
		"params": []string{"lateness=true", "charge=0.03"}, "gamma": []float64{0.85, 0.7}, "lambda": 0.6,
		// A crowd of lost agents would soon fill the rollout.
		"patience": 1.1,
		// One colour and a remembered heading are language enough, and neither is found by drawing evenly.
		"prefer": []string{"colours=0", "memory=last"},
		// On a large map neither role can learn until the other has. Few drops make
		// the agents learn to climb, which steers them better than fleeing does.
		"curriculum": []string{
			"map=mix size=5 goal=2 period=5 budget=4 charge=0 normalised>=0.6 share>=0.1",
			"map=mix size=8 goal=5 period=5 budget=100 normalised>=0.95 share>=0.2",
		},
		"evaluations": 40,
	},
	Imitation: catalog.Flags{"curriculum": []string{}, "prefer": []string{}},
}
