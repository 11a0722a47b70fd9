package compact

import game "hamelin/envs/chemotaxis"

// The controller chooses among the four neighbours of a few agents, and
// a few cells farther on, where one drop can serve many agents.
const (
	shortlistAgents = 6
	nearRows        = shortlistAgents * len(game.Directions)
	shortlistRows   = nearRows + len(farSteps) + 1
)

// farSteps says how far down the first agent's shortest path the far cells lie.
// The last row is the target.
var farSteps = [...]int{2, 4, 8}

// shortlist is the controller's candidates at one revision of the game.
type shortlist struct {
	revision uint64
	// agents holds ranks by age, the most urgent first.
	agents []int32
	// cells holds each candidate row's cell, or a wall if the row is void.
	cells   [shortlistRows]game.Cell
	storage [shortlistAgents]int32
}

func (v *controller) shortlist() *shortlist {
	m, b := &v.cache, v.board
	if m.revision == v.known.Revision() {
		return m
	}
	*m = shortlist{revision: v.known.Revision()}
	m.agents = v.mostUrgent(&m.storage)
	for i, row := range m.agents {
		at := v.known.Agent(int(row)).Cell
		*(*[len(game.Directions)]game.Cell)(m.cells[i*len(game.Directions):]) = [...]game.Cell{
			b.Next(at, game.North), b.Next(at, game.East), b.Next(at, game.South), b.Next(at, game.West)}
	}
	if len(m.agents) == 0 {
		return m
	}
	m.cells[shortlistRows-1] = b.Target()
	if v.paths {
		a := v.known.Agent(int(m.agents[0]))
		cell, heading, steps := a.Cell, a.Heading, 0
		for i, far := range farSteps {
			for ; steps < far && cell != b.Target(); steps++ {
				heading = b.Onward(cell, heading)
				cell = b.Next(cell, heading)
			}
			if cell != b.Target() {
				m.cells[nearRows+i] = cell
			}
		}
	}
	return m
}

func (v *controller) Decode(actions, native []float64) {
	v.chosenDrop(int(actions[0])).Write(native, v.board)
}

func (v *controller) Encode(native, actions []float64) {
	actions[0] = float64(v.nearestChoice(game.ReadDrop(native, v.board)))
}

// chosenDrop reads an action: nothing, or a row and a colour.
func (v *controller) chosenDrop(choice int) game.Drop {
	if choice == 0 {
		return game.Drop{}
	}
	cell := v.shortlist().cells[(choice-1)/len(game.Colours)]
	if !v.board.Open(cell) {
		return game.Drop{}
	}
	return game.DropOf(game.Colour((choice-1)%len(game.Colours)), cell)
}

// nearestChoice keeps a drop's last colour and moves it to the nearest candidate.
// A drop with none close by becomes nothing, since elsewhere it would mislead.
func (v *controller) nearestChoice(d game.Drop) int {
	b := v.board
	if d.Cost() == 0 || d.Cost() > v.known.BudgetLeft() || !b.Open(d.Cell) {
		return 0
	}
	colour := game.Blue
	for d.Doses[colour] == 0 {
		colour--
	}
	row, column := b.RowColumn(d.Cell)
	choice, tooFar := 0, 3
	for i, cell := range v.shortlist().cells {
		if !b.Open(cell) {
			continue
		}
		r, c := b.RowColumn(cell)
		if gap := abs(r-row) + abs(c-column); gap < tooFar {
			choice, tooFar = 1+i*len(game.Colours)+int(colour), gap
		}
	}
	return choice
}
