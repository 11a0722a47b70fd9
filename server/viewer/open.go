package viewer

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"hamelin/envs"
	"hamelin/envs/replay"
	"hamelin/envs/vector"
)

const (
	// maxUploadBytes leaves room for 48 MB of files, which travel as base64.
	maxUploadBytes = 64 << 20
	uploadTime     = time.Minute
	maxEnvBytes    = 64 << 20
)

// openRequest asks for a replay, for an env of a client's batch, or else for a new
// episode. Files come as bytes; no name in it is ever opened as a path.
type openRequest struct {
	Replay []byte `json:"replay"`

	Batch string `json:"batch"`
	Env   int    `json:"env"`

	Game        string                 `json:"game"`
	Params      map[string]string      `json:"params"`
	Maps        map[string]envs.Source `json:"maps"`
	Policy      string                 `json:"policy"`
	Checkpoints map[string][]byte      `json:"checkpoints"`
	// Rival is the policy in the page's other pane. A parameter may be meant for it alone.
	Rival string `json:"rival"`
	// Seed is text, since JavaScript's numbers stop at 2^53.
	Seed string `json:"seed"`
}

// opened is what the page learns once about a session.
type opened struct {
	ID      string       `json:"id"`
	Game    string       `json:"game"`
	Scoring envs.Scoring `json:"scoring"`
	Roles   []string     `json:"roles"`
	Params  envs.Params  `json:"params"`
	Policy  string       `json:"policy"`
	Note    string       `json:"note"`
}

func (v *viewer) open(w http.ResponseWriter, r *http.Request) (any, error) {
	v.opening.Lock()
	defer v.opening.Unlock()
	// A stalled upload must not keep the others waiting for ever.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTime))
	var o openRequest
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxUploadBytes)).Decode(&o); err != nil {
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return nil, fmt.Errorf("the files pass the viewer's limit of %d MB", maxUploadBytes*3/4>>20)
		}
		return nil, fmt.Errorf("cannot read the request: %w", err)
	}
	source, err := v.source(r.Context(), o)
	if err != nil {
		return nil, err
	}
	setup, policy := source.describe()
	id := rand.Text()
	v.sessions.Add(id, &session{source: source})
	return opened{id, setup.Game.Name, setup.Game.Scoring, roleNames(setup), setup.Params.Printable(), policy, setup.Spec.Note}, nil
}

func (v *viewer) source(ctx context.Context, o openRequest) (source, error) {
	switch {
	case o.Replay != nil:
		r, err := replay.Load(ctx, o.Replay, v.Catalog.Game)
		if err != nil {
			return nil, err
		}
		if err := admit(r.Setup, nil); err != nil {
			return nil, err
		}
		return replayed(r)
	case o.Batch != "":
		l := &live{peek: func(look func(*vector.Match)) error { return v.Peek(o.Batch, o.Env, look) },
			title: fmt.Sprintf("env %d, live", o.Env)}
		return l, l.copyEnv()
	default:
		return v.play(o)
	}
}

func admit(setup *envs.Setup, lineup []*envs.RolePolicy) error {
	if bytes := setup.Spec.EnvBytes + envs.PolicyBytes(lineup); bytes > maxEnvBytes {
		return fmt.Errorf("this game and its policies need %d MB; the viewer's limit is %d MB", bytes>>20, maxEnvBytes>>20)
	}
	return nil
}
