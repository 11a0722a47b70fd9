// Package chemotaxis holds the hand-coded strategies for Chemotaxis. Each is a
// controller and an agent that share a language of cues.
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
	"greedy": game.Pair{NewController: newGreedy, ControllerBytes: greedyBytes, Instinct: greedyInstinct}.Recruit,
	"expert": game.Pair{NewController: newExpert, ControllerBytes: expertBytes, Instinct: expertInstinct}.Recruit,
}
