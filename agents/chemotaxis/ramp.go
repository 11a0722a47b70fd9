package chemotaxis

import (
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/chemotaxis/compact"
)

// A ramp is one field of blue that rises all the way from the start to the target.
// Its agents remember nothing and go uphill, so they never meet head-on, and a
// queue only delays them. It takes long to form, but then serves a stream of any
// length, while the peaks of chains and signposts are lost in the sum of the
// earlier drops.
//
// A ramp's schedule holds the first drops, along a shortest path. The rest of the
// budget feeds the target, which keeps the field rising and so free of false peaks.

// slowestPace is the turns between arrivals when agents queue on a ramp.
const slowestPace = 4

// rampFlag tells newborns that the blue is a ramp. Red and green that are always
// dropped together stay exactly equal, which no other plan brings about.
func rampFlag(b *game.Board) game.Drop {
	return game.Drop{Cell: b.Start(), Doses: [...]uint8{game.Red: 1, game.Green: 1, game.Blue: 0}}
}

func sensesRampFlag(s *game.Sense) bool {
	red := s.Levels[game.Red][game.Stay]
	return red > 0 && red == s.Levels[game.Green][game.Stay]
}

// isRamp reports whether the schedule opens with the flag, the only drop of two
// colours that is ever scheduled.
func (s *schedule) isRamp() bool { return s.at(s.first).Cost() > 1 }

// ascend is an agent's step on a ramp. The top drifts off the target between
// drops, so an agent on a hilltop sometimes steps at random.
func ascend(s *game.Sense) state {
	const randomStep = 300 // in 1024ths
	blue := &s.Levels[game.Blue]
	way := compact.Uphill(blue, game.Stay)
	if way == game.Stay || s.Random&1023 < randomStep && curvature(blue, s.Exits) < 0 {
		way = game.Directions[s.Random>>10&3]
		for !s.Exits.Has(way) {
			way = way.Right()
		}
	}
	return ascending.facing(way)
}

// rampDrop is the controller's move on a ramp.
func rampDrop(known game.ControllerKnowledge, s *schedule) game.Drop {
	b, turn := known.Board(), known.Turn()
	switch flag := rampFlag(b); {
	case !s.free(turn):
		return s.at(turn)
	case known.Level(game.Red, b.Start()) < 1.2*game.Threshold && known.BudgetLeft() >= flag.Cost():
		return flag
	case turn-known.LastDropTurn() >= feedInterval(known, known.BudgetLeft()):
		return game.DropOf(game.Blue, b.Target())
	}
	return game.Drop{}
}

// feedInterval spreads so many drops over the turns that the game may still take.
func feedInterval(known game.ControllerKnowledge, drops int) int {
	b, settings := known.Board(), known.Settings()
	way, needed := b.Distance(b.Start()), known.Needed()
	// A ramp takes about way*way/16 turns to form. One that is late may be later still.
	turns := needed*max(settings.Period, slowestPace) + way + max(way*way/16-known.Turn(), known.Turn()/8)
	// Many more drops than cells would fill the board to 1.0, and leave no slope.
	drops = min(drops, b.Cells()/4+2*b.Cells()*needed/settings.Goal)
	return turns/max(drops, 1) + 1
}
