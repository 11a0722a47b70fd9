package chemotaxis

// The compact controller chooses among the four neighbours of a few agents, and
// a few cells farther on, where one drop can serve many agents.
const (
	menuAgents = 6
	nearRows   = menuAgents * len(Directions)
	menuRows   = nearRows + len(farSteps) + 1
)

// farSteps says how far down the first agent's shortest path the far cells lie.
// The last row is the target.
var farSteps = [...]int{2, 4, 8}

// menu is the compact controller's candidates. It follows from the game's state,
// and is kept until the next tick.
type menu struct {
	fresh bool
	// agents holds rows of env.agents, the most urgent first.
	agents []int32
	// cells holds each candidate row's cell, or a wall if the row is void.
	cells   [menuRows]Cell
	storage [menuAgents]int32
}

func (e *env) currentMenu() *menu {
	m, b := &e.menu, e.board
	if m.fresh {
		return m
	}
	*m = menu{fresh: true}
	m.agents = e.mostUrgent(&m.storage)
	for i, row := range m.agents {
		for j, move := range Directions {
			m.cells[i*len(Directions)+j] = b.Next(e.agents[row].Cell, move)
		}
	}
	if len(m.agents) == 0 {
		return m
	}
	m.cells[menuRows-1] = b.target
	if e.paths {
		a := &e.agents[m.agents[0]]
		cell, heading, steps := a.Cell, a.Heading, 0
		for i, far := range farSteps {
			for ; steps < far && cell != b.target; steps++ {
				heading = b.Onward(cell, heading)
				cell = b.Next(cell, heading)
			}
			if cell != b.target {
				m.cells[nearRows+i] = cell
			}
		}
	}
	return m
}

// Onward returns the direction of a shortest path from a cell other than the
// target: straight on if that is one, and otherwise the one with the longest Run.
func (b *Board) Onward(c Cell, heading Move) Move {
	if b.Nearer(c, heading) {
		return heading
	}
	best, longest := Stay, 0
	for _, m := range Directions {
		if run := b.Run(c, m, b.size); run > longest {
			best, longest = m, run
		}
	}
	return best
}

// mostUrgent lists the agents that most need a cue, the oldest first among equals.
func (e *env) mostUrgent(list *[menuAgents]int32) []int32 {
	var urgencies [menuAgents]int
	n := 0
	for row := range e.agents {
		urgency := e.urgency(row)
		if n == menuAgents && urgency <= urgencies[n-1] {
			continue
		}
		n = min(n+1, menuAgents)
		at := n - 1
		for ; at > 0 && urgencies[at-1] < urgency; at-- {
			list[at], urgencies[at] = list[at-1], urgencies[at-1]
		}
		list[at], urgencies[at] = int32(row), urgency
	}
	return list[:n]
}

// urgency ranks an agent by how likely its next step is to be wrong.
func (e *env) urgency(row int) int {
	const (
		queueing = iota
		cruising
		nearSideWay
		luredAside
		mustTurn
	)
	if !e.paths {
		return 0
	}
	a, b := &e.agents[row], e.board
	var wrong Exits
	canGo := a.Moved
	for _, m := range Directions {
		if b.Nearer(a.Cell, m) {
			canGo = canGo || !e.occupied[b.Next(a.Cell, m)]
		} else if b.exits[a.Cell].Has(m) && m != a.Heading.Back() {
			wrong |= 1 << m
		}
	}
	switch {
	case !canGo:
		return queueing
	case !a.Moved || wrong.Has(a.Heading) || b.Nearer(a.Cell, a.Heading.Back()):
		return mustTurn
	case wrong == 0:
		return cruising
	case !b.exits[a.Cell].Has(a.Heading):
		return mustTurn
	}
	var s Sense
	s.Smell(b, e.field, a.Cell)
	for colour := range s.Levels {
		if wrong.Has(Uphill(&s.Levels[colour], a.Heading)) {
			return luredAside
		}
	}
	return nearSideWay
}

// chosenDrop reads a compact action: nothing, or a row and a colour.
func (e *env) chosenDrop(choice int) Drop {
	if choice == 0 {
		return Drop{}
	}
	cell := e.currentMenu().cells[(choice-1)/len(Colours)]
	if !e.board.open[cell] {
		return Drop{}
	}
	return DropOf(Colour((choice-1)%len(Colours)), cell)
}

// nearestChoice keeps a drop's last colour and moves it to the nearest candidate.
// A drop with none close by becomes nothing, since elsewhere it would mislead.
func (e *env) nearestChoice(d Drop) int {
	b := e.board
	if d.Cost() == 0 || d.Cost() > e.budgetLeft || !b.open[d.Cell] {
		return 0
	}
	colour := Blue
	for d.Doses[colour] == 0 {
		colour--
	}
	row, column := b.RowColumn(d.Cell)
	choice, tooFar := 0, 3
	for i, cell := range e.currentMenu().cells {
		if !b.open[cell] {
			continue
		}
		r, c := b.RowColumn(cell)
		if gap := abs(r-row) + abs(c-column); gap < tooFar {
			choice, tooFar = 1+i*len(Colours)+int(colour), gap
		}
	}
	return choice
}
