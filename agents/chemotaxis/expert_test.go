package chemotaxis

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/codec"
	"hamelin/envs/vector"
	"hamelin/internal/heap"
)

var wholeTable = flag.Bool("table", false, "play every row of the class table, which takes over a minute")

func TestExpertMeetsTheBoundInDefaultGames(t *testing.T) {
	if finished, ratio := play(t, "expert", nil, 100); finished < 1 || ratio > 1.005 {
		t.Errorf("finished %.2f of the games, at %.3f times the bound", finished, ratio)
	}
}

func TestExpertIsNoWorseThanGreedyInOddGames(t *testing.T) {
	for _, params := range []envs.Params{
		{"budget": 0, "size": 12}, {"budget": 1, "size": 8}, {"budget": 8}, {"size": 2}, {"goal": 1}, {"limit": 30},
		{"period": 1, "goal": 50}, {"period": 300, "goal": 3}, {"size": 40},
	} {
		games := 8
		if params["budget"] == 0 {
			// Luck decides these, and they cost no planning.
			games = 200
		}
		_, greedy := play(t, "greedy", params, games)
		if _, expert := play(t, "expert", params, games); expert > greedy {
			t.Errorf("%v: the expert takes %.2f times the bound, and greedy %.2f", params, expert, greedy)
		}
	}
}

func TestExpertFinishesLongStreams(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes minutes under an emulator")
	}
	for _, c := range []struct {
		params envs.Params
		games  int
		ratio  float64
	}{
		{envs.Params{"map": "rooms", "goal": 15_000, "budget": 100_000}, 1, 1.01},
		{envs.Params{"map": "rooms", "size": 50, "goal": 3000, "budget": 1000}, 3, 1.01},
		{envs.Params{"map": "maze", "size": 50, "goal": 1000, "period": 1}, 2, 4},
	} {
		if finished, ratio := play(t, "expert", c.params, c.games); finished < 1 || ratio > c.ratio {
			t.Errorf("%v: finished %v, at %.3f times the bound", c.params, finished, ratio)
		}
	}
}

// A stream without gaps always has an agent next to a signpost that is being renewed.
func TestRenewingASignpostLeavesTheNextAgentOnItsRoute(t *testing.T) {
	walking := stateOf(mode{style: straight}, game.East)
	for _, colour := range []game.Colour{game.Red, game.Green} {
		s := game.Sense{Exits: 15 << game.North}
		s.Levels[colour][game.East] = 1
		if next := nextState(&s, walking); next != walking {
			t.Errorf("fresh %v ahead leads to %+v", colour, next.mode())
		}
	}
}

func TestExpertStopsPlanningWhenInterrupted(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes minutes under an emulator")
	}
	for _, params := range []envs.Params{{"size": 100, "budget": 1}, {"map": "maze", "size": 100, "goal": 5000, "period": 1}} {
		m, adviser := advised(t, "expert", params)
		m.Reset(0)
		polls := func(stop bool) (n int) {
			adviser.(*expert).SetInterrupt(func() bool { n++; return stop })
			adviser.Start(0)
			return n
		}
		if whole, stopped := polls(false), polls(true); stopped > whole/3 {
			t.Errorf("%v: it asks %d times in a whole plan, and %d when told to stop", params, whole, stopped)
		}
	}
}

// advised returns a match without a controller, and an expert to advise one.
func advised(t *testing.T, agents string, params envs.Params) (*vector.Match, envs.Policy) {
	setup := newMatch(t, "expert", params).Setup
	policies, _ := envs.JointPolicy{ForRole: Policies[agents]}.ForRoles(setup, 0)
	m := vector.NewMatch(setup, policies)
	policy, _ := Policies["expert"](setup, 0)
	return m, policy.New(m.Env.Knowledge(0))
}

// meddled plays games in which meddle may change the expert controller's action,
// and returns what play does.
func meddled(t *testing.T, agents string, params envs.Params, games int, meddle func(turn int, action []float64)) (finished, ratio float64) {
	m, adviser := advised(t, agents, params)
	action := make([]float64, 5)
	for seed := range uint64(games) {
		m.Reset(seed)
		adviser.Start(seed)
		for turn := 1; !m.Ended(); turn++ {
			adviser.Decide(action)
			meddle(turn, action)
			m.Act(0, action)
			m.Tick()
			m.Tick()
		}
		o := m.Env.Outcome()
		ratio += o.Score / o.Bound
		if o.Terminated {
			finished++
		}
	}
	return finished / float64(games), ratio / float64(games)
}

func TestExpertRecoversFromIgnoredAdvice(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for name, skip := range map[string]func(int) bool{
		"at first":     func(turn int) bool { return turn <= 8 },
		"now and then": func(int) bool { return random.IntN(10) == 0 },
	} {
		_, ratio := meddled(t, "expert", nil, 40, func(turn int, action []float64) {
			if skip(turn) {
				clear(action)
			}
		})
		if ratio > 1.2 {
			t.Errorf("ignored %s, it takes %.2f times the bound", name, ratio)
		}
	}
}

// A drop that lands a cell off leaves much the same traces as the one advised. The
// agents that it turns must not be taken for strangers.
func TestExpertRecoversFromMisplacedDrops(t *testing.T) {
	finished, ratio := meddled(t, "expert", nil, 28, func(turn int, action []float64) {
		if turn <= 20 {
			action[1] = math.Abs(action[1] - 1)
		}
	})
	if finished < 0.9 {
		t.Errorf("finished %.2f of the games, at %.2f times the bound", finished, ratio)
	}
}

func TestExpertMayFirstBeAskedLongAfterItsStart(t *testing.T) {
	m, adviser := advised(t, "expert", envs.Params{"size": 6, "period": 1})
	action := make([]float64, 5)
	for seed := range uint64(20) {
		m.Reset(seed)
		for range 8 {
			m.Tick()
		}
		adviser.Start(seed)
		for m.Ticks() < 20 && !m.Tick() {
		}
		saver := codec.NewEncoder(nil)
		adviser.Codec(saver)
		if _, err := saver.Close(); err != nil {
			t.Errorf("seed %d: %v", seed, err)
		}
		for !m.Ended() {
			adviser.Decide(action)
			m.Act(0, action)
			m.Tick()
			m.Tick()
		}
		if !m.Env.Outcome().Terminated {
			t.Errorf("seed %d is not finished", seed)
		}
	}
}

// The planner's scratch runs to megabytes, and none of it may stay with an env.
func TestExpertStatesItsMemory(t *testing.T) {
	for _, c := range []struct {
		params envs.Params
		games  int
	}{
		{envs.Params{"size": 5, "goal": 2}, 100}, {nil, 100}, {envs.Params{"budget": 0}, 100},
		{envs.Params{"size": 60, "goal": 20, "budget": 1000}, 10}, {envs.Params{"goal": 200, "period": 20, "budget": 2000}, 10},
	} {
		var matches, advisers []any
		var stated int
		for seed := range uint64(c.games) {
			m, adviser := advised(t, "expert", c.params)
			m.Reset(seed)
			adviser.Start(seed)
			policy, _ := Policies["expert"](m.Setup, 0)
			matches, advisers, stated = append(matches, m), append(advisers, adviser), policy.Bytes
		}
		with := heap.Live()
		clear(advisers)
		used := (with - heap.Live()) / c.games
		runtime.KeepAlive([]any{matches, advisers})
		if used > 2*stated || stated > 2*used {
			t.Errorf("%v: keeps %d bytes, and states %d", c.params, used, stated)
		}
	}
}

func TestExpertLeadsGreedyAgents(t *testing.T) {
	if finished, _ := meddled(t, "greedy", nil, 400, func(int, []float64) {}); finished < 0.95 {
		t.Errorf("finished %.3f of the games", finished)
	}
	// It must also notice them on a ramp.
	long := envs.Params{"map": "rooms", "goal": 15_000, "budget": 1_000_000, "period": 20}
	if _, ratio := meddled(t, "greedy", long, 1, func(int, []float64) {}); ratio > 1.01 {
		t.Errorf("a long game takes %.3f times the bound", ratio)
	}
}

func TestEveryByteLeadsToAnOpenCell(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range 256 * 15 * 4 {
		s := game.Sense{Memory: byte(i), Exits: game.Exits(1+i/256%15) << game.North, Random: int32(random.Uint32())}
		for colour := range s.Levels {
			for m := range s.Levels[colour] {
				if m == 0 || s.Exits.Has(game.Move(m)) {
					s.Levels[colour][m] = []float64{0, 0, 0.01, 0.2, random.Float64(), 1}[random.IntN(6)]
				}
			}
		}
		if a := expertAgent(&s); !s.Exits.Has(a.Move) || a.Memory == 0 || state(a.Memory) > lastState {
			t.Fatalf("%+v leads to %+v", s, a)
		}
	}
}

// TestClassTable plays a sample of the rows, or with -table all of them.
func TestClassTable(t *testing.T) {
	root := os.Getenv("HAMELIN_TESTDATA")
	if root == "" || testing.Short() {
		t.Skip("HAMELIN_TESTDATA is not set, or the tests are short")
	}
	var rows, lost, logRatio float64
	for i, line := range strings.Split(strings.TrimSpace(ClassTable), "\n")[1:] {
		row := strings.Split(line, "\t")
		if sampled := i%23 == 0 && row[1] != "1000"; !sampled && !*wholeTable {
			continue
		}
		text, err := os.ReadFile(filepath.Join(root, "chemotaxis", "maps", row[0]))
		if err != nil {
			t.Fatal(err)
		}
		source := envs.Source{Name: row[0], Files: map[string][]byte{"map": text}}
		o := newMatch(t, "expert", envs.Params{"map": source, "goal": row[1], "period": row[2], "budget": row[3], "limit": row[4]}).Play(0)
		if !o.Terminated || strconv.Itoa(int(o.Bound)) != row[6] {
			t.Errorf("%s: %+v", line, o)
		}
		if best, _ := strconv.ParseFloat(row[5], 64); o.Score > best {
			lost++
		}
		rows, logRatio = rows+1, logRatio+math.Log(o.Score/o.Bound)
	}
	if ratio := math.Exp(logRatio / rows); lost > 5 || ratio > 1.06 && *wholeTable || ratio > 1.15 {
		t.Errorf("%v of %v rows are lost, at %.3f times the bound", lost, rows, ratio)
	}
}

func FuzzExpertArchive(f *testing.F) {
	params := envs.Params{"size": 6, "goal": 3, "budget": 4, "limit": 40}
	m := newMatch(f, "expert", params)
	for seed := range uint64(4) {
		m.Reset(seed)
		for range 2 * seed {
			m.Tick()
		}
		saver := codec.NewEncoder(nil)
		m.Codec(saver)
		data, _ := saver.Close()
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		loader := codec.NewDecoder(data)
		m.Codec(loader)
		if _, err := loader.Close(); err == nil {
			for range 20 {
				m.Tick()
			}
		}
	})
}

// BenchmarkDefaultGame aims at 0.1 s.
func BenchmarkDefaultGame(b *testing.B) {
	m := newMatch(b, "expert", nil)
	for seed := uint64(0); b.Loop(); seed++ {
		m.Play(seed)
	}
}
