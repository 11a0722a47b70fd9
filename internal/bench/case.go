package bench

import (
	"context"
	"time"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
)

// Case is a game set up to be measured.
type Case struct {
	Setup *envs.Setup
	// Policy's actions are the ones replayed. It also plays the roles that Batch
	// leaves out, and there its thinking counts, as it does for a client.
	Policy envs.JointPolicy
	// Batch gives the envs, threads, roles and packing.
	Batch vector.Config
	// Duration is about how long each measurement runs.
	Duration time.Duration
	// Steps, if positive, is how many steps from a reset a batch is timed on, so
	// that batches of different sizes do the same work.
	Steps int
	// OpenSeconds is how long opening the game took, with loading its map. A game
	// may keep what it has computed for a map, so only a first load tells.
	OpenSeconds float64
}

// NewCase opens a game for one env and a policy spec. Of a task's configurations it takes that of seed 0.
func NewCase(selection catalog.Selection, params envs.Params, policy string, duration time.Duration) (*Case, error) {
	start := time.Now()
	draw, err := selection.Draw(params, 0)
	if err != nil {
		return nil, err
	}
	c := &Case{Setup: draw.Setup, Batch: vector.Config{Envs: 1}, Duration: duration, OpenSeconds: time.Since(start).Seconds()}
	c.Policy, err = catalog.ParsePolicy(selection.Entry, policy, catalog.OnDisk)
	return c, err
}

// episodeTimeout is how long one env is recorded in the hope of a whole
// episode, whose phases differ in cost.
func (c *Case) episodeTimeout() time.Duration { return time.Second + 4*c.Duration }

// midGame gives a match that the policy has played for a while, but not to its end.
func (c *Case) midGame(ctx context.Context) (*vector.Match, error) {
	const mostTicks = 400
	policies, err := c.Policy.ForRoles(c.Setup)
	if err != nil {
		return nil, err
	}
	match := vector.NewMatch(c.Setup, policies)
	playTo := func(ticks int) {
		for match.Reset(0); match.Ticks() < ticks && ctx.Err() == nil && !match.Tick(); {
		}
	}
	playTo(mostTicks)
	playTo(match.Ticks() / 2)
	return match, context.Cause(ctx)
}
