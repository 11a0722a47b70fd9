package pipers

import (
	"slices"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/pipers/internal/arith"
	"hamelin/internal/simd"
)

// A rat in the right half costs its distance from the gate, in sides of the
// field, plus sideCost, plus freedomCost unless a piper can lead it out.
const (
	sideCost    = 0.1
	freedomCost = 1.5
	maxCost     = 0.71 + sideCost + freedomCost
	// timeCost is charged for as many ticks as the field has metres.
	timeCost = 0.4
	// progressWeight applies both to the team's progress and to a piper's own.
	progressWeight = 0.25
)

// costUnit is the number of whole units in a cost of one. All the rats' costs
// together fit 31 bits.
func costUnit(s Settings) float64 { return float64(1 << 29 / s.Rats) }

// rewardScales are the constants of one game's reward.
type rewardScales struct {
	// The three parts of a rat's cost, in whole units.
	perMetre, ofSide, ofFreedom float32
	// The reward for a tick, and for a unit of progress.
	tick, progress float64
}

func newRewardScales(s Settings, shaping float64) rewardScales {
	unit := costUnit(s)
	return rewardScales{
		perMetre: float32(unit / s.Field.Side), ofSide: float32(unit * sideCost), ofFreedom: float32(unit * freedomCost),
		tick: -timeCost / s.Field.Side, progress: shaping * progressWeight / (unit * float64(s.Rats)),
	}
}

// ledger shares out the team's progress. Every change in a rat's cost goes to its
// owner, the piper that led it last. When another piper takes it over, the two
// settle at the rat's price, which never rises. So no progress is paid for twice,
// however the pipers drop, catch and pass on the rats. The columns are padded.
type ledger struct {
	// cost is each rat's cost at the last CollectRewards.
	cost  []int32
	owner []int32
	// price is the lowest cost at which a rat has started or changed hands.
	price []int32
	// gain is what the last settle credited to Nobody, and then to each piper.
	gain []int32
}

func newLedger(s Settings) ledger {
	n := padded(s.Rats)
	all := make([]int32, 3*n+1+padded(s.Pipers))
	return ledger{cost: all[:n], owner: all[n : 2*n], price: all[2*n : 3*n], gain: all[3*n:]}
}

// resetLedger needs the rats in place, and without leaders.
func (e *env) resetLedger() {
	copy(e.ledger.owner, e.rats.leader)
	e.settle()
	copy(e.ledger.price, e.ledger.cost)
}

func (e *env) CollectRewards(_ int, into *envs.Rewards) {
	ticks, k := e.tick-e.collectedTick, &e.rewardScales
	e.collectedTick = e.tick
	e.settle()
	unowned, gains := e.ledger.gain[0], e.ledger.gain[1:][:len(e.pipers)]
	total := unowned
	for _, gain := range gains {
		total += gain
	}
	shared := float64(float64(ticks)*k.tick) + float64(float64(total)*k.progress)
	rewards, refusals, progress := into.Reward, into.Refusal, k.progress
	for id := range rewards {
		own := int64(gains[id])*int64(len(gains)) + int64(unowned)
		rewards[id] = float32(shared + float64(float64(own)*progress))
	}
	for id := range refusals {
		refusals[id] = e.pipers[id].Refusal
	}
}

// settle shares out the fall in the rats' costs since the last call.
func (e *env) settle() {
	clear(e.ledger.gain)
	if !simd.AVX2 {
		for rat := range e.Rats {
			e.settleRat(rat)
		}
	} else if settleAVX2(e, e.anyOnLeft()) {
		e.rats.runDeferred(e.settleRat)
	}
}

// anyOnLeft reports whether a piper is where the fence could cut it off from a rat.
func (e *env) anyOnLeft() bool {
	for id := range e.pipers {
		if e.pipers[id].At.X < e.Field.Half {
			return true
		}
	}
	return false
}

func (e *env) settleRat(rat int) {
	l := &e.ledger
	from, cost := l.cost[rat], e.cost(rat)
	if leader := e.rats.leader[rat]; leader != Nobody && leader != l.owner[rat] {
		l.price[rat] = min(l.price[rat], from)
		l.gain[1+l.owner[rat]] += from - l.price[rat]
		l.owner[rat], from = leader, l.price[rat]
	}
	l.gain[1+l.owner[rat]] += from - cost
	l.cost[rat] = cost
}

// codecLedger needs the rats to be loaded first.
func (e *env) codecLedger(c *codec.Codec) {
	l := &e.ledger
	c.Values(l.cost)
	if c.Version() == 1 {
		// It had no owners or prices, so they start from the position.
		copy(l.owner, e.rats.leader)
		copy(l.price, l.cost)
	} else {
		c.Values(l.owner, l.price)
	}
	if !c.Decoding() {
		return
	}
	within := func(values []int32, low, high int) bool {
		return int(slices.Min(values)) >= low && int(slices.Max(values)) <= high
	}
	highest := int(maxCost * costUnit(e.Settings))
	c.Require(within(l.cost, 0, highest) && within(l.price, 0, highest), "a rat's cost is out of range")
	c.Require(within(l.owner, Nobody, e.Pipers-1), "a rat's owner is unknown")
	clear(l.cost[e.Rats:])
}

// cost returns a rat's present cost, in whole units.
func (e *env) cost(rat int) int32 {
	x, y := e.fromGate(e.rats.at(rat))
	if !(x > 0) {
		return 0
	}
	k := &e.rewardScales
	cost := float32(arith.Sqrt(arith.Square(x, y))*k.perMetre) + k.ofSide
	if leader := e.rats.leader[rat]; leader != Nobody {
		if piperX, piperY := e.fromGate(e.pipers[leader].At); !arith.CutOff(piperX, piperY, x, y) {
			return int32(cost)
		}
	}
	return int32(cost + k.ofFreedom)
}

func (r *rules) fromGate(at Vec) (x, y float32) {
	return float32(at.X - r.Field.Half), float32(at.Y - r.Field.Half)
}
