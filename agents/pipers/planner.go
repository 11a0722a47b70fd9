package pipers

import (
	"math"
	"slices"

	game "hamelin/envs/pipers"
)

const (
	// sweepReach is just inside earshot. wanderReach allows for rats that stray.
	sweepReach  = 9.97
	wanderReach = 8.0
	// The ticks between knots, in all but the longest games.
	leastSpacing = 20
	mostSpacing  = 60
)

// draft is a part with all that the search works out about it.
type draft struct {
	*part
	// start is when and where the piper is first in the right half.
	start event
	// towing says that it has a flock, so that it can neither run nor hunt.
	towing bool
	// aiming is the rat that it is drawing headings for, or -1.
	aiming int32
	route
	// heard has a set for each knot from join on, and swept is their union.
	heard []uint64
	swept set
}

// minds reports whether the piper will see to a listener, whatever the plan: it
// is towing it, or the rat is a bystander at its present visit.
func (d *draft) minds(rat int32) bool { return d.towing || d.aiming >= 0 && d.aiming != rat }

// planner improves a plan.
type planner struct {
	plan
	game.Settings
	sight  game.Sight
	drafts []draft
	odds   odds
	// wary is set while the search brings the horizon closer. Hunts then get wide
	// margins, which mending can live off later.
	wary bool
	// effort multiplies every budget, for games with many rats.
	effort int
	// reach is the distance at which a sweep counts on being heard.
	reach float64

	now      float64
	forecast forecast
	// open holds the rats that the plan has to account for.
	open set
	// deadlines holds the last time at which each rat is worth a visit.
	deadlines []float64

	search
	probes []probe
	pool   []int32
	dealt  []hand
}

func newPlanner(sight game.Sight) *planner {
	s := sight.Settings()
	newSet := func() set { return make(set, wordsFor(s.Rats)) }
	p := &planner{Settings: s, sight: sight, drafts: make([]draft, s.Pipers), reach: sweepReach, effort: max(1, s.Rats/200),
		open: newSet(), deadlines: make([]float64, s.Rats), search: newSearch(s, newSet)}
	if s.Wander {
		p.reach = wanderReach
	}
	p.spacing, p.parts = knotSpacing(s), make([]part, s.Pipers)
	for id := range p.drafts {
		p.drafts[id] = draft{part: &p.parts[id], swept: newSet(), route: route{visited: newSet()}}
	}
	return p
}

func knotSpacing(s game.Settings) int {
	guess := guessLength(s)
	return int(max(min(max(guess/60, leastSpacing), mostSpacing), guess/1000))
}

// observe brings the drafts up to the present, given who has a flock.
func (p *planner) observe(flocks []flock, hunters []hunter) {
	p.now, p.bursts = float64(p.sight.Tick()), 0
	past := p.knotFrom(p.now)
	p.origin += past * p.spacing
	for id := range p.drafts {
		d := &p.drafts[id]
		d.knots, d.join = slices.Delete(d.knots, 0, min(past, len(d.knots))), max(0, d.join-past)
		d.start, d.towing = event{p.sight.Piper(id), p.now}, flocks[id].towing
		if d.aiming = -1; hunters[id].Drawing {
			d.aiming = hunters[id].Target
		}
		if d.start.at.X < p.Field.Half {
			d.start = event{p.Field.Gate(), p.now + math.Ceil(d.start.at.Distance(p.Field.Gate())/game.SafeSpeed(d.towing))}
		}
		if d.towing {
			d.visits, d.timed = d.visits[:0], 0
		}
		d.finish = d.start
		if len(d.visits) > 0 && d.join < len(d.knots) {
			d.finish = event{d.knots[d.join], p.time(d.join)}
		} else if len(d.visits) > 0 {
			d.finish = p.end()
		}
	}
}

// earliestHorizon is when every flock, and some piper, can be at the gate.
func (p *planner) earliestHorizon() int {
	first, flocks := math.Inf(1), p.now
	for id := range p.drafts {
		d := &p.drafts[id]
		if distance := d.start.at.Distance(p.Field.Gate()); d.towing {
			flocks = max(flocks, d.start.time+distance/pace)
			first = p.now
		} else {
			first = min(first, d.start.time+distance/game.RunSpeed)
		}
	}
	return int(math.Ceil(max(first, flocks)))
}

// retime moves the horizon, and works everything out anew.
func (p *planner) retime(horizon int) {
	p.horizon = max(horizon, p.earliestHorizon())
	p.trackRats()
	knots := p.knotFrom(float64(p.horizon))
	for id := range p.drafts {
		d := &p.drafts[id]
		for len(d.knots) < knots {
			d.knots = append(d.knots, p.Field.Gate())
		}
		d.knots, d.heard = d.knots[:knots], resized(d.heard, knots*len(p.open))
		p.tighten(d)
		d.join = knots
	}
	p.updateOdds()
	if !p.hasBacklog() {
		p.reckon()
		return
	}
	// The sweeps stand as they were until the deal has shown how long the hunts take.
	for id := range p.drafts {
		d := &p.drafts[id]
		clear(d.visited)
		for _, rat := range d.visits {
			d.visited.add(rat)
		}
		p.rejoin(d, 0, 0)
	}
	p.focus(0)
	p.deal(false)
	if p.missed.count() > 0 {
		p.deal(false)
	}
}

// trackRats opens the rats that will not be out, or at the gate, by themselves.
func (p *planner) trackRats() {
	horizon := float64(p.horizon)
	p.forecast.begin(p.Field, p.now)
	clear(p.open)
	for rat := range p.Rats {
		stride, leader := game.Stride(p.sight.Heading(rat)), p.sight.Leader(rat)
		if p.Wander || p.Remove && !p.sight.Remains(rat) {
			stride = vec{}
		}
		remains := p.forecast.add(p.sight.Rat(rat), stride, horizon)
		if remains && (leader == game.Nobody || !p.drafts[leader].minds(int32(rat))) &&
			p.forecast.place(int32(rat), horizon).Distance(p.Field.Gate()) > p.reach {
			p.open.add(int32(rat))
		}
	}
	if p.Rats > lookahead {
		for rat := range p.open.all() {
			p.deadlines[rat] = p.deadline(rat)
		}
	}
	p.work += 60 * p.Rats
}

// reckon times every hunt at the present odds, and finds what the plan misses.
func (p *planner) reckon() {
	// The odds and the hunts' lengths depend on each other. Mending leaves the odds
	// alone, or every wobble in them would cost the start of a sweep.
	for range 1 + bit(p.wary) {
		if p.wary {
			p.updateOdds()
		}
		for id := range p.drafts {
			d := &p.drafts[id]
			p.trace(d)
			p.rejoin(d, 0, 0)
		}
		p.focus(0)
	}
}

// bit is 1 for true and 0 for false.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
