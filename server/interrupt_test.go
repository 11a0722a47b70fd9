package server

import (
	"bytes"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/vmihailenco/msgpack/v5"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/envtest"
)

// planning makes policies plan for as long as it is endless, and counts their work.
type planning struct {
	endless atomic.Bool
	work    atomic.Int64
}

type slowPolicy struct {
	envs.Policy
	*planning
	interrupted func() bool
}

func (p *slowPolicy) SetInterrupt(interrupted func() bool) { p.interrupted = interrupted }

func (p *slowPolicy) Decide(actions []float64) {
	for p.endless.Load() {
		if p.interrupted() {
			actions[0] = -1e9 // must be ignored
			return
		}
		p.work.Add(1)
		time.Sleep(time.Millisecond)
	}
	p.Policy.Decide(actions)
}

// startSlowBatch has a client play the runners beside a slow starter.
func startSlowBatch(t *testing.T) (*Server, *client, *planning) {
	plan, options := &planning{}, testOptions()
	slow := func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		policy, err := envtest.RelayPolicies["greedy"](setup, role)
		newQuick := policy.New
		policy.New = func(input any) envs.Policy { return &slowPolicy{Policy: newQuick(input), planning: plan} }
		return policy, err
	}
	options.Catalog = catalog.Catalog{{Game: envtest.Relay, Policies: map[string]envs.PolicyFactory{"greedy": slow}}}
	s := startServer(t, options)
	c := greet(t, s)
	c.must("make", message{"game": "relay", "roles": []string{"runner"}, "num_envs": 4})
	c.must("reset", message{"seed": 1})
	return s, c, plan
}

func (c *client) send(request message) {
	raw, _ := msgpack.Marshal(request)
	if err := c.conn.WriteMessage(websocket.BinaryMessage, raw); err != nil {
		c.t.Fatal(err)
	}
}

func (c *client) receive() (reply message) {
	_ = c.conn.SetReadDeadline(time.Now().Add(time.Minute))
	_, raw, err := c.conn.ReadMessage()
	if err == nil {
		err = msgpack.Unmarshal(raw, &reply)
	}
	if err != nil {
		c.t.Fatal(err)
	}
	return reply
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never %s", what)
		}
	}
}

var longRequests = []message{{"op": "reset"}, {"op": "step", "actions": make([]byte, 4*8*8)}, {"op": "advise", "policy": "greedy"}}

func TestADeadClientsRequestStops(t *testing.T) {
	for _, request := range longRequests {
		s, c, plan := startSlowBatch(t)
		plan.endless.Store(true)
		c.send(request)
		c.send(request) // one sent ahead must not hide the end of the connection
		eventually(t, "started", func() bool { return plan.work.Load() > 0 })
		c.conn.Close()
		eventually(t, "freed", func() bool {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			return len(s.sessions) == 0
		})
	}
}

func TestACancelledRequestLeavesTheBatchSoundOrRefusing(t *testing.T) {
	for _, request := range longRequests {
		_, c, plan := startSlowBatch(t)
		snapshot := c.must("snapshot", nil)["data"]
		want := c.must("advise", message{"policy": "runner=greedy"})["data"].([]byte)
		plan.endless.Store(true)
		c.send(request)
		c.send(message{"op": "cancel"})
		wantRefusal(t, c.receive(), "interrupted")
		plan.endless.Store(false)
		if request["op"] != "advise" {
			wantRefusal(t, c.call("snapshot", nil), "reset all the envs")
			wantRefusal(t, c.call("reset", message{"mask": []bool{true, false, true, true}}), "unfinished")
			c.must("restore", message{"snapshot": snapshot})
		}
		c.send(message{"op": "cancel"}) // too late, so ignored
		if got := c.must("advise", message{"policy": "greedy"})["data"].([]byte); !bytes.Equal(got, want) {
			t.Errorf("after a cancelled %s the advice differs", request["op"])
		}
	}
}

func TestAPausedStepDoesNoWorkAndLosesNothing(t *testing.T) {
	_, c, plan := startSlowBatch(t)
	c.must("step", longRequests[1])
	want := c.must("snapshot", nil)["data"].([]byte)
	c.must("reset", message{"seed": 1})
	plan.endless.Store(true)
	c.send(longRequests[1])
	c.send(message{"op": "pause"})
	eventually(t, "paused", func() bool {
		work := plan.work.Load()
		time.Sleep(watchAfter)
		return work > 0 && plan.work.Load() == work
	})
	plan.endless.Store(false)
	c.send(message{"op": "resume"})
	if reply := c.receive(); reply["error"] != nil || !bytes.Equal(c.must("snapshot", nil)["data"].([]byte), want) {
		t.Errorf("the resumed step differs; its error is %v", reply["error"])
	}
}

func TestRequestsSentAheadAreAnsweredInOrder(t *testing.T) {
	const count = 3 * maxEarlyRequests
	_, c, plan := startSlowBatch(t)
	plan.endless.Store(true)
	for id := range count {
		c.send(message{"op": "reset", "id": id})
	}
	time.Sleep(2 * watchAfter)
	plan.endless.Store(false)
	for id := range count {
		if reply := c.receive(); fmt.Sprint(reply["id"]) != fmt.Sprint(id) || reply["error"] != nil {
			t.Fatalf("reply %d has the id %v and the error %v", id, reply["id"], reply["error"])
		}
	}
}
