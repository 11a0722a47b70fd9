package bench

import (
	"hamelin/envs"
	"hamelin/internal/aligned"
)

// withAllColours makes a chemotaxis controller open with every colour on the
// start. Greedy drops only blue, and a colour that was never placed costs nothing.
func (c *Case) withAllColours() *Case {
	changed := *c
	changed.Policy.ForRole = func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		policy, err := c.Policy.ForRole(setup, role)
		if err != nil {
			return policy, err
		}
		view, err := setup.View("full", role)
		if err != nil {
			return policy, err
		}
		newPolicy := policy.New
		if _, start, isController := view.Observation.Find("start"); isController {
			policy.New = func(knowledge any) envs.Policy {
				return &opener{Policy: newPolicy(knowledge), view: view.New(knowledge), obs: make([]float64, view.Observation.Size()), start: start}
			}
		}
		return policy, nil
	}
	return &changed
}

type opener struct {
	envs.Policy
	view   envs.EnvView
	start  int
	obs    []float64
	opened bool
}

func (o *opener) Start(seed uint64) {
	o.opened = false
	o.Policy.Start(seed)
}

func (o *opener) Decide(actions []float64) {
	o.Policy.Decide(actions)
	if !o.opened {
		o.view.Observe(aligned.Raw(o.obs), nil)
		row, column := o.obs[o.start], o.obs[o.start+1]
		copy(actions, []float64{row, column, 1, 1, 1})
		o.opened = true
	}
}
