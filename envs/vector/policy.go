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
}

func (m *Match) newPolicy(policy *envs.RolePolicy, role int) runningPolicy {
	p := runningPolicy{RolePolicy: policy, role: role}
	if policy.View == nil {
		p.view, p.policy = m.nativeView(role), policy.New(m.Env.Knowledge(role))
	} else {
		p.view = m.View(policy.View, role)
		p.policy = policy.New(p.view.EnvView)
	}
	if slow, ok := p.policy.(envs.Interruptible); ok {
		slow.SetInterrupt(m.interrupted)
	}
	return p
}

func (p *runningPolicy) start(episodeSeed uint64) { p.policy.Start(policySeed(episodeSeed, p.role)) }

func (p *runningPolicy) version() int { return max(p.Version, 1) }

// codec saves or loads the policy, and reports false if its stored state is of
// another version.
func (p *runningPolicy) codec(c *codec.Codec) bool {
	return c.OptionalSection("policy", p.version(), p.policy.Codec)
}
