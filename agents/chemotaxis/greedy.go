package chemotaxis

import (
	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/chemotaxis/compact"
)

// greedyAgent keeps its last direction in its byte, as the compact view does.
func greedyAgent(s *game.Sense) game.AgentAction {
	move := greedyMove(s, compact.LastChoice(s.Memory))
	return game.AgentAction{Move: move, Memory: byte(move)}
}

// greedyMove steps onto a fresh drop of any colour. Failing that it climbs blue,
// never backwards, or else takes the first open of straight, left, right and back.
func greedyMove(s *game.Sense, heading game.Move) game.Move {
	for _, m := range game.Directions {
		if s.Levels[game.Red][m] == 1 || s.Levels[game.Green][m] == 1 || s.Levels[game.Blue][m] == 1 {
			return m
		}
	}
	if up := compact.Uphill(&s.Levels[game.Blue], heading); up != game.Stay {
		return up
	}
	heading = max(heading, game.North)
	for _, m := range [...]game.Move{heading, heading.Left(), heading.Right()} {
		if s.Exits.Has(m) {
			return m
		}
	}
	return heading.Back()
}

// greedy drops blue in the way of the oldest agent that is about to leave the
// shortest paths. What is left of the drop often turns the next agents too.
type greedy struct {
	known game.ControllerKnowledge
	sense game.Sense
}

func newGreedy(known game.ControllerKnowledge) envs.Policy {
	g := &greedy{known: known}
	return envs.PolicyFunc(func(action []float64) { g.drop().Write(action, known.Board()) })
}

func greedyBytes(envs.Rules, int) int { return 200 }

func (g *greedy) drop() game.Drop {
	if g.known.BudgetLeft() == 0 {
		return game.Drop{}
	}
	i, way := firstAstray(g.known, func(_ int, a game.Agent) game.Move {
		g.known.SenseAt(a.Cell, &g.sense)
		return greedyMove(&g.sense, a.Heading)
	})
	if way == game.Stay {
		return game.Drop{}
	}
	return game.DropOf(game.Blue, g.known.Board().Next(g.known.Agent(i).Cell, way))
}

// firstAstray returns the oldest agent that needs a cue and the way that it should
// go, or Stay. One that was stopped may face anywhere, so it gets a cue as soon as
// its way is clear.
func firstAstray(known game.ControllerKnowledge, nextMove func(int, game.Agent) game.Move) (int, game.Move) {
	b := known.Board()
	for i := range known.Alive() {
		a := known.Agent(i)
		stopped := !a.Moved && int(a.Born) < known.Turn()-1
		if !stopped && b.Nearer(a.Cell, nextMove(i, a)) {
			continue
		}
		if way := b.Onward(a.Cell, a.Heading); !stopped || !known.Occupied(b.Next(a.Cell, way)) {
			return i, way
		}
	}
	return 0, game.Stay
}
