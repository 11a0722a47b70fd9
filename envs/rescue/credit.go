package rescue

import (
	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
)

// What a platoon earns for its own work, with credit=1. Each job uses up something that
// never comes back: buriedness, rubble, a fire's fuel, or a first time. So no loop earns
// without bound, and since none is negative, dying only loses.
const (
	perDig      = 0.2
	perLoad     = 2
	perDelivery = 8
	perClear    = 0.3
	perHose     = 0.3
	perVisit    = 0.04
	perFound    = 0.5
)

// creditedView is the view that has credit unless told otherwise.
const creditedView = "graph"

// creditWeights gives each role of platoons its weight.
func creditWeights(p envs.Params) (weights [CentreRole]float32) {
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

// credit records the platoons' own work. An env has none unless a role is paid for it.
type credit struct {
	// unpaid holds what each platoon has earned since its rewards were last collected.
	unpaid []float32
	// The earthquake's victims begin in both of these. Nobody joins later, so it earns
	// nothing to get a human hurt.
	toLoad, toDeliver city.Set
	visited           city.Set
}

func (r *rules) newCredit() *credit {
	if r.creditWeights == [CentreRole]float32{} {
		return nil
	}
	return &credit{
		unpaid: make([]float32, r.Platoons()),
		toLoad: city.NewSet(r.Humans()), toDeliver: city.NewSet(r.Humans()), visited: city.NewSet(len(r.City.Buildings)),
	}
}

func (c *credit) reset(humans []human) {
	clear(c.unpaid)
	clear(c.visited)
	clear(c.toLoad)
	for i := range humans {
		if h := &humans[i]; h.Buriedness+h.Damage > 0 {
			c.toLoad.Add(h.Human)
		}
	}
	copy(c.toDeliver, c.toLoad)
}

func (c *credit) codec(to *codec.Codec) {
	to.Values(c.unpaid, []uint64(c.toLoad), []uint64(c.toDeliver), []uint64(c.visited))
	for _, unpaid := range c.unpaid {
		to.Require(unpaid >= 0 && unpaid < 1e9, "a platoon's credit is impossible")
	}
}

// creditWork comes after the moves, and before the other commands change what they are aimed at.
func (e *env) creditWork() {
	for i := range e.starts {
		if h := &e.humans[i]; h.HP > 0 && h.Carrier == city.None {
			e.credit.unpaid[i] += e.creditWeights[h.Kind] * (e.creditCommand(h) + e.creditVisit(h.Spot.Place))
		}
	}
}

func (e *env) creditCommand(h *human) float32 {
	switch target := h.Action.Target.Index; {
	case h.Action.Command == act.Extinguish && e.fire.Fieryness[target].Alight():
		// Paid for what is left to save, or brigades would learn to hose lost causes.
		saved := float32(e.fire.Fieryness[target].Thirds()) / 2
		return perHose * saved * float32(min(belief.Hose, h.Water)) / belief.Hose
	case h.Action.Command == act.Clear && e.closures[target] != city.Open:
		return perClear
	case h.Action.Command == act.Rescue && e.humans[target].HP > 0:
		return perDig
	case h.Action.Command == act.Load && e.awaits(e.credit.toLoad, target):
		e.credit.toLoad.Remove(target)
		return perLoad
	case h.Action.Command == act.Unload && e.City.IsRefuge(h.Spot.Place) && e.awaits(e.credit.toDeliver, h.Passenger):
		e.credit.toDeliver.Remove(h.Passenger)
		return perDelivery
	}
	return 0
}

// awaits reports whether a human is among some victims, and still alive and hurt.
func (e *env) awaits(victims city.Set, human int16) bool {
	return victims.Has(human) && e.humans[human].HP > 0 && e.humans[human].Damage > 0
}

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
		into.Add(int32(slot), earned)
	}
	clear(unpaid)
}
