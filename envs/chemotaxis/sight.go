package chemotaxis

import (
	"hamelin/envs"
	"hamelin/envs/codec"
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

// Smell fills in the Levels and Exits of an open cell.
func (s *Sense) Smell(b *Board, f *Field, c Cell) {
	s.Exits = b.exits[c]
	for colour := range f {
		f[colour].Around(int(c), Threshold, &s.Levels[colour])
	}
}

func (e *env) sense(row int, s *Sense) {
	a := &e.agents[row]
	s.Smell(e.board, e.field, a.Cell)
	s.Memory, s.Random = a.Memory, e.randomFor(row)
}

// Instinct is an agent's whole program: it returns a move and the next byte.
type Instinct func(*Sense) (Move, byte)

type instinctPolicy struct {
	env      *env
	instinct Instinct
	sense    Sense
}

func (p *instinctPolicy) Start(uint64)       {}
func (p *instinctPolicy) Codec(*codec.Codec) {}

func (p *instinctPolicy) Decide(actions []float64) {
	for row := range p.env.agents {
		p.env.sense(row, &p.sense)
		move, memory := p.instinct(&p.sense)
		actions[2*row], actions[2*row+1] = float64(move), float64(memory)
	}
}

// Sight is all that the controller knows: not the agents' bytes, nor their
// random numbers.
type Sight struct{ env *env }

// Board returns the episode's map.
func (s Sight) Board() *Board { return s.env.board }

// Settings returns the game's numbers.
func (s Sight) Settings() Settings { return s.env.Settings }

// Turn is the number of the turn being decided, from 1.
func (s Sight) Turn() int { return s.env.played + 1 }

// BudgetLeft is the number of chemicals that can still be placed.
func (s Sight) BudgetLeft() int { return s.env.budgetLeft }

// LastDrop is the latest drop that the controller paid for.
func (s Sight) LastDrop() Drop { return s.env.dropped }

// LastDropTurn is the turn of that drop, or 0.
func (s Sight) LastDropTurn() int { return s.env.droppedOn }

// Delivered counts the agents that have arrived.
func (s Sight) Delivered() int { return s.env.delivered }

// Alive counts the agents on the board.
func (s Sight) Alive() int { return len(s.env.agents) }

// Agent returns the i-th oldest agent on the board.
func (s Sight) Agent(i int) Agent { return s.env.agents[i].Agent }

// Occupied reports whether an agent stands on the cell.
func (s Sight) Occupied(c Cell) bool { return s.env.occupied[c] }

// Level is an exact concentration.
func (s Sight) Level(colour Colour, c Cell) float64 { return s.env.field[colour].At(int(c)) }

// Smell fills in what an agent on the cell would sense if nothing were dropped.
func (s Sight) Smell(c Cell, into *Sense) { into.Smell(s.env.board, s.env.field, c) }

// CopyField copies the concentrations into a field of the Board's.
func (s Sight) CopyField(into *Field) {
	for colour := range into {
		into[colour].CopyFrom(&s.env.field[colour])
	}
}

// Controller is a hand-coded controller. Start and Codec are those of envs.Policy.
type Controller interface {
	Start(seed uint64)
	Decide() Drop
	Codec(c *codec.Codec)
}

// Pair is a hand-coded strategy for both roles.
type Pair struct {
	NewController func(Sight) Controller
	// ControllerBytes is about what a controller keeps on a map of that size.
	ControllerBytes func(s Settings, size int) int
	Instinct        Instinct
}

// Recruit is an envs.PolicyFactory.
func (p Pair) Recruit(setup *envs.Setup, role int) (envs.RolePolicy, error) {
	if role == agentRole {
		const senseBytes = 150
		return envs.RolePolicy{Bytes: senseBytes, New: func(e any) envs.Policy {
			return &instinctPolicy{env: e.(*env), instinct: p.Instinct}
		}}, nil
	}
	r := setup.Rules.(*rules)
	return envs.RolePolicy{Bytes: p.ControllerBytes(r.Settings, r.size), New: func(e any) envs.Policy {
		sight := Sight{e.(*env)}
		return controllerPolicy{p.NewController(sight), sight.Board()}
	}}, nil
}

type controllerPolicy struct {
	Controller
	board *Board
}

func (p controllerPolicy) Decide(action []float64) { p.board.writeDrop(p.Controller.Decide(), action) }
