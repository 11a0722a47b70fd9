package expert

import (
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
)

// A fire shows from afar only once it is old, and by then it takes ten times the water. So a
// brigade runs the fire model on the fires that it knows, to predict the next ones.
const (
	// firstFires is the cycle until which a lone fire is taken to be from the earthquake.
	firstFires = 25
	// hearsayAge is the guess at the age of a later fire that the agent is told of.
	hearsayAge = 5
	// overdue is the cycles after which an expected fire that has not shown is given up.
	overdue = 5
	// A building is at justAlight degrees when it catches fire, and at doused when it has been put out.
	justAlight = 49
	doused     = 35
	// oldestGuess is the greatest age that a fire is given for having been far away.
	oldestGuess = 20
)

// Buildings under warmFrom degrees are taken to be cold, and those under heatsFrom to heat no others.
const warmFrom, heatsFrom, hottest = fire.Ambient + 0.5, 60, 1000

// heat is a brigade's guess at a building's hidden state.
type heat struct {
	fire.Estimate
	// Water is what it is to get in this cycle.
	Water int32
	// Burning says that it was known to burn in the last cycle.
	Burning bool
	// Hidden counts the cycles since it should have caught fire unseen.
	Hidden int16
}

// followHeat moves the warm buildings on by a cycle.
func (p *planner) followHeat() {
	if p.Last.Command == act.Extinguish {
		p.heats[p.Last.Target.Index].Water += belief.Hose
	}
	clear(p.warming)
	for b := range p.warm.All {
		if temperature := p.heats[b].Temperature; temperature > heatsFrom {
			p.tables.model.Heating(b, temperature, func(other int16, degrees float32) { p.warming[other] += degrees })
		}
	}
	for b, degrees := range p.warming {
		if degrees > warmFrom-fire.Ambient {
			p.warm.Add(int16(b))
		}
	}
	for i := range p.Fires.All {
		p.warm.Add(p.Fires.All[i].Index)
	}
	for b := range p.warm.All {
		h := &p.heats[b]
		if h.Temperature == 0 {
			h.Estimate = fire.Estimate{Temperature: fire.Ambient, Fuel: 1}
		}
		if target := p.Fires.Find(b); target != nil {
			p.followFire(target, h)
		} else {
			p.followUnlit(b, h)
		}
		h.Water = 0
	}
}

func (p *planner) followFire(target *belief.Target, h *heat) {
	b, cycles := target.Index, 1
	if !h.Burning {
		cycles = 0
		if h.Fuel == 1 || h.Hidden > 0 {
			cycles, h.Fuel = p.ageOf(target, int(h.Hidden)), 1
		}
		h.Temperature, h.Water, h.Burning, h.Hidden = float32(justAlight), 0, true, 0
	}
	// A fire has burnt a third of its fuel by its second stage, and two by its third.
	most := float32(fire.Inferno+1-p.Fieryness(b)) / 3
	for ; cycles > 0 || h.Fuel > most; cycles-- {
		before := h.Temperature
		h.Estimate, h.Water = p.tables.model.Advance(b, h.Estimate, int(h.Water), p.warming[b]), 0
		if h.Temperature < float32(justAlight) {
			// It still burns, so it was hotter than the agent thought or got less water.
			h.Temperature = before
		}
		h.Temperature = min(h.Temperature, hottest)
		if least := most - 1.0/3; h.Fuel < least {
			// It has not reached the next stage, so it is younger than the agent thought.
			h.Fuel, h.Temperature = least, min(h.Temperature, before)
		}
	}
}

// followUnlit warms or cools a building that is not known to burn.
func (p *planner) followUnlit(b int16, h *heat) {
	state, model := p.Fieryness(b), p.tables.model
	if h.Burning && state != fire.BurntOut {
		h.Temperature = float32(doused)
	}
	h.Burning = false
	if h.Hidden > 0 {
		p.followHidden(b, h)
		return
	}
	h.Temperature = min(model.Warm(b, h.Temperature, p.warming[b]), hottest)
	switch {
	case h.Temperature < warmFrom:
		h.Temperature = fire.Ambient
		p.warm.Remove(b)
	case h.Temperature < fire.Ignition || state == fire.BurntOut || p.City.Buildings[b].Use != city.Ordinary:
	case state == fire.Intact:
		h.Hidden = 1
	default:
		// It has burnt before, so it would show at once.
		h.Temperature = fire.Ignition
	}
}

// followHidden lets an expected fire grow for as long as it could stay unseen.
func (p *planner) followHidden(b int16, h *heat) {
	h.Hidden++
	unseen := p.longestUnseen(b, p.At)
	if int(h.Hidden) > unseen+overdue || p.Fieryness(b) != fire.Intact {
		h.Estimate, h.Hidden = fire.Estimate{Temperature: float32(doused), Fuel: 1}, 0
		return
	}
	h.Estimate = fire.Estimate{Temperature: fire.Ignition, Fuel: 1}
	for range min(int(h.Hidden), unseen) {
		h.Estimate = p.tables.model.Advance(b, h.Estimate, 0, p.warming[b])
	}
	h.Temperature = min(max(h.Temperature, fire.Ignition), hottest)
}

// longestUnseen is the age at which a fire in a building would show from a point.
func (p *planner) longestUnseen(building int16, from city.Point) int {
	distance := from.Distance(p.City.Sites[building])
	if distance <= city.SightRange {
		return 0
	}
	return int(min(distance/max(p.FireSight, 1), float64(min(p.now, oldestGuess))))
}

// ageOf guesses the age of a fire that the agent has just learned of, and may have expected.
func (p *planner) ageOf(target *belief.Target, expected int) int {
	if target.Reported > 0 && p.now <= firstFires {
		return p.now
	}
	if p.hasJustHeardOf(city.BuildingRef(target.Index)) {
		return hearsayAge
	}
	// It shows from here, but did not from where the agent was a cycle ago.
	least := p.longestUnseen(target.Index, p.At)
	most := max(p.longestUnseen(target.Index, p.WasAt), least)
	if expected > 0 {
		return min(max(expected, least), most)
	}
	return (2*least + most) / 3
}
