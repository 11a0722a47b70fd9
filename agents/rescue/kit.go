// Package rescue holds the hand-coded teams of RoboCup Rescue. Each is a function
// from one agent's mind to its order, so agents share nothing but their sentences.
package rescue

import (
	"hamelin/agents"
	"hamelin/envs"
	"hamelin/envs/rescue"
)

// Kit is the game with its hand-coded teams.
var Kit = agents.Kit{
	Game: rescue.Game,
	Policies: map[string]envs.Recruiter{
		"greedy": rescue.Recruit(Greedy),
		"expert": rescue.Recruit(Expert),
	},
}
