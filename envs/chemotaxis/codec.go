package chemotaxis

import (
	"math"

	"hamelin/envs/codec"
	"hamelin/internal/aligned"
)

// Codec leaves out a generated map, which follows from the seed.
func (e *env) Codec(c *codec.Codec) {
	c.Values(&e.seed, &e.played, &e.agentsDue, &e.budgetLeft, &e.delivered, &e.draws,
		&e.nextDrop, &e.dropped, &e.droppedOn, &e.ledger.departures, &e.ledger.paidTurn, &e.ledger.paidWay)
	codec.Slice(c, &e.agents)
	codec.Slice(c, &e.slots)
	codec.Slice(c, &e.ledger.slots)
	if c.Decoding() {
		e.layOut()
		e.checkCounters(c)
		e.placeAgents(c)
	}
	for colour := range Colours {
		e.codecPlane(c, colour)
	}
}

func within(n, low, high int) bool { return n >= low && n <= high }

// onBoard reports whether a cell lies inside the border.
func (b *Board) onBoard(c Cell) bool {
	row, column := b.RowColumn(c)
	return c >= 0 && within(row, 0, b.size-1) && column < b.size
}

func (e *env) checkCounters(c *codec.Codec) {
	c.Require(within(e.played, 0, e.Limit) && within(e.ledger.paidTurn, 0, e.played) && within(e.droppedOn, 0, e.played+1),
		"a turn is out of range")
	c.Require(within(e.budgetLeft, 0, e.Budget), "the budget is out of range")
	c.Require(within(e.delivered, 0, e.Goal+len(Directions)-1), "the number delivered is out of range")
	c.Require(within(e.ledger.paidWay, 0, e.Goal*e.Size*e.Size), "the way to go is out of range")
	for _, d := range [...]Drop{e.nextDrop, e.dropped} {
		c.Require(d == Drop{} || e.board.onBoard(d.Cell) && max(d.Doses[Red], d.Doses[Green], d.Doses[Blue]) <= maxDoses,
			"a drop is out of range")
	}
}

// placeAgents puts loaded agents on the board, and checks them against the slots.
func (e *env) placeAgents(state *codec.Codec) {
	b, slots := e.board, e.ledger.slots
	if !state.Require(len(e.slots) == len(e.agents) && len(slots) <= b.size*b.size, "the agents do not match their slots") {
		return
	}
	taken, born := make([]bool, len(slots)), -1
	for i, agent := range e.agents {
		c, slot := agent.Cell, int(e.slots[i])
		state.Require(b.onBoard(c) && b.open[c] && c != b.target && !e.occupied[c], "an agent stands where none can")
		state.Require(agent.Heading <= West && agent.Move <= West, "an agent has an unknown direction")
		state.Require(within(int(agent.Born), born+1, e.played) && within(int(agent.UnpaidTurns), 0, e.played) &&
			within(int(agent.PaidDistance), 0, b.size*b.size), "an agent's history is out of range")
		if !state.Require(within(slot, 0, len(slots)-1) && !taken[slot], "an agent's slot is out of range or shared") {
			return
		}
		e.occupied[c], taken[slot], born = true, true, int(agent.Born)
	}
	for slot, s := range slots {
		state.Require(s.Taken == taken[slot] && s.Reward > -1e9 && s.Reward < 1e9, "a slot does not match its agent")
	}
}

func (e *env) codecPlane(c *codec.Codec, colour int) {
	used := e.field[colour].Used()
	c.Values(&used)
	if !used {
		return
	}
	plane, levels := &e.field[colour], make([]float64, e.Size)
	boxed := any(levels) // once, and not for each row
	for row := range e.Size {
		if !c.Decoding() {
			plane.Row(row, levels)
		}
		c.Values(boxed)
		if c.Decoding() && c.Require(reachable(levels, rowOf(e.board, e.board.open, row)), "a concentration is out of range") {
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
