// Package compact is the view of Chemotaxis that is made for a quick start with
// stock PPO. The controller picks from a ranked shortlist of cells, and an agent's
// byte is kept for it.
package compact

import (
	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
)

// View is the compact view.
var View = &envs.View{
	Name: "compact", Help: "hand-made summaries and shortlists", Version: 1, Open: open,
}

func open(rules envs.Rules, p envs.Params, role int) (envs.RoleView, error) {
	if role == game.AgentRole {
		return envs.RoleView{Observation: agentSpace, Action: agentActions,
			New: func(known any) envs.EnvView { return agents{known.(game.AgentKnowledge)} }}, nil
	}
	paths, size := p.Bool("paths"), game.SettingsOf(rules).Size+2
	return envs.RoleView{Observation: controllerSpace, Action: controllerActions, Bytes: 200 + 4*size*size,
		New: func(knowledge any) envs.EnvView {
			known := knowledge.(game.ControllerKnowledge)
			return &controller{known: known, board: known.Board(), paths: paths, sights: make([]sight, known.Board().Cells())}
		}}, nil
}
