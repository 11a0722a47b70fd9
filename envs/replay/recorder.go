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
	current, finished *take
}

// take is a recording and, if it was given up early, the reason.
type take struct {
	Replay
	err error
}

// Begin seats a team in every role and starts recording an episode.
func Begin(setup *envs.Setup, team envs.JointPolicy, seed uint64) (*vector.Match, *Recorder, error) {
	lineup, err := team.ForRoles(setup)
	if err != nil {
		return nil, nil, err
	}
	match, recorder := vector.NewMatch(setup, lineup), &Recorder{Policy: team.Name}
	match.Observer = recorder
	match.Reset(seed)
	return match, recorder, nil
}

// Record plays a whole episode.
func Record(ctx context.Context, setup *envs.Setup, team envs.JointPolicy, seed uint64) (*Replay, error) {
	match, recorder, err := Begin(setup, team, seed)
	if err != nil {
		return nil, err
	}
	for !match.Tick() && recorder.current.err == nil {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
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

// Started begins a new take.
func (r *Recorder) Started(m *vector.Match) {
	r.env, r.current = m.Env, &take{Replay: Replay{Setup: m.Setup, Policy: r.Policy, Seed: m.Seed()}}
	if m.Ticks() > 0 {
		r.current.start, r.current.err = save(m.Env)
	}
}

// Acted notes a role's orders.
func (r *Recorder) Acted(role int, view envs.View, actions []float64) {
	if r.current.err == nil {
		r.current.orders = r.current.orders.withActions(role, view, actions)
	}
}

// Ticked notes the end of a tick.
func (r *Recorder) Ticked(ended bool) {
	if t := r.current; t.err == nil {
		t.orders = append(t.orders, endOfTick)
		if limit := cmp.Or(r.Limit, MaxBytes); len(t.orders) > limit {
			r.noteOutcome()
			t.err = fmt.Errorf("the episode's actions pass the recording's limit of %d bytes", limit)
		}
	}
	if ended {
		r.Stopped()
	}
}

// Stopped finishes the take.
func (r *Recorder) Stopped() {
	r.noteOutcome()
	r.finished = r.current
}

func (r *Recorder) noteOutcome() {
	if r.current.err == nil {
		r.current.Outcome = r.env.Outcome()
	}
}

func save(env envs.Env) ([]byte, error) {
	c := codec.NewEncoder(nil)
	env.Codec(c)
	return c.Close()
}
