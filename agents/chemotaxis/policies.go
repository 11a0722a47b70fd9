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
	"greedy": envs.ByRole(controllerStrategy{New: newGreedy, Bytes: greedyBytes}.ForRole, agentStrategy{New: newGreedyAgents, Bytes: agentBytes}.ForRole),
	"expert": envs.ByRole(controllerStrategy{New: newExpert, Bytes: expertBytes, Version: expertVersion}.ForRole, eachAgent(expertAgent).ForRole),
}

type (
	controllerStrategy = envs.Strategy[game.ControllerKnowledge]
	agentStrategy      = envs.Strategy[game.AgentKnowledge]
)

func agentBytes(envs.Rules, int) int { return 200 }

// eachAgent gives every agent the same program, which sees that agent's senses alone.
func eachAgent(program func(*game.Sense) game.AgentAction) agentStrategy {
	return agentStrategy{
		New: func(known game.AgentKnowledge) envs.Policy {
			var sense game.Sense
			return envs.PolicyFunc(func(actions []float64) {
				for row := range known.Alive() {
					known.Sense(row, &sense)
					program(&sense).Write(actions, row)
				}
			})
		},
		Bytes: agentBytes,
	}
}
