package chemotaxis

import (
	"math"

	"hamelin/internal/aligned"
	"hamelin/internal/archive"
)

// Archive leaves out a generated map, which follows from the seed.
func (e *env) Archive(a *archive.Archive) {
	a.Values(&e.seed, &e.played, &e.agentsDue, &e.budgetLeft, &e.delivered, &e.draws,
		&e.order, &e.dropped, &e.droppedOn, &e.ledger.departures, &e.ledger.paidTurn, &e.ledger.paidWay)
	archive.Slice(a, &e.agents)
	archive.Slice(a, &e.slots)
	archive.Slice(a, &e.ledger.seats)
	if a.Loading() {
		e.layOut()
		e.checkCounters(a)
		e.seatAgents(a)
	}
	for colour := range Colours {
		e.archivePlane(a, colour)
	}
}

func within(n, low, high int) bool { return n >= low && n <= high }

// onBoard reports whether a cell lies inside the border.
func (b *Board) onBoard(c Cell) bool {
	row, column := b.RowColumn(c)
	return c >= 0 && within(row, 0, b.size-1) && column < b.size
}

func (e *env) checkCounters(a *archive.Archive) {
	a.Require(within(e.played, 0, e.Limit) && within(e.ledger.paidTurn, 0, e.played) && within(e.droppedOn, 0, e.played+1),
		"a turn is out of range")
	a.Require(within(e.budgetLeft, 0, e.Budget), "the budget is out of range")
	a.Require(within(e.delivered, 0, e.Goal+len(Directions)-1), "the number delivered is out of range")
	a.Require(within(e.ledger.paidWay, 0, e.Goal*e.size*e.size), "the way to go is out of range")
	for _, d := range [...]Drop{e.order, e.dropped} {
		a.Require(d == Drop{} || e.board.onBoard(d.Cell) && max(d.Doses[Red], d.Doses[Green], d.Doses[Blue]) <= maxDoses,
			"a drop is out of range")
	}
}

// seatAgents puts loaded agents on the board, and checks them against the seats.
func (e *env) seatAgents(a *archive.Archive) {
	b, seats := e.board, e.ledger.seats
	if !a.Require(len(e.slots) == len(e.agents) && len(seats) <= b.size*b.size, "the agents do not match their slots") {
		return
	}
	taken, born := make([]bool, len(seats)), -1
	for i, agent := range e.agents {
		c, slot := agent.Cell, int(e.slots[i])
		a.Require(b.onBoard(c) && b.open[c] && c != b.target && !e.occupied[c], "an agent stands where none can")
		a.Require(agent.Heading <= West && agent.Order <= West, "an agent has an unknown direction")
		a.Require(within(int(agent.Born), born+1, e.played) && within(int(agent.Unpaid), 0, e.played) &&
			within(int(agent.PaidAt), 0, b.size*b.size), "an agent's history is out of range")
		if !a.Require(within(slot, 0, len(seats)-1) && !taken[slot], "an agent's slot is out of range or shared") {
			return
		}
		e.occupied[c], taken[slot], born = true, true, int(agent.Born)
	}
	for slot, s := range seats {
		a.Require(s.Taken == taken[slot] && s.Reward > -1e9 && s.Reward < 1e9, "a slot does not match its agent")
	}
}

func (e *env) archivePlane(a *archive.Archive, colour int) {
	used := e.field[colour].Used()
	if a.Values(&used); !used {
		return
	}
	plane, levels := &e.field[colour], make([]float64, e.size)
	boxed := any(levels) // once, and not for each row
	for row := range e.size {
		if !a.Loading() {
			plane.Row(row, levels)
		}
		a.Values(boxed)
		if a.Loading() && a.Require(reachable(levels, rowOf(e.board, e.board.open, row)), "a concentration is out of range") {
			plane.SetRow(row, levels)
		}
	}
}

// reachable reports whether the levels lie from 0 to 1, and are 0 in walls. As bits,
// NaN and the negative numbers lie above 1.
func reachable(levels []float64, open []bool) bool {
	for i, one := range aligned.Raw(open)[:len(levels)] {
		if math.Float64bits(levels[i]) > uint64(one)*math.Float64bits(1) {
			return false
		}
	}
	return true
}
