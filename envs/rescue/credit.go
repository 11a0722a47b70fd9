package rescue

import (
	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/injury"
)

// What a platoon earns for its own work, with credit=1. Each job uses up something that never
// comes back: buriedness, rubble, a fire's fuel, or a first time. So no loop earns without bound.
const (
	// perDig is for the last cycle of digging, and is halved at a buriedness of halfDig. So it
	// pays to take the shallowest victim, and to finish.
	perDig, halfDig = 2, 20

	perLoad     = 8
	perDelivery = 24
	perClear    = 1.5
	perHose     = 2
	perRefill   = 1
	perVisit    = 0.2
	perFound    = 2
)

// perWaste is charged for hosing a building that does not burn, since water damages it. A brigade is
// spared until it has hosed a fire, or a new learner may give up hosing before it has met one.
const perWaste = 0.3

// creditedView is the view that has credit unless told otherwise.
const creditedView = "graph"

// creditWeights gives each role its weight.
func creditWeights(p envs.Params) (weights [roles]float32) {
	for role := range weights {
		switch {
		case p.Has("credit"):
			weights[role] = float32(p.Float("credit"))
		case p.Float("shaping") > 0 && p.Has("view") && p.ViewOf(roleNames[role]) == creditedView:
			weights[role] = 1
		}
	}
	return weights
}

// credit records the agents' own work. An env has none unless a role is paid for it.
type credit struct {
	// unpaid holds what each agent has earned since its rewards were last collected.
	unpaid []float32
	// readiness holds each platoon's at the end of the last cycle.
	readiness []float32
	// spent holds the litres that each brigade has poured on fires, and not yet taken in again.
	spent []int32
	// The earthquake's victims begin in both of these. Nobody joins later, so it earns
	// nothing to get a human hurt.
	toLoad, toDeliver city.Set
	visited           city.Set
	// hosedFire holds the brigades that have.
	hosedFire city.Set
	// told holds, for each audience and each kind of platoon, the places where it has heard of that kind's work.
	told [audiences][city.Civilian]city.Set
	// sets is the memory of all the sets.
	sets []uint64
}

func (r *rules) newCredit() *credit {
	if r.creditWeights == [roles]float32{} {
		return nil
	}
	c := &credit{unpaid: make([]float32, len(r.ids)), readiness: make([]float32, r.Platoons()), spent: make([]int32, r.Team[city.FireBrigade])}
	sets := []*city.Set{&c.toLoad, &c.toDeliver, &c.visited, &c.hosedFire}
	for audience := range c.told {
		for kind := range c.told[audience] {
			sets = append(sets, &c.told[audience][kind])
		}
	}
	words := len(city.NewSet(max(r.Humans(), len(r.City.Buildings), len(r.City.Roads))))
	c.sets = make([]uint64, len(sets)*words)
	for i, set := range sets {
		*set = c.sets[i*words:][:words]
	}
	return c
}

func (c *credit) clear() {
	clear(c.unpaid)
	clear(c.spent)
	clear(c.sets)
}

func (e *env) resetCredit() {
	c := e.credit
	c.clear()
	for i := range e.humans {
		if h := &e.humans[i]; h.Buriedness+h.Damage > 0 {
			c.toLoad.Add(h.Human)
		}
	}
	copy(c.toDeliver, c.toLoad)
	e.measureReadiness()
}

func (e *env) creditCodec(to *codec.Codec) {
	// A section that starts with a pay, which is never negative, holds the platoons' jobs alone. The full one starts with -1.
	c, first := e.credit, float32(-1)
	to.Values(&first)
	if first < 0 || len(e.starts) == 0 {
		to.Values(c.unpaid, c.spent, c.sets)
	} else {
		c.clear()
		humans, buildings := len(city.NewSet(len(e.humans))), len(city.NewSet(len(e.City.Buildings)))
		c.unpaid[0] = first
		to.Values(c.unpaid[1:len(e.starts)], []uint64(c.toLoad[:humans]), []uint64(c.toDeliver[:humans]), []uint64(c.visited[:buildings]))
	}
	for _, unpaid := range c.unpaid {
		to.Require(unpaid > -1e9 && unpaid < 1e9, "an agent's credit is impossible")
	}
}

// creditWork comes after the moves, and before the other commands change what they are aimed at.
func (e *env) creditWork() {
	for i := range e.starts {
		h := &e.humans[i]
		if h.HP == 0 || h.Carrier != city.None {
			continue
		}
		e.credit.unpaid[i] += e.creditCommand(h)
		// A brigade that is paid to search leaves the fires alone.
		if found := e.creditVisit(h.Spot.Place); h.Kind != city.FireBrigade {
			e.credit.unpaid[i] += found
		}
	}
}

func (e *env) creditCommand(h *human) float32 {
	switch target := h.Action.Target.Index; {
	case h.Action.Command == act.Extinguish && e.fire.Fieryness[target].Alight():
		return e.creditHose(h)
	case h.Action.Command == act.Extinguish && e.credit.hosedFire.Has(h.Human):
		return -perWaste
	case h.Action.Command == act.Rest && h.Kind == city.FireBrigade:
		litres := min(e.credit.spent[h.Human], e.RefillAt(h.Spot.Place))
		e.credit.spent[h.Human] -= litres
		return perRefill * float32(litres) / belief.Hose
	case h.Action.Command == act.Clear && e.closures[target] != city.Open:
		return perClear
	case h.Action.Command == act.Rescue && h.Passenger == city.None && e.canBeDugOut(&e.humans[target]):
		return perDig * halfDig / float32(halfDig+e.humans[target].Buriedness)
	case h.Action.Command == act.Load && e.awaits(e.credit.toLoad, target):
		e.credit.toLoad.Remove(target)
		return perLoad
	case h.Action.Command == act.Unload && e.City.IsRefuge(h.Spot.Place) && e.awaits(e.credit.toDeliver, h.Passenger):
		e.credit.toDeliver.Remove(h.Passenger)
		return perDelivery
	}
	return 0
}

// creditHose pays for what is left to save, or brigades would learn to hose lost causes.
func (e *env) creditHose(h *human) float32 {
	e.credit.hosedFire.Add(h.Human)
	litres := min(belief.Hose, h.Water)
	if !e.EndlessTank {
		e.credit.spent[h.Human] = min(e.Tank, e.credit.spent[h.Human]+litres)
	}
	saved := float32(e.fire.Fieryness[h.Action.Target.Index].Thirds()) / 2
	return perHose * saved * float32(litres) / belief.Hose
}

// canBeDugOut reports whether a buried human looks like living until two ambulances are done.
func (e *env) canBeDugOut(h *human) bool {
	return h.HP > 0 && 2*int32(injury.Forecast(e.cycle, e.Cycles, h.HP, h.Damage)-e.cycle) >= h.Buriedness
}

// awaits reports whether a human is among some victims, and still alive and hurt.
func (e *env) awaits(victims city.Set, human int16) bool {
	return victims.Has(human) && e.humans[human].needsRefuge()
}

func (h *human) needsRefuge() bool { return h.HP > 0 && h.Damage > 0 }

// creditVisit pays the team's first visit to a building, unless that is on fire.
func (e *env) creditVisit(place city.Ref) float32 {
	if place.Sort != city.InBuilding || e.credit.visited.Has(place.Index) || e.fire.Fieryness[place.Index].Alight() {
		return 0
	}
	e.credit.visited.Add(place.Index)
	earned := float32(perVisit)
	for i := len(e.starts); i < len(e.humans); i++ {
		if h := &e.humans[i]; h.Spot.Place == place && h.HP > 0 && h.Buriedness > 0 {
			earned += perFound
		}
	}
	return earned
}

func (e *env) collectCredit(role int, into *envs.Rewards) {
	unpaid := e.credit.unpaid[e.first[role]:e.first[role+1]]
	for slot, earned := range unpaid {
		into.Add(int32(slot), float32(e.creditWeights[role]*earned))
	}
	clear(unpaid)
}
