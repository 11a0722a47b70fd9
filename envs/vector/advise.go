package vector

import (
	"fmt"
	"slices"

	"hamelin/envs"
	"hamelin/envs/codec"
)

// maxAdviserSets bounds the joint policies whose advisers are remembered. The one
// that was first asked longest ago makes room for a new one.
const maxAdviserSets = 8

// adviserSet is one joint policy's advisers: one for each env and played role.
type adviserSet struct {
	name string
	// policies follow Batch.played, and are complete if they cover every setup in use.
	policies map[*envs.Setup][]*envs.RolePolicy
	complete bool
	advisers [][]adviser
	// envBytes is the most that one env's advisers keep, and restoredBytes what a
	// snapshot brought for them all.
	envBytes, restoredBytes int
}

// adviser is a policy that watches a role which the caller plays.
type adviser struct {
	runningPolicy
	started bool
	// ownHolds says that the policy's holds are not the caller's, but its own to keep.
	ownHolds bool
	// answer has an action of the caller's view for every agent. It stands for the
	// tick at which it was given and for the rest of the policy's hold.
	answer []float64
	tick   int
	// restored is the policy's state from a snapshot, kept until it is next
	// asked: only then is the policy at hand.
	restored []byte
	// restoredFlat says that it came from a snapshot of format 1.
	restoredFlat bool
}

func (b *Batch) newAdviserSet(name string) *adviserSet {
	set := &adviserSet{name: name, advisers: make([][]adviser, len(b.games))}
	for env := range set.advisers {
		set.advisers[env] = make([]adviser, len(b.played))
	}
	return set
}

func (set *adviserSet) forget(env int) {
	for i := range set.advisers[env] {
		a := &set.advisers[env][i]
		a.runningPolicy, a.started, a.restored = runningPolicy{}, false, nil
	}
}

// Advise writes what a policy would do now in the caller's place, as arguments
// for Step. Each slice of actions must have room for ActionRows rows. Slots
// that do not act get zeros.
func (b *Batch) Advise(policy envs.JointPolicy, actions [][]float64) error {
	if err := b.Ready(); err != nil {
		return err
	}
	set, err := b.advisersOf(policy)
	if err != nil {
		return err
	}
	for _, a := range actions {
		clear(a)
	}
	b.advising, b.actions = set, actions
	b.pool.Repeat(&b.adviseJob)
	if b.interrupted() {
		return ErrInterrupted
	}
	return nil
}

func (b *Batch) advisersOf(joint envs.JointPolicy) (*adviserSet, error) {
	at := slices.IndexFunc(b.adviserSets, func(set *adviserSet) bool { return set.name == joint.Name })
	if at >= 0 && b.adviserSets[at].complete {
		return b.adviserSets[at], nil
	}
	sets, evicts := slices.Clone(b.adviserSets), at < 0 && len(b.adviserSets) == maxAdviserSets
	if at < 0 {
		sets = append(sets[max(len(sets)+1-maxAdviserSets, 0):], b.newAdviserSet(joint.Name))
		at = len(sets) - 1
	}
	set, err := b.completed(*sets[at], joint)
	if err != nil {
		return nil, err
	}
	sets[at] = set
	if err := b.reserve(b.needs(b.distributions, sets)); err != nil {
		return nil, fmt.Errorf("no room for advice from %.200s: %w", joint.Name, err)
	}
	b.adviserSets = sets
	if evicts {
		b.freeAdvisers()
	}
	b.releaseSpare()
	return set, nil
}

// completed returns a copy of a set that has policies for the setups in use.
func (b *Batch) completed(set adviserSet, joint envs.JointPolicy) (*adviserSet, error) {
	old := set.policies
	set.policies, set.complete, set.envBytes = map[*envs.Setup][]*envs.RolePolicy{}, true, 0
	for _, d := range inUse(b.games) {
		for _, setup := range d.grid.Setups {
			policies := old[setup]
			for _, p := range b.played[len(policies):] {
				policy, err := joint.ForRole(setup, p.Role)
				if err != nil {
					return nil, err
				}
				policies = append(policies, &policy)
			}
			set.policies[setup], set.envBytes = policies, max(set.envBytes, envs.PolicyBytes(policies))
		}
	}
	return &set, nil
}

func (b *Batch) adviseOne(worker, place int) {
	env := int(b.order.envs[place])
	g := &b.games[env]
	for i := range b.played {
		p, a := &b.played[i], &b.advising.advisers[env][i]
		slots, parts := b.acting(g, p), len(p.Action.Parts)
		if len(slots) == 0 || g.interrupted() {
			continue
		}
		a.prepare(g, b.advising.policies[g.Setup][i], p.Role)
		hold, agents := max(a.Hold, 1), len(g.Env.Agents(p.Role))
		stale := len(a.answer) != agents*parts || a.tick/hold != g.ticks/hold
		if stale && !a.decide(g, &g.callerViews[i], agents, &b.scratch[worker]) {
			a.started = false
			return
		}
		for k, slot := range slots {
			agent := k
			if h := g.holdsOf(p.Role); h != nil {
				agent = int(h.dueRows[k])
			}
			copy(row(b.actions[i], b.rowOf(p, env, k, slot), parts), row(a.answer, agent, parts))
		}
	}
}

// prepare makes the policy, and resumes or starts it.
func (a *adviser) prepare(g *game, policy *envs.RolePolicy, role int) {
	if a.policy == nil {
		a.runningPolicy = g.adviser(policy, role)
		a.ownHolds = a.holds != nil && a.holds != g.holdsOf(role)
	}
	if a.restored != nil {
		c := codec.NewDecoder(a.restored)
		if a.restoredFlat {
			c.Flatten()
		}
		loaded := a.codecPolicy(c)
		_, err := c.Close()
		a.started, a.restored = loaded && err == nil, nil
	}
	if !a.started {
		a.start(g.seed)
		if a.ownHolds {
			a.holds.reset()
		}
		a.started, a.answer = true, a.answer[:0]
	}
}

// decide asks the policy and translates its answer into the caller's view. It
// reports false if it was interrupted.
func (a *adviser) decide(g *game, caller *BoundView, agents int, s *scratch) bool {
	if g.interrupted() {
		return false
	}
	a.answer, a.tick = resized(a.answer, agents*caller.parts), g.ticks
	if a.View == caller.source && a.holds == nil {
		a.policy.Decide(a.answer)
		return !g.interrupted()
	}
	s.actions = resized(s.actions, a.deciding(g.Match)*a.view.parts)
	if len(s.actions) > 0 {
		a.policy.Decide(s.actions)
	}
	if g.interrupted() {
		return false
	}
	if a.View == caller.source {
		clear(a.answer)
		a.holds.spread(s.actions, a.answer)
	} else {
		caller.Encode(a.decode(s.actions, &s.native), a.answer)
	}
	return true
}

// codecPolicy reports false if the policy's stored state is of another version.
func (a *adviser) codecPolicy(c *codec.Codec) bool {
	if a.ownHolds {
		a.holds.codec(c)
	}
	return a.runningPolicy.codec(c)
}

func (a *adviser) codec(c *codec.Codec, space envs.ActionSpace) {
	c.Values(&a.started)
	if !a.started {
		return
	}
	state, flat := a.restored, a.restoredFlat
	if !c.Decoding() && state == nil {
		encoder := codec.NewEncoder(nil)
		a.codecPolicy(encoder)
		saved, err := encoder.Close()
		c.Fail(err)
		state, flat = saved, false
	}
	c.Values(&a.tick)
	codec.Slice(c, &a.answer)
	codec.Slice(c, &state)
	if c.Flat() {
		flat = true
	} else {
		c.Values(&flat)
	}
	if !c.Decoding() {
		return
	}
	a.restored, a.restoredFlat = append([]byte{}, state...), flat
	// An answer that Step would refuse is not kept, so the policy is asked again.
	if len(a.answer)%len(space.Parts) != 0 || !space.ContainsAll(a.answer) {
		a.answer = nil
	}
}
