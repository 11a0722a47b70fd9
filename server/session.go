package server

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"hamelin/catalog"
	"hamelin/envs/vector"

	"github.com/gorilla/websocket"
)

// ProtocolVersion rises when a client of the old protocol would stop working.
const ProtocolVersion = 1

// operation is one kind of request. It reads c.request and fills c.reply.
type operation struct {
	fields     []string
	needsBatch bool
	do         func(c *session) error
}

// operations is filled by the files that implement them.
var operations = map[string]operation{}

// session is one connection, and the batch that lives as long as it does.
type session struct {
	server *Server
	id     string
	conn   *websocket.Conn
	// stopped ends when the server wants no more requests.
	stopped     context.Context
	stopReading context.CancelFunc

	incoming bytes.Buffer
	request  request
	reply    reply
	greeted  bool
	reserved int
	// catalog adds to notes, which go out with the next reply that is no refusal.
	catalog catalog.Catalog
	notes   []string
	watcher watcher

	// busy is held during a request, which keeps the viewer off the batch.
	busy      sync.Mutex
	selection catalog.Selection
	// normalise says that the client wants normalised scores, even those that cost a game of idle.
	normalise bool
	batch     *vector.Batch
	stepper
}

func newSession(s *Server) *session {
	c := &session{server: s, id: rand.Text()}
	c.catalog = s.Catalog.WithNotes(func(note string) { c.notes = append(c.notes, note) })
	c.stopped, c.stopReading = context.WithCancel(context.Background())
	c.watcher.init(c.readAhead)
	return c
}

func (c *session) run(conn *websocket.Conn) {
	c.conn = conn
	defer conn.Close()
	conn.SetReadLimit(int64(c.server.Limits.MessageMB) * mb)
	context.AfterFunc(c.stopped, c.stopWhenIdle)
	log := c.server.Log.With("client", conn.RemoteAddr().String())
	log.Info("connected")
	defer log.Info("disconnected")
	for {
		if err := c.receive(); err != nil {
			if c.stopped.Err() != nil {
				c.sayGoodbye(websocket.CloseGoingAway, errStopping.Error())
			}
			return
		}
		c.watcher.start()
		message, fault := c.answer()
		c.watcher.stop()
		if message == nil {
			continue
		}
		if conn.WriteMessage(websocket.BinaryMessage, message) != nil {
			return
		}
		if fault {
			c.sayGoodbye(websocket.CloseInternalServerErr, "a fault in the server")
			return
		}
		c.reply.trim(c.frameBytes)
	}
}

func (c *session) receive() error {
	if c.takeEarly() {
		return nil
	}
	c.watcher.reading.Lock()
	defer c.watcher.reading.Unlock()
	if c.takeEarly() {
		return nil
	}
	if c.incoming.Cap() > 4*mb+4*c.actionBytes {
		c.incoming = bytes.Buffer{}
	}
	c.incoming.Reset()
	return c.read(&c.incoming)
}

func (c *session) read(message *bytes.Buffer) error {
	_, reader, err := c.conn.NextReader()
	if err == nil {
		_, err = message.ReadFrom(reader)
	}
	return err
}

func (c *session) sayGoodbye(status int, reason string) {
	_ = c.conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(status, reason), time.Now().Add(time.Second))
}

// answer handles the incoming message, and gives nil for a signal that came too
// late. After a fault the batch cannot be trusted, so the connection must end.
func (c *session) answer() (message []byte, fault bool) {
	c.busy.Lock()
	defer c.busy.Unlock()
	var id uint64
	defer func() {
		if cause := recover(); cause != nil {
			c.server.metrics.panics.Inc()
			c.server.Log.Error("ending a connection after a fault", "cause", cause, "stack", string(debug.Stack()))
			firstLine, _, _ := strings.Cut(fmt.Sprint(cause), "\n")
			message, fault = c.refusal(id, "a fault in the server ended this connection: "+firstLine, true), true
		}
	}()
	err := c.request.parse(c.incoming.Bytes())
	if _, isSignal := signals[string(c.request.bytes("op"))]; isSignal && err == nil {
		return nil, false
	}
	c.server.metrics.requests.Inc()
	c.request.get("id", &id, "a non-negative integer")
	c.reply.start()
	c.reply.put("id", id)
	if err == nil {
		err = c.dispatch()
	}
	if err == nil && c.notes != nil {
		c.reply.put("notes", c.notes)
		c.notes = nil
	}
	if err == nil {
		message, err = c.reply.finish()
	}
	if err != nil {
		c.server.metrics.refusals.Inc()
		message = c.refusal(id, err.Error(), false)
	}
	return message, false
}

func (c *session) refusal(id uint64, cause string, fatal bool) []byte {
	c.reply.start()
	c.reply.put("id", id)
	c.reply.put("error", strings.ToValidUTF8(cause, "?"))
	c.reply.put("fatal", fatal)
	message, _ := c.reply.finish()
	return message
}

func (c *session) dispatch() error {
	name := c.request.bytes("op")
	op, known := operations[string(name)]
	switch {
	case c.request.err != nil:
		return c.request.err
	case !known:
		return fmt.Errorf("unknown op %.40q; allowed: %s", name, strings.Join(slices.Sorted(maps.Keys(operations)), ", "))
	case !c.greeted && string(name) != "hello":
		return errors.New("the first request must be hello")
	case op.needsBatch && c.batch == nil:
		return fmt.Errorf("%s needs a batch; send make first", name)
	}
	if err := c.request.allow(op.fields); err != nil {
		return err
	}
	return op.do(c)
}

// release frees all that the session holds.
func (c *session) release() {
	c.stopReading()
	c.busy.Lock()
	defer c.busy.Unlock()
	if c.batch != nil {
		c.batch.Close()
	}
	c.unshare()
	c.batch, c.stepper, c.reply = nil, stepper{}, reply{}
	c.unreserve()
}
