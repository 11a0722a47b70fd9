package chemotaxis

import (
	"hamelin/internal/aligned"
	"hamelin/internal/diffusion"
)

// Sense is all that an agent knows on a turn.
type Sense struct {
	// Levels holds, for each colour, the concentration that each Move leads to.
	// Walls and values below the Threshold read as zero.
	Levels [len(Colours)][5]float64
	Exits  Exits
	Memory byte
	Random int32
}

// Read fills in the Levels and Exits of an open cell.
func (s *Sense) Read(b *Board, f *Field, c Cell) {
	s.Exits = b.exits[c]
	diffusion.AroundAll((*[len(Colours)]diffusion.Plane)(f), int(c), Threshold, &s.Levels)
}

// Fresh reports whether a move leads to a 1.0 of some colour, as a drop of this turn does.
func (s *Sense) Fresh(m Move) bool {
	return s.Levels[Red][m] == 1 || s.Levels[Green][m] == 1 || s.Levels[Blue][m] == 1
}

func (e *env) sense(row int, s *Sense) {
	a := &e.agents[row]
	s.Read(e.board, e.field, a.Cell)
	s.Memory, s.Random = a.Memory, e.randomFor(row)
}

func (e *env) Knowledge(role int) any {
	if role == ControllerRole {
		return ControllerKnowledge{e}
	}
	return AgentKnowledge{e}
}

// AgentKnowledge is what the living agents know, a row for each from the oldest to
// the youngest. By the rules, an agent's action may depend on its own row alone.
type AgentKnowledge struct{ env *env }

// Alive counts the rows.
func (k AgentKnowledge) Alive() int { return len(k.env.agents) }

// Sense fills in all that an agent knows.
func (k AgentKnowledge) Sense(row int, into *Sense) { k.env.sense(row, into) }

// Exits is that part of an agent's Sense.
func (k AgentKnowledge) Exits(row int) Exits { return k.env.board.exits[k.env.agents[row].Cell] }

// Memory is that part of an agent's Sense.
func (k AgentKnowledge) Memory(row int) byte { return k.env.agents[row].Memory }

// ControllerKnowledge is all that the controller knows: not the agents' bytes, nor
// their random numbers.
type ControllerKnowledge struct{ env *env }

// Revision changes whenever the game does, so that a view can keep a cache. It is
// never 0.
func (k ControllerKnowledge) Revision() uint64 { return k.env.revision }

// MapRevision changes whenever the map may have. It is never 0.
func (k ControllerKnowledge) MapRevision() uint64 { return k.env.mapRevision }

// Board returns the episode's map.
func (k ControllerKnowledge) Board() *Board { return k.env.board }

// Settings returns the game's numbers.
func (k ControllerKnowledge) Settings() Settings { return k.env.Settings }

// Turn is the number of the turn being decided, from 1.
func (k ControllerKnowledge) Turn() int { return k.env.played + 1 }

// BudgetLeft is the number of chemicals that can still be placed.
func (k ControllerKnowledge) BudgetLeft() int { return k.env.budgetLeft }

// LastDrop is the latest drop that the controller paid for.
func (k ControllerKnowledge) LastDrop() Drop { return k.env.dropped }

// LastDropTurn is the turn of that drop, or 0.
func (k ControllerKnowledge) LastDropTurn() int { return k.env.droppedOn }

// Delivered counts the agents that have arrived.
func (k ControllerKnowledge) Delivered() int { return k.env.delivered }

// Needed counts the agents that are still to be delivered.
func (k ControllerKnowledge) Needed() int { return k.env.needed() }

// Alive counts the agents on the board.
func (k ControllerKnowledge) Alive() int { return len(k.env.agents) }

// Agent returns the i-th oldest agent on the board.
func (k ControllerKnowledge) Agent(i int) Agent { return k.env.agents[i].Agent }

// Occupied reports whether an agent stands on the cell.
func (k ControllerKnowledge) Occupied(c Cell) bool { return k.env.occupied[c] }

// Crowded returns the directions in which agents stand next to an open cell.
func (k ControllerKnowledge) Crowded(c Cell) Exits {
	taken, at, stride := aligned.Raw(k.env.occupied), int(c), k.env.board.stride
	return Exits(taken[at-stride]<<North | taken[at+1]<<East | taken[at+stride]<<South | taken[at-1]<<West)
}

// LevelsAround is like a Sense's Levels, but exact below the Threshold too.
func (k ControllerKnowledge) LevelsAround(c Cell, into *[len(Colours)][5]float64) {
	diffusion.AroundAll((*[len(Colours)]diffusion.Plane)(k.env.field), int(c), 0, into)
}

// Level is an exact concentration.
func (k ControllerKnowledge) Level(colour Colour, c Cell) float64 {
	if plane := &k.env.field[colour]; plane.Used() {
		return plane.At(int(c))
	}
	return 0
}

// WriteLevels writes a colour's concentrations, row by row.
func (k ControllerKnowledge) WriteLevels(colour Colour, into []float64) {
	plane, size := &k.env.field[colour], k.env.Size
	if !plane.Used() {
		clear(into)
		return
	}
	for row := range size {
		plane.Row(row, into[row*size:][:size])
	}
}

// SenseAt fills in what an agent on the cell would sense if nothing were dropped.
func (k ControllerKnowledge) SenseAt(c Cell, into *Sense) { into.Read(k.env.board, k.env.field, c) }

// CopyField copies the concentrations into a field from Board.NewField.
func (k ControllerKnowledge) CopyField(into *Field) {
	for colour := range into {
		into[colour].CopyFrom(&k.env.field[colour])
	}
}
