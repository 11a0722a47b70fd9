package chemotaxis

import (
	"math"
	"math/rand/v2"
	"testing"

	"hamelin/envs"
)

// life is what an agent has been paid, and when it set out.
type life struct {
	born, reward float64
}

func TestTheControllerIsChargedOnceForEachChemical(t *testing.T) {
	e := start(t, envs.Params{"map": corridor, "budget": 4, "charge": 0.5}, 0)
	two := Drop{Cell: e.board.start, Doses: [...]uint8{1, 0, 1}}
	// The third drop spends the budget, so the last places nothing.
	for turn, want := range []struct {
		drop  Drop
		turns float64
	}{{two, 2}, {Drop{}, 1}, {two, 2}, {two, 1}} {
		playTurn(e, want.drop, func(Agent) Move { return Stay })
		if got := float64(collect(e, ControllerRole).Reward[0]); math.Abs(got+controllerRate*want.turns) > 1e-6 {
			t.Errorf("turn %d pays %v, want the cost of %v turns", turn+1, got, want.turns)
		}
	}
}

// Agents stop only off the start and one at a time, so that all are born on time and arrive in order.
func TestLatenessPaysForTheTurnsThatAgentsLose(t *testing.T) {
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 5))
		e := start(t, envs.Params{"size": 8, "goal": 4, "period": 6, "lateness": true}, seed)
		for ended := false; !ended; {
			lost := 0.0
			ended = playTurn(e, Drop{}, func(a Agent) Move {
				if a.Cell != e.board.start && int(a.Born) < 4*6 && (e.played-int(a.Born)) < 4 && random.IntN(2) == 0 {
					lost++
					return Stay
				}
				return e.board.Onward(a.Cell, a.Heading)
			})
			if got := float64(collect(e, ControllerRole).Reward[0]); math.Abs(got+controllerRate*lost) > 1e-6 {
				t.Fatalf("seed %d: turn %d pays %v, and %v turns were lost", seed, e.played, got, lost)
			}
		}
	}
}

// Whatever is played, a return is the time that has passed and the progress that
// stands. So undoing and redoing earns nothing, and shaping=0 pays the score alone.
func TestReturnsAreTimeAndNetProgress(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 4))
		shaping, wayward := float64(seed%3), random.Float64()
		e := start(t, envs.Params{"size": 3 + random.IntN(6), "goal": 1 + random.IntN(5), "period": 1 + random.IntN(4), "limit": 150, "shaping": shaping}, seed)
		way := e.board.Distance(e.board.start)
		check := func(who string, got, rate float64, progress int, turns float64) {
			if want := rate * (shaping*float64(progress) - turns); math.Abs(got-want) > 1e-3 {
				t.Fatalf("seed %d: %s has earned %v by turn %d, want %v", seed, who, got, e.played, want)
			}
		}
		var controller float64
		lives := map[int32]*life{0: {}}
		for ended := false; !ended; {
			ended = playTurn(e, DropOf(Colours[random.IntN(3)], e.board.start), func(a Agent) Move {
				if random.Float64() < wayward {
					return Move(random.IntN(5))
				}
				return e.board.Onward(a.Cell, a.Heading)
			})
			controller += float64(collect(e, ControllerRole).Reward[0])
			check("the controller", controller, controllerRate, e.Goal*way-e.wayToGo(), float64(e.played))

			paid := &envs.Rewards{Last: true, Reward: make([]float32, 64), Done: make([]bool, 64)}
			e.CollectRewards(AgentRole, paid)
			for slot, l := range lives {
				l.reward += float64(paid.Reward[slot])
				if paid.Done[slot] {
					check("a delivered agent", l.reward, agentRate, way, float64(e.played)-l.born)
					delete(lives, slot)
				}
			}
			for row, slot := range e.slots {
				if lives[slot] == nil {
					lives[slot] = &life{born: float64(e.played)}
				}
				check("an agent", lives[slot].reward, agentRate, way-e.board.Distance(e.agents[row].Cell), float64(e.played)-lives[slot].born)
			}
		}
		if o := e.Outcome(); o.Terminated {
			check("the controller", controller, controllerRate, e.Goal*way, o.Score)
		}
	}
}
