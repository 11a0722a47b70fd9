package server

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"strings"
	"testing"

	"github.com/gorilla/websocket"
	"github.com/vmihailenco/msgpack/v5"

	"hamelin/catalog"
	"hamelin/envs/envtest"
)

type message = map[string]any

var relayOnly = catalog.Catalog{{Game: envtest.Relay, Policies: envtest.RelayPolicies}}

// testOptions serves the relay game on a free loopback port.
func testOptions() Options {
	return Options{Addr: "127.0.0.1:0", Catalog: relayOnly, NoToken: true, Limits: DefaultLimits, Log: slog.New(slog.NewTextHandler(io.Discard, nil))}
}

func startServer(t testing.TB, options Options) *Server {
	s, err := Listen(options)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- s.Serve(ctx) }()
	t.Cleanup(func() {
		stop()
		if err := <-stopped; err != nil {
			t.Error(err)
		}
	})
	return s
}

// client is written from docs/protocol.md, with nothing but a msgpack library.
type client struct {
	t    testing.TB
	conn *websocket.Conn
	id   int
}

func dial(t testing.TB, s *Server) *client {
	conn, _, err := websocket.DefaultDialer.Dial(s.URL()+"/v1", nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return &client{t: t, conn: conn}
}

func greet(t testing.TB, s *Server) *client {
	c := dial(t, s)
	c.must("hello", message{"protocol": ProtocolVersion})
	return c
}

func (c *client) exchange(raw []byte) (reply message) {
	c.t.Helper()
	err := c.conn.WriteMessage(websocket.BinaryMessage, raw)
	if err == nil {
		_, raw, err = c.conn.ReadMessage()
	}
	if err == nil {
		err = msgpack.Unmarshal(raw, &reply)
	}
	if err != nil {
		c.t.Fatal(err)
	}
	return reply
}

func (c *client) call(op string, fields message) message {
	c.t.Helper()
	c.id++
	request := message{"id": c.id, "op": op}
	maps.Copy(request, fields)
	raw, _ := msgpack.Marshal(request)
	reply := c.exchange(raw)
	if fmt.Sprint(reply["id"]) != fmt.Sprint(c.id) {
		c.t.Fatalf("request %d got the reply %v", c.id, reply)
	}
	return reply
}

func (c *client) must(op string, fields message) message {
	c.t.Helper()
	reply := c.call(op, fields)
	if reply["error"] != nil {
		c.t.Fatalf("%s: %v", op, reply["error"])
	}
	return reply
}

func wantRefusal(t testing.TB, reply message, words ...string) {
	t.Helper()
	for _, word := range words {
		if cause, _ := reply["error"].(string); !strings.Contains(cause, word) {
			t.Errorf("got the error %q; want one that mentions %q", cause, word)
		}
	}
}
