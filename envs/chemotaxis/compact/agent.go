package compact

import (
	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/chemotaxis/internal/scale"
)

// The floats of an agent's row for one direction.
const (
	wayOpen = iota
	wayAhead
	wayRight
	wayBehind
	wayLeft
	wayFresh
	wayLevels
	waySlopes = wayLevels + len(game.Colours)
	wayWidth  = waySlopes + len(game.Colours)
)

// The floats before those rows.
const (
	selfNewborn = len(game.Colours) + iota
	selfRandom
	selfWidth
	agentWidth = selfWidth + len(game.Directions)*wayWidth
)

var wayColumns = [wayWidth]string{"open", "ahead", "right", "behind", "left", "fresh", "red", "green", "blue", "red_slope", "green_slope", "blue_slope"}

var agentSpace = envs.Space{
	{Name: "here", Shape: []int{len(game.Colours)}, High: 1, Columns: wayColumns[wayLevels:waySlopes]},
	{Name: "newborn", High: 1},
	{Name: "random", High: 1},
	{Name: "ways", Kind: envs.Entities, Shape: []int{len(game.Directions), wayWidth}, Low: -1, High: 1, Columns: wayColumns[:]},
}

var agentActions = envs.ActionSpace{
	Parts:  []envs.Part{{Name: "move", Choices: 5, Candidates: "ways", PerCandidate: 1}},
	Masked: true,
}

// LastChoice reads an agent's byte as this view keeps it: the direction that the
// agent last chose, or Stay if there is none.
func LastChoice(memory byte) game.Move {
	if memory > byte(game.West) {
		return game.Stay
	}
	return game.Move(memory)
}

type agents struct{ known game.AgentKnowledge }

// Decode also keeps each agent's choice in its byte, unless that leads nowhere.
func (v agents) Decode(actions, native []float64) {
	for row, choice := range actions {
		action := game.AgentAction{Move: game.Move(choice), Memory: v.known.Memory(row)}
		if v.known.Exits(row).Has(action.Move) {
			action.Memory = byte(action.Move)
		}
		action.Write(native, row)
	}
}

func (v agents) Encode(native, actions []float64) {
	for row := range actions {
		actions[row] = 0
		if move := game.ReadAgentAction(native, row).Move; v.known.Exits(row).Has(move) {
			actions[row] = float64(move)
		}
	}
}

func (v agents) Observe(into envs.Observations, mask []bool) {
	var s game.Sense
	obs := into.Float32s()
	for row := range v.known.Alive() {
		v.known.Sense(row, &s)
		observeAgent(&s, (*[agentWidth]float32)(obs[row*agentWidth:]), (*[5]bool)(mask[row*5:]))
	}
}

func observeAgent(s *game.Sense, obs *[agentWidth]float32, mask *[5]bool) {
	*obs = [agentWidth]float32{}
	heading := LastChoice(s.Memory)
	obs[selfNewborn] = scale.Flag(heading == game.Stay)
	obs[selfRandom] = scale.Random(s.Random)
	mask[game.Stay] = true
	ways := (*[len(game.Directions) * wayWidth]float32)(obs[selfWidth:])
	for i := range game.Move(len(game.Directions)) {
		open := s.Exits.Has(game.North + i)
		mask[game.North+i], ways[int(i)*wayWidth+wayOpen] = open, scale.Flag(open)
		ways[int(i)*wayWidth+wayAhead+int(game.North+i-heading)&3] = scale.Flag(heading != game.Stay)
	}
	for colour := range s.Levels {
		obs[colour] = scale.Level(s.Levels[colour][game.Stay])
	}
	scale.Neighbours(&s.Levels, uint32(s.Exits), game.Threshold, ways[wayLevels:], wayWidth)
	for i, m := range game.Directions {
		if s.Fresh(m) {
			ways[i*wayWidth+wayFresh] = 1
		}
	}
}
