package viewer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hamelin/agents/learned"
	"hamelin/agents/nn"
	"hamelin/catalog"
	"hamelin/catalog/builtin"
	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/replay"
	"hamelin/envs/scene"
	"hamelin/envs/vector"
	"hamelin/evaluation"
)

var games = append(catalog.Catalog{{Game: envtest.Relay, Policies: envtest.RelayPolicies}}, builtin.Catalog...)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// visitor does what the page does.
type visitor struct {
	testing.TB
	handler http.Handler
}

func visit(t testing.TB) visitor { return visitor{t, New(Options{Catalog: games})} }

func (v visitor) send(method, path string, body io.Reader) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	v.handler.ServeHTTP(w, httptest.NewRequest(method, path, body))
	return w
}

func ask[T any](v visitor, method, path string, body any) (answer T) {
	v.Helper()
	w := v.send(method, path, bytes.NewReader(must(json.Marshal(body))))
	if err := json.Unmarshal(w.Body.Bytes(), &answer); w.Code != http.StatusOK || err != nil {
		v.Fatalf("%s %s gave %d: %.200s", method, path, w.Code, w.Body)
	}
	return answer
}

func (v visitor) open(o openRequest) (path string) {
	v.Helper()
	return "/api/sessions/" + ask[opened](v, "POST", "/api/sessions", o).ID
}

func (v visitor) finish(path string) (last sample) {
	for {
		if p := ask[progress](v, "POST", path+"/advance", nil); p.Ended {
			return p.Samples[len(p.Samples)-1]
		}
	}
}

func begin(game, policy string, seed uint64) (*vector.Match, *replay.Recorder) {
	entry := must(games.Find(game))
	match, recorder, err := replay.NewMatch(must(entry.Game.Configure(nil)), must(catalog.ParsePolicy(entry, policy, catalog.Among(nil))))
	match.Reset(seed)
	return match, must(recorder, err)
}

// drawn is an env's scene, as the page would hold it.
func drawn(env envs.Env, from envs.Viewpoint) (shapes []shape) {
	var s scene.Scene
	env.(envs.Drawer).Draw(&s, from)
	if err := json.Unmarshal(must(json.Marshal(new(differ).next(&s, 0).Changed)), &shapes); err != nil {
		panic(err)
	}
	return shapes
}

func TestChangesAddUpToEachGamesScene(t *testing.T) {
	for _, entry := range games {
		v := visit(t)
		path := v.open(openRequest{Game: entry.Game.Name, Seed: "18446744073709551615"})
		end := v.finish(path)
		match, _ := begin(entry.Game.Name, "greedy", 1<<64-1)
		var held []shape
		for clock, base := 0, 0; clock < min(end.Clock, 12); clock++ {
			for match.Env.Outcome().Clock < clock {
				match.Tick()
			}
			query, from := "", envs.Viewpoint{OneAgent: clock%4 == 3}
			if from.OneAgent {
				query = "&role=0&slot=0&knows"
			}
			f := ask[frame](v, "GET", fmt.Sprintf("%s/frame?clock=%d&base=%d%s", path, clock, base, query), nil)
			held, base = append(held, make([]shape, f.Count)...)[:f.Count], f.Serial
			for _, s := range f.Changed {
				held[s.Index] = s
			}
			if !reflect.DeepEqual(held, drawn(match.Env, from)) {
				t.Fatalf("%s looks different at time %d", entry.Game.Name, clock)
			}
		}
		for !match.Tick() {
		}
		if want := sampleOf(match.Env); end != want {
			t.Errorf("%s ends with %+v; want %+v", entry.Game.Name, end, want)
		}
	}
}

func TestOnlyAPageThatHoldsTheLastFrameGetsFewerShapes(t *testing.T) {
	v := visit(t)
	path := v.open(openRequest{Game: "rescue"})
	first := ask[frame](v, "GET", path+"/frame", nil)
	for _, want := range []int{0, first.Count} {
		if f := ask[frame](v, "GET", fmt.Sprint(path, "/frame?base=", first.Serial), nil); len(f.Changed) != want {
			t.Errorf("%d shapes were sent; want %d", len(f.Changed), want)
		}
	}
}

func TestASavedReplayOpensAgain(t *testing.T) {
	v := visit(t)
	path := v.open(openRequest{Game: "relay", Policy: "runner=random", Params: map[string]string{"goal": "5"}})
	end := v.finish(path)
	again := v.finish(v.open(openRequest{Replay: v.send("GET", path+"/export?name=a.replay", nil).Body.Bytes()}))
	if again != end || end.Progress < 5 {
		t.Errorf("the episode ends with %+v, and its replay with %+v", end, again)
	}
}

func TestAnEpisodeIsTheOneThatEvalPlays(t *testing.T) {
	v, entry := visit(t), must(games.Find("pipers"))
	policy := must(evaluation.Policy{Spec: "greedy"}.Load(entry, catalog.Among(nil)))
	job := must(evaluation.NewJob(entry.Game, envs.Params{"hold": 40, "rats": 5}, policy))
	want := vector.NewMatch(job.Setup, job.Policies).Play(1_234_567)
	held := v.finish(v.open(openRequest{Game: "pipers", Seed: "1_234_567", Params: map[string]string{"hold": "40", "rats": "5"}}))
	free := v.finish(v.open(openRequest{Game: "pipers", Seed: "1234567", Params: map[string]string{"rats": "5"}}))
	if held.Score != want.Score || held == free {
		t.Errorf("with hold it ends with %+v, and without with %+v; want a score of %v", held, free, want.Score)
	}
}

func TestAParameterMayBeMeantForTheRivalAlone(t *testing.T) {
	for rival, want := range map[string]int{"random": http.StatusOK, "expert": http.StatusBadRequest} {
		o := openRequest{Game: "chemotaxis", Rival: rival, Params: map[string]string{"paths": "false"}}
		if w := visit(t).send("POST", "/api/sessions", bytes.NewReader(must(json.Marshal(o)))); w.Code != want {
			t.Errorf("against %s it gave %d: %s", rival, w.Code, w.Body)
		}
	}
}

func TestWatchingLiveChangesNothing(t *testing.T) {
	watched, _ := begin("chemotaxis", "random", 4)
	alone, _ := begin("chemotaxis", "random", 4)
	v := visitor{t, New(Options{Catalog: games, Peek: func(batch string, env int, look func(*vector.Match)) error {
		if batch != "b" || env != 2 {
			return errors.New("no such env")
		}
		look(watched)
		return nil
	}})}
	path := v.open(openRequest{Batch: "b", Env: "2"})
	for range 4 {
		for range 7 {
			watched.Tick()
			alone.Tick()
		}
		ask[progress](v, "POST", path+"/advance", nil)
		if f := ask[frame](v, "GET", path+"/frame", nil); !reflect.DeepEqual(f.Changed, drawn(alone.Env, envs.Viewpoint{})) {
			t.Fatalf("the live env looks different at time %d", f.Clock)
		}
	}
	saved := must(replay.Load(t.Context(), v.send("GET", path+"/export?seed=4", nil).Body.Bytes(), games.Game))
	if saved.Outcome != alone.Env.Outcome() {
		t.Errorf("the saved episode is %v", saved)
	}
	if w := v.send("POST", "/api/sessions", strings.NewReader(`{"batch": "other"}`)); !strings.Contains(w.Body.String(), "no such env") {
		t.Errorf("another batch gave %d: %s", w.Code, w.Body)
	}
}

func TestALiveEpisodeIsSavedWholeOnceItIsOver(t *testing.T) {
	match, _ := begin("pipers", "greedy", 4)
	var closed error
	v := visitor{t, New(Options{Catalog: games, Peek: func(_ string, _ int, look func(*vector.Match)) error {
		if closed == nil {
			look(match)
		}
		return closed
	}})}
	path := v.open(openRequest{Batch: "b"})
	for !match.Tick() {
	}
	whole := match.Env.Outcome()
	match.Reset(5)
	match.Tick()
	ask[progress](v, "POST", path+"/advance", nil)
	for seed, want := range map[int]envs.Outcome{4: whole, 5: match.Env.Outcome()} {
		file := v.send("GET", fmt.Sprint(path, "/export?seed=", seed), nil).Body.Bytes()
		if saved := must(replay.Load(t.Context(), file, games.Game)); saved.Outcome != want {
			t.Errorf("seed %d saves %v", seed, saved)
		}
	}
	closed = vector.ErrNotReset
	if w := v.send("POST", path+"/advance", nil); w.Code != http.StatusServiceUnavailable {
		t.Errorf("a batch that awaits its reset gave %d", w.Code)
	}
	closed = io.EOF
	if p := ask[progress](v, "POST", path+"/advance", nil); !p.Ended || p.Seed != 5 {
		t.Errorf("a closed batch gave %+v", p)
	}
}

func TestARefusalNamesItsField(t *testing.T) {
	for want, o := range map[string]openRequest{
		"seed":   {Game: "relay", Seed: "x"},
		"policy": {Game: "relay", Policy: "x"},
		"versus": {Game: "relay", Rival: "x"},
		"rats":   {Game: "pipers", Params: map[string]string{"pipers": "2", "rats": "0"}},
		"roster": {Game: "chemotaxis", Params: map[string]string{"goal": "2", "roster": "stream"}},
		"map":    {Game: "chemotaxis", Maps: map[string]envs.Source{"map": {Name: "a", Files: map[string][]byte{"a": {1}}}}},
	} {
		w := visit(t).send("POST", "/api/sessions", bytes.NewReader(must(json.Marshal(o))))
		if got := w.Header().Get("Hamelin-Field"); got != want {
			t.Errorf("%s blames %q; want %s", w.Body, got, want)
		}
	}
}

func TestADecisionIsTheOneThatWasPlayed(t *testing.T) {
	for _, game := range []string{"pipers", "chemotaxis", "rescue"} {
		v, entry := visit(t), must(games.Find(game))
		path := v.open(openRequest{Game: game, Policy: "learned", Seed: "3", Params: map[string]string{"limit": "40"}})
		v.finish(path)
		policy := must(catalog.ParsePolicy(entry, "learned", catalog.Among(nil)))
		job := must(evaluation.NewJob(entry.Game, envs.Params{"limit": 40}, policy))
		role := min(1, len(job.Policies)-1)
		played := map[int][]float64{}
		spied := *job.Policies[role]
		var match *vector.Match
		spied.New = func(input any) envs.Policy {
			inner := job.Policies[role].New(input)
			return spy{inner, func(actions []float64) {
				if row := slices.Index(match.Env.Agents(role), 0); row >= 0 {
					parts := len(spied.View.Action.Parts)
					played[match.Env.Outcome().Clock] = slices.Clone(actions[row*parts:][:parts])
				}
			}}
		}
		match = vector.NewMatch(job.Setup, slices.Replace(slices.Clone(job.Policies), role, role+1, &spied))
		match.Play(3)
		for _, clock := range []int{13, 14, 2, 9, 9, 0} {
			d := ask[frame](v, "GET", fmt.Sprintf("%s/frame?clock=%d&role=%d&slot=0", path, clock, role), nil).Decision
			taken := clock - clock%max(spied.Hold, 1)
			if d == nil || d.Clock != taken || !slices.Equal(d.Action, played[taken]) || len(d.Observation) != d.Fields.Size() {
				t.Fatalf("%s at %d shows %+v; it played %v at %d", game, clock, d, played[taken], taken)
			}
			for part, chances := range d.Probabilities {
				var sum float64
				for _, chance := range chances {
					sum += float64(chance)
				}
				if math.Abs(sum-1) > 1e-4 || chances[int(d.Action[part])] == 0 {
					t.Errorf("%s took %v with the chances %v", game, d.Action[part], chances)
				}
			}
		}
	}
}

func TestAChosenHoldIsShownUntilTheGamesNextDecision(t *testing.T) {
	game := must(games.Find("pipers")).Game
	view := must(game.Configure(envs.Params{"view": "entities"})).Views[0]
	network := nn.New(nn.LayoutFor(view.Observation, view.Action, nn.Architecture{Hidden: []int{8}}))
	checkpoint := &learned.Checkpoint{Game: game.Name, View: view.Name, ViewVersion: view.Version, Hold: 1, Networks: map[string]*nn.Network{"piper": network}}
	policy := must(evaluation.Policy{Spec: "c"}.Load(must(games.Find("pipers")), catalog.Among(map[string][]byte{"c": checkpoint.Encode()})))
	d := decisions{job: must(evaluation.NewJob(game, envs.Params{"hold": 50, "limit": 100}, policy))}
	if got := must(d.at(t.Context(), 49, envs.Viewpoint{})); got == nil || got.Clock != 0 {
		t.Errorf("got %+v, want the decision at time 0", got)
	}
}

// spy shows each of a policy's decisions to a function.
type spy struct {
	envs.Policy
	see func(actions []float64)
}

func (s spy) Decide(actions []float64) {
	s.Policy.Decide(actions)
	s.see(actions)
}

func TestARunIsNamedByItsFolder(t *testing.T) {
	for command, want := range map[string]string{
		"hamelin train pipers --out /home/me/runs/a/ --steps 5": "runs/a",
		"hamelin train --resume --out 'my runs/first try'":      "my runs/first try",
		"hamelin train pipers --out=b":                          "b",
		"":                                                      "",
	} {
		if got := runName(command); got != want {
			t.Errorf("%q gives %q; want %q", command, got, want)
		}
	}
}

func TestBadRequestsAreRefusedAndNoPathIsOpened(t *testing.T) {
	file := filepath.Join(t.TempDir(), "good.map")
	if err := os.WriteFile(file, []byte("5\n1 1 5 5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, o := range map[string]openRequest{
		"unknown game":            {Game: "chess"},
		`seed is "-1"`:            {Game: "relay", Seed: "-1"},
		"parameter goal":          {Game: "relay", Params: map[string]string{"goal": "many"}},
		"parameter map":           {Game: "chemotaxis", Params: map[string]string{"map": file}},
		"a map file or one of":    {Game: "chemotaxis", Maps: map[string]envs.Source{"map": {Name: file}}},
		"shaping=0 has no effect": {Game: "relay", Params: map[string]string{"shaping": "0"}},
		`env is "1.5"`:            {Batch: "b", Env: "1.5"},
		"unknown policy":          {Game: "relay", Policy: file},
		"checkpoint mine":         {Game: "relay", Policy: "mine", Checkpoints: map[string][]byte{"mine": {1}}},
		"not a Hamelin replay":    {Replay: []byte{}},
		"limit of 48 MB":          {Replay: make([]byte, 49<<20)},
	} {
		w := visit(t).send("POST", "/api/sessions", bytes.NewReader(must(json.Marshal(o))))
		if w.Code != http.StatusBadRequest || !strings.Contains(w.Body.String(), want) {
			t.Errorf("got %d: %.200s; want %q", w.Code, w.Body, want)
		}
	}
}

func TestAPolicyCountsAgainstTheMemoryLimit(t *testing.T) {
	heavy := func(*envs.Setup, int) (envs.RolePolicy, error) { return envs.RolePolicy{Bytes: maxEnvBytes}, nil }
	v := visitor{t, New(Options{Catalog: catalog.Catalog{{Game: envtest.Relay, Policies: map[string]envs.PolicyFactory{"greedy": heavy}}}})}
	if w := v.send("POST", "/api/sessions", strings.NewReader(`{"game": "relay"}`)); !strings.Contains(w.Body.String(), "need 128 MB") {
		t.Errorf("got %d: %s", w.Code, w.Body)
	}
}

func TestAnAbsentAgentsViewpointShowsTheTruth(t *testing.T) {
	v := visit(t)
	path := v.open(openRequest{Game: "rescue"})
	for query, want := range map[string]bool{"role=0&slot=0": true, "role=0&slot=9999": false, "role=99": false} {
		if f := ask[frame](v, "GET", path+"/frame?knows&"+query, nil); f.OneAgent != want {
			t.Errorf("%s gives one agent's view: %v", query, f.OneAgent)
		}
	}
	if w := v.send("GET", path+"/frame?role=-1", nil); w.Code != http.StatusBadRequest {
		t.Errorf("a negative role gave %d", w.Code)
	}
}

func TestTheLeastRecentlyUsedSessionIsDropped(t *testing.T) {
	v := visit(t)
	used, unused, closed := v.open(openRequest{Game: "relay"}), v.open(openRequest{Game: "relay"}), v.open(openRequest{Game: "relay"})
	for range maxSessions - 2 {
		v.finish(used)
		v.open(openRequest{Game: "relay"})
	}
	v.send("DELETE", closed, nil)
	for path, want := range map[string]int{used: http.StatusOK, unused: http.StatusNotFound, closed: http.StatusNotFound} {
		if w := v.send("GET", path+"/frame", nil); w.Code != want {
			t.Errorf("got %d; want %d", w.Code, want)
		}
	}
}

func TestLargeGamesDropOthersSooner(t *testing.T) {
	heavy := func(*envs.Setup, int) (envs.RolePolicy, error) {
		return envs.RolePolicy{Bytes: 30 << 20, New: func(any) envs.Policy { return envs.PolicyFunc(func([]float64) {}) }}, nil
	}
	v := visitor{t, New(Options{Catalog: catalog.Catalog{{Game: envtest.Relay, Policies: map[string]envs.PolicyFactory{"greedy": heavy}}}})}
	var paths []string
	for range maxOpenBytes/(60<<20) + 1 {
		paths = append(paths, v.open(openRequest{Game: "relay"}))
	}
	if first, second := v.send("GET", paths[0]+"/frame", nil), v.send("GET", paths[1]+"/frame", nil); first.Code != http.StatusNotFound || second.Code != http.StatusOK {
		t.Errorf("the first game gives %d, and the second %d", first.Code, second.Code)
	}
}

func TestThePageIsOneResponseUnderAStrictPolicy(t *testing.T) {
	w := visit(t).send("GET", "/", nil)
	html, policy := w.Body.String(), w.Header().Get("Content-Security-Policy")
	script := regexp.MustCompile(`(?s)<script>(.*)</script>`).FindStringSubmatch(html)[1]
	if !strings.HasPrefix(policy, "default-src 'none'; script-src "+hashSource(script)+";") || w.Header().Get("Referrer-Policy") != "no-referrer" {
		t.Errorf("the headers are %v", w.Header())
	}
	for _, file := range must(pageFiles.ReadDir("page")) {
		if name := file.Name(); name != "index.html" && !strings.Contains(html, join(name)) {
			t.Errorf("the page lacks %s", name)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(`{"game": "relay", "seed": "3", "policy": "runner=random", "params": {"goal": "2"}}`, "clock=1&role=1&slot=0")
	f.Add(`{"game": "relay", "maps": {"goal": {"name": "a", "files": {"a": "AA=="}}}, "checkpoints": {"a": "AA=="}}`, "base=1")
	f.Add(`{"game": "relay/short-v1", "split": "test", "seed": "1_000"}`, "clock=0")
	relay := games[0]
	relay.Tasks = []catalog.Task{{ID: "relay/short-v1", Params: envs.Params{"goal": envs.List{2, 3}}, Steps: 100}}
	v := visitor{f, New(Options{Catalog: catalog.Catalog{relay}, Peek: func(string, int, func(*vector.Match)) error { return io.EOF }})}
	f.Fuzz(func(t *testing.T, body, query string) {
		var s opened
		if w := v.send("POST", "/api/sessions", strings.NewReader(body)); json.Unmarshal(w.Body.Bytes(), &s) != nil {
			return
		}
		v.send("POST", "/api/sessions/"+s.ID+"/advance", nil)
		w, r := httptest.NewRecorder(), httptest.NewRequest("GET", "/api/sessions/"+s.ID+"/frame", nil)
		r.URL.RawQuery = query
		v.handler.ServeHTTP(w, r)
		if w.Code != http.StatusOK && !strings.Contains(w.Body.String(), "allowed") {
			t.Errorf("got %d: %s", w.Code, w.Body)
		}
	})
}
