package viewer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"hamelin/catalog"
	"hamelin/envs/vector"
)

// Options says what a viewer can show.
type Options struct {
	Catalog catalog.Catalog
	// Checkpoints are offered as policies, by name.
	Checkpoints map[string][]byte
	// Peek runs look between two steps of a client's batch, which waits for it.
	Peek func(batch string, env int, look func(*vector.Match)) error
}

type viewer struct {
	Options
	sessions *lru.Cache[string, *session]
	// opening admits one upload at a time, which bounds their memory.
	opening sync.Mutex
	// exporting does the same for GIFs.
	exporting sync.Mutex
}

// New returns the page and its API. The caller checks hosts, origins and tokens.
func New(options Options) http.Handler {
	sessions, _ := lru.New[string, *session](maxSessions) // it fails only for a size below 1
	v := &viewer{Options: options, sessions: sessions}
	menu := sync.OnceValues(v.menu)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", servePage)
	mux.Handle("GET /api/menu", endpoint(func(http.ResponseWriter, *http.Request) (any, error) { return menu() }))
	mux.Handle("POST /api/sessions", endpoint(v.open))
	mux.Handle("POST /api/sessions/{id}/advance", v.withSession(advance))
	mux.Handle("GET /api/sessions/{id}/frame", v.withSession(frameAt))
	mux.Handle("GET /api/sessions/{id}/export", endpoint(v.export))
	mux.Handle("POST /api/checkpoints", endpoint(v.checkCheckpoint))
	mux.HandleFunc("DELETE /api/sessions/{id}", func(_ http.ResponseWriter, r *http.Request) { v.sessions.Remove(r.PathValue("id")) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	})
}

// endpoint answers with a file's bytes, with JSON, or with an error as text.
type endpoint func(http.ResponseWriter, *http.Request) (any, error)

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	answer, err := e(w, r)
	body, isFile := answer.([]byte)
	w.Header().Set("Content-Type", "application/octet-stream")
	if err == nil && !isFile {
		w.Header().Set("Content-Type", "application/json")
		body, err = json.Marshal(answer)
	}
	if err != nil {
		refuse(w, err)
		return
	}
	_, _ = w.Write(body) // it fails only if the page has gone
}

// withSession runs one request at a time on the session that the path names.
func (v *viewer) withSession(handle func(*session, *http.Request) (any, error)) endpoint {
	return func(_ http.ResponseWriter, r *http.Request) (any, error) {
		s, ok := v.sessions.Get(r.PathValue("id"))
		if !ok {
			return nil, errGone
		}
		s.Lock()
		defer s.Unlock()
		return handle(s, r)
	}
}

// wholeNumbers reads query values. Those that are absent are zero.
func wholeNumbers(r *http.Request, into map[string]*int) error {
	query := r.URL.Query()
	for name, value := range into {
		number, err := strconv.Atoi(cmp.Or(query.Get(name), "0"))
		if err != nil || number < 0 {
			return fmt.Errorf("%s is %.80q; allowed: a whole number, 0 or more", name, query.Get(name))
		}
		*value = number
	}
	return nil
}
