package chemotaxis

import (
	game "hamelin/envs/chemotaxis"
	"hamelin/internal/archive"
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

func (g *greedy) Start(uint64)             {}
func (g *greedy) Archive(*archive.Archive) {}

func (g *greedy) Decide() game.Drop {
	b := g.sight.Board()
	if g.sight.BudgetLeft() == 0 {
		return game.Drop{}
	}
	for i := range g.sight.Alive() {
		a := g.sight.Agent(i)
		g.sight.Smell(a.Cell, &g.sense)
		stopped := !a.Moved && int(a.Born) < g.sight.Turn()-1
		if !stopped && b.Nearer(a.Cell, greedyMove(&g.sense, a.Heading)) {
			continue
		}
		if cue := b.Next(a.Cell, b.Onward(a.Cell, a.Heading)); !stopped || !g.sight.Occupied(cue) {
			return game.DropOf(game.Blue, cue)
		}
	}
	return game.Drop{}
}
