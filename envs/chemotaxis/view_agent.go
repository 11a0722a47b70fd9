package chemotaxis

import "hamelin/envs"

// The floats of a compact agent's row for one direction.
const (
	wayOpen = iota
	wayAhead
	wayRight
	wayBehind
	wayLeft
	wayFresh
	wayLevels
	waySlopes = wayLevels + len(Colours)
	wayWidth  = waySlopes + len(Colours)
)

// The floats before those rows.
const (
	selfNewborn = len(Colours) + iota
	selfRandom
	selfWidth
	agentWidth = selfWidth + len(Directions)*wayWidth
)

var agentCompactSpace = envs.Space{
	{Name: "here", Shape: []int{len(Colours)}, High: 1},
	{Name: "newborn", High: 1},
	{Name: "random", High: 1},
	{Name: "ways", Shape: []int{len(Directions), wayWidth}, Low: -1, High: 1},
}

var agentCompactActions = envs.ActionSpace{
	Parts:  []envs.Part{{Name: "move", Choices: 5, Candidates: "ways", PerCandidate: 1}},
	Masked: true,
}

// LastChoice reads the byte as the compact view keeps it: the direction that the
// agent last chose, or Stay if there is none.
func (s *Sense) LastChoice() Move {
	if s.Memory > byte(West) {
		return Stay
	}
	return Move(s.Memory)
}

// memoryAfter is the byte that the compact view keeps for an agent after a choice.
func (e *env) memoryAfter(row int, choice Move) byte {
	a := &e.agents[row]
	if e.board.exits[a.Cell].Has(choice) {
		return byte(choice)
	}
	return a.Memory
}

func (e *env) observeAgents(obs []float32, mask []bool) {
	var s Sense
	for row := range e.agents {
		e.sense(row, &s)
		s.observe((*[agentWidth]float32)(obs[row*agentWidth:]), (*[5]bool)(mask[row*5:]))
	}
}

// observe has only the Sense, so the view cannot tell more than the rules allow.
func (s *Sense) observe(obs *[agentWidth]float32, mask *[5]bool) {
	*obs = [agentWidth]float32{}
	heading := s.LastChoice()
	obs[selfNewborn] = flag(heading == Stay)
	obs[selfRandom] = float32(uint32(s.Random)>>8) / (1 << 24)
	mask[Stay] = true
	ways := (*[len(Directions) * wayWidth]float32)(obs[selfWidth:])
	for i := range Move(len(Directions)) {
		open := s.Exits.Has(North + i)
		mask[North+i], ways[int(i)*wayWidth+wayOpen] = open, flag(open)
		ways[int(i)*wayWidth+wayAhead+int(North+i-heading)&3] = flag(heading != Stay)
	}
	var slope [len(Directions)]float32
	for colour := range s.Levels {
		levels := &s.Levels[colour]
		if !slopes(levels, s.Exits, &slope) {
			if levels[Stay] == 0 {
				continue
			}
			slope = [len(Directions)]float32{}
		}
		obs[colour] = loudness(levels[Stay])
		for i := range slope {
			way, level := ways[i*wayWidth:][:wayWidth], levels[1+i]
			way[wayLevels+colour], way[waySlopes+colour] = loudness(level), slope[i]
			if level == 1 {
				way[wayFresh] = 1
			}
		}
	}
}
