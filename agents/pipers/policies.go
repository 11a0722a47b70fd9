// Package pipers holds the hand-coded strategies for Pied Pipers.
package pipers

import (
	_ "embed"

	"hamelin/envs"
	game "hamelin/envs/pipers"
)

// ClassTable holds the best results of the course's teams.
//
//go:embed class-best.tsv
var ClassTable string

// Policies holds the strategies by name.
var Policies = map[string]envs.PolicyFactory{
	"greedy": game.Recruit(newGreedy, greedyBytes),
	"expert": game.Recruit(newExpert, expertBytes),
}
