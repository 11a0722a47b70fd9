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

// ledger hands out slots, and keeps the rewards that have not been collected.
type ledger struct {
	slots []slotState
	// departures is false if no slot is Done.
	departures bool
	// The controller was last paid after paidTurn turns, with paidWay to go.
	paidTurn, paidWay int
}

// slotState is a slot. Done and Reward are those of the last agent delivered from it.
type slotState struct {
	Reward      float32
	Taken, Done bool
}

// takeSlot takes the lowest free slot.
func (l *ledger) takeSlot() int32 {
	slot := slices.IndexFunc(l.slots, func(s slotState) bool { return !s.Taken })
	if slot < 0 {
		slot, l.slots = len(l.slots), append(l.slots, slotState{})
	}
	l.slots[slot].Taken = true
	return int32(slot)
}

func (l *ledger) vacate(slot int32, reward float32) {
	l.slots[slot], l.departures = slotState{Reward: reward, Done: true}, true
}

func (e *env) CollectRewards(role int, into *envs.Rewards) {
	l, due := &e.ledger, e.Due(role) || into.Last
	if role == ControllerRole {
		if due {
			way, turns := e.workLeft(), e.played-l.paidTurn
			if e.lateness {
				turns *= e.walking()
			}
			into.Add(0, e.reward(controllerRate, l.paidWay-way, turns)-e.unpaidCharge())
			l.paidTurn, l.paidWay = e.played, way
		}
		return
	}
	if due {
		for i := range e.agents {
			into.Add(e.slots[i], e.settle(&e.agents[i]))
		}
	}
	if l.departures {
		for slot, s := range l.slots {
			if s.Done {
				into.Add(int32(slot), s.Reward)
				into.MarkDone(int32(slot))
				l.slots[slot] = slotState{Taken: s.Taken}
			}
		}
		l.departures = false
	}
}

// unpaidCharge is for the latest drop alone, since the controller is paid on every turn.
func (e *env) unpaidCharge() float32 {
	if e.charge == 0 || e.droppedOn <= e.ledger.paidTurn || e.droppedOn > e.played {
		return 0
	}
	return float32(controllerRate * e.charge * float32(e.dropped.Cost()))
}

// settle returns what an agent has earned since its last reward, and starts anew.
func (e *env) settle(a *agent) float32 {
	distance := e.board.distance[a.Cell]
	reward := e.reward(agentRate, int(a.PaidDistance-distance), int(a.UnpaidTurns))
	a.PaidDistance, a.UnpaidTurns = distance, 0
	return reward
}

func (e *env) reward(rate float32, progress, turns int) float32 {
	return float32(rate * (float32(e.shaping*float32(progress)) - float32(turns)))
}

// needed is the number of agents still to be delivered.
func (e *env) needed() int { return max(e.Goal-e.delivered, 0) }

// walking counts the needed agents that are on the board.
func (e *env) walking() int { return min(e.needed(), len(e.agents)) }

// workLeft is what the controller is paid to reduce. With lateness, a turn is charged to the agents that
// are walking at its end. Taking those off here makes up for one that has just been born or delivered.
func (e *env) workLeft() int {
	if !e.lateness {
		return e.wayToGo()
	}
	return e.wayToGo() - e.walking()
}

// wayToGo sums the distances of the oldest agents that would meet the goal.
// Those yet to spawn count from the start.
func (e *env) wayToGo() int {
	alive := e.walking()
	way := (e.needed() - alive) * e.board.Distance(e.board.start)
	for i := range alive {
		way += e.board.Distance(e.agents[i].Cell)
	}
	return way
}
