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
	// typical chance. directChance over its distance is that of heading for the gate.
	spareScale   = 1.2
	directChance = 2.5
	// A hunter disturbs bystanderShare of a large crowd, and less below sparseCrowd.
	// One bystander multiplies a stop by at most maxRedraws.
	bystanderShare = 0.55
	sparseCrowd    = 3.0
	maxRedraws     = 10.0
	// The ticks to find a spot, and the more for each rat of the crowd.
	stopOverhead  = 2.0
	crowdOverhead = 1.3
	// A run covers runFactor of the mean gap between rats, and less below shortRun metres.
	runFactor = 0.8
	shortRun  = 20.0
)

// huntModel estimates what hunting costs, given how much sweeping is planned. A
// stop is the time that a hunter plays at one visit.
type huntModel struct {
	area, side float64
	// crowd is the mean number of free rats in earshot, and bystanders is how
	// many of them a careful hunter cannot avoid.
	crowd, bystanders float64
	// typicalChance is the chance that a random heading leads to a sweep, given plenty of
	// time. typicalStop is the length of a stop at that chance.
	typicalChance, typicalStop float64
	// huntUntil leaves enough time to sweep.
	huntUntil float64
	// runs caches typicalRun.
	runs    []float64
	hunters int
}

const earshotArea = math.Pi * game.Earshot * game.Earshot

func (p *planner) updateModel() {
	m := &p.model
	m.area, m.side = p.Field.Side*p.Field.Half, p.Field.Side
	m.crowd = earshotArea * float64(p.pending.count()) / m.area
	m.bystanders = bystanderShare * m.crowd * m.crowd / (m.crowd + sparseCrowd)

	sweeping, onlySweeping, visits, hunters := 0.0, 0.0, 0, 0
	for id := range p.working {
		w := &p.working[id]
		from := w.start.time
		if len(w.visits) > 0 {
			from, visits, hunters = max(from, w.finish.time), visits+len(w.visits), hunters+1
		} else {
			onlySweeping += max(0, float64(p.horizon)-from)
		}
		sweeping += max(0, float64(p.horizon)-from-float64(p.Field.Side/2))
	}
	// With less sweeping than this, stops lengthen faster than hunts gain time.
	least := p.Field.Side
	total := func(sweeping float64) float64 {
		return sweeping + float64(float64(visits)*m.stop(m.sweptShare(sweeping)))
	}
	for least < m.area && total(float64(least*1.2)) < total(least) {
		least = float64(least * 1.2)
	}
	m.huntUntil = float64(p.horizon) - max(0, least-onlySweeping)/float64(max(hunters, 1))
	if p.cautious {
		m.huntUntil -= float64(0.03 * (m.huntUntil - p.now))
	}
	m.typicalChance = m.sweptShare(max(sweeping, least))
	m.typicalStop = m.stop(m.chance(float64(5*m.side), float64(m.side/3)))
	hunters = max(hunters, 1)
	if hunters != m.hunters {
		m.hunters, m.runs = hunters, m.runs[:0]
	}
	p.work += 500
}

// sweptShare is the share of all courses that so many ticks of sweeping meet.
func (m *huntModel) sweptShare(ticks float64) float64 {
	x := (float64(sweepRate*ticks) + earshotArea/2) / m.area
	return 1 - 1/(1+x+float64(x*x/2))
}

// chance is that of a good heading, for a rat with so much time to spare.
func (m *huntModel) chance(spare, toGate float64) float64 {
	return min(0.95, m.typicalChance*spare/(spare+float64(spareScale*m.side))+directChance/(toGate+game.Earshot))
}

// stop is the expected time until a rat and its bystanders all have good headings.
func (m *huntModel) stop(chance float64) float64 {
	draws, left := 1/chance, m.bystanders
	for ; left > 1 && draws < 1e9; left-- {
		draws /= chance
	}
	return float64(draws*(1+float64(left*(min(1/chance, maxRedraws)-1)))) + stopOverhead + float64(crowdOverhead*m.crowd)
}

// typicalRun is the mean time to the next rat, when a hunter has so many left.
func (m *huntModel) typicalRun(left int) float64 {
	for n := len(m.runs); n <= left; n++ {
		gap := math.Sqrt(m.area / float64(max(1, n*m.hunters)))
		m.runs = append(m.runs, runFactor*gap*gap/(gap+shortRun)/game.RunSpeed)
	}
	return m.runs[left]
}

// stoppingCost solves a hunter's optimal stopping problem. Each tick it draws new headings
// for all its listeners, and each that it leaves bad costs revisitCost later. It
// returns the least expected cost, which comes of stopping once the penalties are below it.
func stoppingCost(listeners int, chance, revisitCost float64) float64 {
	exactly := 1.0
	for range listeners {
		exactly = float64(exactly * chance)
	}
	cost := 1 + float64(revisitCost*float64(listeners))
	var atMost, penalties float64
	// For each number of bad headings, try stopping at that many or fewer.
	for bad := 0; bad <= listeners; bad++ {
		atMost, penalties = atMost+exactly, penalties+float64(exactly*float64(bad)*revisitCost)
		cost = min(cost, (1+penalties)/atMost)
		exactly = exactly * float64(listeners-bad) * (1 - chance) / (float64(bad+1) * chance)
	}
	return cost
}
