package chemotaxis

import (
	"math"
)

func (e *env) Act(role int, actions []float64) {
	if role == controllerRole {
		e.order = e.board.readDrop(actions)
		return
	}
	for i := range e.agents {
		e.agents[i].Order, e.agents[i].Memory = Move(actions[2*i]), byte(actions[2*i+1])
	}
}

func (e *env) ObserveCompact(role int, obs []float32, mask []bool) {
	if role == controllerRole {
		e.observeMenu(obs, mask)
	} else {
		e.observeAgents(obs, mask)
	}
}

func (e *env) ObserveFull(role int, obs []float64) {
	if role == controllerRole {
		e.observeBoard(obs)
	} else {
		e.observeSenses(obs)
	}
}

func (e *env) Nearest(role int, full, compact []float64) {
	if role == controllerRole {
		compact[0] = float64(e.nearestChoice(e.board.readDrop(full)))
		return
	}
	for i := range e.agents {
		compact[i] = 0
		if e.board.exits[e.agents[i].Cell].Has(Move(full[2*i])) {
			compact[i] = full[2*i]
		}
	}
}

func (e *env) Expand(role int, compact, full []float64) {
	if role == controllerRole {
		e.board.writeDrop(e.chosenDrop(int(compact[0])), full)
		return
	}
	for i := range e.agents {
		full[2*i], full[2*i+1] = compact[i], float64(e.memoryAfter(i, Move(compact[i])))
	}
}

// flag goes through an integer, for which the compiler needs no branch.
func flag(on bool) float32 {
	bits := uint32(0)
	if on {
		bits = math.Float32bits(1)
	}
	return math.Float32frombits(bits)
}

// squash maps a count to [0, 1), or a signed one to (-1, 1), and half to 0.5.
func squash(n, half int) float32 { return float32(n) / float32(abs(n)+half) }

// loudness maps a concentration to [0, 1] on a logarithmic scale: 1 stays 1, the
// Threshold gives 0.17, and anything up to 2^-12 gives 0. It reads the logarithm
// off the number's bits, which is fast and the same on every processor.
func loudness(level float64) float32 {
	const octaves, fractionBits = 12, 20
	above := int32(math.Float64bits(level)>>32) - (1023-octaves)<<fractionBits
	return float32(max(above, 0)) / (octaves << fractionBits)
}

// slopes gives, from north to west, the rise from an agent's cell to each open
// neighbour, scaled so that the steepest is ±1. That makes a faint gradient as
// plain as a strong one. It reports whether there is any.
func slopes(levels *[5]float64, exits Exits, scaled *[4]float32) bool {
	// Working on the bits spares branches that could not be predicted.
	rise := func(m Move) uint64 { return math.Float64bits(levels[m]-levels[Stay]) & -uint64(exits>>m&1) }
	north, east, south, west := rise(North), rise(East), rise(South), rise(West)
	steepest := max(north<<1, east<<1, south<<1, west<<1) >> 1
	if steepest == 0 {
		return false
	}
	scale := 1 / math.Float64frombits(steepest)
	scaled[0], scaled[1] = float32(math.Float64frombits(north)*scale), float32(math.Float64frombits(east)*scale)
	scaled[2], scaled[3] = float32(math.Float64frombits(south)*scale), float32(math.Float64frombits(west)*scale)
	return true
}
