package server

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/evaluation"
	"hamelin/internal/aligned"
)

func TestAPlainClientPlaysAnEpisode(t *testing.T) {
	c := greet(t, startServer(t, testOptions()))
	c.must("make", message{"game": "relay", "num_envs": 2})
	reply := c.must("reset", message{"seeds": []any{5, nil}})
	for reply["episodes"] == nil {
		reply = c.must("step", message{"actions": c.must("advise", message{"policy": "greedy"})["data"]})
	}
	episode := reply["episodes"].([]any)[0].(message)
	if got := fmt.Sprintln(episode["env"], episode["seed"], episode["score"], episode["finished"]); got != "0 5 3 true\n" {
		t.Errorf("env, seed, score and finished are %s", got)
	}
}

func TestBadRequestsAreNamedAndChangeNothing(t *testing.T) {
	c := dial(t, startServer(t, testOptions()))
	wantRefusal(t, c.call("make", nil), "hello")
	wantRefusal(t, c.call("hello", message{"protocol": 7}), "protocol 7", "protocol 1")
	c.must("hello", message{"protocol": ProtocolVersion})
	wantRefusal(t, c.call("step", nil), "make first")
	wantRefusal(t, c.call("make", message{"game": "chess"}), "chess", "relay")
	wantRefusal(t, c.call("make", message{"game": "relay", "num_envs": "two"}), "num_envs", "integer")
	wantRefusal(t, c.call("make", message{"game": "relay", "params": message{"goal": -1}}), "goal", "1 to 1000")
	wantRefusal(t, c.call("make", message{"game": "relay", "others": "go.mod"}), "go.mod", "greedy")
	c.must("make", message{"game": "relay"})
	wantRefusal(t, c.call("step", nil), "not been reset")
	c.must("reset", nil)
	before := c.must("snapshot", nil)["data"].([]byte)
	wantRefusal(t, c.call("dance", nil), "dance", "step")
	wantRefusal(t, c.call("step", message{"action": 1}), `"action"`, "actions")
	wantRefusal(t, c.call("step", message{"actions": []byte{1}}), "1 bytes", "1 rows of 1 for starter")
	wantRefusal(t, c.call("step", message{"actions": make([]byte, 72), "frame": 0}), "frame")
	wantRefusal(t, c.call("reset", message{"seeds": []int{1, 2}}), "2 entries")
	wantRefusal(t, c.call("reset", message{"seeds": []int{-1}}), "seeds", "non-negative")
	wantRefusal(t, c.call("render", message{"env": 1}), "0 to 0")
	wantRefusal(t, c.call("restore", message{"snapshot": before[:40]}), "damaged")
	if !bytes.Equal(before, c.must("snapshot", nil)["data"].([]byte)) {
		t.Error("a refused request changed the envs")
	}
}

func TestMalformedMessagesAreRefusedBeforeDecoding(t *testing.T) {
	c := greet(t, startServer(t, testOptions()))
	for want, raw := range map[string]string{
		"cut short":       "\x81\xa1x\xc6\xff\xff\xff\xff",
		"past its end":    "\x81\xa1x\xdf\x01\x31\x2d\x00",
		"nested":          "\x81\xa1x" + string(bytes.Repeat([]byte{0x91}, 1<<20)) + "\x00",
		"extension":       "\x81\xa1x\xd4\x00\x00",
		"one msgpack map": "\x93\x01\x02\x03",
		"strings":         "\x81\x01\x02",
		"after its map":   "\x80\x00",
		"values":          "\x81\xa1x\xdd\x00\x50\x00\x00" + string(make([]byte, 5<<20)),
	} {
		wantRefusal(t, c.exchange([]byte(raw)), want)
	}
	c.must("make", message{"game": "relay"})
}

func TestLimitsAreRefusedWithTheNumbers(t *testing.T) {
	options := testOptions()
	options.Limits = Limits{Connections: 2, Envs: 100_000, StepTicks: 60_000, MessageMB: 4, BatchMB: 10, TotalMB: 12}
	s := startServer(t, options)
	first, second := greet(t, s), greet(t, s)
	wantRefusal(t, first.call("make", message{"game": "relay", "num_envs": 100_001}), "100001", "100000")
	wantRefusal(t, first.call("make", message{"game": "relay", "num_envs": 70_000}), "70000 ticks", "60000")
	wantRefusal(t, first.call("make", message{"game": "relay", "num_envs": 50_000}), "MB", "message is 4 MB")
	wantRefusal(t, first.call("make", message{"game": "relay", "num_envs": 5000}), "connection is 10 MB")
	first.must("make", message{"game": "relay", "num_envs": 1200})
	wantRefusal(t, second.call("make", message{"game": "relay", "num_envs": 1200}), "others hold", "12 MB")
	if status, body := get(t, s, "/v1", nil); status != 503 || !strings.Contains(body, "2 connections") {
		t.Errorf("a third connection got %d %s", status, body)
	}
}

type brokenEnv struct{ envs.Env }

func (brokenEnv) Tick() bool { panic("a bug in the game") }

type brokenRules struct{ envs.Rules }

func (r brokenRules) NewEnv() envs.Env { return brokenEnv{r.Rules.NewEnv()} }

func TestAPanicEndsOnlyItsConnection(t *testing.T) {
	broken := *envtest.Relay
	broken.Name, broken.Open = "broken", func(p envs.Params) (envs.Rules, error) {
		rules, err := envtest.Relay.Open(p)
		return brokenRules{rules}, err
	}
	options := testOptions()
	options.Catalog = append(catalog.Catalog{catalog.Entry{Game: &broken, Policies: envtest.RelayPolicies}}, relayOnly...)
	s := startServer(t, options)
	victim, bystander := greet(t, s), greet(t, s)
	bystander.must("make", message{"game": "relay"})
	victim.must("make", message{"game": "broken", "num_envs": 500})
	victim.must("reset", nil)
	wantRefusal(t, victim.call("step", message{"actions": make([]byte, 500*9*8)}), "a bug in the game")
	if _, _, err := victim.conn.ReadMessage(); err == nil {
		t.Error("the connection outlived the panic")
	}
	bystander.must("reset", nil)
}

func TestAThousandConnectionsLeaveNothingBehind(t *testing.T) {
	options := testOptions()
	options.SharedDir = t.TempDir()
	s := startServer(t, options)
	greet(t, s)
	level := runtime.NumGoroutine()
	clients := make([]*client, 1000)
	for i := range clients {
		clients[i] = greet(t, s)
		clients[i].must("make", message{"game": "relay", "num_envs": 2})
		clients[i].must("share", message{"nonce": make([]byte, nonceBytes)})
	}
	for _, c := range clients {
		c.must("reset", nil)
		c.conn.Close()
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		files, _ := os.ReadDir(options.SharedDir)
		s.mutex.Lock()
		reserved := s.reserved
		s.mutex.Unlock()
		if len(files) == 0 && reserved == 0 && runtime.NumGoroutine() <= level {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("left: %d files, %d bytes, %d goroutines", len(files), reserved, runtime.NumGoroutine()-level)
		}
	}
}

// FuzzRequest sends one message to a session whose batch has been reset.
func FuzzRequest(f *testing.F) {
	encode := func(m message) []byte {
		raw, _ := msgpack.Marshal(m)
		return raw
	}
	task := catalog.Task{ID: "relay/short-v1", Params: envs.Params{"goal": envs.List{2, 3}}, Steps: 100}
	tournament := func(fields message) message {
		m := tournamentWith(message{"game": task.ID, "configs": []message{{}}, "episodes": 1, "series": []message{{"limit": 50}}})
		maps.Copy(m, fields)
		return m
	}
	var row [episodeValues]float64
	writeEpisodes(row[:], []evaluation.Episode{{Seed: evaluation.Seeds(2, 1)[0], Score: 9, Finished: true, Bound: 3, Clock: 9}})
	played := aligned.Raw(row[:])
	opening := []message{{"op": "hello", "protocol": 1}, {"op": "make", "game": "relay", "num_envs": 2}, {"op": "reset"}}
	for _, m := range append(opening,
		message{"op": "reset", "seeds": []any{1, nil}, "mask": []bool{true, true}, "params": message{"goal": 2, "map": message{"name": "a", "files": message{"a": []byte{1}}}}},
		message{"id": 3, "op": "step", "actions": make([]byte, 144)},
		message{"op": "advise", "policy": "runner=random,starter=x", "checkpoints": message{"x": []byte("{}")}},
		message{"op": "render", "env": 1, "size": 20},
		message{"op": "make", "game": "relay", "roles": []string{"runner"}, "others": "idle", "packed": true, "roster_factor": 2, "max_steps": 3},
		message{"op": "make", "game": task.ID, "split": "test", "normalise": true},
		message{"op": "draws", "game": task.ID, "seeds": []int{1, 2}},
		message{"op": "play", "game": task.ID, "policy": "random", "seeds": []int{1}},
		tournament(message{"op": "tournament"}),
		tournament(message{"op": "report", "played": played}),
		message{"op": "benchmark", "tournaments": []message{tournament(message{"played": played, "idle": []float64{0}})}},
	) {
		f.Add(encode(m), true)
		f.Add(encode(m), false)
	}
	options := testOptions()
	options.Limits.BatchMB = 16
	options.Catalog = catalog.Catalog{{Game: envtest.Relay, Policies: envtest.RelayPolicies, Tasks: []catalog.Task{task}}}
	s := startServer(f, options)
	f.Fuzz(func(t *testing.T, raw []byte, made bool) {
		c := newSession(s)
		defer c.release()
		c.greeted = true
		for _, m := range opening[1:] {
			if made {
				c.incoming = *bytes.NewBuffer(encode(m))
				c.answer()
			}
		}
		c.incoming = *bytes.NewBuffer(raw)
		answer, fault := c.answer()
		var reply message
		if err := msgpack.Unmarshal(answer, &reply); fault || err != nil {
			t.Fatalf("reply %v, %v", reply, err)
		}
	})
}

// A connection that polls hides small messages from the runtime's poller, and
// must undo that before it sleeps.
func TestARequestArrivesHoweverItIsSplit(t *testing.T) {
	c, draw := greet(t, startServer(t, testOptions())), rand.New(rand.NewPCG(1, 2))
	request, _ := msgpack.Marshal(message{"op": "hello", "protocol": ProtocolVersion})
	const wholeBinary, masked = 0x82, 0x80
	frame := append([]byte{wholeBinary, masked | byte(len(request)), 0, 0, 0, 0}, request...)
	_ = c.conn.SetReadDeadline(time.Now().Add(time.Minute))
	for range 200 {
		for part := range slices.Chunk(frame, 1+draw.IntN(len(frame))) {
			if draw.IntN(8) == 0 {
				time.Sleep(time.Millisecond)
			}
			if _, err := c.conn.NetConn().Write(part); err != nil {
				t.Fatal(err)
			}
		}
		if _, reply, err := c.conn.ReadMessage(); err != nil || !bytes.Contains(reply, []byte("games")) {
			t.Fatalf("got %.80q, %v", reply, err)
		}
	}
}
