package viewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/replay"
	"hamelin/envs/vector"
)

const (
	// peekInterval keeps a page, however eager, from slowing the client it watches.
	peekInterval = 40 * time.Millisecond
	// keptEpisodes allows for the looks between the picture on show and a wish to save it.
	keptEpisodes = 4
)

// live follows an env of a client's batch through copies. The client waits only
// while one is taken; loading and drawing it happen afterwards.
type live struct {
	peek func(look func(*vector.Match)) error

	setup  *envs.Setup
	env    envs.Env
	state  []byte
	peeked time.Time
	// episodes holds those seen last, the latest first.
	episodes []seenEpisode
}

// seenEpisode is an episode of a client's env, and its recording if there is one.
type seenEpisode struct {
	seed uint64
	// growing is the client's own, and may be read only during a peek. soFar is a copy of it.
	growing *replay.Replay
	soFar   replay.Replay
	err     error
}

var errNotRecorded = errors.New("this env is not being recorded; make it with record=True")

func see(m *vector.Match) seenEpisode {
	e := seenEpisode{seed: m.Seed(), err: errNotRecorded}
	if recorder, ok := m.Observer.(*replay.Recorder); ok {
		e.growing, e.err = recorder.Current()
	}
	if e.err == nil {
		e.soFar = *e.growing
	}
	return e
}

func (v *viewer) watchClient(batch, envText string) (*session, error) {
	env, err := strconv.Atoi(cmp.Or(strings.TrimSpace(envText), "0"))
	if err != nil {
		return nil, fieldError{"env", fmt.Errorf("env is %.80q; allowed: the number of one of the batch's envs, from 0", envText)}
	}
	l := &live{peek: func(look func(*vector.Match)) error { return v.Peek(batch, env, look) }}
	if err := l.copyEnv(); err != nil {
		return nil, fieldError{firstNamed(envs.Params{"env": env}, err), err}
	}
	return &session{source: l, policy: fmt.Sprintf("env %d", env), params: rulesParams(l.setup)}, nil
}

// peekError is a failure to reach the client's env, as against one to copy it.
type peekError struct{ error }

func (e peekError) Unwrap() error { return e.error }

func (l *live) copyEnv() error {
	var setup *envs.Setup
	var seen seenEpisode
	encoder := codec.NewEncoder(l.state[:0])
	err := l.peek(func(m *vector.Match) {
		setup, seen = m.Setup, see(m)
		m.Env.Codec(encoder)
	})
	l.peeked = time.Now()
	if err != nil {
		return peekError{err}
	}
	others := slices.DeleteFunc(l.episodes, func(e seenEpisode) bool { return e.seed == seen.seed })
	l.episodes = append([]seenEpisode{seen}, others[:min(len(others), keptEpisodes-1)]...)
	l.state, err = encoder.Close()
	if err != nil {
		return err
	}
	if setup != l.setup {
		l.setup, l.env = setup, setup.Rules.NewEnv()
	}
	decoder := codec.NewDecoder(l.state)
	l.env.Codec(decoder)
	_, err = decoder.Close()
	return err
}

func (l *live) current() (*envs.Setup, envs.Env) { return l.setup, l.env }

// advance looks again. Once the client has closed its batch, the last look stays.
func (l *live) advance() (progress, error) {
	time.Sleep(time.Until(l.peeked.Add(peekInterval)))
	err := l.copyEnv()
	_, closed := errors.AsType[peekError](err)
	if err != nil && (!closed || isTemporary(err)) {
		return progress{}, err
	}
	return progress{Seed: l.episodes[0].seed, Ended: closed, Samples: []sample{sampleOf(l.env)}, Params: rulesParams(l.setup)}, nil
}

func (l *live) seek(context.Context, int) error { return nil }

// recording gives the whole episode if it is over by now, and else the part that was seen.
func (l *live) recording(seed uint64) (replay.Replay, error) {
	at := slices.IndexFunc(l.episodes, func(e seenEpisode) bool { return e.seed == seed })
	if at < 0 {
		return replay.Replay{}, errors.New("that episode has passed; pause the picture, and then save it")
	}
	e := &l.episodes[at]
	if e.err == nil {
		// A peek fails only if the client has gone, which leaves the part that was seen.
		_ = l.peek(func(*vector.Match) {
			if outcome := e.growing.Outcome; outcome.Terminated || outcome.Truncated {
				e.soFar = *e.growing
			}
		})
	}
	return e.soFar, e.err
}
