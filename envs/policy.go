package envs

import (
	"fmt"
	"slices"

	"hamelin/internal/archive"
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
	// Archive saves or loads all that the policy remembers. It loads into a
	// policy that need not have been started, after the env has been loaded.
	Archive(a *archive.Archive)
}

// Player is a policy made ready for one role under fixed rules.
type Player struct {
	// Name tells one policy from another in a snapshot. The catalog sets it.
	Name string
	// View is the view whose actions the policy writes.
	View View
	// Hold is the number of ticks between decisions. Zero means one.
	Hold int
	// Bytes is about what one env's policy keeps during an episode, for memory limits.
	Bytes int
	// New makes the policy for one env. It is safe for concurrent use.
	New func(Env) Policy
}

// Recruiter readies a policy for a role, or says why it cannot play it.
type Recruiter func(setup *Setup, role int) (Player, error)

// Team is a policy spec made ready: a name, and a recruiter for every role.
type Team struct {
	Name    string
	Recruit Recruiter
}

// Lineup holds a player for each role, or nil where the caller plays.
type Lineup []*Player

// Bytes is about what the players' policies keep for one env.
func (l Lineup) Bytes() (bytes int) {
	for _, player := range l {
		if player != nil {
			bytes += player.Bytes
		}
	}
	return bytes
}

// Lineup recruits players for all the roles that have agents, but for the
// excepted ones.
func (t Team) Lineup(setup *Setup, except ...int) (Lineup, error) {
	lineup := make(Lineup, len(setup.Spec.Roles))
	for role, r := range setup.Spec.Roles {
		if r.Slots == 0 || slices.Contains(except, role) {
			continue
		}
		if t.Recruit == nil {
			return nil, fmt.Errorf("nobody plays the role %s", r.Name)
		}
		player, err := t.Recruit(setup, role)
		if err != nil {
			return nil, err
		}
		lineup[role] = &player
	}
	return lineup, nil
}
