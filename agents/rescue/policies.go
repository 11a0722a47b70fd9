// Package rescue holds the hand-coded teams of RoboCup Rescue. Each agent decides
// from its own knowledge, so agents share nothing but their sentences.
package rescue

import (
	"hamelin/envs"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/compact"
)

// Policies holds the strategies by name.
var Policies = map[string]envs.PolicyFactory{
	"greedy": Greedy,
	"expert": fromShortlists(Expert),
}

// fromShortlists readies a strategy that chooses among the compact view's shortlists.
func fromShortlists(decide func(*belief.Belief, *compact.Ranker) act.Order) envs.PolicyFactory {
	return func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		ranker := compact.NewRanker(rescue.StaticOf(setup.Rules))
		return envs.Strategy[*rescue.Team]{New: func(team *rescue.Team) envs.Policy {
			return team.Each(func(a *rescue.Agent) act.Order { return decide(a.Belief, ranker) })
		}}.ForRole(setup, role)
	}
}
