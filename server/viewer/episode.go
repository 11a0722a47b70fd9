package viewer

import (
	"context"
	"time"

	"hamelin/envs"
	"hamelin/envs/replay"
	"hamelin/envs/vector"
)

const (
	// advanceTime is short because the session's frames wait meanwhile.
	advanceTime    = 25 * time.Millisecond
	maxActionBytes = 32 << 20
)

// episode is played twice: lookahead runs to the end to find the scores, and
// playback repeats its actions up to the time that the page shows.
type episode struct {
	lookahead envs.Env
	tick      func() error
	ended     func() bool
	playback  *replay.Playback
}

// played starts a new episode, which the match's policies play.
func played(match *vector.Match, policy string, seed uint64) (*episode, error) {
	recorder := &replay.Recorder{Policy: policy, Limit: maxActionBytes}
	match.Observer = recorder
	match.Reset(seed)
	growing, err := recorder.Current()
	if err != nil {
		return nil, err
	}
	playback, err := growing.Play()
	return &episode{lookahead: match.Env, ended: match.Ended, playback: playback, tick: func() error {
		match.Tick()
		_, err := recorder.Current()
		return err
	}}, err
}

// replayed opens a replay. Playing ahead in it also checks it.
func replayed(r *replay.Replay) (*episode, error) {
	lookahead, err := r.Play()
	if err != nil {
		return nil, err
	}
	playback, err := r.Play()
	return &episode{lookahead: lookahead.Env, ended: lookahead.Ended, playback: playback, tick: lookahead.Tick}, err
}

func (e *episode) current() (*envs.Setup, envs.Env) { return e.playback.Replay.Setup, e.playback.Env }

func (e *episode) advance() (progress, error) {
	now := sampleOf(e.lookahead)
	samples := []sample{now}
	for start := time.Now(); !e.ended() && time.Since(start) < advanceTime; {
		if err := e.tick(); err != nil {
			return progress{}, err
		}
		before := now
		now = sampleOf(e.lookahead)
		if now.standing != before.standing {
			samples = append(samples, now)
		}
	}
	return progress{Seed: e.playback.Replay.Seed, Ended: e.ended(), Samples: append(samples, now)}, nil
}

func (e *episode) seek(ctx context.Context, clock int) error { return e.playback.Seek(ctx, clock) }

func (e *episode) recording(uint64) (replay.Replay, error) { return *e.playback.Replay, nil }
