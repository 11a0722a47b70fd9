package rescue

import (
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
)

// checkOrders sets what each platoon will do. A refused command is a rest.
func (e *env) checkOrders() {
	for i := range e.agents {
		a := &e.agents[i]
		a.refusal = act.Accepted
		if i >= len(e.starts) {
			continue
		}
		h := &e.humans[i]
		h.Action = act.Action{}
		if h.HP > 0 && a.orders.Command != act.Rest {
			a.refusal = e.check(h, &a.orders)
			if a.refusal == act.Accepted {
				h.Action = a.orders.Action
			}
		}
	}
}

// commandUse is who has each command, and the sort of its target.
var commandUse = [act.Commands]struct {
	kind   city.Kind
	target city.Sort
}{
	act.Extinguish: {city.FireBrigade, city.InBuilding},
	act.Clear:      {city.PoliceForce, city.OnRoad},
	act.Rescue:     {city.AmbulanceTeam, city.Human},
	act.Load:       {city.AmbulanceTeam, city.Human},
	act.Unload:     {city.AmbulanceTeam, city.Nothing},
}

// check tests first what the agent can know, so that a refusal reveals nothing
// about what is far from it.
func (e *env) check(h *human, o *orders) act.Refusal {
	switch {
	case e.cycle < belief.FirstCycle:
		return act.TooEarly
	case h.Buriedness > 0:
		return act.IsBuried
	case h.Carrier != city.None:
		return act.IsCarried
	case o.Command == act.Move:
		return unless(e.City.Has(o.Target) && !o.BadWaypoint, act.WrongTarget)
	case h.Kind != commandUse[o.Command].kind:
		return act.WrongKind
	case o.Target.Sort != commandUse[o.Command].target || o.Target == city.HumanRef(h.Human):
		return act.WrongTarget
	}
	switch target := o.Target.Index; o.Command {
	case act.Extinguish:
		if !h.At.Within(e.City.Buildings[target].At, city.HoseRange) {
			return act.OutOfRange
		}
		return unless(h.Water > 0, act.TankEmpty)
	case act.Clear:
		if !e.City.Beside(h.Spot.Place, target) {
			return act.NotAtRoad
		}
		return unless(e.blocks[target] > 0, act.NotBlocked)
	case act.Rescue:
		if e.humans[target].Spot.Place != h.Spot.Place {
			return act.NotAtHuman
		}
		return unless(e.humans[target].Buriedness > 0, act.NotBuried)
	case act.Load:
		return e.checkLoad(h, &e.humans[target])
	default:
		return unless(h.Passenger != city.None, act.NotCarrying)
	}
}

func unless(ok bool, reason act.Refusal) act.Refusal {
	if ok {
		return act.Accepted
	}
	return reason
}

func (e *env) checkLoad(h, target *human) act.Refusal {
	moving := target.Action.Command == act.Move
	if target.Kind != city.Civilian {
		moving = target.HP > 0 && e.agents[target.Human].orders.Command == act.Move
	}
	switch {
	case h.Passenger != city.None:
		return act.AlreadyCarrying
	case !e.CanLoadFrom(h.Spot.Place, target.Spot.Place):
		return act.NotAtHuman
	case target.Buriedness > 0:
		return act.StillBuried
	default:
		return unless(!moving && target.free(), act.CannotBeLoaded)
	}
}

// free reports whether a human neither carries nor is carried.
func (h *human) free() bool { return h.Carrier == city.None && h.Passenger == city.None }

// loadAndUnload serves the ambulances in order, so the lowest slot wins a contest.
func (e *env) loadAndUnload() {
	for i := e.first[AmbulanceRole]; i < e.first[AmbulanceRole+1]; i++ {
		h := &e.humans[i]
		if h.Action.Command == act.Load {
			if target := &e.humans[h.Action.Target.Index]; target.free() && h.free() {
				h.Passenger, target.Carrier = target.Human, h.Human
			} else {
				h.Action, e.agents[i].refusal = act.Action{}, act.CannotBeLoaded
			}
		}
		if h.Passenger == city.None {
			continue
		}
		passenger := &e.humans[h.Passenger]
		passenger.Spot, passenger.At = h.Spot, h.At
		if h.Action.Command == act.Unload || h.HP == 0 {
			h.Passenger, passenger.Carrier = city.None, city.None
			e.setDown(passenger.Human, h.Human)
		}
	}
}

// refillTanks comes before loads and unloads, since it matters who was carried at
// the start of the cycle.
func (e *env) refillTanks() {
	for i := range e.Team[city.FireBrigade] {
		if h := &e.humans[i]; h.Action.Command == act.Rest && h.HP > 0 && h.Carrier == city.None && h.Water < e.Tank {
			h.Water = min(e.Tank, h.Water+e.RefillAt(h.Spot.Place))
		}
	}
}

// work carries out the clears, rescues and hoses.
func (e *env) work() {
	for i := range e.starts {
		h := &e.humans[i]
		switch target := h.Action.Target.Index; h.Action.Command {
		case act.Clear:
			e.setBlock(int(target), e.City.Roads[target].Cleared(e.blocks[target]))
		case act.Rescue:
			e.humans[target].Buriedness = max(0, e.humans[target].Buriedness-1)
		case act.Extinguish:
			litres := min(belief.Hose, h.Water)
			e.fire.Douse(target, litres)
			if !e.EndlessTank {
				h.Water -= litres
			}
		}
	}
}

// setBlock changes a road's blockade.
func (e *env) setBlock(road int, block int32) {
	was, now := e.closures[road], e.City.Roads[road].Closure(block)
	e.blocks[road], e.closures[road] = block, now
	if was != city.Open {
		e.closedRoads--
	}
	if now != city.Open {
		e.closedRoads++
	}
}
