package rescue

import (
	"testing"

	"hamelin/envs"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
	"hamelin/envs/rescue/rescuetest"
)

// watchGreedy plays a game, and shows every agent after every cycle.
func watchGreedy(t *testing.T, params envs.Params, seed uint64, watch func(*rescue.Agent)) {
	m := newMatch(t, "greedy", params)
	m.Reset(seed)
	for !m.Tick() {
		for role := range m.Setup.Spec.Roles {
			team := m.Env.Knowledge(role).(*rescue.Team)
			for row := range team.Len() {
				watch(team.Agent(row))
			}
		}
	}
}

func TestGreedySpeaksOnlyTheCommonLanguage(t *testing.T) {
	sentences := 0
	watchGreedy(t, envs.Params{"map": "town"}, 1, func(a *rescue.Agent) {
		for _, h := range a.Heard {
			sentences++
			if h.Kind >= radio.FirstReserved {
				t.Fatalf("greedy sent kind %d", h.Kind)
			}
		}
	})
	if sentences < 500 {
		t.Errorf("only %d sentences were heard", sentences)
	}
}

func TestGreedyWaitsLongAtNoBlockadeOrJam(t *testing.T) {
	for seed := range uint64(6) {
		type wait struct {
			spot   city.Spot
			cycles int
		}
		waits := map[belief.AgentID]wait{}
		watchGreedy(t, envs.Params{"map": "town", "map_seed": int(seed), "centres": seed%2 == 0, "brigades": 10}, seed, func(a *rescue.Agent) {
			now := wait{spot: a.Self.Spot}
			if last := waits[a.Self.AgentID]; last.spot == now.spot && (a.Refusal() == act.Blocked || a.Refusal() == act.Jammed) {
				now.cycles = last.cycles + 1
			}
			waits[a.Self.AgentID] = now
			if now.cycles == 50 {
				t.Errorf("seed %d: %+v has waited 50 cycles: %s", seed, a.Self.AgentID, act.RefusalTexts[a.Refusal()])
			}
		})
	}
}

func TestGreedysPoliceFreeAPlatoonThatCannotCallThem(t *testing.T) {
	street := rescuetest.Street("Refuge=300", "PoliceForce=100", "AmbulanceTeam=129")
	for seed := range uint64(4) {
		freed := false
		watchGreedy(t, envs.Params{"map": street, "blockades": 0.2}, seed, func(a *rescue.Agent) {
			freed = freed || a.Self.Kind == city.AmbulanceTeam && a.InRefuge()
		})
		if !freed {
			t.Errorf("seed %d: the ambulance never reaches the refuge", seed)
		}
	}
}

func TestGreedyIsNeverWorseThanIdle(t *testing.T) {
	noRefuge := rescuetest.Street("FirePoint=305", "FirePoint=320", "FireBrigade=100", "PoliceForce=110", "AmbulanceTeam=115", "Civilian=307", "Civilian=322")
	for _, params := range []envs.Params{
		{"map": noRefuge, "tank": 1}, {"map": noRefuge, "tank": 0},
		{"map": "town", "civilians": 0, "brigades": 0}, {"map": "town", "fires": 60}, {"map": "town", "fires": 60, "tank": 0},
		{"map": "town", "police": 0, "blockades": 1}, {"map": "town", "ambulances": 0, "brigades": 0, "fires": 20},
		{"map": "town", "fire_sight": 0, "fires": 30, "messages": false},
	} {
		if idle, greedy := meanScore(t, "idle", params, 6), meanScore(t, "greedy", params, 6); greedy < idle {
			t.Errorf("%v: idle scores %.3f and greedy %.3f", params.Printable(), idle, greedy)
		}
	}
}
