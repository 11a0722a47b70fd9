package server

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/vmihailenco/msgpack/v5"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/evaluation"
)

func tournamentWith(changes message) message {
	fields := message{"game": "relay", "configs": []message{{"params": message{"goal": 4}}},
		"policies": []message{{"name": "mine", "spec": "random"}}, "episodes": 9, "seed": 2}
	maps.Copy(fields, changes)
	return fields
}

func TestATournamentCanBePlayedOnAnotherServer(t *testing.T) {
	judge, player := greet(t, startServer(t, testOptions())), greet(t, startServer(t, testOptions()))
	seeds := judge.must("tournament", tournamentWith(nil))["seeds"]
	played := player.must("play", message{"game": "relay", "params": message{"goal": 4}, "policy": "random", "seeds": seeds})["data"]
	var report evaluation.Comparison
	if err := json.Unmarshal([]byte(judge.must("report", tournamentWith(message{"played": played}))["json"].(string)), &report); err != nil {
		t.Fatal(err)
	}
	random, _ := catalog.ParsePolicy(relayOnly[0], "random", catalog.Among(nil))
	job, _ := evaluation.NewJob(envtest.Relay, envs.Params{"goal": 4}, random)
	job.Seeds = evaluation.Seeds(2, 9)
	want, err := evaluation.Runner{}.Play(t.Context(), job)
	got := report.Results[0].Episodes
	for i := range got {
		got[i].Thinking, want[0][i].Decisions = 0, 0 // One varies, and the other is not sent.
	}
	if err != nil || !slices.Equal(got, want[0]) {
		t.Errorf("the report has %+v; want %+v", got, want)
	}
	wantRefusal(t, judge.call("report", tournamentWith(message{"played": played, "seed": 3})), "seeds in order")
}

func TestBadTournamentsAreRefused(t *testing.T) {
	options := testOptions()
	options.Limits.MessageMB = 1
	c := greet(t, startServer(t, options))
	wantRefusal(t, c.call("class_table", message{"game": "relay"}), "no class table")
	wantRefusal(t, c.call("tournament", tournamentWith(message{"episodes": maxReportGames + 1})), "1000000")
	wantRefusal(t, c.call("tournament", tournamentWith(message{"configs": []message{{"params": message{"gaol": 1}}}})), "gaol")
	wantRefusal(t, c.call("tournament", tournamentWith(message{"configs": []message{{}, {"class": message{"best": 1, "bound": 1}}}})), "class")
	wantRefusal(t, c.call("report", tournamentWith(message{"played": []byte{1}})), "9 rows of 7")
	wantRefusal(t, c.call("report", tournamentWith(message{"played": make([]byte, 9*7*8),
		"policies": []message{{"name": strings.Repeat("x", 100_000)}}})), "the report would take")
	wantRefusal(t, c.call("play", message{"game": "relay", "seeds": make([]int, maxPlaySeeds+1)}), "up to 16384")
	wantRefusal(t, c.call("play", message{"game": "relay", "seeds": []int{1, 1 << 53}}), "seeds has 9007199254740992; allowed: below 2^53")
	wantRefusal(t, c.call("play", message{"game": "relay", "policy": "evaluate_test.go"}), "unknown policy")
	wantRefusal(t, c.call("draws", message{"game": "relay", "seeds": []int{-1}}), "below 2^53")
	wantRefusal(t, c.call("benchmark", message{}), "no task")
	wantRefusal(t, c.call("benchmark", message{"tournaments": []message{tournamentWith(nil)}}), "one for each of the 0 tasks")
	c.must("make", message{"game": "relay"})
	wantRefusal(t, c.call("play", message{"game": "relay"}), "has a batch")
}

// endless is the relay game with no end.
type endless struct {
	envs.Rules
	envs.Env
}

func (e endless) NewEnv() envs.Env { return endless{Env: e.Rules.NewEnv()} }

func (endless) Tick() bool {
	time.Sleep(time.Millisecond)
	return false
}

func TestPlayStopsWhenItsClientGoes(t *testing.T) {
	game, options := *envtest.Relay, testOptions()
	game.Open = func(p envs.Params) (envs.Rules, error) {
		rules, err := envtest.Relay.Open(p)
		return endless{Rules: rules}, err
	}
	options.Catalog = catalog.Catalog{{Game: &game, Policies: envtest.RelayPolicies}}
	s := startServer(t, options)
	awaitServer := func(what string, holds func() bool) {
		for start := time.Now(); ; time.Sleep(5 * time.Millisecond) {
			s.mutex.Lock()
			held := holds()
			s.mutex.Unlock()
			if held {
				return
			}
			if time.Since(start) > 20*time.Second {
				t.Fatal("the server has not " + what)
			}
		}
	}
	c := greet(t, s)
	request, _ := msgpack.Marshal(message{"id": 2, "op": "play", "game": "relay", "policy": "idle", "seeds": []int{1}})
	if err := c.conn.WriteMessage(websocket.BinaryMessage, request); err != nil {
		t.Fatal(err)
	}
	awaitServer("started", func() bool { return s.reserved > 0 })
	c.conn.Close()
	awaitServer("stopped", func() bool { return len(s.sessions) == 0 && s.reserved == 0 })
}
