package chemotaxis

import (
	"slices"

	game "hamelin/envs/chemotaxis"
)

// opening is the first steps that newborns take after one drop near the start.
type opening struct {
	post
	steps []state
	// lifetime is the number of turns for which they do. If late, the agent that
	// is born with the drop is not among them.
	lifetime float32
	late     bool
}

// openings finds them by trial, since walls bend the spread of a drop in every way.
func (p *planner) openings() (found []opening) {
	const farthest = 3
	b := p.board
	near, distances := []game.Cell{b.Start()}, []int{0}
	for i := 0; i < len(near) && distances[i] < farthest; i++ {
		for _, m := range game.Directions {
			if next := b.Next(near[i], m); b.Open(next) && !slices.Contains(near, next) {
				near, distances = append(near, next), append(distances, distances[i]+1)
			}
		}
	}
	field := b.NewField()
	for i, cell := range near {
		for _, colour := range [...]game.Colour{game.Red, game.Green} {
			field[colour].Set(int(cell), 1)
			found = append(found, p.tryOpening(field, post{0, cell, colour}, distances[i]+1))
			field[colour].Clear()
		}
	}
	return found
}

// tryOpening follows a stream of newborns for some steps each, and returns what
// the longest run of them agree on.
func (p *planner) tryOpening(field *game.Field, drop post, length int) opening {
	const turns = 80
	b, gap := p.board, min(p.period, 5)
	ways, at := make([][]state, turns/gap), make([]stop, turns/gap)
	var sense game.Sense
	sense.Random = noChance
	for turn := range turns + length {
		for i := max(turn-length+gap, 0) / gap; i < len(ways) && i*gap <= turn; i++ {
			if len(ways[i]) == 0 {
				at[i].cell = b.Start()
			}
			if at[i].cell != b.Target() {
				sense.Read(b, field, at[i].cell)
				next := nextState(&sense, at[i].state)
				ways[i], at[i] = append(ways[i], next), stop{b.Next(at[i].cell, next.heading()), next}
			}
		}
		field[drop.colour].Step()
	}
	p.spend(turns*p.planeCost + len(ways)*length*stepCost)
	best := opening{post: drop}
	for first, end := 0, 0; first < len(ways); first = end {
		for end < len(ways) && slices.Equal(ways[end], ways[first]) {
			end++
		}
		// A run from the very first agent is worth more, since nothing can be dropped before it.
		lifetime := float32((end - first) * gap)
		if first == 0 || lifetime > 2*best.lifetime || best.late && lifetime > best.lifetime {
			best.steps, best.lifetime, best.late = ways[first], lifetime, first > 0
		}
	}
	return best
}
