package pipers

import (
	"math"

	game "hamelin/envs/pipers"
)

// A stalled search puts the horizon off by a share of the time left. The share
// rises with each stall, and with the share of the rats that are missed.
const (
	minExtension, maxExtension = 0.003, 0.2
	extensionPerMiss           = 0.4
	// maxWaypoints bounds the horizon, and so the plan's memory.
	maxWaypoints = 3000
)

// A complete plan has its horizon cut by a share of the gap to the lowest one:
// by lastCut, and early in the search by up to firstCut more.
const (
	firstCut = 0.07
	lastCut  = 0.025
)

// complete anneals until the plan misses no rat, and keeps it as the best. It
// reports whether that was done within the budget.
func (p *planner) complete(stallLimit, budget int) bool {
	start, stalled := p.work, p.work
	for p.missed.count() > 0 || !p.confirm() {
		if p.work-start > budget || p.mustStop() {
			return false
		}
		if p.work-stalled > stallLimit {
			share := p.extension + extensionPerMiss*float64(p.missed.count()-1)/float64(p.pending.count()+4)
			later := p.horizon + 1 + int(share*(float64(p.horizon)-p.now+lastWalk))
			p.setHorizon(min(max(later, p.lowestHorizon()), int(p.now)+maxWaypoints*p.spacing))
			stalled, p.extension = p.work, min(1.5*p.extension, maxExtension)
		}
		p.anneal()
	}
	p.extension = minExtension
	p.best.copyFrom(&p.plan)
	return true
}

// pollWork is the work between two checks for an interrupt.
const pollWork = 10_000_000

// SetInterrupt makes the expert an envs.Interruptible: a first plan can take seconds.
func (p *planner) SetInterrupt(interrupted func() bool) { p.interrupted = interrupted }

func (p *planner) mustStop() bool {
	if p.work < p.nextPoll {
		return false
	}
	if p.interrupted() {
		return true
	}
	p.nextPoll = p.work + pollWork
	return false
}

// confirm reports whether the plan misses no rat. A cautious search first brings the
// hunt model up to date, since its changes have moved it.
func (p *planner) confirm() bool {
	if p.cautious {
		p.evaluate()
	}
	return p.missed.count() == 0
}

// improve looks for a complete plan that is better than the best, with a horizon
// down to floor, and ends on the best. The working parts are then out of date.
func (p *planner) improve(budget, floor int) {
	start, lowest := p.work, math.Inf(1)
	for ; p.work-start < budget && !p.mustStop(); p.anneal() {
		better := p.horizon < p.best.horizon || p.horizon == p.best.horizon && p.cost() < lowest-0.05
		if p.missed.count() > 0 || !better || !p.confirm() {
			continue
		}
		p.best.copyFrom(&p.plan)
		lowest = p.cost()
		if p.horizon > floor {
			early := max(0, 1-3*float64(p.work-start)/float64(budget))
			p.setHorizon(p.horizon - 1 - int(float64(p.horizon-floor)*(lastCut+float64(firstCut*early))))
		} else if p.visitCount() == 0 {
			break
		}
	}
	p.copyFrom(&p.best)
}

func (p *planner) visitCount() (n int) {
	for id := range p.parts {
		n += len(p.parts[id].visits)
	}
	return n
}

// lowestHorizon is the time that the slowest rat needs, with the best of help.
func (p *planner) lowestHorizon() int {
	lowest := float64(p.earliestHorizon())
	for rat := range p.pending.all() {
		soonest := math.Inf(1)
		for id := 0; id < len(p.working) && soonest > lowest; id++ {
			w := &p.working[id]
			time := w.start.time
			for range 3 {
				time = w.start.time + max(0, p.forecast.place(rat, time).Distance(w.start.at)-game.Earshot)/game.RunSpeed
			}
			soonest = min(soonest, time+p.forecast.place(rat, time).Distance(p.Field.Gate())/game.WalkSpeed-lastWalk)
			p.work += 50
		}
		lowest = max(lowest, soonest)
	}
	return int(lowest)
}
