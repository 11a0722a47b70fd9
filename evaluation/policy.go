package evaluation

import (
	"fmt"
	"slices"

	"hamelin/catalog"
	"hamelin/envs"
)

// Policy names a contestant.
type Policy struct {
	Name string `json:"name"`
	// Spec is what `hamelin record --policy` takes. A client's own policy has none.
	Spec string `json:"spec,omitempty"`
	// Roles, if set, are all that the policy plays. The spec Others plays the rest.
	Roles  []string `json:"roles,omitempty"`
	Others string   `json:"others,omitempty"`
	// Run, in a Benchmark, tells the training runs of the method Name apart. A fixed policy has none.
	Run string `json:"run,omitempty"`
	// Origins, in a Benchmark, describes the checkpoints that Spec names.
	Origins []Origin `json:"origins,omitempty"`
	// Transfer lets a run play a task that it was not trained on.
	Transfer bool `json:"transfer,omitempty"`
}

// Label is the name, with the run if there is one.
func (p Policy) Label() string {
	if p.Run == "" {
		return p.Name
	}
	return p.Name + " " + p.Run
}

// playsLike reports whether two policies are known to be the same.
func (p Policy) playsLike(other Policy) bool {
	sameWeights := slices.EqualFunc(p.Origins, other.Origins, func(a, b Origin) bool { return a.Digest == b.Digest })
	return p.Spec != "" && p.Spec == other.Spec || len(p.Origins) > 0 && sameWeights
}

// Load finds what the policy's specs name. Where a "hold" parameter is given, the
// result decides at that pace, as a client's own policy has to.
func (p Policy) Load(entry catalog.Entry, checkpoints catalog.Checkpoints) (envs.JointPolicy, error) {
	own, err := catalog.ParsePolicy(entry, p.Spec, checkpoints)
	if err != nil {
		return own, err
	}
	name, others := p.Spec, own
	if len(p.Roles) > 0 {
		name = fmt.Sprintf("%s as %v among %s", p.Spec, p.Roles, p.Others)
		others, err = catalog.ParsePolicy(entry, p.Others, checkpoints)
		if err != nil {
			return others, err
		}
	}
	return envs.JointPolicy{Name: name, ForRole: func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		factory := others.ForRole
		for _, name := range p.Roles {
			index, err := setup.Spec.RoleIndex(name)
			if err != nil {
				return envs.RolePolicy{}, err
			}
			if index == role {
				factory = own.ForRole
			}
		}
		policy, err := factory(setup, role)
		if setup.Params.Has(envs.HoldParam) && len(setup.Views) > 0 {
			policy.Hold = setup.Views[role].Hold
		}
		return policy, err
	}}, nil
}

// NewJob opens a game, and readies a policy for every role. The job has no seeds yet.
func NewJob(game *envs.Game, params envs.Params, policy envs.JointPolicy) (Job, error) {
	setup, err := game.Configure(params)
	if err != nil {
		return Job{}, err
	}
	policies, err := policy.ForRoles(setup)
	return Job{Setup: setup, Policies: policies}, err
}

// RefuseUnused names a given parameter that has no effect on the job's games.
func (j Job) RefuseUnused(given envs.Params) error {
	for _, name := range j.UnusedParams(given) {
		if err := refuseUnlessDefault(j.Setup.Game, name, given); err != nil {
			return err
		}
	}
	return nil
}

// UnusedParams lists the given parameters that have no effect on the job's games. Rewards and
// rosters concern a client alone, and a view and its parameters the policies that play through it.
func (j Job) UnusedParams(given envs.Params) (unused []string) {
	used := map[string]bool{envs.SlotsParam: false, envs.RosterParam: false, "view": false}
	params := slices.DeleteFunc(j.Setup.Game.AllParams(), func(p envs.Param) bool { return p.Views == nil && !p.RewardsOnly })
	for _, param := range params {
		used[param.Name] = false
	}
	for role, policy := range j.Policies {
		if policy == nil {
			continue
		}
		used["view"] = used["view"] || policy.View != nil && policy.View.View == j.Setup.Views[role].View
		for _, param := range params {
			used[param.Name] = used[param.Name] || j.Setup.PolicyUses(policy, role, param, given[param.Name])
		}
	}
	for name, isUsed := range used {
		if !isUsed && given.Has(name) {
			unused = append(unused, name)
		}
	}
	slices.Sort(unused)
	return unused
}

// refuseUnlessDefault lets a default pass, so that the parameters which a batch or
// a result reports can be given back.
func refuseUnlessDefault(game *envs.Game, name string, given envs.Params) error {
	param, err := game.Param(name)
	if err != nil || fmt.Sprint(given[name]) == fmt.Sprint(param.Default) {
		return err
	}
	return fmt.Errorf("parameter %s=%v %w here: no policy that plays uses it", name, given.Printable()[name], envs.ErrUnusedParam)
}
