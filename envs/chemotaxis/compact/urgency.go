package compact

import game "hamelin/envs/chemotaxis"

// urgency ranks an agent by how likely its next step is to be wrong.
type urgency uint8

const (
	queueing urgency = iota
	cruising
	nearSideWay
	luredAside
	mustTurn
)

// exitSets is the number of values that Exits can take.
const exitSets = 2 << game.West

// wrongWays returns the exits that lead neither nearer nor back.
func wrongWays(heading game.Move, exits, nearer game.Exits) game.Exits {
	return exits &^ nearer &^ (1 << heading.Back())
}

// whileMoving gives the urgency of an agent that has just moved, but for the chemicals. It
// goes by the heading, the exits and the nearer exits, whose tests no processor could predict.
var whileMoving = func() (table [1 + game.West][exitSets][exitSets]urgency) {
	for _, heading := range game.Directions {
		for exits := range game.Exits(exitSets) {
			for nearer := range game.Exits(exitSets) {
				u := &table[heading][exits][nearer]
				switch wrong := wrongWays(heading, exits, nearer); {
				case wrong.Has(heading) || nearer.Has(heading.Back()):
					*u = mustTurn
				case wrong == 0:
					*u = cruising
				case !exits.Has(heading):
					*u = mustTurn
				default:
					*u = nearSideWay
				}
			}
		}
	}
	return table
}()

// mostUrgent lists the agents that most need a cue, the oldest first among equals.
func (v *controller) mostUrgent(storage *[shortlistAgents]int32) []int32 {
	list, known, b := storage[:0], v.known, v.board
	if !v.paths {
		for row := range min(known.Alive(), shortlistAgents) {
			list = append(list, int32(row))
		}
		return list
	}
	// Each urgency keeps its oldest agents. The rest land in a spare place.
	var oldest [mustTurn + 1][shortlistAgents + 1]int32
	var counts [mustTurn + 1]int
	for row := 0; row < known.Alive() && counts[mustTurn] < shortlistAgents; row++ {
		a, u := known.Agent(row), queueing
		if nearer := b.NearerExits(a.Cell); a.Moved {
			u = whileMoving[a.Heading][b.Exits(a.Cell)%exitSets][nearer%exitSets]
		} else if nearer&^known.Crowded(a.Cell) != 0 {
			u = mustTurn
		}
		if u == nearSideWay && counts[mustTurn]+counts[luredAside] < shortlistAgents && v.lured(a) {
			u = luredAside
		}
		oldest[u][min(counts[u], shortlistAgents)] = int32(row)
		counts[u]++
	}
	for u := int(mustTurn); u >= 0; u-- {
		list = append(list, oldest[u][:min(counts[u], shortlistAgents-len(list))]...)
	}
	return list
}

// lured reports whether some colour rises in a wrong way.
func (v *controller) lured(a game.Agent) bool {
	var levels [len(game.Colours)][5]float64
	v.known.LevelsAround(a.Cell, &levels)
	var uphill game.Exits
	for colour := range levels {
		uphill |= 1 << Uphill(&levels[colour], a.Heading)
	}
	return uphill&wrongWays(a.Heading, v.board.Exits(a.Cell), v.board.NearerExits(a.Cell)) != 0
}
