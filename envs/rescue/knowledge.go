package rescue

import (
	"math/bits"
	"sync"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
)

// StaticOf returns what all agents know under some rules of this game.
func StaticOf(r envs.Rules) *belief.Static { return &r.(*rules).Static }

// Shared makes a value once for each key under some rules, so that the views of all roles
// can use one table.
func Shared[T any](r envs.Rules, key any, create func() T) T {
	once, _ := r.(*rules).shared.LoadOrStore(key, sync.OnceValue(create))
	return once.(func() T)()
}

// Team is a role's Env.Knowledge: its living agents, by row. Agents share nothing
// but sentences, so whatever is made for a row must come from that row's Agent alone.
type Team struct {
	*belief.Static
	Role int
	env  *env
}

// Len counts the living agents.
func (t *Team) Len() int { return len(t.env.living[t.Role]) }

// Revision changes whenever what the agents know may have. It is never 0 in a started game.
func (t *Team) Revision() uint64 { return t.env.revision }

// Agent returns the agent in a row.
func (t *Team) Agent(row int) *Agent {
	e := t.env
	return &e.agents[e.first[t.Role]+int(e.living[t.Role][row])].public
}

// Agent is all that one agent may know. Its Belief is what it remembers, and its
// methods give what it perceives now. None leads to another agent or to the world.
type Agent struct {
	*belief.Belief
	env   *env
	index int
}

// Refusal says why the agent's last order did not do what it asked.
func (a *Agent) Refusal() act.Refusal { return a.env.agents[a.index].refusal }

// SeenBuilding is a building in close sight.
type SeenBuilding struct {
	Fieryness  fire.Fieryness
	Brokenness uint8
}

// BuildingsInSight visits the buildings in close sight, by their indices.
func (a *Agent) BuildingsInSight(yield func(int16, SeenBuilding) bool) {
	for _, building := range a.surroundings().Buildings {
		if !yield(building, SeenBuilding{a.env.fire.Fieryness[building], a.env.brokenness[building]}) {
			return
		}
	}
}

// RoadsInSight visits the roads in close sight, with their blocked widths.
func (a *Agent) RoadsInSight(yield func(road int16, block int32) bool) {
	for _, road := range a.surroundings().Roads {
		if !yield(road, a.env.blocks[road]) {
			return
		}
	}
}

func (a *Agent) surroundings() city.Surroundings {
	return a.City.InSight(a.Self.Spot.Place, a.At, &a.env.sight.room)
}

// HumansInSight visits the humans in close sight, dead or alive and the agent itself
// among them, with where they are.
func (a *Agent) HumansInSight(yield func(belief.Person, city.Point) bool) {
	var rounded belief.Person
	for _, human := range a.env.humansAround(a.At) {
		if !yield(*a.env.appearance(a.Self.Human, human, &rounded), a.env.humans[human].At) {
			return
		}
	}
}

// FiresInSight visits the buildings that show from afar because they burn or have burned.
func (a *Agent) FiresInSight(yield func(int16, fire.Fieryness) bool) {
	for word, lit := range a.env.lit {
		for showing := a.env.showingFromAfar(word, lit, a.At); showing != 0; showing &= showing - 1 {
			building := int16(word<<6 + bits.TrailingZeros64(showing))
			if !yield(building, a.env.fire.Fieryness[building]) {
				return
			}
		}
	}
}
