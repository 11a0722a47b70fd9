package pipers

import (
	"math"

	game "hamelin/envs/pipers"
)

// The model of hunting, fitted by playing games.
const (
	// sweepRate is the area that a sweep covers in a tick, as moving rats see it.
	sweepRate = 2.55
	// With spareScale ticks to spare for each metre of the side, a rat has half the
	// usual chance. directChance over its distance is that of heading for the gate.
	spareScale   = 1.2
	directChance = 2.5
	// A hunter disturbs bystanderShare of a large crowd, and less below elbowRoom.
	// One bystander multiplies a stop by at most mostRedraws.
	bystanderShare = 0.55
	elbowRoom      = 3.0
	mostRedraws    = 10.0
	// The ticks to find a spot, and the more for each rat of the crowd.
	stopOverhead  = 2.0
	crowdOverhead = 1.3
	// A run covers runFactor of the mean gap between rats, and less below runCredit metres.
	runFactor = 0.8
	runCredit = 20.0
)

// odds estimates what hunting costs, given how much sweeping is planned.
type odds struct {
	area, side float64
	// crowd is the mean number of free rats in earshot, and bystanders is how
	// many of them a careful hunter cannot avoid.
	crowd, bystanders float64
	// usual is the chance that a random heading leads to a sweep, given plenty of
	// time. usualStop is the length of a stop at that chance.
	usual, usualStop float64
	// huntUntil leaves enough time to sweep.
	huntUntil float64
	// runs caches usualRun.
	runs    []float64
	hunters int
}

const earshotArea = math.Pi * game.Earshot * game.Earshot

func (p *planner) updateOdds() {
	o := &p.odds
	o.area, o.side = p.Field.Side*p.Field.Half, p.Field.Side
	o.crowd = earshotArea * float64(p.open.count()) / o.area
	o.bystanders = bystanderShare * o.crowd * o.crowd / (o.crowd + elbowRoom)

	sweeping, towing, visits, hunters := 0.0, 0.0, 0, 0
	for id := range p.drafts {
		d := &p.drafts[id]
		from := d.start.time
		if len(d.visits) > 0 {
			from, visits, hunters = max(from, d.finish.time), visits+len(d.visits), hunters+1
		} else {
			towing += max(0, float64(p.horizon)-from)
		}
		sweeping += max(0, float64(p.horizon)-from-float64(p.Field.Side/2))
	}
	// With less sweeping than this, stops lengthen faster than hunts gain time.
	least := p.Field.Side
	total := func(sweeping float64) float64 {
		return sweeping + float64(float64(visits)*o.stop(o.sweptShare(sweeping)))
	}
	for least < o.area && total(float64(least*1.2)) < total(least) {
		least = float64(least * 1.2)
	}
	o.huntUntil = float64(p.horizon) - max(0, least-towing)/float64(max(hunters, 1))
	if p.wary {
		o.huntUntil -= float64(0.03 * (o.huntUntil - p.now))
	}
	o.usual = o.sweptShare(max(sweeping, least))
	o.usualStop = o.stop(o.chance(float64(5*o.side), float64(o.side/3)))
	if hunters = max(hunters, 1); hunters != o.hunters {
		o.hunters, o.runs = hunters, o.runs[:0]
	}
	p.work += 500
}

// sweptShare is the share of all courses that so many ticks of sweeping meet.
func (o *odds) sweptShare(ticks float64) float64 {
	x := (float64(sweepRate*ticks) + earshotArea/2) / o.area
	return 1 - 1/(1+x+float64(x*x/2))
}

// chance is that of a good heading, for a rat with so much time to spare.
func (o *odds) chance(spare, toGate float64) float64 {
	return min(0.95, o.usual*spare/(spare+float64(spareScale*o.side))+directChance/(toGate+game.Earshot))
}

// stop is the expected time until a rat and its bystanders all have good headings.
func (o *odds) stop(chance float64) float64 {
	draws, left := 1/chance, o.bystanders
	for ; left > 1 && draws < 1e9; left-- {
		draws /= chance
	}
	return float64(draws*(1+float64(left*(min(1/chance, mostRedraws)-1)))) + stopOverhead + float64(crowdOverhead*o.crowd)
}

// usualRun is the mean time to the next rat, when a hunter has so many left.
func (o *odds) usualRun(left int) float64 {
	for n := len(o.runs); n <= left; n++ {
		gap := math.Sqrt(o.area / float64(max(1, n*o.hunters)))
		o.runs = append(o.runs, runFactor*gap*gap/(gap+runCredit)/game.RunSpeed)
	}
	return o.runs[left]
}

// patience solves a hunter's stopping problem. Each tick it draws new headings
// for all its listeners, and each that it leaves bad costs a price later. It
// returns the least expected cost, which comes of stopping once the fines are lower.
func patience(listeners int, chance, price float64) float64 {
	exactly := 1.0
	for range listeners {
		exactly = float64(exactly * chance)
	}
	cost := 1 + float64(price*float64(listeners))
	var atMost, fines float64
	// For each number of bad headings, try stopping at that many or fewer.
	for bad := 0; bad <= listeners; bad++ {
		atMost, fines = atMost+exactly, fines+float64(exactly*float64(bad)*price)
		cost = min(cost, (1+fines)/atMost)
		exactly = exactly * float64(listeners-bad) * (1 - chance) / (float64(bad+1) * chance)
	}
	return cost
}
