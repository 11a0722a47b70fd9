package envs

import (
	"fmt"
	"slices"

	"hamelin/envs/codec"
)

// Policy plays all the agents of one role in one env.
//
// As an adviser it may be started in mid-episode, may not be asked on every
// tick, and may find that its last actions were not taken.
type Policy interface {
	// Start forgets the last episode. The seed is the policy's own.
	Start(seed uint64)
	// Decide overwrites one row of actions for each of Env.Agents. It is called
	// at most once a tick, and only when the role is due and has agents.
	Decide(actions []float64)
	// Codec saves or loads all that the policy remembers. It loads into a
	// policy that need not have been started, after the env has been loaded.
	Codec(c *codec.Codec)
}

// PolicyFunc is a Policy that remembers nothing.
type PolicyFunc func(actions []float64)

func (PolicyFunc) Start(uint64)               {}
func (f PolicyFunc) Decide(actions []float64) { f(actions) }
func (PolicyFunc) Codec(*codec.Codec)         {}

// RolePolicy is a policy made ready for one role under fixed rules.
type RolePolicy struct {
	// Name tells one policy from another in a snapshot. The catalog sets it.
	Name string
	// Version is that of the policy's saved state, and defaults to 1. A policy whose
	// stored state has another version is started again from the position.
	Version int
	// View, if set, is the view through which the policy observes and acts.
	// Otherwise it reads the role's knowledge, and writes native actions.
	View *RoleView
	// Uses names the parameters with Param.Views that matter to a policy without a view.
	Uses []string
	// Hold is the number of ticks between decisions. Zero means one.
	Hold int
	// UsesRoster makes New's input a RosterView. It needs a View.
	UsesRoster bool
	// Bytes is about what one env's policy keeps during an episode, for memory limits.
	Bytes int
	// New makes the policy for one env, from that env's EnvView or Env.Knowledge.
	// It is safe for concurrent use.
	New func(input any) Policy
}

// RosterView is a view that also says whose its rows are, for a policy that remembers
// something of each agent. If the agents choose their holds, it is a DueView too.
type RosterView interface {
	EnvView
	// Deciding lists the slots of the rows that Observe writes. The slice is valid until the next Tick.
	Deciding() []int32
	// AgentNumber changes when a slot changes hands.
	AgentNumber(slot int32) int32
}

// PolicyFactory readies a policy for a role, or says why it cannot play it.
type PolicyFactory func(setup *Setup, role int) (RolePolicy, error)

// Strategy is a hand-coded policy for roles whose Env.Knowledge is a K. It writes
// native actions. Its ForRole method is a PolicyFactory.
type Strategy[K any] struct {
	New func(K) Policy
	// Version, Uses and Bytes are optional; see RolePolicy.
	Version int
	Uses    []string
	Bytes   func(rules Rules, role int) int
}

// ForRole readies the strategy for a role.
func (s Strategy[K]) ForRole(setup *Setup, role int) (RolePolicy, error) {
	policy := RolePolicy{Version: s.Version, Uses: s.Uses, New: func(knowledge any) Policy { return s.New(knowledge.(K)) }}
	if s.Bytes != nil {
		policy.Bytes = s.Bytes(setup.Rules, role)
	}
	return policy, nil
}

// ByRole joins factories, one for each role in the game's order.
func ByRole(factories ...PolicyFactory) PolicyFactory {
	return func(setup *Setup, role int) (RolePolicy, error) { return factories[role](setup, role) }
}

// JointPolicy has a policy for every role.
type JointPolicy struct {
	Name    string
	ForRole PolicyFactory
	// NamedRoles lists the roles to which a spec gives a policy of their own.
	NamedRoles []string
}

// ForRoles readies a policy for each role. The excepted roles, and those
// without agents, get nil.
func (j JointPolicy) ForRoles(setup *Setup, except ...int) ([]*RolePolicy, error) {
	policies := make([]*RolePolicy, len(setup.Spec.Roles))
	for role, r := range setup.Spec.Roles {
		if r.Slots == 0 || slices.Contains(except, role) {
			continue
		}
		if j.ForRole == nil {
			return nil, fmt.Errorf("nobody plays the role %s", r.Name)
		}
		policy, err := j.ForRole(setup, role)
		if err != nil {
			return nil, err
		}
		policies[role] = &policy
	}
	return policies, nil
}

// PolicyBytes is about what the policies and their views keep for one env.
func PolicyBytes(policies []*RolePolicy) (bytes int) {
	for _, policy := range policies {
		if policy != nil {
			bytes += policy.Bytes
			if policy.View != nil {
				bytes += policy.View.Bytes
			}
		}
	}
	return bytes
}
