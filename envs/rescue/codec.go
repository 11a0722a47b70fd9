package rescue

import (
	"math"

	"hamelin/envs/codec"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/injury"
	"hamelin/envs/rescue/radio"
)

func (e *env) Codec(c *codec.Codec) {
	c.Values(&e.source, &e.cycle, &e.bound, e.paid[:], e.litAt, e.brokenness, e.blocks, e.humans, e.starts)
	e.fire.Codec(c)
	codec.Slice(c, &e.spoken)
	codec.Slice(c, &e.trail)
	if !c.OK() || c.Decoding() && !c.Require(e.validWorld() && e.validHumans(), "the city's state is impossible") {
		return
	}
	if e.Jams {
		e.trafficCodec(c)
	}
	if e.credit != nil {
		e.creditCodec(c)
	}
	for i := range e.agents {
		agent := &e.agents[i]
		agent.orders.codec(c)
		c.Values(&agent.refusal, &agent.deathReported)
		c.Require(agent.refusal < act.Refusals && e.validOrders(&agent.orders), "an agent's orders are impossible")
		switch {
		case e.ids[i].Centre:
			self := e.centreBody(i)
			agent.Codec(c, e.cycle+1, &self)
		case e.alive(i):
			agent.Codec(c, e.cycle+1, &e.humans[i].Person)
		}
	}
	if c.Decoding() && c.OK() {
		e.rebuild()
		if e.credit != nil {
			e.measureReadiness()
		}
	}
}

func (o *orders) codec(c *codec.Codec) {
	c.Values(&o.Action, &o.Via, &o.Speech, &o.HearFirst, &o.IDs, &o.BadWaypoint)
	if c.Version() == 1 {
		clear(o.HearFrom[:])
	} else {
		c.Values(&o.HearFrom)
	}
}

func (e *env) validWorld() bool {
	ok := e.cycle >= 0 && e.cycle <= e.limit && math.Abs(e.bound) < 1e9
	for _, paid := range e.paid {
		ok = ok && math.Abs(paid) < 1e9
	}
	for b, litAt := range e.litAt {
		ok = ok && litAt >= 0 && litAt <= max(e.cycle, 1) && e.brokenness[b] <= 100
	}
	for road, block := range e.blocks {
		ok = ok && block >= 0 && block <= e.City.Roads[road].Width
	}
	for _, start := range e.starts {
		ok = ok && e.City.Holds(start)
	}
	for _, node := range e.trail {
		ok = ok && e.City.Has(city.NodeRef(node))
	}
	for _, u := range e.spoken {
		ok = ok && e.ValidSentence(&u.Heard) && u.Channel < act.Channels
	}
	return ok
}

func (e *env) validHumans() bool {
	for i := range e.humans {
		h, id := &e.humans[i], belief.AgentID{Kind: city.Civilian, Slot: int16(i - len(e.starts))}
		if i < len(e.starts) {
			id = e.ids[i]
		}
		if h.AgentID != id || int(h.Human) != i || !e.validBody(h) || !e.validAction(h) || !e.validPassenger(h) {
			return false
		}
	}
	return true
}

func (e *env) validBody(h *human) bool {
	return e.City.Holds(h.Spot) && h.At == e.City.Locate(h.Spot) && h.HP >= 0 && h.HP <= injury.FullHP &&
		h.Wounds.Possible() && h.Damage == h.Wounds.Damage() &&
		h.Buriedness >= 0 && h.Buriedness <= injury.MaxBuriedness && h.Water >= 0 && h.Water <= e.Tank
}

func (e *env) validAction(h *human) bool {
	if h.Action.Command >= act.Commands || !e.ValidRef(h.Action.Target) {
		return false
	}
	if h.Action.Command == act.Move {
		return h.Trail[0] >= 0 && h.Trail[0] <= h.Trail[1] && int(h.Trail[1]) <= len(e.trail)
	}
	return h.Action.Target.Sort == commandUse[h.Action.Command].target
}

// validPassenger checks that a passenger and its ambulance point at each other.
func (e *env) validPassenger(h *human) bool {
	if h.Passenger != city.None {
		return h.Kind == city.AmbulanceTeam && h.Carrier == city.None &&
			e.ValidRef(city.HumanRef(h.Passenger)) && e.humans[h.Passenger].Carrier == h.Human
	}
	return h.Carrier == city.None || e.ValidRef(city.HumanRef(h.Carrier)) && e.humans[h.Carrier].Passenger == h.Human
}

func (e *env) validOrders(o *orders) bool {
	ok := o.Command < act.Commands && e.ValidRef(o.Target)
	for _, place := range o.Via {
		ok = ok && (place == city.Ref{} || e.City.Has(place) || o.BadWaypoint)
	}
	for _, s := range o.Speech {
		ok = ok && s.Channel < act.Channels && s.Kind < radio.Kinds && e.ValidRef(s.Subject)
	}
	return ok
}

// rebuild works out again what follows from the loaded state.
func (e *env) rebuild() {
	e.revision++
	for road, block := range e.blocks {
		e.setBlock(road, block)
	}
	clear(e.lit)
	for building, litAt := range e.litAt {
		if litAt > 0 {
			e.lit.Add(int16(building))
		}
	}
	for i := range e.agents {
		copy(e.agents[i].stale, e.lit)
	}
	e.updateLiving()
	e.grid.fill(e.humans)
	e.shaped = e.shapedScore()
}
