package builtin

import (
	strategies "hamelin/agents/rescue"
	"hamelin/catalog"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/compact"
	"hamelin/envs/rescue/full"
)

var rescueEntry = catalog.Entry{
	Game:     rescue.Game.WithViews(compact.View, full.View),
	Policies: strategies.Policies,
	Learned:  shipped("rescue"),
	Training: map[string]any{
		"envs": 16, "rollout": 16384, "stagger": 300, "minibatch": 256, "epochs": 1,
		// Two dozen agents share one reward, so PPO can only refine what imitation finds.
		"teacher": "expert", "imitate": 0.5, "anchor": 0.3, "rate": 3e-4,
	},
	Gymnasium: []catalog.GymnasiumID{
		{ID: "RescueFire-v0", Role: "fire"},
		{ID: "RescuePolice-v0", Role: "police"},
		{ID: "RescueAmbulance-v0", Role: "ambulance"},
		{ID: "RescueCentre-v0", Role: "centre"},
	},
}
