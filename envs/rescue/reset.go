package rescue

import (
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/injury"
)

// Each part of a scenario has a random stream of its own, so that a seed gives
// the same disaster whatever the size of the team.
const (
	fireStream = iota
	blockadeStream
	collapseStream
	playStream
	humanStreams
)

func (e *env) stream(seed uint64, part int) {
	// PCG's first outputs are alike for seeds that are alike.
	e.source.Seed(seed*0x9e3779b97f4a7c15+uint64(part), (seed^0x726573637565)*0xbf58476d1ce4e5b9+uint64(part)*0x94d049bb133111eb)
}

func (e *env) Reset(seed uint64) {
	e.cycle, e.spoken, e.trail = 0, e.spoken[:0], e.trail[:0]
	for i := range e.agents {
		a := &e.agents[i]
		a.orders, a.refusal, a.deathReported = orders{}, act.Accepted, false
		clear(a.stale)
	}
	e.stream(seed, fireStream)
	e.startFires()
	e.stream(seed, collapseStream)
	for i, fragility := range e.terrain.fragility {
		e.brokenness[i] = fragility.Brokenness(e.source.Uint64())
	}
	for _, building := range e.City.Centres {
		e.brokenness[building] = 0
	}
	e.stream(seed, blockadeStream)
	e.blockRoads()
	first := 0
	for kind := range city.Kinds {
		e.stream(seed, humanStreams+int(kind))
		e.placeHumans(kind, first)
		first += e.scenario.humans[kind]
	}
	e.parkCars()
	if e.credit != nil {
		e.resetCredit()
	}
	e.stream(seed, playStream)

	for i := range e.agents {
		e.agents[i].Reset()
	}
	e.updateLiving()
	e.perceive()
	e.bound, e.shaped = e.scoreBound(), e.shapedScore()
	for role := range e.paid {
		e.paid[role] = e.shaped
	}
}

func (e *env) startFires() {
	fires := e.scenario.own.Fires
	if e.scenario.drawFires {
		pool := append(e.indices[:0], e.scenario.ordinary...)
		for i := range e.scenario.fires {
			j := i + e.random.IntN(len(pool)-i)
			pool[i], pool[j] = pool[j], pool[i]
		}
		fires = pool[:e.scenario.fires]
	}
	clear(e.litAt)
	clear(e.lit)
	e.fire.Reset(fires)
	e.noteFires()
}

func (e *env) blockRoads() {
	if rubble := e.City.Settings.Rubble; rubble != nil && e.scenario.blockades < 0 {
		e.spillRubble(rubble)
		return
	}
	for i := range e.City.Roads {
		if e.scenario.blockades < 0 {
			e.setBlock(i, e.scenario.own.Blocks[i])
		} else {
			e.setBlock(i, e.drawBlock(e.City.Roads[i].Width))
		}
	}
}

func (e *env) spillRubble(rubble *city.Rubble) {
	e.rubbleReach = e.rubbleReach[:0]
	for i, brokenness := range e.brokenness {
		e.rubbleReach = append(e.rubbleReach, rubble.Reach(&e.City.Buildings[i], brokenness, injury.Uniform(e.random)))
	}
	for i := range e.City.Roads {
		e.setBlock(i, rubble.Block(e.City, i, e.rubbleReach))
	}
}

// drawBlock covers the whole width of five blocked roads in six, and half of the rest.
func (e *env) drawBlock(width int32) int32 {
	switch u := injury.Uniform(e.random); {
	case u < e.scenario.blockades*5/6:
		return width
	case u < e.scenario.blockades:
		return width / 2
	default:
		return 0
	}
}

func (e *env) placeHumans(kind city.Kind, first int) {
	for slot := range e.scenario.humans[kind] {
		var spot city.Spot
		switch {
		case !e.scenario.drawHumans[kind]:
			spot = e.scenario.own.Humans[kind][slot]
		case kind == city.Civilian:
			spot.Place = city.BuildingRef(e.scenario.homes[e.random.IntN(len(e.scenario.homes))])
		default:
			spot.Place = city.NodeRef(int16(e.random.IntN(e.City.StreetNodes)))
		}
		h := &e.humans[first+slot]
		*h = human{At: e.City.Locate(spot), Person: belief.Person{
			AgentID: belief.AgentID{Kind: kind, Slot: int16(slot)}, Human: int16(first + slot), Spot: spot,
			HP: injury.FullHP, Carrier: city.None, Passenger: city.None,
		}}
		if kind == city.FireBrigade {
			h.Water = e.Tank
		}
		if kind != city.Civilian {
			e.starts[h.Human] = spot
		}
		if b := spot.Place.Index; spot.Place.Sort == city.InBuilding && e.brokenness[b] > 0 {
			h.Wounds, h.Buriedness = injury.Quake(e.random, kind, e.City.Buildings[b].Material, e.brokenness[b])
			h.Damage = h.Wounds.Damage()
		}
	}
}
