package builtin

import "hamelin/catalog"

var chemotaxisTraining = catalog.Training{
	Flags: catalog.Flags{
		"steps": 20_000_000, "rollout": 8192, "epochs": 1, "optimiser": "soap", "rate": 0.004, "episodes": 100,
		// A drop shows its effect within a few turns, and all that comes later is noise.
		// So the horizon is short, and the charge stands for what the budget is worth.
		"params": []string{"lateness=true", "charge=0.03"}, "gamma": []float64{0.85, 0.7}, "lambda": 0.6,
		// A crowd of lost agents would soon fill the rollout.
		"patience": 1.1,
		// On a large map neither role can learn until the other has.
		"curriculum": []string{"map=mix size=8 goal=5 period=5 budget=100 charge=0 normalised>=0.95 share>=0.1"},
	},
	Imitation: catalog.Flags{"teacher": "greedy", "imitate": 0.06, "anchor": 0.01, "curriculum": []string{}, "prefer": []string{}},
	Views: map[string]catalog.Training{"grid": {Flags: catalog.Flags{
		"steps": 24_000_000, "hidden": []int{32, 32}, "pooling": "max", "slopes": true, "convolutions": 2,
		// One colour and a remembered heading are language enough, and neither is found by drawing evenly.
		"prefer":      []string{"colours=0", "memory=last"},
		"curriculum":  []string{climbingStage, leadingStage},
		"evaluations": 40,
	}}},
	Tasks: map[string]catalog.Training{
		"chemotaxis/scarce-v1":   {Flags: beaconFlags},
		"chemotaxis/language-v1": {Flags: beaconFlags},
		// These two learn where a drop is worth its charge. A task's own reward has none, so it comes last and briefly.
		// In a crowd the controller has few of the samples, so they take smaller minibatches.
		"chemotaxis/maze-v1": {Flags: catalog.Flags{"minibatch": 192, "entropy": 0.02, "curriculum": []string{
			climbingStage, leadingStage,
			"size=13 budget=100 lateness=true charge=0.3 share>=0.35",
			"size=21 budget=60 lateness=true charge=0.7 share>=0.6",
			"size=21,31 budget=30 lateness=true charge=1 share>=0.99",
		}}},
		"chemotaxis/dense-v1": {Flags: catalog.Flags{"minibatch": 192, "entropy": 0.02, "curriculum": []string{
			climbingStage, leadingStage,
			"size=10 goal=15 period=1,2 budget=100 lateness=true charge=0.1 share>=0.35",
			"size=14 goal=25 budget=60 lateness=true charge=0.5 share>=0.6",
			"lateness=true charge=1 share>=0.99",
		}}},
	},
}

// climbingStage has so few drops that the agents learn to climb a chemical. With
// more they may learn to flee it, which steers them less well.
const climbingStage = "map=mix size=5 goal=2 period=5 budget=4 charge=0 normalised>=0.6 share>=0.1"

// leadingStage has so many drops that the controller learns to lead the agents, and not only to mark the target.
const leadingStage = "map=mix size=8 goal=5 period=5 budget=100 lateness=true charge=0.03 normalised>=0.95 share>=0.2"

// beaconFlags suit a few drops near the target. Their effect takes long to spread, and the
// agents learn to search for it only if the horizon, the games and the rollouts are long.
var beaconFlags = catalog.Flags{
	"gamma": []float64{0.99, 0.97}, "lambda": 0.9, "patience": 3, "envs": 32, "rollout": 32768, "rate": 0.003, "entropy": 0.02,
	"curriculum": []string{climbingStage, "size=10 share>=0.2"},
}
