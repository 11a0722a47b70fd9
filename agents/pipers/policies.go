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

// Policies holds the strategies by name. Raise a Version when its Codec changes.
var Policies = map[string]envs.PolicyFactory{
	"greedy": envs.Strategy[game.Knowledge]{New: newGreedy, Version: 1, Bytes: greedyBytes}.ForRole,
	"expert": envs.Strategy[game.Knowledge]{New: newExpert, Version: 1, Bytes: expertBytes}.ForRole,
}
