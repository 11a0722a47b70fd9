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
	// Timed makes Thinking add up the policies' time in this episode.
	Timed    bool
	Thinking time.Duration

	seats   []seat
	actions []float64
	seed    uint64
	ticks   int
	ended   bool
}

// Observer follows a match, as a recorder does.
type Observer interface {
	// Started is called after a reset, and after a restore in mid-episode.
	Started(m *Match)
	// Acted gives a role's orders. The slice is reused afterwards.
	Acted(role int, view envs.View, actions []float64)
	Ticked(ended bool)
	// Stopped is called when a batch truncates an episode that has not ended.
	Stopped()
}

// seat is a role that a built-in policy plays.
type seat struct {
	role   int
	player *envs.RolePolicy
	policy envs.Policy
}

// NewMatch makes an env and seats the lineup's players. Call Reset next.
func NewMatch(setup *envs.Setup, lineup []*envs.RolePolicy) *Match {
	m := &Match{Setup: setup, Env: setup.Rules.NewEnv()}
	for role, player := range lineup {
		if player != nil {
			m.seats = append(m.seats, seat{role, player, player.New(m.Env)})
		}
	}
	return m
}

// Reset starts the episode that the seed names.
func (m *Match) Reset(seed uint64) {
	m.seed, m.ticks, m.ended, m.Thinking = seed, 0, false, 0
	m.Env.Reset(seed)
	start := m.startThinking()
	for _, s := range m.seats {
		s.policy.Start(policySeed(seed, s.role))
	}
	m.stopThinking(start)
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

// Acting lists the role's slots that act in the coming tick.
func (m *Match) Acting(role int) []int32 {
	if m.ended || !m.Env.Due(role) {
		return nil
	}
	return m.Env.Agents(role)
}

// Act gives orders to a role that no policy plays, one row for each of Acting.
func (m *Match) Act(role int, view envs.View, actions []float64) {
	m.Env.Act(role, view, actions)
	if m.Observer != nil {
		m.Observer.Acted(role, view, actions)
	}
}

// Tick asks the policies that are due, advances the game, and reports whether
// the episode has ended. After the end it does nothing.
func (m *Match) Tick() bool {
	if m.ended {
		return true
	}
	for _, s := range m.seats {
		agents := len(m.Acting(s.role))
		if agents == 0 || s.player.Hold > 1 && m.ticks%s.player.Hold != 0 {
			continue
		}
		m.actions = resized(m.actions, agents*len(m.Setup.Spec.Roles[s.role].Action[s.player.View].Parts))
		start := m.startThinking()
		s.policy.Decide(m.actions)
		m.stopThinking(start)
		m.Act(s.role, s.player.View, m.actions)
	}
	m.ended = m.Env.Tick()
	m.ticks++
	if m.Observer != nil {
		m.Observer.Ticked(m.ended)
	}
	return m.ended
}

// Play runs a whole episode with policies in every role.
func (m *Match) Play(seed uint64) envs.Outcome {
	m.Reset(seed)
	for !m.Tick() {
	}
	return m.Env.Outcome()
}

// Codec saves or loads the env and its policies.
func (m *Match) Codec(c *codec.Codec) {
	c.Values(&m.seed, &m.ticks, &m.ended)
	if c.Require(m.ticks >= 0, "the tick count is negative") {
		m.Env.Codec(c)
	}
	for _, s := range m.seats {
		if c.OK() {
			s.policy.Codec(c)
		}
	}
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
		m.Thinking += time.Since(epoch) - start
	}
}

// resized returns a slice of length n that reuses s where it can.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
