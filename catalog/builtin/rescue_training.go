package builtin

import "hamelin/catalog"

var rescueTraining = catalog.Training{
	Flags: catalog.Flags{
		"envs": 16, "rollout": 16384, "stagger": 300, "minibatch": 256, "epochs": 1, "rate": 1e-3,
		// The team's reward is mostly noise to one of two dozen agents, so PPO needs credit.
		"params": []string{"credit=1"},
	},
	Imitation: catalog.Flags{"teacher": "expert", "imitate": 0.5, "anchor": 0.3},
	Views: map[string]catalog.Training{
		"graph": {Flags: catalog.Flags{"rollout": 8192}},
	},
}
