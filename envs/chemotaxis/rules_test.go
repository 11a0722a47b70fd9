package chemotaxis

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/envtest"
	"hamelin/envs/scene"
	"hamelin/envs/vector"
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

// controllerView returns the fields of the controller's full view by name.
func controllerView(e *env) func(string) []float64 {
	space := e.fullView(controllerRole).Observation
	obs := make([]float64, space.Size())
	e.ObserveFull(controllerRole, obs)
	return func(name string) []float64 {
		field, at, _ := space.Find(name)
		return obs[at:][:field.Size()]
	}
}

// playTurn makes a drop and moves each agent as steer says.
func playTurn(e *env, drop Drop, steer func(Agent) Move) (ended bool) {
	e.order = drop
	e.Tick()
	moves := make([]float64, len(e.agents))
	for i, a := range e.agents {
		moves[i] = float64(steer(a.Agent))
	}
	e.actCompact(agentRole, moves)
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
		e := start(t, envs.Params{"period": 1 + seed%4, "size": 12}, seed)
		for !playTurn(e, Drop{}, func(a Agent) Move { return e.board.Onward(a.Cell, a.Heading) }) {
			if len(e.agents) > e.spec.Roles[agentRole].Slots {
				t.Fatalf("seed %d: a free stream outgrew the default slots", seed)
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
		total += collect(e, controllerRole).Reward[0]
	}
	// The first agent has made four moves and the second two, in four turns.
	if want := controllerRate * (2*6 - 4); math.Abs(float64(total)-want) > 1e-6 {
		t.Errorf("the controller earned %v, want %v", total, want)
	}
	if got := e.Agents(agentRole); !slices.Equal(got, []int32{1, 0}) {
		t.Errorf("slots are %v; the newcomer should have the one just left", got)
	}
	e.Tick()
	got := collect(e, agentRole)
	if !slices.Equal(got.Done[:2], []bool{true, false}) || !slices.Equal(got.Reward[:2], []float32{4 * agentRate, 2 * agentRate}) {
		t.Errorf("the agents got %v, left %v", got.Reward[:2], got.Done[:2])
	}
	if again := collect(e, agentRole); again.Done[0] || again.Reward[0] != 0 || again.Reward[1] != 0 {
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

func TestCompactAgentSensesTheSameTurnsDropAndKeepsItsDirection(t *testing.T) {
	e := start(t, envs.Params{"map": corridor}, 0)
	playTurn(e, Drop{}, always(East))
	playTurn(e, Drop{}, always(South))
	e.order = DropOf(Green, e.board.Cell(0, 2))
	e.Tick()
	obs, mask := make([]float32, agentWidth), make([]bool, 5)
	e.ObserveCompact(agentRole, obs, mask)
	east := obs[selfWidth+wayWidth:][:wayWidth]
	if want := []float32{1, 1, 0, 0, 0, 1, 0, 1, 0, 0, 1, 0}; !slices.Equal(east, want) {
		t.Errorf("the east row is %v, want %v", east, want)
	}
	if want := []bool{true, false, true, false, true}; !slices.Equal(mask, want) {
		t.Errorf("the mask is %v, want %v", mask, want)
	}
}

func TestCompactControllerChoices(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	obs, mask := make([]float32, controllerCompactSpace.Size()), make([]bool, controllerCompactActions.MaskSize())
	for seed := range uint64(8) {
		paths := seed%2 == 0
		e := start(t, envs.Params{"period": 2, "budget": 30, "paths": paths}, seed)
		for range 50 {
			e.ObserveCompact(controllerRole, obs, mask)
			for choice, allowed := range mask[1:] {
				drop := e.chosenDrop(choice + 1)
				if allowed != (drop.Cost() == 1 && e.budgetLeft > 0) || allowed && e.chosenDrop(e.nearestChoice(drop)) != drop {
					t.Fatalf("seed %d: choice %d, allowed %v, drops %+v", seed, choice+1, allowed, drop)
				}
			}
			for row := range slices.Chunk(obs[gameFeatures:], cueWidth) {
				if !paths && slices.ContainsFunc(slices.Concat(row[cueDistance:cueAhead], row[cueNearer:cueClear]), func(x float32) bool { return x != 0 }) {
					t.Fatalf("seed %d: a path feature is on in %v", seed, row)
				}
			}
			playTurn(e, e.chosenDrop(random.IntN(len(mask))), func(Agent) Move { return Directions[random.IntN(4)] })
		}
	}
}

func TestMenuFindsTheOneStrayInALongStream(t *testing.T) {
	e := start(t, envs.Params{"map": file("40\n1 1 1 40\n"), "period": 2}, 0)
	for range 30 {
		playTurn(e, Drop{}, always(East))
	}
	const stray = 11
	playTurn(e, Drop{}, func(a Agent) Move {
		if a.Born == 2*stray {
			return South
		}
		return East
	})
	if got := e.currentMenu().agents; got[0] != stray {
		t.Errorf("the menu lists agents %v, want %d first", got, stray)
	}
}

func TestDrawing(t *testing.T) {
	e := start(t, envs.Params{"map": corridor}, 0)
	playTurn(e, DropOf(Blue, e.board.Cell(3, 3)), always(East))
	var truth, known scene.Scene
	e.Draw(&truth, envs.Viewpoint{})
	e.Draw(&known, envs.Viewpoint{OneAgent: true, Role: agentRole})
	walls, field, walker := truth.Shapes[0].Cells, truth.Shapes[1].Cells, truth.Shapes[len(truth.Shapes)-1]
	if walls[5] != wallColor || walls[0] != 0 || field[3*5+3] == 0 || field[0] != 0 || len(truth.Log) != 1 {
		t.Errorf("walls %v, field %v, log %v", walls, field, truth.Log)
	}
	if walker.Points[0] != (scene.Point{X: 1.5, Y: 0.5}) || walker.Trail[0] != (scene.Point{X: 0.5, Y: 0.5}) {
		t.Errorf("the agent is %+v", walker)
	}
	if cells := known.Shapes[0].Cells; cells[3*5+3] != unseenColor || cells[5+1] != wallColor {
		t.Errorf("the agent is shown %v", cells)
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

func FuzzArchive(f *testing.F) {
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
		e.ObserveCompact(controllerRole, make([]float32, controllerCompactSpace.Size()), make([]bool, controllerCompactActions.MaskSize()))
		e.Draw(&scene.Scene{}, envs.Viewpoint{})
		collect(e, agentRole)
		e.Tick()
		e.Tick()
	})
}

func TestAnEpisodeCutShortPaysThoseWhoWait(t *testing.T) {
	const turns = 9
	returns := func(params envs.Params, maxSteps int) ([]float64, int) {
		setup, err := Game.WithViews(Compact, Full).Configure(params)
		if err != nil {
			t.Fatal(err)
		}
		d := envtest.Drive(t, setup, vector.Config{Envs: 1, MaxSteps: maxSteps}, 1)
		for len(d.Frame.Episodes) == 0 {
			d.Wander()
		}
		return d.Frame.Episodes[0].Returns, d.Frame.Episodes[0].Steps
	}
	atLimit, steps := returns(envs.Params{"limit": turns, "shaping": 0}, 0)
	if cut, _ := returns(envs.Params{"shaping": 0}, steps); !slices.Equal(cut, atLimit) {
		t.Errorf("the returns are %v after %d steps, but %v at a limit of %d turns", cut, steps, atLimit, turns)
	}
}
