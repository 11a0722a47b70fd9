package expert

import (
	"math"
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// What an ambulance weighs in choosing a job, in metres of driving. The lowest sum wins.
const (
	perCycleLeft = 13
	perDepth     = 4
	perHelper    = 60
	victimCutOff = 550
	sameVictim   = 400
	// chosenByCaller keeps the advice with a victim that its caller has set out for instead.
	chosenByCaller = 1500
	// Up to mostFires fires around a victim make them more urgent.
	perFireNearby = 65
	mostFires     = 4
	// Up to mostRivals free mates who are nearer count against a job.
	perRival   = 150
	mostRivals = 4
	// homeWeight is the percent, for each ambulance in the team, for which the distance from home
	// counts. It parts a large team, whose claims are often not heard in time.
	homeWeight = 4
	// unscheduled is for a job that the schedule has no room for, and surplus for one that has its crew.
	unscheduled   = 3500
	perSpareDepth = 20
	surplus       = 16000
	// An ambulance would rather search than take a job above searchLimit, which rises in each cycle.
	searchLimit     = 9000
	searchLimitRise = 30
)

const (
	// rethinkEvery is the cycles between a digger's looks at the schedule.
	rethinkEvery = 3
	// keepMargin is the cycles of margin for which an ambulance keeps to a job that it has claimed.
	keepMargin = 4
	// worthJoining is the digging that must be left to each of a crew for one more to join.
	worthJoining = 6
)

func (p *planner) isAt(building int16) bool { return p.Self.Spot.Place == city.BuildingRef(building) }

func (p *planner) ambulanceAction() act.Action {
	if (p.now+int(p.Self.Slot))%rethinkEvery != 0 && p.isDigging() {
		return p.Last
	}
	p.schedule()
	j := p.jobHere()
	if j == nil || p.isNeededElsewhere(j) {
		j = p.chooseJob()
	}
	if j == nil {
		p.self().State, p.self().Job = free, city.None
		return p.searchOrPark()
	}
	p.claim(j)
	switch {
	case !p.isAt(j.Building):
		return p.goTo(city.BuildingRef(j.Building))
	case j.Work > 0:
		return act.Rescue.On(city.HumanRef(j.Human))
	default:
		return act.Load.On(city.HumanRef(j.Human))
	}
}

// isDigging reports whether the agent has just dug at a victim, with much more to do.
func (p *planner) isDigging() bool {
	return p.Last.Command == act.Rescue && slices.ContainsFunc(p.victims, func(v victim) bool {
		return v.Human == p.Last.Target.Index && !v.Gone && int(v.Work) > len(p.mates) && p.canEnter(v.Building)
	})
}

// jobHere returns the job to go on with in the agent's building. The drive is already spent,
// so a helper stays for as long as there is digging for it.
func (p *planner) jobHere() *job {
	if p.Last.Command != act.Rescue {
		return nil
	}
	for i := range p.jobs {
		if j := &p.jobs[i]; j.Scheduled && j.Human == p.Last.Target.Index && p.isAt(j.Building) && j.crew < max(int(j.Work), 1) {
			return j
		}
	}
	return nil
}

// isNeededElsewhere reports whether a more urgent victim cannot do without the agent.
func (p *planner) isNeededElsewhere(own *job) bool {
	for i := range p.jobs {
		j := &p.jobs[i]
		if j.Deadline >= own.Deadline {
			break
		}
		if j.Scheduled && j.crew < p.need(j, approachCycles) && p.mustBreakOff(j, own) {
			return true
		}
	}
	return false
}

func (p *planner) chooseJob() (best *job) {
	least := math.MaxInt
	if p.Sector != city.None || p.now < searchEnds {
		least = searchLimit + searchLimitRise*p.now
	}
	for i := range p.jobs {
		if cost, useful := p.jobCost(&p.jobs[i]); useful && cost < least {
			best, least = &p.jobs[i], cost
		}
	}
	return best
}

func (p *planner) jobCost(j *job) (cost int, useful bool) {
	place, delay := city.BuildingRef(j.Building), 0
	if !p.isAt(j.Building) {
		delay = p.driveCycles(p.metresTo(place))
		cost += p.metresTo(place) + perRival*p.rivals(j)
	}
	need := p.need(j, delay)
	if delay > 0 && (need > len(p.mates) || j.due < p.now+delay) {
		return 0, false
	}
	if p.self().Job == j.Building {
		need = p.need(j, delay+keepMargin)
	}
	cost += homeWeight * len(p.mates) * p.tables.metres(p.City.CostsFrom(p.Home)[p.nodeOf(place)]) / 100
	if j.crew == 0 && need > 1 {
		cost += perHelper * (need - 1)
	}
	if j.crew >= need {
		if int(j.Work) < j.crew*(delay+worthJoining) {
			return 0, false
		}
		cost += surplus
	}
	cost += perCycleLeft*(j.due-p.now) + perDepth*int(j.Work) - perFireNearby*min(p.firesAround(j.Building), mostFires)
	if !j.Scheduled {
		cost += unscheduled + perSpareDepth*int(j.Work)
	}
	if !p.ReachesPlace(place) {
		cost += victimCutOff
	}
	if p.self().Job == j.Building {
		cost -= sameVictim
	}
	if place == p.Destination && p.Detoured {
		cost -= chosenByCaller
	}
	return cost, true
}

// rivals counts the free mates who seem to be nearer to a job.
func (p *planner) rivals(j *job) int {
	if p.self().Job == j.Building {
		return 0
	}
	site, nearer := p.City.Sites[j.Building], 0
	own := p.At.SquaredDistance(site)
	for slot := range p.mates {
		if m := &p.mates[slot]; m.State == free && slot != int(p.Self.Slot) && m.At.SquaredDistance(site) < own {
			nearer++
		}
	}
	return min(nearer, mostRivals)
}

// claim tells the mates of a new job, and of a delay. They can do without hearing of the arrival.
func (p *planner) claim(j *job) {
	self, place, site := p.self(), city.BuildingRef(j.Building), p.City.Sites[j.Building]
	isNew := self.Job != j.Building
	switch {
	case p.isAt(j.Building) && (isNew || self.State != working):
		level := minor
		if isNew || p.isUnsent(radio.WillRescueAt, place) {
			level = pressing
		}
		*self = mate{At: site, Job: j.Building, Since: p.Cycle, State: working}
		p.announce(radio.RescuingAt, place, level)
	case !p.isAt(j.Building) && (isNew || p.now >= int(self.Due)+lateCycles):
		*self = mate{At: site, Job: j.Building, Since: p.Cycle, Due: p.arrival(self.At, site), State: driving}
		p.announce(radio.WillRescueAt, place, pressing)
	}
}

// arrival is when an ambulance that sets out now is expected.
func (p *planner) arrival(from, to city.Point) int16 {
	return int16(p.now + p.driveCycles(int(from.Distance(to))/1000))
}
