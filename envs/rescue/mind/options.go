package mind

import (
	"math"
	"slices"

	"hamelin/envs/rescue/city"
)

// Task is the purpose of an Option.
type Task uint8

// The tasks.
const (
	NoTask Task = iota
	// Job is the work of the agent's own kind: a fire, a blockade or a victim.
	Job
	// Shelter is going to a refuge, to refill, unload or stop being hurt.
	Shelter
	// SearchNear, SearchCry and SearchDistrict look for victims: close by, where
	// cries were heard, and around the agent's Post.
	SearchNear
	SearchCry
	SearchDistrict
	// OpenToFire and OpenToVictim send the police where others will need to go.
	OpenToFire
	OpenToVictim
	Tasks
)

// The rows of a platoon's options. Jobs come first, and the police give the last
// two of theirs to OpenToFire and OpenToVictim.
const (
	JobRows    = 8
	ShelterRow = JobRows
	OptionRows = JobRows + 4
)

// Option is something that a platoon could do next, with what it knows about it.
// A row with nothing in it has NoTask.
type Option struct {
	Task Task
	// Subject is the place that the task is about, and Deed this cycle's part of it.
	Subject city.Ref
	Deed    Deed
	// Reachable says that no known blockade cuts the way, and Current that the
	// agent was already at this task.
	Reachable, Current bool
	// Crew and Seniors are as in Lead.
	Crew, Seniors uint8
	// Rivals counts the police who seem better placed for the task, or the senior
	// ambulances in sight that are likely to take it.
	Rivals uint8
	// Travel is about the cycles of driving, and Work those of one platoon's work.
	Travel, Work float32
	// Age is the cycles since a fire began or a lead was found.
	Age float32
	// Worth is the m² that a fire threatens, the victims in a building, the
	// buildings that a search rules out, or 1 for a blockade with no way around.
	Worth float32
	// Urgency is a fire's stage, the cycles that a victim has left, the cries from
	// a building, or for a blockade 1 if it lies on the agent's own way.
	Urgency float32
	// Fires counts the known fires around.
	Fires float32
	// Sure says that the agent has seen a victim or blockade for itself.
	Sure bool
	// Demand is the ambulances that a victim needs to be out in time. For a road it
	// is 1 when someone has just asked for it, and fades.
	Demand float32
	// Margin is the cycles of water or of a victim's life that would be left over
	// if the agent joined the crew.
	Margin float32
}

// Ready reports whether the agent is where the task is done.
func (o *Option) Ready() bool { return o.Deed.Command != Move }

// menu holds a cycle's options, worked out when first asked for, and the agent's
// bearings, which findExits takes.
type menu struct {
	fresh   bool
	options [OptionRows]Option
	// costs are from the agent's nearest exit.
	costs []uint16
	// regions holds that exit's region, and another if a second exit leads to one.
	regions [2]int16
}

// cycleLength is about how far a car gets in a cycle, with its halts.
const cycleLength = 230_000

// Options returns what a platoon could do in this cycle: the most promising jobs
// that it knows of, the nearest refuge, and three buildings to search.
func (m *Mind) Options() *[OptionRows]Option {
	if !m.menu.fresh {
		m.menu.fresh = true
		clear(m.menu.options[:])
		if m.Able() {
			m.fillMenu()
		}
	}
	return &m.menu.options
}

func (m *Mind) fillMenu() {
	rows := &m.menu.options
	m.offerJobs(rows[:JobRows])
	m.offerShelter(&rows[ShelterRow])
	m.offerSearch(&rows[ShelterRow+1], SearchNear, m.nearestUnsearched())
	m.offerSearch(&rows[ShelterRow+2], SearchCry, m.loudest())
	m.offerSearch(&rows[ShelterRow+3], SearchDistrict, m.firstUnsearched(m.search.district))
	if m.Self.Kind != city.PoliceForce {
		return
	}
	m.offerErrand(&rows[JobRows-2], OpenToFire, &m.Fires)
	m.offerErrand(&rows[JobRows-1], OpenToVictim, &m.Victims)
	for i := range ShelterRow + 1 {
		if o := &rows[i]; o.Task != NoTask {
			o.Rivals = m.rivals(m.City.Middle(o.Subject))
		}
	}
}

func (m *Mind) offerJobs(rows []Option) {
	switch m.Self.Kind {
	case city.FireBrigade:
		m.offerFires(rows)
	case city.PoliceForce:
		m.offerBlockades(rows[:JobRows-2])
	default:
		m.offerVictims(rows)
	}
}

// JobOptions, ToShelter and ToSearch work out parts of an Able platoon's Options,
// for a strategy that does not weigh them all.

// JobOptions returns the options whose Task is Job. Their Rivals may be missing.
func (m *Mind) JobOptions() []Option {
	rows, n := m.menu.options[:JobRows], 0
	if !m.menu.fresh {
		clear(rows)
		m.offerJobs(rows)
	}
	for n < len(rows) && rows[n].Task == Job {
		n++
	}
	return rows[:n]
}

// ToShelter returns the deed of the Shelter option, or rests if there is none.
func (m *Mind) ToShelter() Deed {
	var o Option
	m.offerShelter(&o)
	return o.Deed
}

// ToSearch returns the deed of SearchNear, or else of SearchDistrict, or else rests.
func (m *Mind) ToSearch() Deed {
	building := m.nearestUnsearched()
	if building == city.None {
		building = m.firstUnsearched(m.search.district)
	}
	if building == city.None {
		return Deed{}
	}
	return Deed{Move, city.BuildingRef(building)}
}

// travel turns the cost of a way into cycles.
func (m *Mind) travel(node int16) float32 {
	return float32(float32(m.menu.costs[node]) * float32(m.City.CostUnit) * (1.0 / cycleLength))
}

// cutOff is more than the cost of any way.
const cutOff = 1 << 16

// remoteness orders nodes by distance, with those that are out of reach last.
func (m *Mind) remoteness(node int16) int32 {
	cost := int32(m.menu.costs[node])
	if !m.Reaches(node) {
		cost += cutOff
	}
	return cost
}

func (m *Mind) nearestOf(nodes []int16) (nearest int16, reachable bool) {
	best := int64(math.MaxInt64)
	for _, node := range nodes {
		best = min(best, int64(m.remoteness(node))<<16|int64(node))
	}
	return int16(best), best>>16 < cutOff
}

// approach starts an option as a move to a goal, by way of one of some nodes.
func (m *Mind) approach(o *Option, task Task, subject, goal city.Ref, by []int16) {
	node, reachable := by[0], m.Reaches(by[0])
	if len(by) > 1 {
		node, reachable = m.nearestOf(by)
	}
	o.Task, o.Subject, o.Deed = task, subject, Deed{Move, goal}
	o.Reachable, o.Travel, o.Current = reachable, m.travel(node), goal == m.Heading
}

// arrive turns an option into work on the spot.
func (m *Mind) arrive(o *Option, deed Deed) {
	o.Deed, o.Reachable, o.Travel, o.Current = deed, true, 0, o.Current || deed == m.Last
}

func (m *Mind) visit(o *Option, task Task, building int16) {
	place := city.BuildingRef(building)
	m.approach(o, task, place, place, m.City.Entrances(building))
}

// standBy heads for a node from which a hose reaches a building, or failing that
// for the building itself.
func (m *Mind) standBy(o *Option, task Task, building int16) {
	stands := m.City.Buildings[building].Stands
	if len(stands) == 0 {
		m.visit(o, task, building)
		return
	}
	// The closest stand is likeliest to serve the next fire too.
	i := max(slices.IndexFunc(stands, m.Reaches), 0)
	m.approach(o, task, city.BuildingRef(building), city.NodeRef(stands[i]), stands[i:i+1])
}

func (m *Mind) offerShelter(o *Option) {
	if m.Sheltered() {
		m.visit(o, Shelter, m.Self.Spot.Place.Index)
		m.arrive(o, Deed{})
		if m.Carrying() {
			o.Deed.Command = Unload
		}
		return
	}
	best, bestCost := int16(city.None), int32(math.MaxInt32)
	for _, refuge := range m.City.Refuges {
		if cost := m.remoteness(m.City.Doorstep[refuge]); cost < bestCost {
			best, bestCost = refuge, cost
		}
	}
	if best != city.None {
		m.visit(o, Shelter, best)
		o.Sure = m.Searched(best)
	}
}

func (m *Mind) offerSearch(o *Option, task Task, building int16) {
	if building != city.None {
		m.visit(o, task, building)
		o.Worth, o.Urgency, o.Fires = float32(m.yield(building)), float32(m.search.cries[building]), m.firesBeside(building)
	}
}

// Ablaze is an Option's Fires for a visit to a building that is itself burning.
const Ablaze = 16

// firesBeside counts a building's burning neighbours.
func (m *Mind) firesBeside(building int16) (n float32) {
	if len(m.Fires.All) == 0 {
		return 0
	}
	if m.fieryness[building].Alight() {
		return Ablaze
	}
	for _, neighbour := range m.City.Buildings[building].Neighbours {
		if m.fieryness[neighbour].Alight() {
			n++
		}
	}
	return min(n, Ablaze/2)
}

// offerErrand offers the nearest lead that the agent has not been to.
func (m *Mind) offerErrand(o *Option, task Task, leads *Leads) {
	// The cost is above the index, so that the minimum needs no branch.
	const none = city.Unreachable << 16
	best, all, costs, doorsteps := uint32(none), leads.All, m.menu.costs, m.City.Doorstep
	for i := range all {
		if all[i].Seen == 0 {
			best = min(best, uint32(costs[doorsteps[all[i].Index]])<<16|uint32(i))
		}
	}
	if best == none {
		return
	}
	nearest := &all[uint16(best)]
	if task == OpenToFire {
		m.standBy(o, task, nearest.Index)
	} else {
		m.visit(o, task, nearest.Index)
	}
	o.Age, o.Fires = float32(m.Cycle-nearest.Since), m.firesBeside(nearest.Index)
}
