package grid

import (
	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/chemotaxis/internal/scale"
)

// The floats of the row of a cell that an agent senses. There is a row for each move.
const (
	cellOpen = iota
	cellRow
	cellColumn
	cellLevels
	cellSlopes = cellLevels + len(game.Colours)
	cellWidth  = cellSlopes + len(game.Colours)
	moves      = 1 + len(game.Directions)
)

var cellColumns = []string{"open", "row", "column", "red", "green", "blue", "red_slope", "green_slope", "blue_slope"}

type cellTable [moves * cellWidth]float32

// surroundings holds, for each set of exits, all that follows from the walls alone.
var surroundings = func() (all [1 << moves]struct {
	cells cellTable
	open  [moves]bool
}) {
	for exits := range all {
		for m := range game.Move(moves) {
			if m == game.Stay || game.Exits(exits).Has(m) {
				rows, columns := m.Offset()
				cell := all[exits].cells[int(m)*cellWidth:]
				cell[cellOpen], cell[cellRow], cell[cellColumn] = 1, float32(rows), float32(columns)
				all[exits].open[m] = true
			}
		}
	}
	return all
}()

// bitsOf holds each byte's bits, the lowest first, and anyMemory the mask of the longest memory.
var bitsOf, anyMemory = func() (bits [256][8]float32, mask [256 + 1]bool) {
	for memory := range bits {
		for i := range bits[memory] {
			bits[memory][i] = float32(memory >> i & 1)
		}
	}
	for choice := range mask {
		mask[choice] = true
	}
	return bits, mask
}()

func openAgents(bits int) envs.RoleView {
	view := envs.RoleView{
		Observation: envs.Space{
			{Name: "cells", Kind: envs.Entities, Shape: []int{moves, cellWidth}, Low: -1, High: 1, Columns: cellColumns},
			{Name: "random", High: 1},
		},
		Action: envs.ActionSpace{Parts: []envs.Part{{Name: "move", Choices: moves, Candidates: "cells", PerCandidate: 1}}, Masked: true},
	}
	if bits > 0 {
		view.Observation = append(view.Observation, envs.Field{Name: "memory", Shape: []int{bits}, High: 1})
		// The last choice stores the move, which a part that is drawn by itself could only guess.
		view.Action.Parts = append(view.Action.Parts, envs.Part{Name: "memory", Choices: 1<<bits + 1})
	}
	layout := agents{bits: bits, width: view.Observation.Size(), maskWidth: view.Action.MaskSize(), parts: len(view.Action.Parts)}
	view.New = func(known any) envs.EnvView {
		v := layout
		v.known = known.(game.AgentKnowledge)
		return &v
	}
	return view
}

type agents struct {
	known game.AgentKnowledge
	bits  int
	// These are the lengths of one agent's observation, mask and action.
	width, maskWidth, parts int
}

func (v *agents) Observe(into envs.Observations, masks []bool) {
	var s game.Sense
	all := into.Float32s()
	for row := range v.known.Alive() {
		v.known.Sense(row, &s)
		obs, mask := all[row*v.width:][:v.width], masks[row*v.maskWidth:][:v.maskWidth]
		writeCells(&s, (*cellTable)(obs))
		obs[len(cellTable{})] = scale.Random(s.Random)
		*(*[moves]bool)(mask) = surroundings[s.Exits].open
		if v.bits > 0 {
			copy(obs[len(cellTable{})+1:], bitsOf[s.Memory][:])
			copy(mask[moves:], anyMemory[:])
		}
	}
}

func writeCells(s *game.Sense, cells *cellTable) {
	*cells = surroundings[s.Exits].cells
	for colour := range s.Levels {
		cells[cellLevels+colour] = scale.Level(s.Levels[colour][game.Stay])
	}
	scale.Neighbours(&s.Levels, uint32(s.Exits), game.Threshold, cells[cellWidth+cellLevels:], cellWidth)
}

func (v *agents) Decode(actions, native []float64) {
	for row := range v.known.Alive() {
		action := game.AgentAction{Move: game.Move(actions[row*v.parts])}
		if v.bits > 0 {
			memory := int(actions[row*v.parts+1])
			if memory == 1<<v.bits {
				memory = int(action.Move)
			}
			action.Memory = byte(memory % (1 << v.bits))
		}
		action.Write(native, row)
	}
}

// Encode keeps the lowest bits of a byte, and stays in place of walking into a wall.
func (v *agents) Encode(native, actions []float64) {
	for row := range v.known.Alive() {
		action := game.ReadAgentAction(native, row)
		if !v.known.Exits(row).Has(action.Move) {
			action.Move = game.Stay
		}
		actions[row*v.parts] = float64(action.Move)
		if v.bits > 0 {
			actions[row*v.parts+1] = float64(int(action.Memory) % (1 << v.bits))
		}
	}
}
