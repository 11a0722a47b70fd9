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
	// clock, and are thinned out whenever they pass maxKeyframeBytes.
	firstSpacing     = 32
	maxKeyframeBytes = 16 << 20
)

var errPastTheEnd = errors.New("it goes on after the episode's end")

// Playback plays a replay in an env of its own.
type Playback struct {
	Replay *Replay
	Env    envs.Env

	reader  actionReader
	outcome envs.Outcome
	err     error

	keyframes              []keyframe
	keyframeBytes, spacing int
}

// keyframe is the env at the moment when its clock moved.
type keyframe struct {
	clock, offset int
	state         []byte
}

// Play returns a playback that stands at the replay's start.
func (r *Replay) Play() (*Playback, error) {
	p := &Playback{Replay: r, Env: r.Setup.Rules.NewEnv(), reader: actionReader{log: &r.log}, spacing: firstSpacing}
	if len(r.start) == 0 {
		p.Env.Reset(r.Seed)
	} else if err := p.restore(keyframe{state: r.start}); err != nil {
		return nil, fmt.Errorf("cannot load the replay's starting state: %w", err)
	}
	p.outcome = p.Env.Outcome()
	if err := p.addKeyframe(); err != nil {
		return nil, err
	}
	return p, p.checkEnd()
}

// First is the time on the game's clock at which the replay starts.
func (p *Playback) First() int { return p.keyframes[0].clock }

// Ended reports whether every recorded tick has been played.
func (p *Playback) Ended() bool { return p.reader.ended() }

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
		return errPastTheEnd
	}
	roles := len(p.Replay.Setup.Spec.Roles)
	if err := p.reader.readTick(roles, roles, p.act); err != nil {
		return err
	}
	before := p.outcome.Clock
	p.Env.Tick()
	p.outcome = p.Env.Outcome()
	if clock := p.outcome.Clock; clock > before && clock >= p.keyframes[len(p.keyframes)-1].clock+p.spacing {
		return p.addKeyframe()
	}
	return nil
}

func (p *Playback) act(role int) error {
	r := &p.Replay.Setup.Spec.Roles[role]
	actions, err := p.reader.readActions(p.Env, role, r.Name, r.Action)
	if err == nil {
		p.Env.Act(role, actions)
	}
	return err
}

// checkEnd leaves out the bound, which a later release may have tightened.
func (p *Playback) checkEnd() error {
	recorded := p.Replay.Outcome
	recorded.Bound = p.outcome.Bound
	if p.Ended() && p.outcome != recorded {
		return fmt.Errorf("the replay leads to %+v, but was recorded with %+v", p.outcome, p.Replay.Outcome)
	}
	return nil
}

// Seek goes to the moment when the game's clock reached a time. The last time,
// or any later one, is the replay's very end.
func (p *Playback) Seek(ctx context.Context, clock int) error {
	clock = max(clock, p.First())
	after, _ := slices.BinarySearchFunc(p.keyframes, clock, func(k keyframe, clock int) int {
		if k.clock <= clock {
			return -1
		}
		return 1
	})
	if nearest := p.keyframes[after-1]; clock < p.outcome.Clock || nearest.offset > p.reader.offset || p.err != nil {
		p.err = p.restore(nearest)
		if p.err == nil {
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
	return envs.Draw(p.Env, from)
}

func (p *Playback) addKeyframe() error {
	state, err := save(p.Replay.Setup, p.Env)
	p.keyframes = append(p.keyframes, keyframe{p.outcome.Clock, p.reader.offset, state})
	p.keyframeBytes += len(state)
	if p.keyframeBytes > maxKeyframeBytes {
		var kept []keyframe
		p.keyframeBytes, p.spacing = 0, 2*p.spacing
		for pair := range slices.Chunk(p.keyframes, 2) {
			kept, p.keyframeBytes = append(kept, pair[0]), p.keyframeBytes+len(pair[0].state)
		}
		p.keyframes = kept
	}
	return err
}

func (p *Playback) restore(k keyframe) error {
	c := codec.NewDecoder(k.state)
	p.Replay.Setup.Codec(c, p.Env)
	if _, err := c.Close(); err != nil {
		return err
	}
	p.reader.offset, p.outcome = k.offset, p.Env.Outcome()
	return nil
}
