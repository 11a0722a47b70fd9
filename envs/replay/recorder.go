package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/vector"
)

// Recorder is a match's Observer. It keeps the episode in progress and the last
// one that finished.
type Recorder struct {
	// Policy becomes each replay's.
	Policy string
	// Limit bounds the bytes of one episode's actions. Zero means MaxBytes.
	Limit int

	env               envs.Env
	current, finished *recording
}

// recording is a replay in the making. Its err says why it stopped early, if it did.
type recording struct {
	Replay
	err error
}

// NewMatch makes a match in which a policy plays every role, and which is recorded.
func NewMatch(setup *envs.Setup, policy envs.JointPolicy) (*vector.Match, *Recorder, error) {
	policies, err := policy.ForRoles(setup)
	if err != nil {
		return nil, nil, err
	}
	match, recorder := vector.NewMatch(setup, policies), &Recorder{Policy: policy.Name}
	match.Observer = recorder
	return match, recorder, nil
}

// Record plays a whole episode.
func Record(ctx context.Context, setup *envs.Setup, policy envs.JointPolicy, seed uint64) (*Replay, error) {
	match, recorder, err := NewMatch(setup, policy)
	if err != nil {
		return nil, err
	}
	match.PlayUntil(seed, func() bool { return recorder.current.err != nil || ctx.Err() != nil })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return recorder.Current()
}

// Current returns the episode in progress. The replay goes on growing with the
// match; call Current again before using it after more ticks.
func (r *Recorder) Current() (*Replay, error) {
	if r.current == nil {
		return nil, errors.New("nothing has been recorded: no episode has started")
	}
	r.noteOutcome()
	return &r.current.Replay, r.current.err
}

// Latest returns the last episode that finished or, before any has, Current.
func (r *Recorder) Latest() (*Replay, error) {
	if r.finished == nil {
		return r.Current()
	}
	return &r.finished.Replay, r.finished.err
}

// Started begins a new recording.
func (r *Recorder) Started(m *vector.Match) {
	r.env, r.current = m.Env, &recording{Replay: Replay{Setup: m.Setup, Policy: r.Policy, Seed: m.Seed()}}
	if m.Ticks() > 0 {
		r.current.start, r.current.err = save(m.Setup, m.Env)
	}
}

// Acted notes a role's actions.
func (r *Recorder) Acted(role int, actions []float64) {
	if r.current.err == nil {
		r.current.log = r.current.log.withActions(role, actions)
	}
}

// Ticked notes the end of a tick.
func (r *Recorder) Ticked(ended bool) {
	if current := r.current; current.err == nil {
		current.log = append(current.log, endOfTick)
		if limit := cmp.Or(r.Limit, MaxBytes); len(current.log) > limit {
			r.noteOutcome()
			current.err = fmt.Errorf("the episode's actions pass the recording's limit of %d bytes", limit)
		}
	}
	if ended {
		r.Stopped()
	}
}

// Stopped finishes the recording.
func (r *Recorder) Stopped() {
	r.noteOutcome()
	r.finished = r.current
}

func (r *Recorder) noteOutcome() {
	if r.current.err == nil {
		r.current.Outcome = r.env.Outcome()
	}
}

func save(setup *envs.Setup, env envs.Env) ([]byte, error) {
	c := codec.NewEncoder(nil)
	setup.Codec(c, env)
	return c.Close()
}
