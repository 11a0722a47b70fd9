package pipers

import (
	"slices"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/pipers/internal/arith"
	"hamelin/internal/simd"
)

// A rat in the right half costs its distance from the gate, in sides of the
// field, plus sideCost, plus freedomCost unless a piper holds it.
const (
	sideCost    = 0.1
	freedomCost = 1.5
	maxCost     = 0.71 + sideCost + freedomCost
	// timeCost is charged for as many ticks as the field has metres.
	timeCost = 0.4
	// progressWeight applies both to the team's progress and to a piper's own.
	progressWeight = 0.25
)

// Costs are counted in whole units, of which all the rats together have allUnits
// for a cost of one each. Their greatest sum then fits 31 bits.
const allUnits = 1 << 29

func costUnit(s Settings) float64 { return float64(allUnits / s.Rats) }

// maxCredit is more than a piper could gain by leading out every rat alone. Without
// it, a piper could go on catching a rat that a mate takes over and lets go.
const maxCredit = int64(maxCost*100) * allUnits / 100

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
// owner, the piper that held it last, so whoever lets a rat go pays for the catch.
type ledger struct {
	// cost is each rat's cost at the last CollectRewards. All three are padded.
	cost, owner []int32
	// gain is what the last settle gave to Nobody, and then to each piper.
	gain []int32
	// credit is the sum of each piper's gains in this episode.
	credit []int64
}

func newLedger(s Settings) ledger {
	n := padded(s.Rats)
	all := make([]int32, 2*n+1+padded(s.Pipers))
	return ledger{cost: all[:n], owner: all[n : 2*n], gain: all[2*n:], credit: make([]int64, s.Pipers)}
}

// resetLedger needs the rats in place, and without leaders.
func (e *env) resetLedger() {
	copy(e.ledger.owner, e.rats.leader)
	clear(e.ledger.credit)
	e.settle()
}

func (e *env) CollectRewards(_ int, into *envs.Rewards) {
	ticks, k := e.tick-e.collectedTick, &e.rewardScales
	e.collectedTick = e.tick
	e.settle()
	credits := e.ledger.credit
	unowned, gains := e.ledger.gain[0], e.ledger.gain[1:][:len(credits)]
	total := unowned
	highest := int64(0)
	for id, gain := range gains {
		total += gain
		credits[id] += int64(gain)
		highest = max(highest, credits[id])
	}
	if highest > maxCredit {
		refundExcess(gains, credits)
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

// refundExcess hands any credit above maxCredit to the piper that has lost most.
func refundExcess(gains []int32, credits []int64) {
	for id, credit := range credits {
		if excess := credit - maxCredit; excess > 0 {
			to := slices.Index(credits, slices.Min(credits))
			credits[id], credits[to] = maxCredit, credits[to]+excess
			gains[id], gains[to] = gains[id]-int32(excess), gains[to]+int32(excess)
		}
	}
}

// settle shares out the fall in the rats' costs since the last call.
func (e *env) settle() {
	l := &e.ledger
	clear(l.gain)
	if simd.AVX2 {
		settleAVX2(e, e.anyOnLeft())
		return
	}
	for rat, leader := range e.rats.leader {
		if e.held(rat) {
			l.owner[rat] = leader
		}
		cost := e.cost(rat)
		l.gain[1+l.owner[rat]] += l.cost[rat] - cost
		l.cost[rat] = cost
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

// codecLedger needs the rats to be loaded first.
func (e *env) codecLedger(c *codec.Codec) {
	l := &e.ledger
	c.Values(l.cost)
	if c.Version() == 1 {
		// It had no owners or credits, so they start from the position.
		copy(l.owner, e.rats.leader)
		clear(l.credit)
	} else {
		c.Values(l.owner, l.credit)
	}
	if !c.Decoding() {
		return
	}
	within := func(values []int32, low, high int) bool {
		return int(slices.Min(values)) >= low && int(slices.Max(values)) <= high
	}
	c.Require(within(l.cost, 0, int(maxCost*costUnit(e.Settings))), "a rat's cost is out of range")
	c.Require(within(l.owner, Nobody, e.Pipers-1), "a rat's owner is unknown")
	c.Require(slices.Max(l.credit) <= maxCredit && slices.Min(l.credit) >= -maxCredit*int64(e.Pipers), "a piper's credit is out of range")
}

// cost returns a rat's present cost, in whole units.
func (e *env) cost(rat int) int32 {
	x, y := e.fromGate(e.rats.at(rat))
	if !(x > 0) {
		return 0
	}
	k := &e.rewardScales
	cost := float32(arith.Sqrt(arith.Square(x, y))*k.perMetre) + k.ofSide
	if !e.held(rat) {
		cost += k.ofFreedom
	}
	return int32(cost)
}

// held reports whether a rat follows a piper that the fence does not cut off from it.
func (e *env) held(rat int) bool {
	leader := e.rats.leader[rat]
	if leader == Nobody {
		return false
	}
	x, y := e.fromGate(e.rats.at(rat))
	piperX, piperY := e.fromGate(e.pipers[leader].At)
	return !arith.CutOff(piperX, piperY, x, y)
}

func (r *rules) fromGate(at Vec) (x, y float32) {
	return float32(at.X - r.Field.Half), float32(at.Y - r.Field.Half)
}
