package chemotaxis

import (
	"slices"

	"hamelin/envs"
)

// What a turn costs each role. With shaping, a move's progress earns as much.
const (
	controllerRate = 0.03
	agentRate      = 0.2
)

// ledger hands out slots and keeps what has not been collected.
type ledger struct {
	seats []seat
	// departures is false if no seat has Left.
	departures bool
	// The controller was last paid after paidTurn turns, with paidWay to go.
	paidTurn, paidWay int
}

// seat is a slot. Left and Reward speak of the last agent delivered from it.
type seat struct {
	Reward      float32
	Taken, Left bool
}

// seat takes the lowest free slot.
func (l *ledger) seat() int32 {
	slot := slices.IndexFunc(l.seats, func(s seat) bool { return !s.Taken })
	if slot < 0 {
		slot, l.seats = len(l.seats), append(l.seats, seat{})
	}
	l.seats[slot].Taken = true
	return int32(slot)
}

func (l *ledger) vacate(slot int32, reward float32) {
	l.seats[slot], l.departures = seat{Reward: reward, Left: true}, true
}

func (e *env) CollectRewards(role int, into *envs.Rewards) {
	l, payday := &e.ledger, e.Due(role) || into.Last
	if role == controllerRole {
		if payday {
			way := e.wayToGo()
			into.Add(0, e.reward(controllerRate, l.paidWay-way, e.played-l.paidTurn))
			l.paidTurn, l.paidWay = e.played, way
		}
		return
	}
	if payday {
		for i := range e.agents {
			into.Add(e.slots[i], e.settle(&e.agents[i]))
		}
	}
	if l.departures {
		for slot, s := range l.seats {
			if s.Left {
				into.Add(int32(slot), s.Reward)
				into.MarkDone(int32(slot))
				l.seats[slot] = seat{Taken: s.Taken}
			}
		}
		l.departures = false
	}
}

// settle returns what an agent has earned since it was last paid.
func (e *env) settle(a *agent) float32 {
	distance := e.board.distance[a.Cell]
	reward := e.reward(agentRate, int(a.PaidAt-distance), int(a.Unpaid))
	a.PaidAt, a.Unpaid = distance, 0
	return reward
}

func (e *env) reward(rate float32, progress, turns int) float32 {
	return float32(rate * (float32(e.shaping*float32(progress)) - float32(turns)))
}

// needed is the number of agents still to be delivered.
func (e *env) needed() int { return max(e.Goal-e.delivered, 0) }

// wayToGo sums the distances of the oldest agents that would meet the goal.
// Those yet to spawn count from the start.
func (e *env) wayToGo() int {
	alive := min(e.needed(), len(e.agents))
	way := (e.needed() - alive) * e.board.Distance(e.board.start)
	for i := range alive {
		way += e.board.Distance(e.agents[i].Cell)
	}
	return way
}
