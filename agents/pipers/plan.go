package pipers

import (
	"math"
	"slices"

	game "hamelin/envs/pipers"
)

// plan says how every rat will be in earshot of the gate, or through it, by the
// horizon. Each piper first hunts: it visits rats and plays until their random
// headings will take them to some piper's sweep. Then it sweeps: it walks to the
// gate, playing, and keeps every rat that it meets.
type plan struct {
	// Waypoint k of every sweep falls at the tick origin + k*spacing.
	origin, spacing, horizon int
	parts                    []part
}

// part is one piper's share of a plan.
type part struct {
	// visits lists the rats to aim. The search has timed the first few.
	visits []int32
	timed  int
	// waypoints are the sweep's places before the horizon. The piper takes up the
	// sweep at waypoint join; earlier waypoints wait in case its hunt gets shorter.
	waypoints []vec
	join      int
	// earlyStart, unless its time is zero, starts the sweep a little before that waypoint.
	earlyStart timedPlace
}

func (p *plan) time(waypoint int) float64 { return float64(p.origin + waypoint*p.spacing) }

// waypointFrom returns the first waypoint that does not fall before a time.
func (p *plan) waypointFrom(time float64) int {
	return max(0, int(math.Ceil((time-float64(p.origin))/float64(p.spacing))))
}

func (p *plan) copyFrom(other *plan) {
	p.origin, p.spacing, p.horizon = other.origin, other.spacing, other.horizon
	for id := range p.parts {
		to, from := &p.parts[id], &other.parts[id]
		*to = part{append(to.visits[:0], from.visits...), from.timed, append(to.waypoints[:0], from.waypoints...), from.join, from.earlyStart}
	}
}

// cancel removes a visit, if the part has it.
func (p *part) cancel(rat int32) {
	if i := slices.Index(p.visits, rat); i >= 0 {
		p.visits = slices.Delete(p.visits, i, i+1)
		if i < p.timed {
			p.timed--
		}
	}
}

// timedPlace is a place and a time.
type timedPlace struct {
	at   vec
	time float64
}

// pace is a walking speed that leaves a little to spare for rounding.
const pace = game.WalkSpeed * 0.9999

// lastWalk is the time from the horizon until the last rat is out.
const lastWalk = game.Earshot / game.WalkSpeed
