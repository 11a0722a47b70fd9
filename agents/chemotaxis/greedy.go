package chemotaxis

import (
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/codec"
)

// greedyInstinct keeps its last direction in its byte, as the compact view does.
func greedyInstinct(s *game.Sense) (game.Move, byte) {
	move := greedyMove(s, s.LastChoice())
	return move, byte(move)
}

// greedyMove steps onto a fresh drop of any colour. Failing that it climbs blue,
// never backwards, or else takes the first open of straight, left, right and back.
func greedyMove(s *game.Sense, heading game.Move) game.Move {
	for _, m := range game.Directions {
		if s.Levels[game.Red][m] == 1 || s.Levels[game.Green][m] == 1 || s.Levels[game.Blue][m] == 1 {
			return m
		}
	}
	if up := game.Uphill(&s.Levels[game.Blue], heading); up != game.Stay {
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
	sight game.Sight
	sense game.Sense
}

func newGreedy(sight game.Sight) game.Controller { return &greedy{sight: sight} }

func greedyBytes(game.Settings, int) int { return 200 }

func (g *greedy) Start(uint64)       {}
func (g *greedy) Codec(*codec.Codec) {}

func (g *greedy) Decide() game.Drop {
	if g.sight.BudgetLeft() == 0 {
		return game.Drop{}
	}
	i, way := firstAstray(g.sight, func(_ int, a game.Agent) game.Move {
		g.sight.Smell(a.Cell, &g.sense)
		return greedyMove(&g.sense, a.Heading)
	})
	if way == game.Stay {
		return game.Drop{}
	}
	return game.DropOf(game.Blue, g.sight.Board().Next(g.sight.Agent(i).Cell, way))
}

// firstAstray returns the oldest agent that needs a cue and the way that it should
// go, or Stay. One that was stopped may face anywhere, so it gets a cue as soon as
// its way is clear.
func firstAstray(sight game.Sight, nextMove func(int, game.Agent) game.Move) (int, game.Move) {
	b := sight.Board()
	for i := range sight.Alive() {
		a := sight.Agent(i)
		stopped := !a.Moved && int(a.Born) < sight.Turn()-1
		if !stopped && b.Nearer(a.Cell, nextMove(i, a)) {
			continue
		}
		if way := b.Onward(a.Cell, a.Heading); !stopped || !sight.Occupied(b.Next(a.Cell, way)) {
			return i, way
		}
	}
	return 0, game.Stay
}
