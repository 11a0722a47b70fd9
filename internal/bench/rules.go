package bench

import (
	"context"
	"errors"
	"time"

	"hamelin/envs"
	"hamelin/envs/vector"
)

// tape holds an episode's orders, or those of its start.
type tape struct {
	seed    uint64
	orders  []order
	values  []float64
	outcome envs.Outcome
}

// order gives a role the next size values. With no values, it is a tick.
type order struct {
	size int32
	role uint8
}

func (t *tape) Started(*vector.Match) {}

func (t *tape) Acted(role int, actions []float64) {
	t.orders, t.values = append(t.orders, order{int32(len(actions)), uint8(role)}), append(t.values, actions...)
}

func (t *tape) Ticked(bool) { t.orders = append(t.orders, order{}) }

func (t *tape) Stopped() {}

func (t *tape) replay(match *vector.Match) {
	values := t.values
	for _, o := range t.orders {
		if o.size == 0 {
			match.Tick()
			continue
		}
		match.Act(int(o.role), values[:o.size])
		values = values[o.size:]
	}
}

// RulesRate measures the rules alone on one core, with no observations and no
// resets. The rate is in units of the game's clock a second.
func (c *Case) RulesRate(ctx context.Context) (float64, error) {
	tapes, err := c.recordEpisodes(ctx)
	if err != nil {
		return 0, err
	}
	match := vector.NewMatch(c.Setup, nil)
	seconds, err := timePasses(ctx, c.Duration, len(tapes),
		func(i int) { match.Reset(tapes[i].seed) },
		func(i int) { tapes[i].replay(match) })
	if err != nil {
		return 0, err
	}
	if match.Env.Outcome() != tapes[len(tapes)-1].outcome {
		return 0, errors.New("replaying the recorded actions gave a different game")
	}
	clock := 0
	for _, t := range tapes {
		clock += t.outcome.Clock
	}
	return float64(clock) / seconds, nil
}

func (c *Case) recordEpisodes(ctx context.Context) ([]*tape, error) {
	const mostEpisodes = 32
	lineup, err := c.Team.ForRoles(c.Setup)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithTimeout(ctx, c.episodePatience())
	defer stop()
	var tapes []*tape
	match, room := vector.NewMatch(c.Setup, lineup), tapeValues
	for start := time.Now(); len(tapes) == 0 || len(tapes) < mostEpisodes && room > 0 && time.Since(start) < c.Duration/2; {
		t := &tape{seed: uint64(len(tapes))}
		match.Observer = t
		for match.Reset(t.seed); !match.Tick() && len(t.values)+len(t.orders) < room && ctx.Err() == nil; {
		}
		t.outcome = match.Env.Outcome()
		tapes, room = append(tapes, t), room-len(t.values)-len(t.orders)
	}
	return tapes, nil
}
