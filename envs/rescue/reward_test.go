package rescue

import (
	"math"
	"testing"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
)

// returns plays a game to its end, and adds up each agent's rewards.
func returns(e *env, cycle func()) (total []float64, deaths []int) {
	total, deaths = make([]float64, len(e.agents)), make([]int, len(e.agents))
	for !e.Outcome().Terminated {
		cycle()
		for role := range roles {
			slots := len(e.team(role))
			paid := envs.Rewards{Reward: make([]float32, slots), Done: make([]bool, slots)}
			e.CollectRewards(role, &paid)
			for slot, reward := range paid.Reward {
				total[e.first[role]+slot] += float64(reward)
				if paid.Done[slot] {
					deaths[e.first[role]+slot]++
				}
			}
		}
	}
	return total, deaths
}

// Since a return depends on the final score alone, undoing and redoing work earns nothing.
func TestEveryAgentsReturnIsTheFinalScoreLessAConstant(t *testing.T) {
	died := 0
	for seed := range uint64(6) {
		shaping := float64(seed % 2)
		e := playCompact(start(t, envs.Params{"map": "town", "fires": 30, "shaping": shaping}, seed))
		constant := e.shapedScore()
		if shaping == 0 && constant != e.score() {
			t.Fatalf("without shaping the constant is %v, not the first score", constant)
		}
		total, deaths := returns(e.env, func() { e.wander(1) })
		for agent, got := range total {
			if want := e.score() - constant; math.Abs(got-want) > 1e-3 || (deaths[agent] == 1) == e.alive(agent) {
				t.Errorf("seed %d: %+v returns %v and is reported dead %d times; want %v", seed, e.ids[agent], got, deaths[agent], want)
			}
			died += deaths[agent]
		}
	}
	if died < 3 {
		t.Errorf("only %d platoons died", died)
	}
}

func TestNoPlatoonGainsByWalkingIntoAFire(t *testing.T) {
	for role := range CentreRole {
		for seed := range uint64(4) {
			// Seed 3 has credit too.
			params := envs.Params{"map": "town", "blockades": 0, "shaping": float64(seed % 2), "credit": seed / 3}
			idle := harness{start(t, params, seed), t}
			rested, _ := returns(idle.env, func() { idle.play(nil) })

			g := harness{start(t, params, seed), t}
			platoon := g.first[role]
			burnt, deaths := returns(g.env, func() {
				var action parts
				if fires := g.fire.Alight(); len(fires) > 0 {
					action = do(act.Move, g.ID(city.BuildingRef(fires[0])))
				}
				g.play(map[int]parts{platoon: action})
			})
			if deaths[platoon] != 1 || burnt[platoon] >= rested[platoon] {
				t.Errorf("%s, seed %d: dying %d times returns %v, and resting %v", roleNames[role], seed, deaths[platoon], burnt[platoon], rested[platoon])
			}
		}
	}
}

func (e *env) score() float64 { return e.scoreOf(e.census()) }
