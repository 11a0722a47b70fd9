package server

import (
	"bytes"
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// watchAfter is how long a request runs before the socket is read beside it.
	// A shorter one costs no second goroutine, and is never interrupted.
	watchAfter = 100 * time.Millisecond
	// maxEarlyRequests bounds those that are read while an earlier one is answered.
	maxEarlyRequests = 16
)

// workState says whether the request under way is to go on.
type workState int32

const (
	running workState = iota
	paused
	cancelled
)

// signals are the messages that act on the request under way, and get no reply.
var signals = map[string]workState{"resume": running, "pause": paused, "cancel": cancelled}

// watcher stops a long request when its client asks for that, or has gone.
type watcher struct {
	timer     *time.Timer
	answering atomic.Bool
	// reading is held by whoever reads the socket.
	reading sync.Mutex
	early   chan []byte
	gone    atomic.Bool

	state atomic.Int32
	// changed has the lock for writing state, and for cancelJob.
	changed   *sync.Cond
	cancelJob context.CancelFunc
}

func (w *watcher) init(readAhead func()) {
	w.early, w.changed = make(chan []byte, maxEarlyRequests), sync.NewCond(&sync.Mutex{})
	w.timer = time.AfterFunc(watchAfter, readAhead)
	w.timer.Stop()
}

func (w *watcher) start() {
	w.state.Store(int32(running))
	if w.gone.Load() {
		w.set(cancelled)
	}
	w.answering.Store(true)
	w.timer.Reset(watchAfter)
}

func (w *watcher) stop() {
	w.answering.Store(false)
	w.timer.Stop()
}

func (w *watcher) is(state workState) bool { return workState(w.state.Load()) == state }

// set changes the state, unless the request has been cancelled.
func (w *watcher) set(state workState) {
	w.changed.L.Lock()
	defer w.changed.L.Unlock()
	if !w.is(cancelled) {
		w.state.Store(int32(state))
	}
	if w.is(cancelled) && w.cancelJob != nil {
		w.cancelJob()
	}
	w.changed.Broadcast()
}

// interrupted is a batch's Config.Interrupted. It blocks while the request is paused.
func (w *watcher) interrupted() bool {
	if w.is(running) {
		return false
	}
	w.changed.L.Lock()
	defer w.changed.L.Unlock()
	for w.is(paused) {
		w.changed.Wait()
	}
	return w.is(cancelled)
}

// jobContext ends when the request is cancelled or the server stops.
func (c *session) jobContext() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(c.stopped)
	w := &c.watcher
	w.changed.L.Lock()
	defer w.changed.L.Unlock()
	w.cancelJob = cancel
	if w.is(cancelled) {
		cancel()
	}
	return ctx, cancel
}

// readAhead reads the socket for as long as a request is being answered. It obeys
// signals, and keeps other messages for receive.
func (c *session) readAhead() {
	w := &c.watcher
	w.reading.Lock()
	defer w.reading.Unlock()
	for w.answering.Load() {
		var message bytes.Buffer
		if c.read(&message) != nil {
			w.gone.Store(true)
			w.set(cancelled)
			return
		}
		var r request
		err := r.parse(message.Bytes())
		if state, isSignal := signals[string(r.bytes("op"))]; isSignal && err == nil {
			w.set(state)
			continue
		}
		// A new request ends a pause, or else nobody might read the signal that does.
		if w.is(paused) {
			w.set(running)
		}
		w.early <- message.Bytes()
		if message.Len() > mb || len(w.early) == maxEarlyRequests {
			return
		}
	}
}

// takeEarly makes a request that was read ahead the incoming one.
func (c *session) takeEarly() bool {
	if len(c.watcher.early) == 0 {
		return false
	}
	c.incoming = *bytes.NewBuffer(<-c.watcher.early)
	return true
}

// stopWhenIdle ends the reading of requests, once the one under way has its answer.
func (c *session) stopWhenIdle() {
	if c.watcher.is(paused) {
		c.watcher.set(cancelled)
	}
	c.busy.Lock()
	defer c.busy.Unlock()
	_ = c.conn.NetConn().SetReadDeadline(time.Now())
}
