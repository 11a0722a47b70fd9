package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"hamelin/envs/vector"
	"hamelin/server/viewer"
)

// drainTime is how long a stopping server waits for requests under way.
const drainTime = 5 * time.Second

// Server is a listening server.
type Server struct {
	Options
	listener net.Listener
	metrics  *metrics
	// madeToken says that Listen made the token, and tried to save it at tokenPath.
	madeToken bool
	tokenPath string
	saveErr   error

	mutex    sync.Mutex
	sessions map[string]*session
	reserved int
	stopping bool
	running  sync.WaitGroup
}

// Listen binds the address. The caller must go on to call Serve.
func Listen(options Options) (*Server, error) {
	addr, err := net.ResolveTCPAddr("tcp", options.Addr)
	if err != nil {
		return nil, err
	}
	options.Limits, options.Log = cmp.Or(options.Limits, DefaultLimits), cmp.Or(options.Log, slog.Default())
	if err := options.check(addr.IP); err != nil {
		return nil, err
	}
	// Go turns TCP keepalive on. It finds dead peers without asking anything of
	// a client that is busy or stopped, so the server sends no pings.
	listener, err := net.Listen("tcp", addr.String())
	if err != nil {
		return nil, err
	}
	listener = eager(listener)
	if options.TLS != nil {
		listener = tls.NewListener(listener, options.TLS)
	}
	s := &Server{Options: options, listener: listener, sessions: map[string]*session{}}
	s.metrics = newMetrics(s)
	if s.Token == "" && !s.NoToken {
		s.Token, s.madeToken = rand.Text(), true
		s.tokenPath, s.saveErr = saveToken(s.Token, s.addr().Port)
	}
	return s, nil
}

func (s *Server) addr() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// URL is the address that clients give, such as ws://127.0.0.1:7070.
func (s *Server) URL() string {
	if s.TLS != nil {
		return "wss://" + s.listener.Addr().String()
	}
	return "ws://" + s.listener.Addr().String()
}

// ViewerURL is the viewer's address, without the token.
func (s *Server) ViewerURL() string {
	link := url.URL{Scheme: "http", Host: s.addr().String(), Path: "/"}
	if s.TLS != nil {
		link.Scheme = "https"
	}
	if name, err := os.Hostname(); err == nil && s.addr().IP.IsUnspecified() {
		link.Host = net.JoinHostPort(name, strconv.Itoa(s.addr().Port))
	}
	return link.String()
}

// Serve runs until the context ends, and then lets requests under way finish.
func (s *Server) Serve(ctx context.Context) error {
	if s.tokenPath != "" {
		defer os.Remove(s.tokenPath)
	}
	if s.saveErr != nil {
		s.Log.Warn("cannot save the token, so Python needs token= or the whole link", "cause", s.saveErr)
	}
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
