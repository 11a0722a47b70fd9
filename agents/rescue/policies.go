// Package rescue holds the hand-coded teams of RoboCup Rescue. Each is a function
// from one agent's mind to its order, so agents share nothing but their sentences.
package rescue

import (
	"hamelin/envs"
	"hamelin/envs/rescue"
)

// Policies holds the strategies by name.
var Policies = map[string]envs.PolicyFactory{
	"greedy": rescue.Recruit(Greedy),
	"expert": rescue.Recruit(Expert),
}
