package viewer

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"hamelin/envs"
	"hamelin/envs/replay"
)

const (
	maxSessions = 8
	// requestTime bounds the work for one frame or one exported file.
	requestTime = 30 * time.Second
)

var (
	errGone = fmt.Errorf("the server no longer holds this game (it keeps the last %d); open it again", maxSessions)
	errSlow = fmt.Errorf("this takes more than the viewer's %v; save the replay and use hamelin record", requestTime)
)

// session is the server's state for one pane of a page.
type session struct {
	sync.Mutex
	source source
	frames differ
}

// source is an episode with a timeline, or a live env.
type source interface {
	describe() (setup *envs.Setup, policy string)
	// advance does a short piece of work, and tells what it found.
	advance() (progress, error)
	// at gives the env at a time that advance has reached.
	at(ctx context.Context, clock int) (envs.Env, error)
	recording() (*replay.Replay, error)
}

// progress says how far an episode has been played.
type progress struct {
	Seed     uint64 `json:"seed,string"`
	Ended    bool   `json:"ended"`
	Finished bool   `json:"finished"`
	// Samples holds those since the last advance that differ from the one before,
	// and ends with the latest.
	Samples []sample `json:"samples"`
	// Params is given for a live env, whose client may change them.
	Params envs.Params `json:"params,omitempty"`
}

type sample struct {
	Clock    int     `json:"clock"`
	Score    float64 `json:"score"`
	Progress float64 `json:"progress"`
}

func sampleOf(o envs.Outcome) sample { return sample{o.Clock, o.Score, o.Progress} }

func advance(s *session, _ *http.Request) (any, error) { return s.source.advance() }

func frameAt(s *session, r *http.Request) (any, error) {
	var clock, base int
	from := envs.Viewpoint{OneAgent: r.URL.Query().Has("role")}
	if err := wholeNumbers(r, map[string]*int{"clock": &clock, "base": &base, "role": &from.Role, "slot": &from.Slot}); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(r.Context(), requestTime, errSlow)
	defer cancel()
	env, err := s.source.at(ctx, clock)
	if err != nil {
		return nil, err
	}
	setup, _ := s.source.describe()
	agents := make([][]int32, len(setup.Spec.Roles))
	for role := range agents {
		agents[role] = append([]int32{}, env.Agents(role)...)
		slices.Sort(agents[role])
	}
	// An agent that is not in the game at this time knows nothing to show.
	if from.Role >= len(agents) || !slices.ContainsFunc(agents[from.Role], func(slot int32) bool { return int(slot) == from.Slot }) {
		from = envs.Viewpoint{}
	}
	f := s.frames.next(envs.Draw(env, from), base)
	f.sample, f.Agents, f.OneAgent = sampleOf(env.Outcome()), agents, from.OneAgent
	return f, nil
}

func export(s *session, r *http.Request) (any, error) {
	recording, err := s.source.recording()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(r.Context(), requestTime, errSlow)
	defer cancel()
	return recording.Export(ctx, replay.Export{Name: r.URL.Query().Get("name")})
}
