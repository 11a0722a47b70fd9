// Package server serves batches of envs over websockets. docs/protocol.md
// describes the wire.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"hamelin/catalog"
	"hamelin/envs/vector"
	"hamelin/server/viewer"
)

// drainTime is how long a stopping server waits for requests under way.
const drainTime = 5 * time.Second

// Options configures a server.
type Options struct {
	Addr    string
	Catalog catalog.Catalog
	// Token, if set, must come with every request but /healthz.
	Token string
	// Hosts are names besides localhost under which a loopback server is reached.
	Hosts []string
	// TLS, if set, is used for every connection.
	TLS *tls.Config
	// SharedDir holds the files of shared memory. Empty turns that off.
	SharedDir string
	// Checkpoints are offered in the viewer, by name.
	Checkpoints map[string][]byte
	Limits      Limits
	Log         *slog.Logger
}

// Server is a listening server.
type Server struct {
	Options
	listener net.Listener
	metrics  *metrics

	mutex    sync.Mutex
	sessions map[string]*session
	reserved int
	stopping bool
	running  sync.WaitGroup
}

// Listen binds the address. Any but a loopback address needs a token.
func Listen(options Options) (*Server, error) {
	addr, err := net.ResolveTCPAddr("tcp", options.Addr)
	if err != nil {
		return nil, err
	}
	if !addr.IP.IsLoopback() && options.Token == "" {
		return nil, fmt.Errorf("%s can be reached from other machines, so it needs a token: set HAMELIN_TOKEN or pass --token-file", options.Addr)
	}
	// Go turns TCP keepalive on. It finds dead peers without asking anything of
	// a client that is busy or stopped, so the server sends no pings.
	listener, err := net.Listen("tcp", addr.String())
	if err != nil {
		return nil, err
	}
	if listener = eager(listener); options.TLS != nil {
		listener = tls.NewListener(listener, options.TLS)
	}
	s := &Server{Options: options, listener: listener, sessions: map[string]*session{}}
	s.metrics = newMetrics(s)
	return s, nil
}

// URL is the address that clients give, such as ws://127.0.0.1:7070.
func (s *Server) URL() string {
	if s.TLS != nil {
		return "wss://" + s.listener.Addr().String()
	}
	return "ws://" + s.listener.Addr().String()
}

// Serve runs until the context ends, and then lets requests under way finish.
func (s *Server) Serve(ctx context.Context) error {
	routes := http.NewServeMux()
	routes.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	routes.Handle("/v1", s.requireToken(http.HandlerFunc(s.connect)))
	routes.Handle("/metrics", s.requireToken(s.metrics.handler))
	routes.Handle("/", s.requireToken(viewer.New(viewer.Options{Catalog: s.Catalog, Checkpoints: s.Checkpoints, Peek: s.peek})))
	web := &http.Server{
		Handler:           s.refuseForeignPages(routes),
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	err := web.Serve(s.listener)
	s.drain()
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return err
}

func (s *Server) drain() {
	s.mutex.Lock()
	s.stopping = true
	for _, c := range s.sessions {
		c.stopReading()
	}
	s.mutex.Unlock()
	done := make(chan struct{})
	go func() {
		s.running.Wait()
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(drainTime):
		s.Log.Warn("stopping with requests unfinished")
	}
}

// The Origin has been checked by refuseForeignPages.
var upgrader = websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}

func (s *Server) connect(w http.ResponseWriter, r *http.Request) {
	c := newSession(s)
	if err := s.enter(c); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	defer s.leave(c)
	if conn, err := upgrader.Upgrade(w, r, nil); err == nil {
		c.run(conn)
	}
}

func (s *Server) enter(c *session) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.stopping {
		return errStopping
	}
	if len(s.sessions) >= s.Limits.Connections {
		return fmt.Errorf("the server has its limit of %d connections (--max-connections)", s.Limits.Connections)
	}
	s.sessions[c.id] = c
	s.running.Add(1)
	return nil
}

func (s *Server) leave(c *session) {
	c.release()
	s.mutex.Lock()
	delete(s.sessions, c.id)
	s.mutex.Unlock()
	s.running.Done()
}

var errStopping = errors.New("the server is shutting down")

// peek shows the viewer one env of a client's batch, between two requests.
func (s *Server) peek(batch string, env int, look func(*vector.Match)) error {
	s.mutex.Lock()
	c := s.sessions[batch]
	s.mutex.Unlock()
	if c == nil {
		return errors.New("that batch has been closed")
	}
	c.busy.Lock()
	defer c.busy.Unlock()
	match, err := c.match(env)
	if err == nil {
		look(match)
	}
	return err
}
