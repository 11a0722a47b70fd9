package compact

import (
	"math"

	game "hamelin/envs/chemotaxis"
)

// Uphill returns the direction of the highest level that can be sensed and lies above the
// agent's own, or Stay. It never leads back, and prefers straight on, then left.
func Uphill(levels *[5]float64, heading game.Move) game.Move {
	// Levels compare as their bits do, and integers need no branch.
	best, highest := uint64(game.Stay), max(math.Float64bits(levels[game.Stay]), math.Float64bits(game.Threshold)-1)
	try := func(m game.Move) {
		if level := math.Float64bits(levels[m]); level > highest {
			best, highest = uint64(m), level
		}
	}
	ways := &forwards[heading]
	try(ways[0])
	try(ways[1])
	try(ways[2])
	try(ways[3])
	return game.Move(best)
}

// forwards lists, for each heading, straight on, left and right.
var forwards = [...][4]game.Move{
	game.Stay: game.Directions, game.North: {game.North, game.West, game.East}, game.East: {game.East, game.North, game.South}, game.South: {game.South, game.East, game.West}, game.West: {game.West, game.South, game.North},
}
