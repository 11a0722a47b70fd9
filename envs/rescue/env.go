package rescue

import (
	"math/rand/v2"
	"runtime"
	"sync/atomic"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/injury"
	"hamelin/internal/simd"
)

// env is one game: the world, and the agents' beliefs beside it.
type env struct {
	*rules
	source rand.PCG
	random *rand.Rand
	// cycle counts the cycles that have been played.
	cycle int16
	// revision counts the ticks, resets and loads.
	revision uint64
	// lastTurn is allCycles at the last tick.
	lastTurn int64

	fire *fire.Fire
	// litAt is the cycle in which each building first caught fire, or 0, and
	// lit holds those that have.
	litAt      []int16
	lit        city.Set
	brokenness []uint8
	// rubbleReach is scratch for a reset.
	rubbleReach []int32
	blocks      []int32
	closures    []city.Closure
	closedRoads int
	humans      []human
	// traffic has no cars unless there are jams.
	traffic traffic
	// starts holds where the platoons began, which every agent knows.
	starts []city.Spot

	agents []agent
	// updaters holds the agents' Updaters side by side.
	updaters []belief.Updater
	living   [roles][]int32
	teams    [roles]Team
	// spoken holds the last cycle's sentences, in the order in which they are heard.
	spoken []message
	// trail holds the nodes that humans passed in the last cycle.
	trail []int16

	// bound is a score that no policy beats. shaped is the shaped score now, and paid what
	// it was at each role's last CollectRewards.
	bound, shaped float64
	paid          [roles]float64
	// credit is nil unless agents are paid for their own work.
	credit *credit

	grid  humanGrid
	sight sight
	queue messageQueue
	// indices and boundScratch are working space.
	indices      []int16
	boundScratch boundScratch
}

type human struct {
	belief.Person
	Wounds injury.Wounds
	At     city.Point
	// Action is what the human did in the last cycle. If it moved, it left From and
	// passed trail[Trail[0]:Trail[1]].
	Action act.Action
	From   city.Point
	Trail  [2]int32
}

type agent struct {
	*belief.Updater
	public  Agent
	orders  orders
	refusal act.Refusal
	// deathReported says that CollectRewards has told of the agent's death.
	deathReported bool
	// stale holds the buildings that have burned and about which the agent may be
	// mistaken, so that only those are tested for sight from afar.
	stale city.Set
}

func (r *rules) NewEnv() envs.Env {
	c, humans := r.City, r.Humans()
	e := &env{
		rules: r, fire: fire.New(c, r.terrain.fire()),
		litAt: make([]int16, len(c.Buildings)), brokenness: make([]uint8, len(c.Buildings)),
		blocks: make([]int32, len(c.Roads)), closures: make([]city.Closure, len(c.Roads)),
		humans: make([]human, humans), starts: make([]city.Spot, r.Platoons()), agents: make([]agent, len(r.ids)),
		spoken: make([]message, 0, 2*len(r.ids)+16), trail: make([]int16, 0, 32*r.Platoons()+4*r.Civilians),
		grid: humanGrid{next: make([]int16, humans)}, indices: make([]int16, 0, max(humans, len(c.Buildings))),
	}
	e.random = rand.New(&e.source)
	e.credit = r.newCredit()
	e.boundScratch = newBoundScratch(humans)
	e.lit, e.sight.tooFar = city.NewSet(len(c.Buildings)), city.NewSet(len(c.Buildings))
	if r.Jams {
		e.traffic = newTraffic(c, r.Platoons())
	}
	e.updaters = belief.NewUpdaters(&r.Static, r.ids, e.starts)
	for i := range e.agents {
		a := &e.agents[i]
		a.Updater, a.stale = &e.updaters[i], city.NewSet(len(c.Buildings))
		a.public = Agent{Belief: &a.Belief, env: e, index: i}
	}
	for role := range e.teams {
		e.teams[role] = Team{Static: &r.Static, Role: role, env: e}
	}
	return e
}

func (e *env) Agents(role int) []int32 { return e.living[role] }

func (e *env) Knowledge(role int) any { return &e.teams[role] }

// team returns all of a role's agents, dead or alive.
func (e *env) team(role int) []agent { return e.agents[e.first[role]:e.first[role+1]] }

func (e *env) alive(agent int) bool { return agent >= len(e.starts) || e.humans[agent].HP > 0 }

func (e *env) updateLiving() {
	for role := range e.living {
		e.living[role] = e.living[role][:0]
		for slot := range e.team(role) {
			if e.alive(e.first[role] + slot) {
				e.living[role] = append(e.living[role], int32(slot))
			}
		}
	}
}

// Tick plays one cycle. As in the original, every command is checked against the state
// at the start of the cycle.
func (e *env) Tick() bool {
	e.warm()
	e.cycle++
	e.trail = e.trail[:0]
	e.directCivilians()
	e.checkOrders()
	e.gatherSpeech()

	platoonDied := e.applyDamage()
	e.refillTanks()
	e.move()
	if e.credit != nil {
		e.creditWork()
	}
	e.loadAndUnload()
	e.work()
	e.fire.Step()
	e.noteFires()

	if platoonDied {
		e.updateLiving()
	}
	e.perceive()
	if e.credit != nil {
		e.creditReadiness()
		e.creditSpeech()
	}
	e.shaped = e.shapedScore()
	return e.cycle >= e.limit
}

// allCycles counts the cycles of all games. It affects nothing but the cache.
var allCycles atomic.Int64

// warm loads most of what a cycle reads into the cache, if enough other games have had a turn
// since the last to push it out.
func (e *env) warm() {
	before := e.lastTurn
	e.lastTurn = allCycles.Add(1)
	if e.lastTurn-before <= 2*int64(runtime.NumCPU()) {
		return
	}
	simd.Touch(e.humans)
	simd.Touch(e.updaters)
	simd.Touch(e.blocks)
	simd.Touch(e.closures)
	simd.Touch(e.litAt)
	simd.Touch(e.traffic.first)
	for i := range e.agents {
		simd.PrefetchAll(e.agents[i].stale)
		e.agents[i].Warm()
	}
}

// applyDamage advances everyone's injuries, and reports whether a platoon died.
func (e *env) applyDamage() (platoonDied bool) {
	for i := range e.humans {
		h := &e.humans[i]
		if h.HP == 0 {
			continue
		}
		if place := h.Spot.Place; place.Sort == city.InBuilding && h.Carrier == city.None {
			if e.City.IsRefuge(place) {
				h.Wounds, h.Damage = injury.Wounds{}, 0
				continue
			}
			if e.fire.Fieryness[place.Index].Alight() {
				h.Wounds.Burn(e.random, h.Kind)
			}
		}
		if h.Wounds != (injury.Wounds{}) {
			h.Wounds.Grow()
			h.Damage = h.Wounds.Damage()
			h.HP = max(0, h.HP-h.Damage)
			platoonDied = platoonDied || h.HP == 0 && h.Kind != city.Civilian
		}
	}
	return platoonDied
}
