package chemotaxis

import "hamelin/envs"

// maxDoses is the most of one colour in a drop.
const maxDoses = 3

func controllerActions(size int) envs.ActionSpace {
	parts := []envs.Part{{Name: "row", Choices: size}, {Name: "column", Choices: size}}
	for _, colour := range Colours {
		parts = append(parts, envs.Part{Name: colour.String(), Choices: maxDoses + 1})
	}
	return envs.ActionSpace{Parts: parts}
}

var agentActions = envs.ActionSpace{Parts: []envs.Part{{Name: "move", Choices: 5}, {Name: "memory", Choices: 256}}}

func (e *env) Act(role int, actions []float64) {
	if role == ControllerRole {
		e.nextDrop = ReadDrop(actions, e.board)
		return
	}
	for row := range e.agents {
		e.agents[row].AgentAction = ReadAgentAction(actions, row)
	}
}

// Drop is the controller's move. The zero value places nothing.
type Drop struct {
	Cell Cell
	// Doses are paid for one by one, though a colour's second adds nothing.
	Doses [len(Colours)]uint8
}

// DropOf returns a drop of one colour.
func DropOf(colour Colour, at Cell) Drop {
	d := Drop{Cell: at}
	d.Doses[colour] = 1
	return d
}

// Cost is what the drop takes from the budget.
func (d Drop) Cost() int { return int(d.Doses[Red]) + int(d.Doses[Green]) + int(d.Doses[Blue]) }

// Write writes the drop as the controller's native action.
func (d Drop) Write(action []float64, b *Board) {
	row, column := 0, 0
	if d.Cost() > 0 {
		row, column = b.RowColumn(d.Cell)
	}
	action[0], action[1] = float64(row), float64(column)
	for colour, doses := range d.Doses {
		action[2+colour] = float64(doses)
	}
}

// ReadDrop is the inverse of Drop.Write.
func ReadDrop(action []float64, b *Board) Drop {
	d := Drop{Cell: b.Cell(int(action[0]), int(action[1]))}
	for colour := range d.Doses {
		d.Doses[colour] = uint8(action[2+colour])
	}
	return d
}

// AgentAction is an agent's move, and its byte for the next turn.
type AgentAction struct {
	Move   Move
	Memory byte
}

// Write writes a row of the agents' native actions.
func (a AgentAction) Write(actions []float64, row int) {
	actions[2*row], actions[2*row+1] = float64(a.Move), float64(a.Memory)
}

// ReadAgentAction is the inverse of AgentAction.Write.
func ReadAgentAction(actions []float64, row int) AgentAction {
	return AgentAction{Move(actions[2*row]), byte(actions[2*row+1])}
}
