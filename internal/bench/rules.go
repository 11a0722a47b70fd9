package bench

import (
	"context"
	"errors"
	"time"

	"hamelin/envs"
	"hamelin/envs/vector"
)

// recording holds an episode's native actions, or those of its start.
type recording struct {
	seed    uint64
	entries []entry
	values  []float64
	outcome envs.Outcome
}

// entry gives a role the next size values. With no values, it is a tick.
type entry struct {
	size int32
	role uint8
}

func (r *recording) Started(*vector.Match) {}

func (r *recording) Acted(role int, actions []float64) {
	r.entries, r.values = append(r.entries, entry{int32(len(actions)), uint8(role)}), append(r.values, actions...)
}

func (r *recording) Ticked(bool) { r.entries = append(r.entries, entry{}) }

func (r *recording) Stopped() {}

func (r *recording) replay(match *vector.Match) {
	values := r.values
	for _, e := range r.entries {
		if e.size == 0 {
			match.Tick()
			continue
		}
		match.Act(int(e.role), values[:e.size])
		values = values[e.size:]
	}
}

// RulesRate measures the rules alone on one core, with no observations and no
// resets. The rate is in units of the game's clock a second.
func (c *Case) RulesRate(ctx context.Context) (float64, error) {
	recordings, err := c.recordEpisodes(ctx)
	if err != nil {
		return 0, err
	}
	match := vector.NewMatch(c.Setup, nil)
	seconds, err := timePasses(ctx, c.Duration, len(recordings),
		func(i int) { match.Reset(recordings[i].seed) },
		func(i int) { recordings[i].replay(match) })
	if err != nil {
		return 0, err
	}
	if match.Env.Outcome() != recordings[len(recordings)-1].outcome {
		return 0, errors.New("replaying the recorded actions gave a different game")
	}
	clock := 0
	for _, r := range recordings {
		clock += r.outcome.Clock
	}
	return float64(clock) / seconds, nil
}

func (c *Case) recordEpisodes(ctx context.Context) ([]*recording, error) {
	const mostEpisodes = 32
	policies, err := c.Policy.ForRoles(c.Setup)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithTimeout(ctx, c.episodeTimeout())
	defer stop()
	var recordings []*recording
	match, room := vector.NewMatch(c.Setup, policies), recordedValues
	for start := time.Now(); len(recordings) == 0 || len(recordings) < mostEpisodes && room > 0 && time.Since(start) < c.Duration/2; {
		r := &recording{seed: uint64(len(recordings))}
		match.Observer = r
		for match.Reset(r.seed); !match.Tick() && len(r.values)+len(r.entries) < room && ctx.Err() == nil; {
		}
		r.outcome = match.Env.Outcome()
		recordings, room = append(recordings, r), room-len(r.values)-len(r.entries)
	}
	return recordings, nil
}
