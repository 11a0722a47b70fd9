package pipers

import (
	"math"

	"hamelin/envs"
	"hamelin/envs/pipers/internal/arith"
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
	// The reward for a tick, and for a unit of each kind of progress.
	tick, team, own float64
}

func newRewardScales(s Settings, shaping float64) rewardScales {
	unit := costUnit(s)
	team := shaping * progressWeight / (unit * float64(s.Rats))
	return rewardScales{
		perMetre: float32(unit / s.Field.Side), ofSide: float32(unit * sideCost), ofFreedom: float32(unit * freedomCost),
		tick: -timeCost / s.Field.Side, team: team, own: team * float64(s.Pipers),
	}
}

// ledger says who has earned what.
type ledger struct {
	// cost is each rat's cost at the last CollectRewards.
	cost []int32
	// gain is the fall in cost that settle has credited to each piper.
	gain []int32
}

func newLedger(s Settings) ledger {
	return ledger{cost: make([]int32, padded(s.Rats)), gain: make([]int32, s.Pipers)}
}

func (e *env) CollectRewards(_ int, into *envs.Rewards) {
	ticks, k := e.tick-e.collectedTick, &e.rewardScales
	e.collectedTick = e.tick
	e.settle()
	var total int32
	for _, gain := range e.ledger.gain {
		total += gain
	}
	shared := float64(float64(ticks)*k.tick) + float64(float64(total)*k.team)
	for id := range into.Reward {
		into.Reward[id] = float32(shared + float64(float64(e.ledger.gain[id])*k.own))
	}
	for id := range into.Refusal {
		into.Refusal[id] = e.pipers[id].Refusal
	}
}

// settle credits the fall in each rat's cost to its leader, or else to the nearest piper.
func (e *env) settle() {
	l := &e.ledger
	clear(l.gain)
	for rat := range e.Rats {
		id, cost := e.rats.leader[rat], e.cost(rat)
		if id == Nobody {
			nearest := uint32(math.MaxUint32)
			x, y := e.fromGate(e.rats.at(rat))
			if e.rats.removed(rat) {
				x, y = 0, 0
			}
			for id, p := range e.pipers {
				piperX, piperY := e.fromGate(p.At)
				nearest = min(nearest, math.Float32bits(arith.Square(x-piperX, y-piperY))&^(IDLimit-1)|uint32(id))
			}
			id = int32(nearest % IDLimit)
		}
		l.gain[id] += l.cost[rat] - cost
		l.cost[rat] = cost
	}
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
