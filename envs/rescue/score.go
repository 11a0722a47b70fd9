package rescue

import (
	"math"

	"hamelin/envs"
	"hamelin/envs/rescue/injury"
)

// census counts the humans.
type census struct {
	alive, hp int
	// hurt counts the living who are buried or have damage, and buriedness is theirs.
	hurt, hurtHP, buriedness int
}

func (e *env) census() (c census) {
	for i := range e.humans {
		if h := &e.humans[i]; h.HP > 0 {
			c.alive, c.hp = c.alive+1, c.hp+int(h.HP)
			if h.Buriedness+h.Damage > 0 {
				c.hurt, c.hurtHP, c.buriedness = c.hurt+1, c.hurtHP+int(h.HP), c.buriedness+int(h.Buriedness)
			}
		}
	}
	if e.strictEnd && e.cycle == e.Cycles {
		c.alive, c.hp = c.alive-c.hurt, c.hp-c.hurtHP
	}
	return c
}

// standing is B/Bint, the share of the floor area that counts.
func (e *env) standing() float64 { return float64(e.fire.Standing) / float64(3*e.City.TotalArea) }

// scoreOf is V = (P + S/Sint) * sqrt(B/Bint).
func (e *env) scoreOf(c census) float64 {
	return float64((float64(c.alive) + float64(c.hp)/float64(injury.FullHP*len(e.humans))) * math.Sqrt(e.standing()))
}

// What the potential charges, in thousandths of a life, for work that is left.
const (
	perHurt       = 300
	perBuriedness = 8
	perClosedRoad = 20
	perFire       = 200
)

// shapedScore is the score plus the potential. Its changes are the reward. The
// potential fades to nothing by the last cycle, so it cannot change what is best.
func (e *env) shapedScore() float64 {
	c := e.census()
	if e.shaping == 0 {
		return e.scoreOf(c)
	}
	left := perHurt*c.hurt + perBuriedness*c.buriedness + perClosedRoad*e.closedRoads + perFire*len(e.fire.Alight())
	return e.scoreOf(c) - e.shaping*float64(left*int(e.Cycles-e.cycle))/(1000*float64(e.Cycles))
}

// CollectRewards pays the dead as well. The team's reward is mostly negative, so an
// agent that stopped collecting it would gain by dying.
func (e *env) CollectRewards(role int, into *envs.Rewards) {
	reward := float32(e.shaped - e.paid[role])
	e.paid[role] = e.shaped
	if e.credit != nil {
		e.collectCredit(role, into)
	}
	for slot := range e.team(role) {
		into.Add(int32(slot), reward)
		a := &e.team(role)[slot]
		if a.deathReported {
			continue
		}
		if slot < len(into.Refusal) {
			into.Refusal[slot] = uint8(a.refusal)
		}
		if !e.alive(e.first[role] + slot) {
			a.deathReported = true
			into.MarkDone(int32(slot))
		}
	}
}

func (e *env) Outcome() envs.Outcome {
	c := e.census()
	return envs.Outcome{
		Terminated: e.cycle == e.Cycles, Truncated: e.cycle >= e.limit && e.cycle < e.Cycles,
		Score: e.scoreOf(c), Progress: float64(c.alive), Bound: e.bound, Clock: int(e.cycle),
	}
}
