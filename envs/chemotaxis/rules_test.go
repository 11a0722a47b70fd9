package chemotaxis

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/scene"
)

func file(text string) envs.Source {
	return envs.Source{Name: "test.map", Files: map[string][]byte{"test.map": []byte(text)}}
}

// corridor runs four moves east along the top row.
var corridor = file("5\n1 1 1 5\n2 1\n2 2\n2 3\n2 4\n")

func start(t testing.TB, params envs.Params, seed uint64) *env {
	setup, err := Game.Configure(params)
	if err != nil {
		t.Fatal(err)
	}
	e := setup.Rules.NewEnv().(*env)
	e.Reset(seed)
	return e
}

// playTurn makes a drop and moves each agent as steer says.
func playTurn(e *env, drop Drop, steer func(Agent) Move) (ended bool) {
	e.nextDrop = drop
	e.Tick()
	for i := range e.agents {
		e.agents[i].Move = steer(e.agents[i].Agent)
	}
	return e.Tick()
}

func always(m Move) func(Agent) Move { return func(Agent) Move { return m } }

func collect(e *env, role int) *envs.Rewards {
	into := &envs.Rewards{Reward: make([]float32, 64), Done: make([]bool, 64)}
	e.CollectRewards(role, into)
	return into
}

func TestShortestPathsMeetTheBound(t *testing.T) {
	for seed := range uint64(30) {
		e := start(t, envs.Params{"period": 1 + seed%4, "size": 12, "roster": "stream"}, seed)
		for !playTurn(e, Drop{}, func(a Agent) Move { return e.board.Onward(a.Cell, a.Heading) }) {
			if len(e.agents) > e.spec.Roles[AgentRole].Slots {
				t.Fatalf("seed %d: a free stream outgrew its roster", seed)
			}
		}
		if o := e.Outcome(); !o.Terminated || o.Score != o.Bound {
			t.Errorf("seed %d: %+v", seed, o)
		}
	}
}

func TestRewardsAndSlots(t *testing.T) {
	e := start(t, envs.Params{"map": corridor, "goal": 2, "period": 2, "shaping": 2}, 0)
	var total float32
	for range 4 {
		playTurn(e, Drop{}, always(East))
		total += collect(e, ControllerRole).Reward[0]
	}
	// The first agent has made four moves and the second two, in four turns.
	if want := controllerRate * (2*6 - 4); math.Abs(float64(total)-want) > 1e-6 {
		t.Errorf("the controller earned %v, want %v", total, want)
	}
	if got := e.Agents(AgentRole); !slices.Equal(got, []int32{1, 0}) {
		t.Errorf("slots are %v; the newcomer should have the one just left", got)
	}
	e.Tick()
	got := collect(e, AgentRole)
	if !slices.Equal(got.Done[:2], []bool{true, false}) || !slices.Equal(got.Reward[:2], []float32{4 * agentRate, 2 * agentRate}) {
		t.Errorf("the agents got %v, left %v", got.Reward[:2], got.Done[:2])
	}
	if again := collect(e, AgentRole); again.Done[0] || again.Reward[0] != 0 || again.Reward[1] != 0 {
		t.Error("a reward was paid twice")
	}
}

func TestRandomNumbersAreDistinctAndEven(t *testing.T) {
	e := start(t, envs.Params{"map": "open", "period": 1, "goal": 1000}, 3)
	seen, lowBits := map[int32]bool{}, [16]float64{}
	random := rand.New(rand.NewPCG(1, 1))
	for len(seen) < 30_000 {
		for row := range e.agents {
			number := e.randomFor(row)
			if seen[number] {
				t.Fatalf("%d came twice", number)
			}
			seen[number] = true
			lowBits[number&15]++
		}
		playTurn(e, Drop{}, func(Agent) Move { return Directions[random.IntN(4)] })
	}
	if slices.Max(lowBits[:]) > 1.2*slices.Min(lowBits[:]) {
		t.Errorf("the low bits are uneven: %v", lowBits)
	}
}

func TestDrawing(t *testing.T) {
	e := start(t, envs.Params{"map": corridor}, 0)
	playTurn(e, DropOf(Blue, e.board.Cell(3, 3)), always(East))
	var truth, known scene.Scene
	e.Draw(&truth, envs.Viewpoint{})
	e.Draw(&known, envs.Viewpoint{OneAgent: true, Role: AgentRole})
	walls, field, walker := truth.Shapes[0].Cells, truth.Shapes[1].Cells, truth.Shapes[len(truth.Shapes)-1]
	if walls[5] != wallColor || walls[0] != 0 || field[3*5+3] == 0 || field[0] != 0 || len(truth.Log) != 1 {
		t.Errorf("walls %v, field %v, log %v", walls, field, truth.Log)
	}
	if walker.Points[0] != (scene.Point{X: 1.5, Y: 0.5}) || walker.Trail[0] != (scene.Point{X: 0.5, Y: 0.5}) {
		t.Errorf("the agent is %+v", walker)
	}
	if south := known.Shapes[1+South]; known.Width != 3 || south.Fill != wallColor || known.Shapes[1+East].Fill == wallColor {
		t.Errorf("the agent is shown %v", known)
	}
	if faint, fainter := blend([3]float64{0.0012}), blend([3]float64{0.001}); faint == fainter || fainter == 0 {
		t.Error("a faint gradient does not show")
	}
}

func TestMemoryStaysWithinThreeCopiesOfTheField(t *testing.T) {
	for _, size := range []int{20, 25, 100} {
		r := start(t, envs.Params{"size": size}, 0).rules
		games := make([]*env, 20)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for i := range games {
			games[i] = r.newEnv()
			games[i].Reset(uint64(i))
		}
		runtime.ReadMemStats(&after)
		if got, limit := int(after.TotalAlloc-before.TotalAlloc)/len(games), 3*len(Colours)*8*size*size; got > limit {
			t.Errorf("size %d: %d bytes a game; allowed: %d", size, got, limit)
		}
	}
}

func FuzzCodec(f *testing.F) {
	e := start(f, envs.Params{"size": 4, "period": 1}, 1)
	for turn := range 4 {
		playTurn(e, DropOf(Colour(turn%3), e.board.start), always(Directions[turn]))
		saver := codec.NewEncoder(nil)
		e.Codec(saver)
		data, _ := saver.Close()
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		loader := codec.NewDecoder(data)
		e.Codec(loader)
		if _, err := loader.Close(); err != nil {
			return
		}
		e.State(make([]float32, e.spec.State.Size()))
		e.Draw(&scene.Scene{}, envs.Viewpoint{})
		collect(e, AgentRole)
		e.Tick()
		e.Tick()
	})
}

func TestDefaultRosterHoldsEveryAgent(t *testing.T) {
	// The agents keep clear of the target in the corner, and so fill the board.
	room := file("4\n1 1 4 4\n2 2\n")
	random := rand.New(rand.NewPCG(3, 3))
	for _, c := range []struct {
		params envs.Params
		want   int
	}{
		{envs.Params{"map": room, "period": 1, "limit": 2000}, 14},
		{envs.Params{"map": room, "period": 10, "limit": 20}, 3},
		{envs.Params{"map": "open", "size": 2, "period": 1, "limit": 2000}, 3},
	} {
		e, most := start(t, c.params, 0), 0
		for !e.ended() {
			playTurn(e, Drop{}, func(a Agent) Move {
				if m := Directions[random.IntN(4)]; e.board.Next(a.Cell, m) != e.board.target {
					return m
				}
				return Stay
			})
			most = max(most, len(e.agents))
		}
		if slots := e.spec.Roles[AgentRole].Slots; slots != c.want || most > slots || most < slots-1 {
			t.Errorf("%v: %d slots for %d agents, want %d", c.params, slots, most, c.want)
		}
	}
}

func (e *env) ended() bool { return e.delivered >= e.Goal || e.played >= e.Limit }
