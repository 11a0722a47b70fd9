package pipers

import (
	"math"

	game "hamelin/envs/pipers"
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
	o.huntUntil = float64(p.horizon) - float64(sweepFloor*max(0, least-towing))/float64(max(hunters, 1))
	if p.wary {
		o.huntUntil -= float64(untilMargin * (o.huntUntil - p.now))
	}
	o.usual = o.sweptShare(max(sweeping, float64(least*sweepFloor)))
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
	return float64(stopFactor*draws*(1+float64(left*(min(1/chance, mostRedraws)-1)))) + stopOverhead + float64(crowdOverhead*o.crowd)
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
// returns the least expected cost, and the most bad headings to stop at.
func patience(listeners int, chance, price float64) (cost float64, bad int) {
	exactly := 1.0
	for range listeners {
		exactly = float64(exactly * chance)
	}
	cost, bad = 1+float64(price*float64(listeners)), listeners
	var atMost, fines float64
	for b := 0; b <= listeners; b++ {
		atMost, fines = atMost+exactly, fines+float64(exactly*float64(b)*price)
		if c := (1 + fines) / atMost; c < cost {
			cost, bad = c, b
		}
		exactly = exactly * float64(listeners-b) * (1 - chance) / (float64(b+1) * chance)
	}
	return cost, bad
}
