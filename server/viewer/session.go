package viewer

import (
	"context"
	"net/http"
	"sync"
	"time"

	"hamelin/envs"
	"hamelin/envs/replay"
)

// requestTime bounds the work for one frame or one exported file.
const requestTime = 30 * time.Second

// session is the server's state for one pane of a page.
type session struct {
	sync.Mutex
	source source
	policy string
	task   string
	params envs.Params
	// decisions is nil unless the server itself runs the policies.
	decisions *decisions
	// bytes is about the size of the game's state and its policies'.
	bytes  int
	frames differ
}

// source is an episode with a timeline, or a live env.
type source interface {
	// current gives the env that seek moves.
	current() (*envs.Setup, envs.Env)
	// advance does a short piece of work, and tells what it found.
	advance() (progress, error)
	// seek goes to a time that advance has reached.
	seek(ctx context.Context, clock int) error
	// recording gives a copy of the episode with that seed, which grows no further.
	recording(seed uint64) (replay.Replay, error)
}

// progress says how far an episode has been played.
type progress struct {
	Seed uint64 `json:"seed,string"`
	// Ended says that nothing more will come: the episode is over, or a live run is.
	Ended bool `json:"ended"`
	// Samples holds those since the last advance that differ from the one before,
	// and ends with the latest.
	Samples []sample `json:"samples"`
	// Params is given for a live env, whose client may change them.
	Params envs.Params `json:"params,omitempty"`
}

// sample is how a game stands at one time.
type sample struct {
	Clock int `json:"clock"`
	standing
}

type standing struct {
	Score    float64 `json:"score"`
	Progress float64 `json:"progress"`
	Underway int     `json:"underway"`
	Finished bool    `json:"finished"`
	// Over says that the game is finished or has reached its limit.
	Over bool `json:"over"`
}

func sampleOf(env envs.Env) sample {
	o := env.Outcome()
	s := sample{o.Clock, standing{Score: o.Score, Progress: o.Progress, Finished: o.Terminated, Over: o.Terminated || o.Truncated}}
	if counter, ok := env.(envs.UnderwayCounter); ok {
		s.Underway, _ = counter.Underway()
	}
	return s
}

func advance(s *session, _ *http.Request) (any, error) { return s.source.advance() }

// export holds the session only to copy its episode, so frames go on while a GIF is made.
func (v *viewer) export(w http.ResponseWriter, r *http.Request) (any, error) {
	query := r.URL.Query()
	seed, err := parseSeed(query.Get("seed"))
	if err != nil {
		return nil, err
	}
	var episode replay.Replay
	_, err = v.withSession(func(s *session, _ *http.Request) (_ any, err error) {
		episode, err = s.source.recording(seed)
		return nil, err
	})(w, r)
	if err != nil {
		return nil, err
	}
	v.exporting.Lock()
	defer v.exporting.Unlock()
	ctx, cancel := context.WithTimeoutCause(r.Context(), requestTime, errSlow)
	defer cancel()
	return episode.Export(ctx, replay.Export{Name: query.Get("name")})
}
