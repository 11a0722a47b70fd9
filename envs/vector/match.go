package vector

import (
	"slices"
	"time"

	"hamelin/envs"
	"hamelin/envs/codec"
)

// Match is one env together with the built-in policies that play in it.
type Match struct {
	Setup *envs.Setup
	Env   envs.Env
	// Observer, if set, is told all that happens.
	Observer Observer
	// Interrupted, if set, is called at each tick and by envs.Interruptible policies.
	// Once it has given true, the episode cannot go on: Reset the match.
	Interrupted func() bool
	// Timed makes Thinking add up the policies' time in this episode, and Slowest
	// keep their longest decision.
	Timed             bool
	Thinking, Slowest time.Duration
	// Decisions counts those that the policies' agents have made since the last Reset.
	Decisions int

	turns           envs.TurnBased   // nil if every role acts in every tick
	prefetcher      envs.Prefetcher  // nil if the env is none
	multiTicker     envs.MultiTicker // likewise
	policies        []runningPolicy
	views           []BoundView
	holds           []*holds // by role; nil if no role has any
	actions, native []float64
	seed            uint64
	ticks           int
	ended           bool
}

// Observer follows a match, as a recorder does.
type Observer interface {
	// Started is called after a reset, and after a restore in mid-episode.
	Started(m *Match)
	// Acted gives a role's native actions. The slice is reused afterwards.
	Acted(role int, actions []float64)
	Ticked(ended bool)
	// Stopped is called when a batch truncates an episode that has not ended.
	Stopped()
}

// NewMatch makes an env, with a policy in each role whose entry is not nil. Call
// Reset next.
func NewMatch(setup *envs.Setup, policies []*envs.RolePolicy) *Match {
	m := &Match{Setup: setup, Env: setup.Rules.NewEnv()}
	m.turns, _ = m.Env.(envs.TurnBased)
	m.multiTicker, _ = m.Env.(envs.MultiTicker)
	m.prefetcher, _ = m.Env.(envs.Prefetcher)
	for role := range setup.Spec.Roles {
		switch {
		case role < len(policies) && policies[role] != nil:
			h := m.addHolds(policies[role].View, role)
			m.policies = append(m.policies, m.newPolicy(policies[role], role, h))
		case role < len(setup.Views):
			m.addHolds(setup.Views[role], role)
		}
	}
	return m
}

// addHolds gives the role its holds, if it is played through a view that has any.
func (m *Match) addHolds(view *envs.RoleView, role int) *holds {
	h := m.newHolds(view, role)
	if h != nil {
		if m.holds == nil {
			m.holds = make([]*holds, len(m.Setup.Spec.Roles))
		}
		m.holds[role] = h
	}
	return h
}

// Reset starts the episode that the seed names.
func (m *Match) Reset(seed uint64) {
	m.seed, m.ticks, m.ended = seed, 0, false
	m.Thinking, m.Slowest, m.Decisions = 0, 0, 0
	m.Env.Reset(seed)
	for _, h := range m.holds {
		if h != nil {
			h.reset()
		}
	}
	for i := range m.policies {
		start := m.startThinking()
		m.policies[i].start(seed)
		m.stopThinking(start)
	}
	if m.Observer != nil {
		m.Observer.Started(m)
	}
}

// Seed is the seed of this episode.
func (m *Match) Seed() uint64 { return m.seed }

// Ticks counts this episode's ticks.
func (m *Match) Ticks() int { return m.ticks }

// Ended reports whether the episode is over.
func (m *Match) Ended() bool { return m.ended }

// Acting lists the role's slots that act in the coming tick. Where agents choose
// their holds, it lists all of them whenever one is due.
func (m *Match) Acting(role int) []int32 {
	if !m.due(role) {
		return nil
	}
	return m.Env.Agents(role)
}

func (m *Match) due(role int) bool {
	h := m.holdsOf(role)
	return m.hasTurn(role) && (h == nil || !h.allHolding())
}

func (m *Match) hasTurn(role int) bool { return !m.ended && (m.turns == nil || m.turns.Due(role)) }

// Act gives native actions to a role that no policy plays, one row for each of Acting.
func (m *Match) Act(role int, actions []float64) {
	m.Env.Act(role, actions)
	if m.Observer != nil {
		m.Observer.Acted(role, actions)
	}
}

// Tick asks the policies that are due, advances the game, and reports whether
// the episode has ended or been interrupted. After that it does nothing.
func (m *Match) Tick() bool {
	if m.ended || m.interrupted() {
		return true
	}
	for i := range m.policies {
		p := &m.policies[i]
		agents := p.deciding(m)
		if agents == 0 || p.Hold > 1 && m.ticks%p.Hold != 0 {
			continue
		}
		m.Decisions += agents
		m.actions = resized(m.actions, agents*p.view.parts)
		start := m.startThinking()
		p.policy.Decide(m.actions)
		m.stopThinking(start)
		if m.interrupted() {
			return true
		}
		m.Act(p.role, p.decode(m.actions, &m.native))
	}
	m.ended = m.Env.Tick()
	m.ticks++
	if m.Observer != nil {
		m.Observer.Ticked(m.ended)
	}
	return m.ended
}

// tickTimes is Tick so many times over. The env may take several at once if no policy
// or observer has to see each.
func (m *Match) tickTimes(ticks int) {
	if ticks == 1 || m.multiTicker == nil || len(m.policies) > 0 || m.Observer != nil {
		for ticks > 0 && !m.Tick() {
			ticks--
		}
		return
	}
	for end := m.ticks + ticks; m.ticks < end && !m.ended && !m.interrupted(); {
		played, ended := m.multiTicker.Ticks(end - m.ticks)
		m.ticks, m.ended = m.ticks+played, ended
	}
}

func (m *Match) prefetch() {
	if m.prefetcher == nil {
		return
	}
	m.prefetcher.Prefetch()
	for i := range m.views {
		if view, ok := m.views[i].EnvView.(envs.Prefetcher); ok {
			view.Prefetch()
		}
	}
}

func (m *Match) interrupted() bool { return m.Interrupted != nil && m.Interrupted() }

// Play runs a whole episode with policies in every role.
func (m *Match) Play(seed uint64) envs.Outcome {
	return m.PlayUntil(seed, func() bool { return false })
}

// PlayUntil is like Play, but asks after every tick, the last too, whether to stop.
func (m *Match) PlayUntil(seed uint64, stop func() bool) envs.Outcome {
	m.Reset(seed)
	for {
		ended := m.Tick()
		if stop() || ended {
			return m.Env.Outcome()
		}
	}
}

// Codec saves or loads the env, the holds and the policies. A policy whose stored state
// has another version starts again from the position.
func (m *Match) Codec(c *codec.Codec) {
	c.Values(&m.seed, &m.ticks, &m.ended)
	if c.Require(m.ticks >= 0, "the tick count is negative") {
		m.Setup.Codec(c, m.Env)
	}
	for _, h := range m.holds {
		if h != nil {
			h.codec(c)
		}
	}
	for i := 0; i < len(m.policies) && c.OK(); i++ {
		p := &m.policies[i]
		if p.codec(c) || !c.OK() {
			continue
		}
		p.start(m.seed)
		if c.Flat() {
			c.Skip(c.Remaining() - m.flatSize(m.policies[i+1:]))
		}
	}
}

// flatSize is what the policies that are still at version 1 take up in a snapshot
// of format 1. That stores no lengths, so this finds the end of the policy before them.
func (m *Match) flatSize(policies []runningPolicy) int {
	c := codec.NewEncoder(nil)
	for _, p := range policies {
		if p.version() == 1 {
			p.start(m.seed)
			p.policy.Codec(c)
		}
	}
	saved, _ := c.Close() // a failure shows when the policies are loaded
	return len(saved)
}

// epoch lets a timer read one clock, where time.Now reads two.
var epoch = time.Now()

func (m *Match) startThinking() time.Duration {
	if m.Timed {
		return time.Since(epoch)
	}
	return 0
}

func (m *Match) stopThinking(start time.Duration) {
	if m.Timed {
		took := time.Since(epoch) - start
		m.Thinking += took
		m.Slowest = max(m.Slowest, took)
	}
}

// resized returns a slice of length n that reuses s where it can.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
