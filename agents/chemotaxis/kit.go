// Package chemotaxis holds the hand-coded strategies for Chemotaxis. Each is a
// controller and an agent that share a language of cues.
package chemotaxis

import (
	_ "embed"

	"hamelin/agents"
	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
)

//go:embed class-best.tsv
var classTable string

// Kit is the game with its strategies.
var Kit = agents.Kit{
	Game: game.Game,
	Policies: map[string]envs.Recruiter{
		"greedy": game.Pair{NewController: newGreedy, ControllerBytes: greedyBytes, Instinct: greedyInstinct}.Recruit,
		"expert": game.Pair{NewController: newExpert, ControllerBytes: expertBytes, Instinct: expertInstinct}.Recruit,
	},
	ClassTable: classTable,
}
