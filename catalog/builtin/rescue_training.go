package builtin

import "hamelin/catalog"

var rescueTraining = catalog.Training{
	Flags: catalog.Flags{
		"steps": 12e6, "envs": 32, "rollout": 16384, "stagger": 300, "minibatch": 1024, "epochs": 1,
		"optimiser": "soap", "rate": 6e-3, "lambda": 0.9, "entropy": 0.02,
		// The team's reward is mostly noise to one of two dozen agents, so PPO needs credit.
		"params": []string{"credit=1"},
	},
	Imitation: catalog.Flags{"teacher": "expert", "imitate": 0.5, "anchor": 0.3},
	Views: map[string]catalog.Training{
		// Nearly all the time goes into the rows of places, so narrow ones learn soonest.
		"graph": {Flags: catalog.Flags{
			"scorer": 16, "rollout": 8192, "minibatch": 512, "gamma": []float64{0.98}, "lambda": 0.85,
			"rate": 8e-3, "entropy": 0.01, "value-weight": 3,
		}},
	},
	Tasks: map[string]catalog.Training{
		"rescue/town-v1":    {Flags: catalog.Flags{"curriculum": fadingCredit}},
		"rescue/cities-v1":  {Flags: catalog.Flags{"curriculum": fadingCredit}},
		"rescue/dark-v1":    {Flags: catalog.Flags{"curriculum": fadingCredit, "core": "gru"}},
		"rescue/inferno-v1": {Flags: catalog.Flags{"curriculum": fadingCredit}},
	},
}

// Credit gets the agents working, and the team's reward then tells them which work matters.
var fadingCredit = []string{"credit=1 share>=0.5", "credit=0.2 share>=0.99"}
