package chemotaxis

import (
	_ "embed"

	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
)

// ClassTable holds the best results of the course's teams.
//
//go:embed class-best.tsv
var ClassTable string

// Policies holds the strategies by name.
var Policies = map[string]envs.PolicyFactory{
	"greedy": envs.ByRole(controllerStrategy{New: newGreedy, Bytes: greedyBytes}.ForRole, eachAgent(greedyAgent).ForRole),
	"expert": envs.ByRole(controllerStrategy{New: newExpert, Bytes: expertBytes, Version: expertVersion}.ForRole, eachAgent(expertAgent).ForRole),
}

type controllerStrategy = envs.Strategy[game.ControllerKnowledge]

// eachAgent gives every agent the same program, which sees that agent's senses alone.
func eachAgent(program func(*game.Sense) game.AgentAction) envs.Strategy[game.AgentKnowledge] {
	return envs.Strategy[game.AgentKnowledge]{
		New: func(known game.AgentKnowledge) envs.Policy {
			var sense game.Sense
			return envs.PolicyFunc(func(actions []float64) {
				for row := range known.Alive() {
					known.Sense(row, &sense)
					program(&sense).Write(actions, row)
				}
			})
		},
		Bytes: func(envs.Rules, int) int { return 150 },
	}
}
