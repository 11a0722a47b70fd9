package compact

import (
	"math/rand/v2"
	"slices"
	"testing"

	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
	"hamelin/internal/aligned"
)

// played is a game seen through this view.
type played struct {
	envs.Env
	*controller
	agents agents
}

func file(text string) envs.Source {
	return envs.Source{Name: "test.map", Files: map[string][]byte{"test.map": []byte(text)}}
}

func configure(t testing.TB, params envs.Params) *envs.Setup {
	setup, err := game.Game.WithViews(View).Configure(params)
	if err != nil {
		t.Fatal(err)
	}
	return setup
}

func start(t testing.TB, params envs.Params, seed uint64) played {
	setup := configure(t, params)
	env := setup.Rules.NewEnv()
	view := func(role int) envs.EnvView { return setup.Views[role].New(env.Knowledge(role)) }
	e := played{env, view(game.ControllerRole).(*controller), view(game.AgentRole).(agents)}
	e.Reset(seed)
	return e
}

func (e played) drop(d game.Drop) {
	native := make([]float64, 5)
	d.Write(native, e.board)
	e.Act(game.ControllerRole, native)
	e.Tick()
}

// playTurn makes a drop and moves each agent as steer says.
func playTurn(e played, d game.Drop, steer func(game.Agent) game.Move) {
	e.drop(d)
	moves, native := make([]float64, e.known.Alive()), make([]float64, 2*e.known.Alive())
	for i := range moves {
		moves[i] = float64(steer(e.known.Agent(i)))
	}
	e.agents.Decode(moves, native)
	e.Act(game.AgentRole, native)
	e.Tick()
}

func always(m game.Move) func(game.Agent) game.Move { return func(game.Agent) game.Move { return m } }

func TestAgentSensesTheSameTurnsDropAndKeepsItsDirection(t *testing.T) {
	e := start(t, envs.Params{"map": file("5\n1 1 1 5\n2 1  2 2  2 3  2 4\n")}, 0)
	playTurn(e, game.Drop{}, always(game.East))
	playTurn(e, game.Drop{}, always(game.South))
	e.drop(game.DropOf(game.Green, e.board.Cell(0, 2)))
	obs, mask := make([]float32, agentWidth), make([]bool, 5)
	e.agents.Observe(aligned.Raw(obs), mask)
	east := obs[selfWidth+wayWidth:][:wayWidth]
	if want := []float32{1, 1, 0, 0, 0, 1, 0, 1, 0, 0, 1, 0}; !slices.Equal(east, want) {
		t.Errorf("the east row is %v, want %v", east, want)
	}
	if want := []bool{true, false, true, false, true}; !slices.Equal(mask, want) {
		t.Errorf("the mask is %v, want %v", mask, want)
	}
}

func TestControllerChoices(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	obs, mask := make([]float32, controllerSpace.Size()), make([]bool, controllerActions.MaskSize())
	for seed := range uint64(8) {
		paths := seed%2 == 0
		e := start(t, envs.Params{"period": 2, "budget": 30, "paths": paths}, seed)
		for range 50 {
			e.Observe(aligned.Raw(obs), mask)
			for choice, allowed := range mask[1:] {
				drop := e.chosenDrop(choice + 1)
				if allowed != (drop.Cost() == 1 && e.known.BudgetLeft() > 0) || allowed && e.chosenDrop(e.nearestChoice(drop)) != drop {
					t.Fatalf("seed %d: choice %d, allowed %v, drops %+v", seed, choice+1, allowed, drop)
				}
			}
			for row := range slices.Chunk(obs[game.SummaryWidth:], cellWidth) {
				if !paths && slices.ContainsFunc(slices.Concat(row[cellDistance:cellAhead], row[cellNearer:cellClear]), func(x float32) bool { return x != 0 }) {
					t.Fatalf("seed %d: a path feature is on in %v", seed, row)
				}
			}
			playTurn(e, e.chosenDrop(random.IntN(len(mask))), func(game.Agent) game.Move { return game.Directions[random.IntN(4)] })
		}
	}
}

func TestShortlistFindsTheOneStrayInALongStream(t *testing.T) {
	e := start(t, envs.Params{"map": file("40\n1 1 1 40\n"), "period": 2}, 0)
	for range 30 {
		playTurn(e, game.Drop{}, always(game.East))
	}
	const stray = 11
	playTurn(e, game.Drop{}, func(a game.Agent) game.Move {
		if a.Born == 2*stray {
			return game.South
		}
		return game.East
	})
	if got := e.shortlist().agents; got[0] != stray {
		t.Errorf("the shortlist has agents %v, want %d first", got, stray)
	}
}

func TestShortlistFollowsAReset(t *testing.T) {
	e := start(t, nil, 0)
	for seed := range uint64(4) {
		e.Reset(seed)
		if got := e.shortlist().cells[shortlistRows-1]; got != e.board.Target() {
			t.Errorf("seed %d: the last row is cell %d, not the target", seed, got)
		}
	}
}

func TestAnEpisodeCutShortPaysThoseWhoWait(t *testing.T) {
	const turns = 9
	returns := func(params envs.Params, maxSteps int) ([]float64, int) {
		d := envtest.Drive(t, configure(t, params), vector.Config{Envs: 1, MaxSteps: maxSteps}, 1)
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

func BenchmarkObserve(b *testing.B) {
	e := start(b, envs.Params{"map": "rooms", "size": 30}, 1)
	for range 30 {
		playTurn(e, game.Drop{Cell: e.board.Start(), Doses: [...]uint8{1, 1, 1}}, func(a game.Agent) game.Move { return e.board.Onward(a.Cell, a.Heading) })
	}
	obs, mask := aligned.Raw(make([]float32, controllerSpace.Size())), make([]bool, controllerActions.MaskSize())
	for name, view := range map[string]envs.EnvView{"controller": e.controller, "agents": e.agents} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				e.cache.revision = 0
				view.Observe(obs, mask)
			}
		})
	}
}
