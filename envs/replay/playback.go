package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/scene"
)

const (
	// Seeking starts from a saved state. These are firstSpacing apart on the
	// clock, and are thinned out whenever they pass maxMarkBytes.
	firstSpacing = 32
	maxMarkBytes = 16 << 20
)

// Playback plays a replay in an env of its own.
type Playback struct {
	Replay *Replay
	Env    envs.Env

	reader  orderReader
	outcome envs.Outcome
	err     error

	marks              []mark
	markBytes, spacing int
}

// mark is the env at the moment when its clock moved.
type mark struct {
	clock, offset int
	state         []byte
}

// Play returns a playback that stands at the replay's start.
func (r *Replay) Play() (*Playback, error) {
	p := &Playback{Replay: r, Env: r.Setup.Rules.NewEnv(), spacing: firstSpacing}
	if len(r.start) == 0 {
		p.Env.Reset(r.Seed)
	} else if err := p.restore(mark{state: r.start}); err != nil {
		return nil, fmt.Errorf("cannot load the replay's starting state: %w", err)
	}
	p.outcome = p.Env.Outcome()
	if err := p.mark(); err != nil {
		return nil, err
	}
	return p, p.checkEnd()
}

// First is the time on the game's clock at which the replay starts.
func (p *Playback) First() int { return p.marks[0].clock }

// Ended reports whether every recorded tick has been played.
func (p *Playback) Ended() bool { return p.reader.offset >= len(p.Replay.orders) }

// Tick plays one tick, if there is one left. After the last it checks the outcome.
func (p *Playback) Tick() error {
	if p.err != nil || p.Ended() {
		return p.err
	}
	clock := p.outcome.Clock
	if err := p.tick(); err != nil {
		p.err = fmt.Errorf("the replay fails at time %d: %w", clock, err)
	} else {
		p.err = p.checkEnd()
	}
	return p.err
}

func (p *Playback) tick() error {
	if p.outcome.Terminated || p.outcome.Truncated {
		return errors.New("it goes on after the episode's end")
	}
	if err := p.reader.give(p.Replay.orders, p.Replay.Setup.Spec, p.Env); err != nil {
		return err
	}
	before := p.outcome.Clock
	p.Env.Tick()
	p.outcome = p.Env.Outcome()
	if clock := p.outcome.Clock; clock > before && clock >= p.marks[len(p.marks)-1].clock+p.spacing {
		return p.mark()
	}
	return nil
}

func (p *Playback) checkEnd() error {
	if p.Ended() && p.outcome != p.Replay.Outcome {
		return fmt.Errorf("the replay leads to %+v, but was recorded with %+v", p.outcome, p.Replay.Outcome)
	}
	return nil
}

// Seek goes to the moment when the game's clock reached a time. The last time,
// or any later one, is the replay's very end.
func (p *Playback) Seek(ctx context.Context, clock int) error {
	clock = max(clock, p.First())
	after, _ := slices.BinarySearchFunc(p.marks, clock, func(m mark, clock int) int {
		if m.clock <= clock {
			return -1
		}
		return 1
	})
	if nearest := p.marks[after-1]; clock < p.outcome.Clock || nearest.offset > p.reader.offset || p.err != nil {
		if p.err = p.restore(nearest); p.err == nil {
			p.err = p.checkEnd()
		}
	}
	for p.err == nil && !p.Ended() && (p.outcome.Clock < clock || clock >= p.Replay.Outcome.Clock) {
		if err := cmp.Or(context.Cause(ctx), p.Tick()); err != nil {
			return err
		}
	}
	return p.err
}

// Scene draws the game as it stands.
func (p *Playback) Scene(from envs.Viewpoint) *scene.Scene {
	var s scene.Scene
	p.Env.Draw(&s, from)
	return &s
}

func (p *Playback) mark() error {
	state, err := save(p.Env)
	p.marks = append(p.marks, mark{p.outcome.Clock, p.reader.offset, state})
	if p.markBytes += len(state); p.markBytes > maxMarkBytes {
		var kept []mark
		p.markBytes, p.spacing = 0, 2*p.spacing
		for pair := range slices.Chunk(p.marks, 2) {
			kept, p.markBytes = append(kept, pair[0]), p.markBytes+len(pair[0].state)
		}
		p.marks = kept
	}
	return err
}

func (p *Playback) restore(m mark) error {
	c := codec.NewDecoder(m.state)
	p.Env.Codec(c)
	if _, err := c.Close(); err != nil {
		return err
	}
	p.reader.offset, p.outcome = m.offset, p.Env.Outcome()
	return nil
}
