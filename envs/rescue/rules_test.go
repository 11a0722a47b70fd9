package rescue

import (
	"math"
	"strings"
	"testing"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/rescuetest"
)

func TestCarsSpendTheirBudgetAndHaltAtJunctions(t *testing.T) {
	g := onStreet(t, nil, "FireBrigade=110", "FireBrigade=300").ready()
	g.play(map[int]parts{0: do(act.Move, 329), 1: do(act.Move, 329)})
	g.expectAt(0, 226, 13_333)
	g.expectAt(1, 213, driveBudget-2*freeHaltCost-260_000)
	g.command(0, do(act.Move, 329), act.Accepted)
	g.expectAt(0, 329, 0)
	g.command(0, do(act.Move, 225), act.Accepted)
	g.expectAt(0, 225, 10_000)
}

func TestWaypointsChooseTheRoute(t *testing.T) {
	g := onStreet(t, nil, "FireBrigade=100").ready()
	g.block(205)
	g.command(0, parts{"command": float64(act.Move), "target": 109, "via_1": 150}, act.Accepted)
	g.expectAt(0, 109, 0)
	g.command(0, parts{"command": float64(act.Move), "target": 100, "via_1": 999}, act.WrongTarget)
}

func TestNoRoutePassesThroughABuilding(t *testing.T) {
	g := onStreet(t, nil, "FireBrigade=124").ready()
	g.block(226)
	g.command(0, parts{"command": float64(act.Move), "target": 128, "via_1": 325}, act.WrongTarget)
	g.expectAt(0, 124, 0)
}

func TestRoutesAvoidOnlyKnownBlockades(t *testing.T) {
	g := onStreet(t, nil, "FireBrigade=100", "FireBrigade=109").ready()
	g.block(205)
	g.block(212)
	g.command(0, do(act.Move, 109), act.Blocked)
	g.expectAt(0, 205, 9_999)
	g.play(map[int]parts{0: {"command": float64(act.Move), "target": 109, "channel_1": float64(act.Tell), "kind_1": 8, "id_1": 205}})
	g.expectAt(0, 109, 0)
	g.command(1, do(act.Move, 102), act.Accepted)
	g.expectAt(1, 102, 0)
	for range 2 {
		g.command(0, do(act.Move, 120), act.Blocked)
		g.expectAt(0, 212, 9_999)
	}
}

func TestPlatoonsShareADriveOnlyIfTheyShareTheirBeliefs(t *testing.T) {
	g := onStreet(t, nil, "FireBrigade=100", "FireBrigade=100", "PoliceForce=100", "PoliceForce=100", "PoliceForce=120").ready()
	g.block(205)
	g.play(map[int]parts{4: {"channel_1": float64(act.Tell), "kind_1": 8, "id_1": 205}})
	move := do(act.Move, 109)
	g.play(map[int]parts{0: move, 1: move, 2: move, 3: move})
	for i := range 2 {
		g.expectAt(i, 205, 9_999)
		g.expectAt(2+i, 109, 0)
		if g.agents[i].refusal != act.Blocked || g.agents[2+i].refusal != act.Accepted {
			t.Errorf("pair %d is answered %d and %d", i, g.agents[i].refusal, g.agents[2+i].refusal)
		}
	}
}

func TestPoliceWorkAddsUp(t *testing.T) {
	g := onStreet(t, nil, "PoliceForce=110", "PoliceForce=111", "PoliceForce=115").ready()
	g.block(210)
	g.command(2, do(act.Clear, 210), act.NotAtRoad)
	g.command(2, do(act.Clear, 215), act.NotBlocked)
	g.play(map[int]parts{0: do(act.Clear, 210), 1: do(act.Clear, 210)})
	if road := g.view(0, "roads")[1]; road[0] != 210 || road[1] != 2000 || road[2] != 2 {
		t.Errorf("after two clears the road is %v", road)
	}
	// The move is judged by the blockade as it was at the start of the cycle.
	g.play(map[int]parts{0: do(act.Clear, 210), 2: do(act.Move, 109)})
	g.expectAt(2, 210, 10_001)
	g.command(2, do(act.Move, 109), act.Accepted)
}

func TestFromRubbleToRefuge(t *testing.T) {
	g := onStreet(t, nil, "Refuge=300", "AmbulanceTeam=305", "AmbulanceTeam=305", "AmbulanceTeam=105", "Civilian=305")
	victim, id := &g.humans[3], g.humanID(3)
	g.bury(3, 3, 15)
	g.command(0, do(act.Rescue, id), act.TooEarly)
	g.wait(2).command(2, do(act.Rescue, id), act.NotAtHuman)
	g.command(0, do(act.Load, id), act.StillBuried)
	g.command(0, do(act.Unload, 0), act.NotCarrying)
	for _, want := range []int32{1, 0} {
		g.play(map[int]parts{0: do(act.Rescue, id), 1: do(act.Rescue, id)})
		if victim.Buriedness != want {
			t.Errorf("buriedness is %d; want %d", victim.Buriedness, want)
		}
	}
	g.command(0, do(act.Rescue, id), act.NotBuried)
	g.play(map[int]parts{0: do(act.Load, id), 1: do(act.Load, id)})
	if victim.Carrier != 0 || g.agents[1].refusal != act.CannotBeLoaded {
		t.Errorf("the contested load went to %d", victim.Carrier)
	}
	g.command(1, do(act.Load, g.humanID(0)), act.CannotBeLoaded)
	g.command(0, do(act.Load, g.humanID(1)), act.AlreadyCarrying)
	g.command(0, do(act.Move, 300), act.Accepted)
	g.expectAt(3, 300, 0)
	hp := victim.HP
	g.command(0, do(act.Unload, 0), act.Accepted)
	if victim.HP >= hp {
		t.Error("damage stopped inside the ambulance")
	}
	hp = victim.HP
	g.wait(5)
	if victim.HP != hp || victim.Damage != 0 {
		t.Errorf("in the refuge the victim is %+v", victim.Person)
	}
}

func TestWhoMayDoWhat(t *testing.T) {
	g := onStreet(t, nil, "FireBrigade=105", "PoliceForce=306", "AmbulanceTeam=205, 100").ready()
	g.command(0, do(act.Clear, 205), act.WrongKind)
	g.command(0, do(act.Extinguish, 205), act.WrongTarget)
	g.command(0, do(act.Move, 77), act.WrongTarget)
	g.command(0, do(act.Extinguish, 307), act.OutOfRange)
	g.bury(1, 5, 0)
	g.command(1, do(act.Move, 100), act.IsBuried)
	g.command(2, do(act.Load, g.humanID(0)), act.Accepted) // a road and its ends are one place
	g.command(0, do(act.Extinguish, 305), act.IsCarried)
}

func TestCiviliansWalkToRefugeUnlessHurtOrStopped(t *testing.T) {
	g := onStreet(t, envs.Params{"brigades": 0}, "Refuge=315", "Civilian=310", "Civilian=320", "Civilian=314")
	g.block(217)
	g.bury(2, 0, 2)
	g.ready().expectAt(0, 310, 0)
	g.wait(1).expectAt(0, 212, 10_000)
	g.wait(1).expectAt(0, 315, 0)
	g.wait(3).expectAt(1, 217, 10_001)
	g.expectAt(2, 314, 0)
}

func TestCiviliansLeaveByTheDoorNearestToARefuge(t *testing.T) {
	onStreet(t, envs.Params{"brigades": 0}, "Refuge=329", "Civilian=325").ready().wait(1).expectAt(0, 329, 0)
	onStreet(t, envs.Params{"brigades": 0}, "Refuge=323", "Civilian=325").ready().wait(1).expectAt(0, 323, 0)
}

func TestRefillsGoByWhoWasCarriedAtTheStartOfTheCycle(t *testing.T) {
	g := onStreet(t, nil, "Refuge=300", "FireBrigade=300", "AmbulanceTeam=300").ready()
	g.humans[0].Water = 0
	for _, action := range []parts{do(act.Load, g.humanID(0)), nil, do(act.Unload, 0)} {
		g.command(1, action, act.Accepted)
		if g.humans[0].Water != 1000 {
			t.Errorf("after %v the tank holds %d; want 1000", action, g.humans[0].Water)
		}
	}
}

func TestTanks(t *testing.T) {
	scenario := []string{"Refuge=300", "FireBrigade=101"}
	g := onStreet(t, nil, scenario...).ready()
	for range 15 {
		g.command(0, do(act.Extinguish, 301), act.Accepted)
	}
	g.command(0, do(act.Extinguish, 301), act.TankEmpty)
	g.wait(2).command(0, do(act.Move, 300), act.Accepted)
	for _, want := range []int32{0, 1000, 2000} {
		if g.humans[0].Water != want {
			t.Errorf("the tank holds %d; want %d", g.humans[0].Water, want)
		}
		g.wait(1)
	}
	g.command(0, do(act.Extinguish, 301), act.Accepted)
	if g.humans[0].Water != 2000 || g.wait(20).humans[0].Water != 15_000 {
		t.Error("only a rest refills, and only to the brim")
	}
	endless, small := onStreet(t, envs.Params{"tank": "inf"}, scenario...).ready(), onStreet(t, envs.Params{"tank": 1.5}, scenario...).ready()
	for range 40 {
		endless.command(0, do(act.Extinguish, 301), act.Accepted)
	}
	for _, want := range []act.Refusal{act.Accepted, act.Accepted, act.TankEmpty} {
		small.command(0, do(act.Extinguish, 301), want)
	}
}

func TestFiresShowWithinKTimesTheirAge(t *testing.T) {
	for _, test := range []struct {
		sight     any
		node      string
		firstSeen int16
	}{{10, "100", 1}, {10, "101", 6}, {10, "305", 11}, {10, "105", 12}, {20, "310", 11}, {"inf", "129", 6}} {
		g := onStreet(t, envs.Params{"fire_sight": test.sight}, "FirePoint=300", "PoliceForce="+test.node)
		for g.view(0, "fieryness")[0][0] < 0 && g.agents[0].Fieryness(0) == fire.Intact {
			g.wait(1)
		}
		if a := &g.agents[0]; a.Cycle != test.firstSeen || g.view(0, "fieryness")[0][0] != float64(a.Fieryness(0)) {
			t.Errorf("%+v: first seen in cycle %d", test, a.Cycle)
		}
	}
}

func TestSightIsTenMetres(t *testing.T) {
	g := onStreet(t, envs.Params{"rounding": true}, "PoliceForce=110", "Civilian=310", "Civilian=210, 10000", "Civilian=210, 10001")
	g.bury(1, 9, 26)
	humans, buildings, roads := g.wait(1).view(0, "humans"), g.view(0, "buildings"), g.view(0, "roads")
	if len(humans) != 3 || len(buildings) != 1 || len(roads) != 2 {
		t.Fatalf("in sight: %v, %v and %v", humans, buildings, roads)
	}
	for _, h := range humans {
		if h[0] == float64(g.humanID(1)) && (h[6] != 10_000 || h[7] != 30 || h[8] != 9) {
			t.Errorf("rounded, the victim is %v", h)
		}
	}
}

func TestScoreRewardAndDeath(t *testing.T) {
	g := onStreet(t, envs.Params{"shaping": 0, "strict_end": true}, "FireBrigade=105", "FireBrigade=320", "Civilian=310", "Civilian=311")
	g.bury(1, 5, 10_000)
	g.bury(2, 5, 0)
	collect := func() *envs.Rewards {
		earned := &envs.Rewards{Reward: make([]float32, 2), Done: make([]bool, 2), Refusal: make([]uint8, 2)}
		g.CollectRewards(FireRole, earned)
		return earned
	}
	g.ready().command(0, do(act.Extinguish, 305), act.Accepted)
	want := 3.75 * math.Sqrt(89.0/90)
	if earned := collect(); math.Abs(g.score()-want) > 1e-12 || earned.Reward[0] != float32(want-5) || earned.Done[0] || !earned.Done[1] {
		t.Errorf("the score is %v and the rewards %+v; want %v", g.score(), earned, want)
	}
	g.command(0, do(act.Clear, 205), act.WrongKind)
	if earned := collect(); earned.Done[1] || earned.Refusal[0] != uint8(act.WrongKind) || len(g.Agents(FireRole)) != 1 {
		t.Errorf("a cycle later the rewards are %+v", earned)
	}
	if end := g.wait(belief.UsualCycles - 5).Outcome(); !end.Terminated || end.Truncated || end.Progress != 2 {
		t.Errorf("with the buried counted as dead the end is %+v", end)
	}
}

func TestIdleScoresMatchTheReference(t *testing.T) {
	for name, want := range map[string]float64{"Kobe": 36, "VC": 25, "Foligno": 21} {
		const games = 8
		mean := 0.0
		for seed := range uint64(games) {
			e := start(t, envs.Params{"map": rescuetest.Source(t, name)}, seed)
			for !e.Tick() {
			}
			mean += e.score() / games
		}
		if math.Abs(mean-want) > 2 {
			t.Errorf("%s: idle scores %.1f; want about %v", name, mean, want)
		}
	}
}

func TestEachRoadIsBlockedByItself(t *testing.T) {
	var pairs, full, half, bothFull float64
	for seed := range uint64(50) {
		e := start(t, nil, seed)
		for i, road := range e.City.Roads {
			next := road.Onward[city.Head]
			if next == city.None {
				continue
			}
			pairs++
			switch e.blocks[i] {
			case road.Width / 2:
				half++
			case road.Width:
				full++
				if e.blocks[next] == e.City.Roads[next].Width {
					bothFull++
				}
			}
		}
	}
	if math.Abs(full/pairs-0.25) > 0.01 || math.Abs(half/pairs-0.05) > 0.01 || math.Abs(bothFull/full-0.25) > 0.03 {
		t.Errorf("%.3f are fully blocked, %.3f by half, and %.3f of the roads after a full one", full/pairs, half/pairs, bothFull/full)
	}
}

func TestScenarios(t *testing.T) {
	folder := rescuetest.Street("FirePoint=303", "Refuge=300", "PoliceForce=110", "Civilian=320")
	own := start(t, envs.Params{"map": folder, "fires": 4, "brigades": 2, "centres": true}, 1)
	if len(own.fire.Alight()) != 4 || own.first != [...]int{0, 2, 3, 3, 6} || own.ID(own.humans[2].Spot.Place) != 110 || own.closedRoads != 0 {
		t.Errorf("what is not given must stay the folder's: %v, %+v", own.first, own.humans)
	}
	places := map[city.Ref]bool{}
	for seed := range uint64(20) {
		places[start(t, envs.Params{"map": folder, "scenario": "drawn"}, seed).humans[0].Spot.Place] = true
	}
	closed := 0.0
	for seed := range uint64(50) {
		e := start(t, nil, seed)
		closed += float64(e.closedRoads) / float64(len(e.blocks)) / 50
	}
	if len(places) < 10 || closed < 0.26 || closed > 0.31 {
		t.Errorf("%d different starts, and %.3f of the roads closed", len(places), closed)
	}
	for want, params := range map[string]envs.Params{
		"only 29 buildings": {"map": folder, "fires": 30}, "no humans": {"map": folder, "police": 0, "civilians": 0},
		"map street: gisini.txt places no platoons": {"map": rescuetest.Street()},
		"map street: gisini.txt: line 1":            {"map": rescuetest.Street("Refuge=1")},
	} {
		if _, err := Game.Configure(params); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
	if again := start(t, envs.Params{"map": rescuetest.Street("FirePoint=303", "Refuge=300", "PoliceForce=110", "Civilian=320")}, 1); again.terrain != own.terrain {
		t.Error("the same map was loaded twice")
	}
}

func TestBrigadesRefillAtHydrants(t *testing.T) {
	g := onStreet(t, nil, "FireBrigade=105", "FireBrigade=106", "FireBrigade=305").ready()
	g.Hydrants, g.HydrantRefill = []int16{g.Find(105).Index}, 400
	for i := range g.humans {
		g.humans[i].Water = 0
	}
	g.wait(2).command(0, do(act.Extinguish, 305), act.Accepted)
	g.wait(3)
	if g.humans[0].Water != 1200 || g.humans[1].Water != 0 || g.humans[2].Water != 0 {
		t.Errorf("the tanks hold %d, %d and %d; want 1200 at the hydrant alone", g.humans[0].Water, g.humans[1].Water, g.humans[2].Water)
	}
}
