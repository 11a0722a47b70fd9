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
	maxSessions    = 32
	// maxOpenBytes bounds the state of all sessions together.
	maxOpenBytes = 512 << 20
)

// openRequest asks for a replay, for an env of a client's batch, or else for a new
// episode. Files come as bytes; no name in it is ever opened as a path.
type openRequest struct {
	Replay []byte `json:"replay"`

	Batch string `json:"batch"`
	Env   string `json:"env"`

	// Game may also be a task's id.
	Game        string                 `json:"game"`
	Split       vector.Split           `json:"split"`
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
	// Task names the task and the split, unless a parameter was overridden.
	Task string `json:"task"`
	// Underway names what an envs.UnderwayCounter counts.
	Underway string   `json:"underway"`
	Roles    []string `json:"roles"`
	// Params holds those that take effect.
	Params envs.Params `json:"params"`
	Policy string      `json:"policy"`
	Note   string      `json:"note"`
}

func (v *viewer) open(w http.ResponseWriter, r *http.Request) (any, error) {
	v.opening.Lock()
	defer v.opening.Unlock()
	var o openRequest
	if err := readUpload(w, r, &o); err != nil {
		return nil, err
	}
	s, err := v.newSession(r.Context(), o)
	if err != nil {
		return nil, err
	}
	setup, env := s.source.current()
	answer := opened{ID: rand.Text(), Game: setup.Game.Name, Scoring: setup.Game.Scoring, Roles: roleNames(setup),
		Task: s.task, Params: s.params, Policy: s.policy, Note: setup.Spec.Note}
	if counter, ok := env.(envs.UnderwayCounter); ok {
		_, answer.Underway = counter.Underway()
	}
	s.bytes += setup.Spec.EnvBytes
	v.sessions.Add(answer.ID, s)
	for v.openBytes() > maxOpenBytes {
		v.sessions.RemoveOldest()
	}
	return answer, nil
}

func (v *viewer) openBytes() (bytes int) {
	for _, s := range v.sessions.Values() {
		bytes += s.bytes
	}
	return bytes
}

func readUpload(w http.ResponseWriter, r *http.Request, into any) error {
	// A stalled upload must not keep the others waiting for ever.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(uploadTime))
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxUploadBytes)).Decode(into)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fmt.Errorf("the files pass the viewer's limit of %d MB", maxUploadBytes*3/4>>20)
	}
	if err != nil {
		return fmt.Errorf("cannot read the request: %w", err)
	}
	return nil
}

func (v *viewer) newSession(ctx context.Context, o openRequest) (*session, error) {
	switch {
	case o.Replay != nil:
		return v.openReplay(ctx, o.Replay)
	case o.Batch != "":
		return v.watchClient(o.Batch, o.Env)
	default:
		return v.play(o)
	}
}

func (v *viewer) openReplay(ctx context.Context, file []byte) (*session, error) {
	r, err := replay.Load(ctx, file, v.Catalog.Game)
	if err != nil {
		return nil, err
	}
	if err := admit(r.Setup, nil); err != nil {
		return nil, err
	}
	episode, err := replayed(r)
	return &session{source: episode, policy: r.Policy, params: rulesParams(r.Setup)}, err
}

func admit(setup *envs.Setup, policies []*envs.RolePolicy) error {
	if bytes := setup.Spec.EnvBytes + envs.PolicyBytes(policies); bytes > maxEnvBytes {
		return fmt.Errorf("this game and its policies need %d MB; the viewer's limit is %d MB", bytes>>20, maxEnvBytes>>20)
	}
	return nil
}
