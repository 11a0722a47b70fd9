package compact

import (
	"math"
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
)

// Task is the purpose of an Option.
type Task uint8

// The tasks.
const (
	NoTask Task = iota
	// Job is the work of the agent's own kind: a fire, a blockade or a victim.
	Job
	// Refuge is going to a refuge, to refill, unload or stop being hurt, or else to a hydrant.
	Refuge
	// SearchNear, SearchCry and SearchDistrict look for victims: close by, where
	// cries were heard, and in the agent's district.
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
	RefugeRow  = JobRows
	OptionRows = JobRows + 4
)

// Option is something that a platoon could do next, with what it knows about it.
// A row with nothing in it has NoTask.
type Option struct {
	Task Task
	// Subject is the place that the task is about, and Action this cycle's part of it.
	Subject city.Ref
	Action  act.Action
	// Reachable says that no known blockade cuts the way, and Current that the
	// agent was already at this task.
	Reachable, Current bool
	// Crew and Seniors are as in belief.Target.
	Crew, Seniors uint8
	// Rivals counts the police who seem better placed for the task, or the senior
	// ambulances in sight that are likely to take it.
	Rivals uint8
	// Travel is about the cycles of driving, and Work those of one platoon's work.
	Travel, Work float32
	// Age is the cycles since a fire began or a target was found.
	Age float32
	// Worth is the m² that a fire threatens, the victims in a building, the
	// buildings that a visit would search, or 1 for a blockade with no way around.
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
func (o *Option) Ready() bool { return o.Action.Command != act.Move }

// cycleLength is about how far a car gets in a cycle, with its halts.
const cycleLength = 230_000

// Options returns what a platoon could do in this cycle: the most promising jobs
// that it knows of, the nearest refuge, and three buildings to search.
func (m *Menu) Options() *[OptionRows]Option {
	if m.ranked != m.Cycle {
		m.ranked = m.Cycle
		clear(m.options[:])
		if m.CanAct() {
			m.rank()
		}
	}
	return &m.options
}

func (m *Menu) rank() {
	m.loadCosts()
	rows := &m.options
	m.offerJobs(rows[:JobRows])
	m.offerRefuge(&rows[RefugeRow])
	m.offerSearch(&rows[RefugeRow+1], SearchNear, m.nearestUnsearched())
	m.offerSearch(&rows[RefugeRow+2], SearchCry, m.loudest())
	m.offerSearch(&rows[RefugeRow+3], SearchDistrict, m.nextInDistrict())
	if m.Self.Kind != city.PoliceForce {
		return
	}
	m.offerUnvisited(&rows[JobRows-2], OpenToFire, &m.Fires)
	m.offerUnvisited(&rows[JobRows-1], OpenToVictim, &m.Victims)
	for i := range RefugeRow + 1 {
		if o := &rows[i]; o.Task != NoTask {
			o.Rivals = m.rivals(m.City.Middle(o.Subject))
		}
	}
}

func (m *Menu) offerJobs(rows []Option) {
	switch m.Self.Kind {
	case city.FireBrigade:
		m.offerFires(rows)
	case city.PoliceForce:
		m.offerBlockades(rows[:JobRows-2])
	default:
		m.offerVictims(rows)
	}
}

// JobOptions, ToRefuge and ToSearch work out parts of the Options of a platoon that
// can act, for a strategy that does not weigh them all.

// JobOptions returns the options whose Task is Job. Their Rivals may be missing.
func (m *Menu) JobOptions() []Option {
	rows, n := m.options[:JobRows], 0
	if m.ranked != m.Cycle {
		clear(rows)
		m.loadCosts()
		m.offerJobs(rows)
	}
	for n < len(rows) && rows[n].Task == Job {
		n++
	}
	return rows[:n]
}

// ToRefuge returns the action of the Refuge option, or rests if there is none.
func (m *Menu) ToRefuge() act.Action {
	var o Option
	m.loadCosts()
	m.offerRefuge(&o)
	return o.Action
}

// ToSearch returns the action of SearchNear, or else of SearchDistrict, or else rests.
func (m *Menu) ToSearch() act.Action {
	building := m.nearestUnsearched()
	if building == city.None {
		building = m.nextInDistrict()
	}
	if building == city.None {
		return act.Action{}
	}
	return act.Move.On(city.BuildingRef(building))
}

// driving turns the cost of a way into cycles, given the city's CostUnit.
func driving(cost uint16, unit float32) float32 {
	return float32(float32(cost) * unit * (1.0 / cycleLength))
}

func (m *Menu) travel(node int16) float32 { return driving(m.costs[node], float32(m.City.CostUnit)) }

// cutOff is more than the cost of any way.
const cutOff = 1 << 16

// remoteness orders nodes by distance, with those that are out of reach last.
func (m *Menu) remoteness(node int16) int32 {
	return int32(m.costs[node]) + cutOff*count(!m.Reaches(node))
}

func (m *Menu) nearestOf(nodes []int16) (nearest int16, reachable bool) {
	best := int64(math.MaxInt64)
	for _, node := range nodes {
		best = min(best, int64(m.remoteness(node))<<16|int64(node))
	}
	return int16(best), best>>16 < cutOff
}

// approach starts an option as a move to a goal, by way of one of some nodes.
func (m *Menu) approach(o *Option, task Task, subject, goal city.Ref, by []int16) {
	node, reachable := by[0], m.Reaches(by[0])
	if len(by) > 1 {
		node, reachable = m.nearestOf(by)
	}
	o.Task, o.Subject, o.Action = task, subject, act.Move.On(goal)
	o.Reachable, o.Travel, o.Current = reachable, m.travel(node), goal == m.Destination
}

// arrive turns an option into work on the spot.
func (m *Menu) arrive(o *Option, action act.Action) {
	o.Action, o.Reachable, o.Travel, o.Current = action, true, 0, o.Current || action == m.Last
}

func (m *Menu) visit(o *Option, task Task, building int16) {
	place := city.BuildingRef(building)
	m.approach(o, task, place, place, m.City.Entrances(building))
}

// approachFire heads for a node from which a hose reaches a building, or failing that
// for the building itself.
func (m *Menu) approachFire(o *Option, task Task, building int16) {
	stands := m.City.Buildings[building].Stands
	if len(stands) == 0 {
		m.visit(o, task, building)
		return
	}
	// The closest stand is likeliest to serve the next fire too.
	i := max(slices.IndexFunc(stands, m.Reaches), 0)
	m.approach(o, task, city.BuildingRef(building), city.NodeRef(stands[i]), stands[i:i+1])
}

func (m *Menu) offerRefuge(o *Option) {
	if m.InRefuge() {
		m.visit(o, Refuge, m.Self.Spot.Place.Index)
		m.arrive(o, act.Action{})
		if m.Carrying() {
			o.Action.Command = act.Unload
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
		m.visit(o, Refuge, best)
		o.Sure = m.HasSearched(best)
	}
	if !o.Reachable && m.Self.Kind == city.FireBrigade && len(m.Hydrants) > 0 {
		m.offerHydrant(o)
	}
}

// offerHydrant puts the nearest hydrant in place of a refuge that is missing or cut off.
func (m *Menu) offerHydrant(o *Option) {
	node, reachable := m.nearestOf(m.Hydrants)
	if o.Task != NoTask && (!reachable || m.Self.Damage > 0) {
		return
	}
	hydrant := city.NodeRef(node)
	m.approach(o, Refuge, hydrant, hydrant, []int16{node})
	if m.Self.Spot.Place == hydrant {
		m.arrive(o, act.Action{})
	}
}

func (m *Menu) offerSearch(o *Option, task Task, building int16) {
	if building != city.None {
		m.visit(o, task, building)
		o.Worth, o.Urgency, o.Fires = float32(m.unsearchedAround(building)), float32(m.Cries()[building]), m.firesBeside(building)
	}
}

// Ablaze is an Option's Fires for a visit to a building that is itself burning.
const Ablaze = 16

// firesBeside counts a building's burning neighbours.
func (m *Menu) firesBeside(building int16) float32 {
	if len(m.Fires.All) == 0 {
		return 0
	}
	if m.Fieryness(building).Alight() {
		return Ablaze
	}
	var n int32
	for _, neighbour := range m.City.Buildings[building].Neighbours {
		n += count(m.Fieryness(neighbour).Alight())
	}
	return float32(min(n, Ablaze/2))
}

// offerUnvisited offers the nearest target that the agent has not been to.
func (m *Menu) offerUnvisited(o *Option, task Task, targets *belief.Targets) {
	// The cost is above the index, so that the minimum needs no branch.
	const none = city.Unreachable << 16
	best, all, costs, doorsteps := uint32(none), targets.All, m.costs, m.City.Doorstep
	for i := range all {
		visited := uint32(-int32(all[i].Seen) >> 31)
		best = min(best, uint32(costs[doorsteps[all[i].Index]])<<16|uint32(i)|visited)
	}
	if best == none {
		return
	}
	nearest := &all[uint16(best)]
	if task == OpenToFire {
		m.approachFire(o, task, nearest.Index)
	} else {
		m.visit(o, task, nearest.Index)
	}
	o.Age, o.Fires = float32(m.Cycle-nearest.Since), m.firesBeside(nearest.Index)
}

// rivals counts the mates that are believed to be nearer to a point than the agent,
// up to a few. One that stands beside it counts if it has a lower slot.
func (m *Menu) rivals(p city.Point) (n uint8) {
	const enough = 6
	own, mates, slot, cycle := m.At.SquaredDistance(p), m.Mates, int(m.Self.Slot), m.Cycle
	for i := 0; i < len(mates) && n < enough; i++ {
		mate := &mates[i]
		theirs := mate.At.SquaredDistance(p)
		if i == slot {
			theirs = own
		}
		// The sign of the mate's lead is counted, without a branch.
		ahead := theirs - own
		if mate.Seen == cycle {
			ahead = int64(i - slot)
		}
		n += uint8(uint64(ahead) >> 63)
	}
	return n
}
