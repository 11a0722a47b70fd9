package vector

import (
	"hamelin/envs"
	"hamelin/envs/codec"
)

// runningPolicy is a built-in policy at work on one role of one match.
type runningPolicy struct {
	*envs.RolePolicy
	role   int
	policy envs.Policy
	// view is the one whose actions the policy writes.
	view BoundView
	// holds is nil unless that view's agents choose their holds.
	holds *holds
}

func (m *Match) newPolicy(policy *envs.RolePolicy, role int, h *holds) runningPolicy {
	p := runningPolicy{RolePolicy: policy, role: role, holds: h}
	var input any
	switch {
	case policy.View == nil:
		p.view, input = m.nativeView(role), m.Env.Knowledge(role)
	case h != nil:
		p.view, input = h.view, envs.DueView(h)
	default:
		p.view = m.View(policy.View, role)
		input = p.view.EnvView
	}
	if policy.UsesRoster {
		input = m.withRoster(input.(envs.EnvView), role)
	}
	p.policy = policy.New(input)
	if slow, ok := p.policy.(envs.Interruptible); ok {
		slow.SetInterrupt(m.interrupted)
	}
	return p
}

func (p *runningPolicy) start(episodeSeed uint64) { p.policy.Start(policySeed(episodeSeed, p.role)) }

// deciding counts the agents for which the policy would decide now.
func (p *runningPolicy) deciding(m *Match) int {
	if p.holds != nil {
		return len(p.holds.Due())
	}
	return len(m.Acting(p.role))
}

// decode turns the policy's decisions into native actions for all agents.
func (p *runningPolicy) decode(actions []float64, buffer *[]float64) []float64 {
	if p.holds != nil {
		return p.holds.begin(actions, buffer)
	}
	return p.view.Decode(actions, buffer)
}

func (p *runningPolicy) version() int { return max(p.Version, 1) }

// codec saves or loads the policy, and reports false if its stored state is of
// another version.
func (p *runningPolicy) codec(c *codec.Codec) bool {
	return c.OptionalSection("policy", p.version(), p.policy.Codec)
}
