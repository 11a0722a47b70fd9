package pipers

import (
	"hamelin/envs"
	"hamelin/internal/simd"
)

// A rat in the right half costs its distance from the gate, in sides of the
// field, plus sideCost, plus freedomCost unless a piper can lead it out.
const (
	sideCost    = 0.1
	freedomCost = 1.5
	mostCost    = 0.71 + sideCost + freedomCost
	// timeCost is charged for as many ticks as the field has metres.
	timeCost = 0.4
	// progressWeight applies both to the team's progress and to a piper's own.
	progressWeight = 0.25
)

// costUnit is the number of whole units in a cost of one. All the rats' costs
// together fit 31 bits.
func costUnit(s Settings) float64 { return float64(1 << 29 / s.Rats) }

// payment holds the reward for a tick, and for a unit of each kind of progress.
type payment struct{ tick, team, own float64 }

func newPayment(s Settings, shaping float64) payment {
	team := shaping * progressWeight / (costUnit(s) * float64(s.Rats))
	return payment{tick: -timeCost / s.Field.Side, team: team, own: team * float64(s.Pipers)}
}

func (e *env) CollectRewards(_ int, into *envs.Rewards) {
	ticks := e.tick - e.paidTick
	e.paidTick = e.tick
	e.settle()
	seats := e.survey.seats[:e.Pipers]
	var total int32
	for id := range seats {
		total += seats[id].gain
	}
	shared := float64(float64(ticks)*e.payment.tick) + float64(float64(total)*e.payment.team)
	rewards, refusals, own := into.Reward, into.Refusal, e.payment.own
	for id := range rewards {
		rewards[id] = float32(shared + float64(float64(seats[id].gain)*own))
	}
	for id := range refusals {
		refusals[id] = e.pipers[id].Refusal
	}
}

// settle credits the fall in each rat's cost since the last call to its keeper.
func (e *env) settle() {
	e.chartRats()
	seats := e.survey.seats[:e.Pipers]
	if simd.AVX2 {
		settleAVX2(seats, e.survey.rats, e.survey.paid)
		return
	}
	for id := range seats {
		seats[id].gain = 0
	}
	for i, paid := range e.survey.paid {
		b, lane := &e.survey.rats[i/lanes], i%lanes
		seats[b.keeper[lane]].gain += paid - b.cost[lane]
		e.survey.paid[i] = b.cost[lane]
	}
}
