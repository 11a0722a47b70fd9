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

func (e *episode) describe() (*envs.Setup, string) {
	return e.playback.Replay.Setup, e.playback.Replay.Policy
}

func (e *episode) advance() (progress, error) {
	now := e.lookahead.Outcome()
	samples := []sample{sampleOf(now)}
	for start := time.Now(); !e.ended() && time.Since(start) < advanceTime; {
		if err := e.tick(); err != nil {
			return progress{}, err
		}
		before := now
		now = e.lookahead.Outcome()
		if now.Score != before.Score || now.Progress != before.Progress {
			samples = append(samples, sampleOf(now))
		}
	}
	return progress{Seed: e.playback.Replay.Seed, Ended: e.ended(), Finished: now.Terminated, Samples: append(samples, sampleOf(now))}, nil
}

func (e *episode) at(ctx context.Context, clock int) (envs.Env, error) {
	return e.playback.Env, e.playback.Seek(ctx, clock)
}

func (e *episode) recording() (*replay.Replay, error) { return e.playback.Replay, nil }
