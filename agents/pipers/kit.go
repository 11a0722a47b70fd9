// Package pipers holds the hand-coded strategies for Pied Pipers.
package pipers

import (
	_ "embed"

	"hamelin/agents"
	"hamelin/envs"
	game "hamelin/envs/pipers"
)

//go:embed class-best.tsv
var classTable string

// Kit is Pied Pipers with its hand-coded policies.
var Kit = agents.Kit{
	Game: game.Game,
	Policies: map[string]envs.Recruiter{
		"greedy": game.Recruit(newGreedy, greedyBytes),
		"expert": game.Recruit(newExpert, expertBytes),
	},
	ClassTable: classTable,
}
