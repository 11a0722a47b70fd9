package pipers

import (
	"math"
	"slices"

	"hamelin/envs"
	"hamelin/envs/codec"
	game "hamelin/envs/pipers"
)

// greedy sends each piper after the free rat that it can meet soonest. A piper
// never lets a rat go, and leads its flock out when no rat is left to chase.
type greedy struct {
	known game.Knowledge
	game.Settings
	goals []vec
	// chosenAt is the tick at which the goals were chosen.
	chosenAt int
	// These are worked out anew each time.
	playing []bool
	free    []freeRat
}

// freeRat is a rat in the right half that hears no music.
type freeRat struct {
	at      vec
	heading int
	// catcher caches firstInEarshot, and holds notComputed until that is needed.
	catcher int
}

const notComputed = game.Nobody - 1

// greedyPeriod is the number of ticks for which goals stand.
const greedyPeriod = 10

func newGreedy(known game.Knowledge) envs.Policy {
	s := known.Settings()
	return &greedy{known: known, Settings: s,
		goals: make([]vec, s.Pipers), playing: make([]bool, s.Pipers), free: make([]freeRat, 0, s.Rats)}
}

func greedyBytes(rules envs.Rules, _ int) int {
	s := game.SettingsOf(rules)
	return 200 + 32*s.Rats + 17*s.Pipers
}

func (g *greedy) Start(uint64) {
	clear(g.goals)
	g.chosenAt = -greedyPeriod
}

func (g *greedy) Decide(actions []float64) {
	g.chooseMusic()
	if tick := g.known.Tick(); tick >= g.chosenAt+greedyPeriod {
		g.chosenAt = tick
		g.chooseGoals()
	}
	for id := range g.Pipers {
		advance(g.Field, g.known.Piper(id), g.goals[id], g.playing[id]).Write(actions, id)
	}
}

// chooseMusic makes a piper play to keep its followers, or to catch a free rat.
func (g *greedy) chooseMusic() {
	clear(g.playing)
	g.free = g.free[:0]
	for rat := range g.Rats {
		if leader := g.known.Leader(rat); leader != game.Nobody {
			g.playing[leader] = g.playing[leader] || g.known.Remains(rat) || g.goals[leader] == deliveryPoint(g.Field)
		} else if g.known.Remains(rat) {
			g.free = append(g.free, freeRat{g.known.Rat(rat), g.known.Heading(rat), notComputed})
		}
	}
	for id, playing := range g.playing {
		g.playing[id] = playing || g.catches(id)
	}
}

// catches reports whether a piper is the first who can lure some free rat.
func (g *greedy) catches(id int) bool {
	piper := g.known.Piper(id)
	for i := range g.free {
		rat := &g.free[i]
		if !closer(piper, rat.at, game.Earshot) {
			continue
		}
		if rat.catcher == notComputed {
			rat.catcher = g.firstInEarshot(rat.at)
		}
		if rat.catcher == id {
			return true
		}
	}
	return false
}

// firstInEarshot returns the first piper that is in earshot of a rat, with no fence between them.
func (g *greedy) firstInEarshot(rat vec) int {
	for id := range g.Pipers {
		if piper := g.known.Piper(id); closer(piper, rat, game.Earshot) && !g.Field.Blocks(piper, rat) {
			return id
		}
	}
	return game.Nobody
}

// chooseGoals lets the silent pipers, who are faster, choose first.
func (g *greedy) chooseGoals() {
	for _, playing := range [...]bool{false, true} {
		for id := range g.goals {
			if g.playing[id] == playing {
				g.goals[id] = g.claim(g.known.Piper(id), game.Speed(playing))
			}
		}
	}
}

// claim takes a free rat off the list and returns where to meet it, or else the delivery point.
func (g *greedy) claim(piper vec, speed float64) vec {
	goal, chosen, soonest := deliveryPoint(g.Field), -1, math.Inf(1)
	for i, rat := range g.free {
		if !closer(piper, rat.at, game.Earshot+float64(soonest*(speed+game.WalkSpeed))) {
			continue
		}
		if ticks, at := intercept(g.Field, piper, speed, game.Earshot-1, rat.at, game.Stride(rat.heading), soonest); ticks < soonest {
			goal, chosen, soonest = at, i, ticks
		}
	}
	if chosen >= 0 {
		g.free = slices.Delete(g.free, chosen, chosen+1)
	}
	return goal
}

func (g *greedy) Codec(c *codec.Codec) {
	c.Values(g.goals, &g.chosenAt)
	c.Require(g.chosenAt <= g.known.Tick(), "greedy's goals come from the future")
	for _, goal := range g.goals {
		c.Require(g.Field.Contains(goal), "a goal of greedy's is outside the field")
	}
}
