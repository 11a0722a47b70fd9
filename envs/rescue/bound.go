package rescue

import (
	"math"
	"slices"

	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/injury"
)

// The bound treats each human who would die without help as a job for the ambulances,
// due at the time of death. It pools the ambulances, lets them drive anywhere in one
// cycle, and lets no fire spread or hurt anyone.
const (
	// transportCycles is the least that a civilian takes besides digging: a move to
	// them, a load, a move to a refuge and an unload. A platoon drives there itself.
	transportCycles = 4
	// spareCycles is what each ambulance may gain on that. It may start beside its first
	// victim, and it drops its last without an unload if it dies on the way.
	spareCycles = 2
)

// boundScratch is working space for the bound.
type boundScratch struct {
	// jobs holds each job's deadline above its cycles of work, so that they sort by deadline.
	jobs []uint32
	// deaths remembers when the few wounds that an earthquake can leave are fatal.
	deaths []woundsDeath
}

type woundsDeath struct {
	wounds injury.Wounds
	cycle  int16
}

func newBoundScratch(humans int) boundScratch {
	const kindsOfWounds = 32
	return boundScratch{make([]uint32, 0, humans), make([]woundsDeath, 0, kindsOfWounds)}
}

// scoreBound returns a score that no policy can beat. It must be called before the first cycle.
func (e *env) scoreBound() float64 {
	s, survivors := &e.boundScratch, 0
	s.jobs = s.jobs[:0]
	for i := range e.humans {
		h := &e.humans[i]
		deadline, work := e.deadline(h), h.Buriedness
		if h.Kind == city.Civilian {
			work += transportCycles
		}
		switch {
		case deadline > e.limit:
			survivors++
		case h.Damage == 0 || len(e.City.Refuges) > 0:
			s.jobs = append(s.jobs, uint32(deadline)<<16|uint32(work))
		}
	}
	survivors += mostJobs(s.jobs, e.Team[city.AmbulanceTeam])
	// Neither hp nor floor area is ever regained.
	return e.scoreOf(census{alive: survivors, hp: survivors * injury.FullHP})
}

// deadline returns the cycle in which a human is lost without help, if it is in the game.
func (e *env) deadline(h *human) int16 {
	if h.Damage+h.Buriedness == 0 {
		return math.MaxInt16
	}
	death := e.boundScratch.death(h.Wounds, e.Cycles)
	if e.strictEnd {
		return min(death, e.Cycles)
	}
	return death
}

// death returns the cycle in which some wounds kill, or the one after the last.
func (s *boundScratch) death(wounds injury.Wounds, last int16) int16 {
	for _, known := range s.deaths {
		if known.wounds == wounds {
			return known.cycle
		}
	}
	cycle, grown := int16(0), wounds
	for hp := int32(injury.FullHP); hp > 0 && cycle <= last; cycle++ {
		grown.Grow()
		hp -= grown.Damage()
	}
	s.deaths = append(s.deaths, woundsDeath{wounds, cycle})
	return cycle
}

// mostJobs counts the most jobs that can be done on time, by Moore and Hodgson's rule:
// take them by deadline, and drop the longest so far whenever one would be late.
func mostJobs(jobs []uint32, ambulances int) (done int) {
	slices.Sort(jobs)
	var byLength [injury.MaxBuriedness + transportCycles + 1]int16
	total, longest := 0, 0
	for _, job := range jobs {
		deadline, work := int(job>>16), int(uint16(job))
		byLength[work]++
		done, total, longest = done+1, total+work, max(longest, work)
		if total > ambulances*max(deadline-belief.FirstCycle+spareCycles, 0) {
			for byLength[longest] == 0 {
				longest--
			}
			byLength[longest]--
			done, total = done-1, total-longest
		}
	}
	return done
}
