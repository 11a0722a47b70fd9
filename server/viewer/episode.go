package viewer

import (
	"context"
	"time"

	"hamelin/envs"
	"hamelin/envs/replay"
	"hamelin/envs/vector"
)

const (
	// advanceTime is short because the show's frames wait meanwhile.
	advanceTime    = 25 * time.Millisecond
	maxActionBytes = 32 << 20
)

// episode is played twice: a scout runs ahead to find the scores, and a playback
// of what the scout did goes wherever the page looks.
type episode struct {
	scout    envs.Env
	tick     func() error
	ended    func() bool
	playback *replay.Playback
}

// played has a match's policies scout a new episode.
func played(match *vector.Match, policy string, seed uint64) (*episode, error) {
	recorder := &replay.Recorder{Policy: policy, Limit: maxActionBytes}
	match.Observer = recorder
	match.Reset(seed)
	growing, err := recorder.Current()
	if err != nil {
		return nil, err
	}
	playback, err := growing.Play()
	return &episode{scout: match.Env, ended: match.Ended, playback: playback, tick: func() error {
		match.Tick()
		_, err := recorder.Current()
		return err
	}}, err
}

// replayed scouts a replay, which also checks it.
func replayed(r *replay.Replay) (*episode, error) {
	scout, err := r.Play()
	if err != nil {
		return nil, err
	}
	playback, err := r.Play()
	return &episode{scout: scout.Env, ended: scout.Ended, playback: playback, tick: scout.Tick}, err
}

func (e *episode) describe() (*envs.Setup, string) {
	return e.playback.Replay.Setup, e.playback.Replay.Policy
}

func (e *episode) advance() (progress, error) {
	now := e.scout.Outcome()
	samples := []sample{sampleOf(now)}
	for start := time.Now(); !e.ended() && time.Since(start) < advanceTime; {
		if err := e.tick(); err != nil {
			return progress{}, err
		}
		before := now
		if now = e.scout.Outcome(); now.Score != before.Score || now.Progress != before.Progress {
			samples = append(samples, sampleOf(now))
		}
	}
	return progress{Seed: e.playback.Replay.Seed, Ended: e.ended(), Finished: now.Terminated, Samples: append(samples, sampleOf(now))}, nil
}

func (e *episode) at(ctx context.Context, clock int) (envs.Env, error) {
	return e.playback.Env, e.playback.Seek(ctx, clock)
}

func (e *episode) recording() (*replay.Replay, error) { return e.playback.Replay, nil }
