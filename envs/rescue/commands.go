package rescue

import (
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/mind"
)

// refusal says why a command did not do what it asked.
type refusal uint8

const (
	accepted refusal = iota
	tooEarly
	isBuried
	isCarried
	wrongKind
	wrongTarget
	noRoute
	stoppedShort
	outOfRange
	tankEmpty
	notAtRoad
	notBlocked
	notAtHuman
	notBuried
	stillBuried
	cannotBeLoaded
	alreadyCarrying
	notCarrying
	malformedSentence
	reservedSentence
	messagesOff
	refusals
)

var refusalNames = [refusals]string{
	tooEarly:          "commands and sentences count from cycle 4",
	isBuried:          "a buried agent can only talk",
	isCarried:         "an agent inside an ambulance can only talk",
	wrongKind:         "this kind of agent does not have that command",
	wrongTarget:       "the target or a waypoint is not the id of something that the command takes",
	noRoute:           "no roads lead to the target",
	stoppedShort:      "a blockade stopped the move",
	outOfRange:        "the building's centre is more than 30 m away",
	tankEmpty:         "the tank is empty",
	notAtRoad:         "the agent is neither on the road nor at one of its ends",
	notBlocked:        "the road is not blocked",
	notAtHuman:        "the human is not here",
	notBuried:         "the human is not buried",
	stillBuried:       "the human is still buried",
	cannotBeLoaded:    "the human is moving, carried or carrying someone",
	alreadyCarrying:   "the ambulance already carries someone",
	notCarrying:       "the ambulance carries nobody",
	malformedSentence: "a sentence was dropped: kind 14 takes no id, and the other kinds up to 40 need one",
	reservedSentence:  "a sentence was dropped: kinds 41 to 49 are reserved",
	messagesOff:       "a sentence was dropped: messages are off",
}

// judgeOrders sets what each platoon will do. A refused command is a rest.
func (e *env) judgeOrders() {
	for i := range e.agents {
		a := &e.agents[i]
		if a.refusal = accepted; i >= len(e.starts) {
			continue
		}
		h := &e.humans[i]
		if h.Done = (mind.Deed{}); h.HP > 0 && a.orders.Command != mind.Rest {
			if a.refusal = e.judge(h, &a.orders); a.refusal == accepted {
				h.Done = a.orders.Deed
			}
		}
	}
}

// usage is who has each command, and the sort of its target.
var usage = [mind.Commands]struct {
	kind   city.Kind
	target city.Sort
}{
	mind.Extinguish: {city.FireBrigade, city.InBuilding},
	mind.Clear:      {city.PoliceForce, city.OnRoad},
	mind.Rescue:     {city.AmbulanceTeam, city.Human},
	mind.Load:       {city.AmbulanceTeam, city.Human},
	mind.Unload:     {city.AmbulanceTeam, city.Nothing},
}

// judge tests first what the agent can know, so that a refusal reveals nothing
// about what is far from it.
func (e *env) judge(h *human, o *orders) refusal {
	switch {
	case e.cycle < mind.FirstCycle:
		return tooEarly
	case h.Buriedness > 0:
		return isBuried
	case h.Carrier != city.None:
		return isCarried
	case o.Command == mind.Move:
		return unless(e.City.Has(o.Target) && !o.Astray, wrongTarget)
	case h.Kind != usage[o.Command].kind:
		return wrongKind
	case o.Target.Sort != usage[o.Command].target || o.Target == city.HumanRef(h.Human):
		return wrongTarget
	}
	switch target := o.Target.Index; o.Command {
	case mind.Extinguish:
		if !h.At.Within(e.City.Buildings[target].At, city.HoseRange) {
			return outOfRange
		}
		return unless(h.Water > 0, tankEmpty)
	case mind.Clear:
		if !e.City.Beside(h.Spot.Place, target) {
			return notAtRoad
		}
		return unless(e.blocks[target] > 0, notBlocked)
	case mind.Rescue:
		if e.humans[target].Spot.Place != h.Spot.Place {
			return notAtHuman
		}
		return unless(e.humans[target].Buriedness > 0, notBuried)
	case mind.Load:
		return e.judgeLoad(h, &e.humans[target])
	default:
		return unless(h.Passenger != city.None, notCarrying)
	}
}

func unless(ok bool, reason refusal) refusal {
	if ok {
		return accepted
	}
	return reason
}

func (e *env) judgeLoad(h, target *human) refusal {
	here, there := h.Spot.Place, target.Spot.Place
	together := here == there || here.Sort == city.OnRoad && e.City.Beside(there, here.Index) ||
		there.Sort == city.OnRoad && e.City.Beside(here, there.Index)
	moving := target.Done.Command == mind.Move
	if target.Kind != city.Civilian {
		moving = target.HP > 0 && e.agents[target.Human].orders.Command == mind.Move
	}
	switch {
	case h.Passenger != city.None:
		return alreadyCarrying
	case !together:
		return notAtHuman
	case target.Buriedness > 0:
		return stillBuried
	default:
		return unless(!moving && target.free(), cannotBeLoaded)
	}
}

// free reports whether a human neither carries nor is carried.
func (h *human) free() bool { return h.Carrier == city.None && h.Passenger == city.None }

// loadAndUnload serves the ambulances in order, so the lowest slot wins a contest.
func (e *env) loadAndUnload() {
	for i := e.first[AmbulanceRole]; i < e.first[AmbulanceRole+1]; i++ {
		h := &e.humans[i]
		if h.Done.Command == mind.Load {
			if target := &e.humans[h.Done.Target.Index]; target.free() && h.free() {
				h.Passenger, target.Carrier = target.Human, h.Human
			} else {
				h.Done, e.agents[i].refusal = mind.Deed{}, cannotBeLoaded
			}
		}
		if h.Passenger == city.None {
			continue
		}
		passenger := &e.humans[h.Passenger]
		passenger.Spot, passenger.At = h.Spot, h.At
		if h.Done.Command == mind.Unload || h.HP == 0 {
			h.Passenger, passenger.Carrier = city.None, city.None
		}
	}
}

// refillTanks comes before loads and unloads, since it matters who was carried at
// the start of the cycle.
func (e *env) refillTanks() {
	for i := range e.Team[city.FireBrigade] {
		if h := &e.humans[i]; h.Done.Command == mind.Rest && h.HP > 0 && h.Carrier == city.None && e.City.IsRefuge(h.Spot.Place) {
			h.Water = min(e.Tank, h.Water+e.refill)
		}
	}
}

// work carries out the clears, rescues and hoses.
func (e *env) work() {
	for i := range e.starts {
		h := &e.humans[i]
		switch target := h.Done.Target.Index; h.Done.Command {
		case mind.Clear:
			e.setBlock(int(target), e.City.Roads[target].Cleared(e.blocks[target]))
		case mind.Rescue:
			e.humans[target].Buriedness = max(0, e.humans[target].Buriedness-1)
		case mind.Extinguish:
			litres := min(mind.Hose, h.Water)
			if e.fire.Douse(target, litres); !e.endlessTank {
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
