package compact

import (
	"math"

	game "hamelin/envs/chemotaxis"
)

// slopes gives, from north to west, the rise from an agent's cell to each open
// neighbour, scaled so that the steepest is ±1. That makes a faint gradient as
// plain as a strong one. It reports whether there is any.
func slopes(levels *[5]float64, exits game.Exits, scaled *[4]float32) bool {
	// Working on the bits spares branches that could not be predicted.
	rise := func(m game.Move) uint64 { return math.Float64bits(levels[m]-levels[game.Stay]) & -uint64(exits>>m&1) }
	north, east, south, west := rise(game.North), rise(game.East), rise(game.South), rise(game.West)
	steepest := max(north<<1, east<<1, south<<1, west<<1) >> 1
	if steepest == 0 {
		return false
	}
	scale := 1 / math.Float64frombits(steepest)
	scaled[0], scaled[1] = float32(math.Float64frombits(north)*scale), float32(math.Float64frombits(east)*scale)
	scaled[2], scaled[3] = float32(math.Float64frombits(south)*scale), float32(math.Float64frombits(west)*scale)
	return true
}

// Uphill returns the direction of the highest level above the agent's own, or
// Stay. It never leads back, and prefers straight on, then left.
func Uphill(levels *[5]float64, heading game.Move) game.Move {
	// Levels compare as their bits do, and integers need no branch.
	best, highest := game.Stay, math.Float64bits(levels[game.Stay])
	for _, m := range &forwards[heading] {
		if level := math.Float64bits(levels[m]); level > highest {
			best, highest = m, level
		}
	}
	return best
}

// forwards lists, for each heading, straight on, left and right.
var forwards = [...][4]game.Move{
	game.Stay: game.Directions, game.North: {game.North, game.West, game.East}, game.East: {game.East, game.North, game.South}, game.South: {game.South, game.East, game.West}, game.West: {game.West, game.South, game.North},
}
