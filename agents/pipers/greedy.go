package pipers

import (
	"math"

	game "hamelin/envs/pipers"
	"hamelin/internal/archive"
)

// greedy sends each piper after the free rat that it can meet soonest. A piper
// never lets a rat go, and leads its flock out when no rat is left to chase.
type greedy struct {
	sight game.Sight
	game.Settings
	goals []vec
	// chosenAt is the tick at which the goals were chosen.
	chosenAt int
	// These are worked out anew each time.
	playing, claimed []bool
}

// greedyPeriod is the number of ticks for which goals stand.
const greedyPeriod = 10

func newGreedy(sight game.Sight) game.Strategy {
	s := sight.Settings()
	return &greedy{sight: sight, Settings: s,
		goals: make([]vec, s.Pipers), playing: make([]bool, s.Pipers), claimed: make([]bool, s.Rats)}
}

func (g *greedy) Start() {
	clear(g.goals)
	g.chosenAt = -greedyPeriod
}

func (g *greedy) Decide(orders []game.Order) {
	g.chooseMusic()
	if tick := g.sight.Tick(); tick >= g.chosenAt+greedyPeriod {
		g.chosenAt = tick
		g.chooseGoals()
	}
	for id := range orders {
		orders[id] = advance(g.Field, g.sight.Piper(id), g.goals[id], g.playing[id])
	}
}

// chooseMusic makes a piper play to keep its followers, or to catch a free rat.
func (g *greedy) chooseMusic() {
	clear(g.playing)
	for rat := range g.Rats {
		if leader := g.sight.Leader(rat); leader != game.Nobody {
			g.playing[leader] = g.playing[leader] || g.sight.Remains(rat) || g.goals[leader] == den(g.Field)
		} else if g.sight.Remains(rat) {
			at := g.sight.Rat(rat)
			for id := range g.playing {
				piper := g.sight.Piper(id)
				if way := piper.Sub(at); way.Dot(way) < game.Earshot*game.Earshot && !g.Field.Blocks(piper, at) {
					g.playing[id] = true
					break
				}
			}
		}
	}
}

// chooseGoals lets the silent pipers, who are faster, choose first.
func (g *greedy) chooseGoals() {
	clear(g.claimed)
	for _, playing := range [...]bool{false, true} {
		for id := range g.goals {
			if g.playing[id] == playing {
				g.goals[id] = g.claim(g.sight.Piper(id), game.Speed(playing))
			}
		}
	}
}

// claim picks a rat and returns where to meet it, or else the den.
func (g *greedy) claim(piper vec, speed float64) vec {
	goal, chosen, soonest := den(g.Field), -1, math.Inf(1)
	for rat, claimed := range g.claimed {
		if claimed || !g.sight.Remains(rat) || g.sight.Leader(rat) != game.Nobody {
			continue
		}
		ticks, at := intercept(g.Field, piper, speed, game.Earshot-1, g.sight.Rat(rat), game.Stride(g.sight.Heading(rat)), soonest)
		if ticks < soonest {
			goal, chosen, soonest = at, rat, ticks
		}
	}
	if chosen >= 0 {
		g.claimed[chosen] = true
	}
	return goal
}

func (g *greedy) Archive(a *archive.Archive) {
	a.Values(g.goals, &g.chosenAt)
	a.Require(g.chosenAt <= g.sight.Tick(), "greedy's goals come from the future")
	for _, goal := range g.goals {
		a.Require(g.Field.Contains(goal), "a goal of greedy's is outside the field")
	}
}
