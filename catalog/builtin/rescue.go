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
	Game:      rescue.Game.WithViews(compact.View, full.View, graph.View),
	Policies:  strategies.Policies,
	Learned:   shipped("rescue"),
	Tasks:     rescueTasks,
	Training:  rescueTraining,
	Gymnasium: slices.Concat(rescueIDs("v0", envs.Params{"traffic": "free"}), rescueIDs("v1", nil)),
}

func rescueIDs(version string, params envs.Params) (ids []catalog.GymnasiumID) {
	for _, role := range []string{"Fire", "Police", "Ambulance", "Centre"} {
		ids = append(ids, catalog.GymnasiumID{ID: "Rescue" + role + "-" + version, Role: strings.ToLower(role), Params: params})
	}
	return ids
}
