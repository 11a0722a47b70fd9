package bench

import "hamelin/envs"

// withAllColours makes a chemotaxis controller open with every colour on the
// start. Greedy drops only blue, and a colour that was never placed costs nothing.
func (c *Case) withAllColours() *Case {
	changed := *c
	changed.Team.ForRole = func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		player, err := c.Team.ForRole(setup, role)
		space, newPolicy := setup.Spec.Roles[role].Observation[envs.Full], player.New
		if _, start, isController := space.Find("start"); isController {
			player.New = func(env envs.Env) envs.Policy {
				return &opener{Policy: newPolicy(env), env: env, role: role, obs: make([]float64, space.Size()), start: start}
			}
		}
		return player, err
	}
	return &changed
}

type opener struct {
	envs.Policy
	env         envs.Env
	role, start int
	obs         []float64
	opened      bool
}

func (o *opener) Start(seed uint64) {
	o.opened = false
	o.Policy.Start(seed)
}

func (o *opener) Decide(actions []float64) {
	if o.Policy.Decide(actions); !o.opened {
		o.env.ObserveFull(o.role, o.obs)
		row, column := o.obs[o.start], o.obs[o.start+1]
		copy(actions, []float64{row, column, 1, 1, 1})
		o.opened = true
	}
}
