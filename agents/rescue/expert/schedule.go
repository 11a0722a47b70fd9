package expert

import (
	"slices"

	"hamelin/envs/rescue/city"
)

const (
	// deliveryMargin is the cycles for loading, unloading and mishaps, besides the drive to a refuge.
	deliveryMargin = 2
	// approachCycles is about the drive to a victim.
	approachCycles = 3
	// The known victims get firstShare percent of the ambulances' time at first, and all of it
	// by the cycle searchEnds. The rest is kept for those who are still to be found.
	firstShare = 30
	searchEnds = 90
	// lostCycles is the cycles that each ambulance is expected to lose before a deadline.
	lostCycles = 5
	// begunCredit is the cycles that a job counts for less once it has been begun.
	begunCredit = 6
)

// job is a victim in an ambulance's schedule.
type job struct {
	*victim
	// due is the cycle by which the digging must end, and length all the ambulance time that is needed.
	due, length int
	// crew counts the mates at it or on their way who would not give way to the agent.
	crew int
}

// schedule lists the victims who can still be saved, earliest first, and marks the most that
// the ambulances have time for. It drops the longest job whenever one would be late, which is
// Moore and Hodgson's rule.
func (p *planner) schedule() {
	p.listJobs()
	share := min(firstShare+(100-firstShare)*p.now/searchEnds, 100)
	total := 0
	for i := range p.jobs {
		j := &p.jobs[i]
		if j.Deadline > p.Cycles {
			continue
		}
		j.Scheduled = true
		total += j.length
		time := len(p.mates) * (int(j.Deadline) - p.now)
		if j.Deadline > earlyDeadline {
			time = time * share / 100
		}
		if total > time {
			longest := p.longestOf(p.jobs[:i+1])
			longest.Scheduled = false
			total -= longest.length
		}
	}
	p.countCrews()
}

func (p *planner) listJobs() {
	p.jobs = p.jobs[:0]
	for i := range p.victims {
		v := &p.victims[i]
		v.Scheduled = false
		if v.Gone || v.Human == p.Self.Human || !p.mayGoTo(city.BuildingRef(v.Building)) {
			continue
		}
		delivery := deliveryMargin + p.driveCycles(p.tables.toRefuge[v.Building])
		j := job{victim: v, due: int(min(v.Deadline, p.Cycles)) - delivery, length: int(v.Work) + delivery + approachCycles}
		if spare := j.due - p.now + 1; spare >= 0 && int(v.Work) <= spare*len(p.mates) {
			p.jobs = append(p.jobs, j)
		}
	}
	slices.SortFunc(p.jobs, func(a, b job) int { return a.rank() - b.rank() })
}

// rank orders victims by deadline, and then by depth.
func (v *victim) rank() int { return int(v.Deadline)<<8 + int(v.Work) }

func (p *planner) longestOf(jobs []job) (longest *job) {
	most := 0
	for i := range jobs {
		j := &jobs[i]
		length := j.length
		if p.isAt(j.Building) {
			length -= begunCredit
		}
		if j.Scheduled && (longest == nil || length > most) {
			longest, most = j, length
		}
	}
	return longest
}

// need is the ambulances that would finish a job in time, if they began after some cycles.
func (p *planner) need(j *job, delay int) int {
	time := max(j.due-p.now-delay, 1)
	return max((int(j.Work)+time-1)/time, 1)
}

// countCrews gives each mate to the first job in its building that still needs it.
func (p *planner) countCrews() {
	for slot := range p.mates {
		m := &p.mates[slot]
		if m.Job == city.None || slot == int(p.Self.Slot) || p.outranks(slot) {
			continue
		}
		var chosen *job
		for i := range p.jobs {
			j := &p.jobs[i]
			if j.Building == m.Job && (chosen == nil || j.Scheduled && (!chosen.Scheduled || chosen.crew >= p.need(chosen, 0))) {
				chosen = j
			}
		}
		if chosen != nil {
			chosen.crew++
		}
	}
}

// outranks reports whether a mate with the same building as the agent should give way to it.
// Whoever is there comes first, then whoever set out first, and then the lower slot.
func (p *planner) outranks(slot int) bool {
	self, m := p.self(), &p.mates[slot]
	switch {
	case m.Job != self.Job:
		return false
	case p.isAt(m.Job) != (m.State == working):
		return p.isAt(m.Job)
	case m.State == driving && m.Since != self.Since+1:
		// A mate's claim is heard in the cycle after it was made.
		return m.Since > self.Since
	default:
		return slot > int(p.Self.Slot)
	}
}

// mustBreakOff reports whether an earlier job than the agent's can only be done in time
// if the agent breaks off. Of the diggers, those with most left to do break off first.
func (p *planner) mustBreakOff(early, own *job) bool {
	deadline, lack := int(early.Deadline), 0
	for i := range p.jobs {
		if j := &p.jobs[i]; j.Scheduled && j.Deadline <= early.Deadline {
			lack += j.length
		}
	}
	for slot := range p.mates {
		busy := 0
		if v := p.firstAt(p.mates[slot].Job); v != nil && v.Deadline > early.Deadline {
			busy = int(v.Work) + deliveringCycles
			if v.Work > own.Work || v.Work == own.Work && slot < int(p.Self.Slot) {
				busy = 0
			}
		}
		lack -= max(deadline-p.now-busy-lostCycles, 0)
	}
	return lack > 0
}
