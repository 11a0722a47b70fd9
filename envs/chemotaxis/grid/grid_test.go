package grid

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/chemotaxis/compact"
	"hamelin/internal/aligned"
)

var testGame = game.Game.WithViews(View, compact.View)

func file(text string) envs.Source {
	return envs.Source{Name: "test.map", Files: map[string][]byte{"test.map": []byte(text)}}
}

// played is a game, with a view for each role.
type played struct {
	envs.Env
	setup *envs.Setup
	known game.ControllerKnowledge
	views []envs.EnvView
}

func start(t testing.TB, params envs.Params, seed uint64) played {
	setup, err := testGame.Configure(params)
	if err != nil {
		t.Fatal(err)
	}
	e := played{Env: setup.Rules.NewEnv(), setup: setup}
	e.known = e.Knowledge(game.ControllerRole).(game.ControllerKnowledge)
	for role, view := range setup.Views {
		e.views = append(e.views, view.New(e.Knowledge(role)))
	}
	e.Reset(seed)
	return e
}

// observe starts from rubbish, to show what a view leaves unwritten.
func (e played) observe(role int) (obs []float32, mask []bool) {
	view, rows := e.setup.Views[role], len(e.Agents(role))
	obs, mask = slices.Repeat([]float32{7}, rows*view.Observation.Size()), slices.Repeat([]bool{true}, rows*view.Action.MaskSize())
	e.views[role].Observe(aligned.Raw(obs), mask)
	return obs, mask
}

func (e played) decode(role int, actions ...float64) []float64 {
	native := make([]float64, len(e.Agents(role))*len(e.setup.Spec.Roles[role].Action.Parts))
	e.views[role].(envs.ActionTranslator).Decode(actions, native)
	return native
}

func (e played) drop(d game.Drop) {
	native := make([]float64, 5)
	d.Write(native, e.known.Board())
	e.Act(game.ControllerRole, native)
	e.Tick()
}

func (e played) move(choose func(row int) game.AgentAction) {
	native := make([]float64, 2*e.known.Alive())
	for row := range e.known.Alive() {
		choose(row).Write(native, row)
	}
	e.Act(game.AgentRole, native)
	e.Tick()
}

// hook goes from the top left corner, round one wall, to the bottom left.
var hook = file("3\n1 1 3 1\n2 1")

func TestControllerSeesPaddedPlanes(t *testing.T) {
	e := start(t, envs.Params{"map": hook, "side": 4, "budget": 3}, 0)
	e.drop(game.Drop{})
	e.move(func(int) game.AgentAction { return game.AgentAction{Move: game.East} })
	e.drop(game.DropOf(game.Green, e.known.Board().Cell(1, 2)))
	obs, mask := e.observe(game.ControllerRole)
	only := func(cell int) []float32 { return slices.Insert(make([]float32, 15), cell, 1) }
	want := [][]float32{
		{0, 0, 0, 1, 1, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1, 1}, only(0), only(8), only(1), make([]float32, 16), only(6), make([]float32, 16),
		{4. / 7, 3. / 6, 4. / 7, 0, 0, 2. / 5, 3. / 6, 0, 0, 1. / 4, 2. / 5, 0, 0, 0, 0, 0},
	}
	for i, plane := range slices.Collect(slices.Chunk(obs[game.SummaryWidth:], 16)) {
		if !slices.Equal(plane, want[i]) {
			t.Errorf("%s is %v, want %v", planeNames[i], plane, want[i])
		}
	}
	got := strings.NewReplacer("true", "1", "false", "0", " ", "").Replace(fmt.Sprint(mask))
	if want := "[1" + "1110011011100000" + "1111110]"; got != want {
		t.Errorf("the mask is %s, want %s", got, want)
	}
}

func TestSidesAndPathsDecideTheSpaces(t *testing.T) {
	view := start(t, envs.Params{"size": 9, "paths": false}, 0).setup.Views[game.ControllerRole]
	if planes := view.Observation[1]; !slices.Equal(planes.Shape, []int{7, 9, 9}) || len(planes.Columns) != 7 || view.Sizes["side"] != 9 {
		t.Errorf("the planes are %+v, with sizes %v", planes, view.Sizes)
	}
	if _, err := testGame.Configure(envs.Params{"size": 9, "side": 8}); err == nil || !strings.Contains(err.Error(), "side is 8") {
		t.Errorf("got %v", err)
	}
}

func TestAParameterOfTheOtherRoleIsRefused(t *testing.T) {
	for _, params := range []envs.Params{
		{"view": "controller=compact,agent=grid", "side": 30}, {"view": "controller=grid,agent=compact", "memory_bits": 2},
	} {
		if _, err := testGame.Configure(params); !errors.Is(err, envs.ErrUnusedParam) {
			t.Errorf("%v: got %v", params, err)
		}
	}
}

func TestMasksAllowExactlyTheDropsThatPlaceSomething(t *testing.T) {
	for budget := range 4 {
		e := start(t, envs.Params{"map": "maze", "size": 7, "side": 9, "budget": budget}, 1)
		_, mask := e.observe(game.ControllerRole)
		for cell := range 1 + 81 {
			for colours := range colourSets {
				action, again := []float64{float64(cell), float64(colours)}, []float64{-1, -1}
				native := e.decode(game.ControllerRole, action...)
				e.views[game.ControllerRole].(envs.ActionTranslator).Encode(native, again)
				allowed, places := cell > 0 && mask[cell] && mask[82+colours], slices.Max(native[2:]) > 0
				if allowed != places || allowed && !slices.Equal(again, action) || !allowed && !slices.Equal(again, []float64{0, 0}) {
					t.Fatalf("budget %d: %v is allowed: %v, means %v, and comes back as %v", budget, action, allowed, native, again)
				}
			}
		}
	}
}

func TestAgentSeesItsCellsAndWritesItsBits(t *testing.T) {
	e := start(t, envs.Params{"map": hook, "memory_bits": 3}, 0)
	e.drop(game.Drop{})
	e.Act(game.AgentRole, e.decode(game.AgentRole, float64(game.East), 0b110))
	e.Tick()
	e.drop(game.DropOf(game.Blue, e.known.Board().Cell(1, 1)))
	obs, mask := e.observe(game.AgentRole)
	want := []float32{
		1, 0, 0, 0, 0, 0, 0, 0, 0,
		0, 0, 0, 0, 0, 0, 0, 0, 0,
		1, 0, 1, 0, 0, 0, 0, 0, 0,
		1, 1, 0, 0, 0, 1, 0, 0, 1,
		1, 0, -1, 0, 0, 0, 0, 0, 0,
		obs[len(cellTable{})], 0, 1, 1,
	}
	if !slices.Equal(obs, want) || len(mask) != 5+8+1 || slices.Index(mask, false) != int(game.North) || slices.Contains(mask[2:], false) {
		t.Errorf("got %v, want %v; the mask is %v", obs, want, mask)
	}
	action := make([]float64, 2)
	e.views[game.AgentRole].(envs.ActionTranslator).Encode([]float64{float64(game.North), 0b11101}, action)
	if !slices.Equal(action, []float64{0, 0b101}) {
		t.Errorf("a step into a wall is encoded as %v", action)
	}
}

func TestTheLastChoiceOfMemoryStoresTheMove(t *testing.T) {
	for bits, want := range map[int]float64{1: 1, 2: 3, 8: 3} {
		e := start(t, envs.Params{"map": hook, "memory_bits": bits}, 0)
		e.drop(game.Drop{})
		if native := e.decode(game.AgentRole, float64(game.South), float64(int(1)<<bits)); !slices.Equal(native, []float64{3, want}) {
			t.Errorf("with %d bits the action is %v, want a byte of %v", bits, native, want)
		}
	}
}

// Two games differ in all that the first agent cannot perceive: the target, far
// walls and drops, the budget, the other agents, and the bits that it cannot read.
func TestAgentObservesOnlyWhatItPerceives(t *testing.T) {
	const turns, far = 8, 24
	for seed := range uint64(40) {
		bits := int(seed % 9)
		play := func(variant uint64) (seen []float32) {
			shared, own := rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, variant))
			text := fmt.Sprintf("30\n3 3 %d 30\n2 2  %d %d", 20+own.IntN(10), far+own.IntN(5), far+own.IntN(5))
			// The second agent is born on the last turn, or never, since the number of
			// agents decides which random numbers the first one gets.
			e := start(t, envs.Params{"map": file(text), "memory_bits": bits, "budget": 50 + own.IntN(50), "period": turns + int(variant) - 1}, seed)
			b := e.known.Board()
			for range turns {
				drop := game.DropOf(game.Colours[shared.IntN(3)], b.Cell(shared.IntN(5), shared.IntN(5)))
				if shared.IntN(2) == 0 {
					drop = game.DropOf(game.Colours[own.IntN(3)], b.Cell(far+own.IntN(5), own.IntN(30)))
				}
				e.drop(drop)
				e.move(func(int) game.AgentAction {
					return game.AgentAction{Move: game.Move(shared.IntN(5)), Memory: byte(shared.IntN(1<<bits) | own.IntN(256)<<bits)}
				})
				obs, _ := e.observe(game.AgentRole)
				seen = append(seen, obs[:e.setup.Views[game.AgentRole].Observation.Size()]...)
			}
			return seen
		}
		if !slices.Equal(play(1), play(2)) {
			t.Errorf("seed %d: the agent tells the games apart", seed)
		}
	}
}

// The games' seeds differ, and with them the agents' random numbers.
func TestControllerSeesNeitherBytesNorRandomNumbers(t *testing.T) {
	for seed := range uint64(10) {
		play := func(variant uint64) (seen []float32) {
			shared, own := rand.New(rand.NewPCG(seed, 0)), rand.New(rand.NewPCG(seed, variant))
			e := start(t, envs.Params{"map": file("6\n1 1 6 6\n3 3"), "period": 2}, variant)
			for range 20 {
				e.drop(game.DropOf(game.Colours[shared.IntN(3)], e.known.Board().Cell(shared.IntN(6), shared.IntN(6))))
				e.move(func(int) game.AgentAction {
					return game.AgentAction{Move: game.Move(shared.IntN(5)), Memory: byte(own.IntN(256))}
				})
				obs, _ := e.observe(game.ControllerRole)
				seen = append(seen, obs...)
			}
			return seen
		}
		if !slices.Equal(play(1), play(2)) {
			t.Errorf("seed %d: the controller tells the games apart", seed)
		}
	}
}

// BenchmarkObserve aims at a cost for each float no higher than the compact view's,
// here with all three colours in use.
func BenchmarkObserve(b *testing.B) {
	for role, name := range []string{"controller", "agent"} {
		for _, view := range []string{"compact", "grid"} {
			b.Run(name+"/"+view, func(b *testing.B) {
				games := make([]played, 64)
				for i := range games {
					e := start(b, envs.Params{"view": view, "goal": 1000}, uint64(i))
					for turn := range 30 {
						e.drop(game.DropOf(game.Colours[turn%3], e.known.Board().Start()))
						e.move(func(row int) game.AgentAction {
							return game.AgentAction{Move: e.known.Board().Onward(e.known.Agent(row).Cell, game.Stay)}
						})
					}
					games[i] = e
				}
				space, floats := games[0].setup.Views[role], 0
				width, maskWidth := space.Observation.Size(), space.Action.MaskSize()
				obs, mask := aligned.Raw(make([]float32, 8*width)), make([]bool, 8*maskWidth)
				for b.Loop() {
					for _, e := range games {
						rows := len(e.Agents(role))
						e.views[role].Observe(obs[:4*rows*width], mask[:rows*maskWidth])
						floats += rows * width
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(floats), "ns/float")
			})
		}
	}
}
