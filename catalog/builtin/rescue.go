package builtin

import (
	"slices"
	"strings"

	strategies "hamelin/agents/rescue"
	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/compact"
	"hamelin/envs/rescue/full"
	"hamelin/envs/rescue/graph"
)

var rescueEntry = catalog.Entry{
	Game:     rescue.Game.WithViews(compact.View, full.View, graph.View),
	Policies: strategies.Policies,
	Learned:  shipped("rescue"),
	Tasks:    rescueTasks,
	Training: map[string]any{
		"envs": 16, "rollout": 16384, "stagger": 300, "minibatch": 256, "epochs": 1,
		// The team's reward is mostly noise to one of two dozen agents, so PPO needs credit or a teacher.
		"params": []string{"credit=1"}, "teacher": "expert", "imitate": 0.5, "anchor": 0.3, "rate": 1e-3,
	},
	Gymnasium: slices.Concat(rescueIDs("v0", envs.Params{"traffic": "free"}), rescueIDs("v1", nil)),
}

func rescueIDs(version string, params envs.Params) (ids []catalog.GymnasiumID) {
	for _, role := range []string{"Fire", "Police", "Ambulance", "Centre"} {
		ids = append(ids, catalog.GymnasiumID{ID: "Rescue" + role + "-" + version, Role: strings.ToLower(role), Params: params})
	}
	return ids
}
