package viewer

import (
	"cmp"
	"context"
	"errors"
	"time"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/replay"
	"hamelin/envs/vector"
)

// peekInterval keeps a page, however eager, from slowing the client it watches.
const peekInterval = 40 * time.Millisecond

// live follows an env of a client's batch through copies. The client waits only
// while one is taken; loading and drawing it happen afterwards.
type live struct {
	peek  func(look func(*vector.Match)) error
	title string

	setup  *envs.Setup
	env    envs.Env
	seed   uint64
	state  []byte
	peeked time.Time
}

func (l *live) copyEnv() error {
	var setup *envs.Setup
	encoder := codec.NewEncoder(l.state[:0])
	err := l.peek(func(m *vector.Match) {
		setup, l.seed = m.Setup, m.Seed()
		m.Env.Codec(encoder)
	})
	l.peeked = time.Now()
	if err != nil {
		return err
	}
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

func (l *live) describe() (*envs.Setup, string) { return l.setup, l.title }

func (l *live) advance() (progress, error) {
	time.Sleep(time.Until(l.peeked.Add(peekInterval)))
	if err := l.copyEnv(); err != nil {
		return progress{}, err
	}
	return progress{Seed: l.seed, Samples: []sample{sampleOf(l.env.Outcome())}, Params: l.setup.Params.Printable()}, nil
}

func (l *live) at(context.Context, int) (envs.Env, error) { return l.env, nil }

// recording gives the latest episode, if the client records its own.
func (l *live) recording() (*replay.Replay, error) {
	var latest replay.Replay
	err := errors.New("this env is not being recorded; make it with record=True")
	peekErr := l.peek(func(m *vector.Match) {
		if recorder, ok := m.Observer.(*replay.Recorder); ok {
			var r *replay.Replay
			r, err = recorder.Latest()
			if err == nil {
				latest = *r // a copy, which does not grow with the match
			}
		}
	})
	return &latest, cmp.Or(peekErr, err)
}
