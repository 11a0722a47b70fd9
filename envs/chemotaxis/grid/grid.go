// Package grid is the view of Chemotaxis that leaves the thinking to the learner.
// The controller sees the board as planes and drops any colours on any cell. An
// agent sees its five cells and writes its own memory.
package grid

import (
	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
)

const name = "grid"

// View is the grid view.
var View = &envs.View{
	Name: name, Help: "planes of the board, and agents that write their own memory", Version: 1, Open: open,
	Params: []envs.Param{
		{Name: "side", Kind: envs.Int, Min: 2, Max: game.MaxSize, Role: "controller", Padding: true,
			Help: "side of the controller's planes, which walls pad; by default that of the largest map"},
		{Name: "memory_bits", Kind: envs.Int, Default: 8, Max: 8, Role: "agent",
			Help: "bits of its byte that an agent reads and writes"},
	},
}

func open(rules envs.Rules, p envs.Params, role int) (envs.RoleView, error) {
	if role == game.AgentRole {
		return openAgents(p.Int("memory_bits")), nil
	}
	return openController(game.SettingsOf(rules).Size, p)
}
