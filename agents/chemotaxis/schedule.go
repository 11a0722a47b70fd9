package chemotaxis

import (
	"slices"

	game "hamelin/envs/chemotaxis"
	"hamelin/envs/codec"
)

// schedule holds a drop for each turn from first on.
type schedule struct {
	first int
	drops []game.Drop
	cost  int
}

func (s *schedule) at(turn int) game.Drop {
	if i := turn - s.first; i >= 0 && i < len(s.drops) {
		return s.drops[i]
	}
	return game.Drop{}
}

func (s *schedule) free(turn int) bool { return s.at(turn).Cost() == 0 }

func (s *schedule) set(turn int, drop game.Drop) {
	i := turn - s.first
	s.drops = append(s.drops, make([]game.Drop, max(i+1-len(s.drops), 0))...)
	s.cost += drop.Cost() - s.drops[i].Cost()
	s.drops[i] = drop
}

// add puts a cue on the first free turn from its own.
func (s *schedule) add(c cue) {
	c.turn = max(c.turn, s.first)
	for !s.free(c.turn) {
		c.turn++
	}
	s.set(c.turn, game.DropOf(c.colour, c.cell))
}

// cues lists the drops from a turn on.
func (s *schedule) cues(from int) (cues []cue) {
	for turn := max(from, s.first); turn < s.first+len(s.drops); turn++ {
		if drop := s.at(turn); drop.Cost() > 0 {
			cues = append(cues, cue{turn, drop.Cell, game.Colour(slices.Index(drop.Doses[:], 1))})
		}
	}
	return cues
}

func scheduleOf(first int, cues []cue) schedule {
	s := schedule{first: first}
	for _, c := range cues {
		s.add(c)
	}
	return s
}

func (s *schedule) codec(c *codec.Codec, known game.ControllerKnowledge) {
	c.Values(&s.first, &s.cost)
	codec.Slice(c, &s.drops)
	c.Require(s.first >= 1 && s.first <= known.Turn(), "a schedule starts out of range")
	for _, drop := range s.drops {
		c.Require(drop.Cost() == 0 || drop == rampFlag(known.Board()) || drop.Cost() == 1 && isOpen(known.Board(), drop.Cell), "a scheduled drop is out of range")
	}
}
