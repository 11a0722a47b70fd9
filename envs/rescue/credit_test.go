package rescue

import (
	"errors"
	"math"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
)

// earned returns what each agent is due for a cycle, in two parts: its change in readiness, and the rest.
func (e *env) earned(cycle func()) (work, readiness []float32) {
	clear(e.credit.unpaid)
	readiness = make([]float32, len(e.agents))
	copy(readiness, e.credit.readiness)
	cycle()
	work = slices.Clone(e.credit.unpaid)
	for i, now := range e.credit.readiness {
		readiness[i] = now - readiness[i]
		work[i] -= readiness[i]
	}
	return work, readiness
}

// earns has an agent act, and checks the credit that it gets beside its readiness.
func (g harness) earns(agent int, action parts, want float32) {
	g.t.Helper()
	work, _ := g.earned(func() { g.command(agent, action, act.Accepted) })
	if math.Abs(float64(work[agent]-want)) > 1e-5 {
		g.t.Errorf("%v earns %v; want %v", action, work[agent], want)
	}
}

func TestEachStageOfARescueIsPaidOnce(t *testing.T) {
	g := onStreet(t, envs.Params{"credit": 1}, "Refuge=300", "AmbulanceTeam=105", "Civilian=305")
	g.bury(1, 1, 15)
	g.resetCredit()
	load, unload := do(act.Load, g.humanID(1)), do(act.Unload, 0)
	g.ready().earns(0, do(act.Move, 305), perVisit+perFound)
	g.earns(0, do(act.Move, 105), 0)
	g.earns(0, do(act.Move, 305), 0)
	g.earns(0, do(act.Rescue, g.humanID(1)), perDig*20.0/21)
	g.earns(0, load, perLoad)
	g.earns(0, unload, 0)
	g.earns(0, load, 0)
	g.earns(0, do(act.Move, 300), perVisit)
	g.earns(0, unload, perDelivery)
	g.earns(0, load, 0)
	g.bury(1, 0, 15) // as if it had been left in a fire
	g.earns(0, unload, 0)
}

func TestDiggingEarnsNothingTooLateOrWithAPassenger(t *testing.T) {
	g := onStreet(t, envs.Params{"credit": 1}, "AmbulanceTeam=305", "Civilian=305", "Civilian=305").ready()
	dig := do(act.Rescue, g.humanID(1))
	g.bury(1, 60, 15)
	g.earns(0, dig, perDig/4.0)
	g.bury(1, 60, 500)
	g.earns(0, dig, 0)
	g.bury(1, 60, 15)
	g.bury(2, 0, 15)
	g.command(0, do(act.Load, g.humanID(2)), act.Accepted)
	g.earns(0, dig, 0)
}

func TestOnlyWaterThatWasPouredOnAFireEarnsARefill(t *testing.T) {
	g := onStreet(t, envs.Params{"credit": 1}, "Refuge=304", "FireBrigade=304").ready()
	g.earns(0, do(act.Extinguish, 303), 0)
	g.earns(0, nil, 0)
	g.fire.Reset([]int16{g.Find(305).Index})
	g.earns(0, do(act.Extinguish, 305), perHose)
	g.earns(0, nil, perRefill)
	g.earns(0, do(act.Extinguish, 303), -perWaste)
	g.earns(0, nil, 0)
}

func TestReadinessLeadsToWorkAndAddsUpToNothingOverALoop(t *testing.T) {
	g := onStreet(t, envs.Params{"credit": 1}, "Refuge=300", "FireBrigade=110", "AmbulanceTeam=110", "Civilian=310")
	g.bury(2, 0, 15)
	g.ready().command(1, do(act.Move, 310), act.Accepted)
	g.fire.Reset([]int16{g.Find(320).Index})
	g.command(1, do(act.Load, g.humanID(2)), act.Accepted)
	_, there := g.earned(func() { g.play(map[int]parts{0: do(act.Move, 119), 1: do(act.Move, 102)}) })
	_, back := g.earned(func() { g.play(map[int]parts{0: do(act.Move, 110), 1: do(act.Move, 310)}) })
	for platoon := range 2 {
		if there[platoon] < 1 || back[platoon] != -there[platoon] {
			t.Errorf("%+v gains %v on the way to its work, and %v on the way back", g.ids[platoon], there[platoon], back[platoon])
		}
	}
}

func tell(building float64) parts {
	return parts{"channel_1": float64(act.Tell), "kind_1": 50, "id_1": building}
}

func TestMovingAVictimMakesNoNews(t *testing.T) {
	g := onStreet(t, envs.Params{"credit": 1}, "AmbulanceTeam=305", "AmbulanceCenter=300", "Civilian=305")
	g.bury(1, 0, 15)
	g.resetCredit()
	g.ready().earns(0, tell(305), jobs[city.AmbulanceTeam].perNews-perMention)
	g.earns(0, do(act.Load, g.humanID(1)), perLoad)
	g.earns(0, do(act.Move, 310), perVisit)
	g.earns(0, do(act.Unload, 0), 0)
	g.earns(0, tell(310), -perRumour)
}

func TestNewsIsPaidOnceForEachAudienceAndRumoursAreCharged(t *testing.T) {
	const police, ambulance, policeOffice, ambulanceCentre = 0, 1, 2, 3
	g := onStreet(t, envs.Params{"credit": 1},
		"PoliceForce=310", "AmbulanceTeam=125", "PoliceOffice=303", "AmbulanceCenter=300", "Civilian=310", "Civilian=315")
	g.bury(2, 60, 15)
	g.bury(3, 60, 15)
	g.resetCredit()
	perNews := jobs[city.AmbulanceTeam].perNews
	g.ready().earns(police, tell(315), -perRumour) // true, but a guess
	g.earns(policeOffice, tell(310), -perRumour)
	g.earns(police, tell(310), perNews-perMention)
	g.earns(police, tell(310), -perMention)
	g.earns(policeOffice, tell(310), perNews-perMention)
	g.earns(ambulanceCentre, tell(310), perNews-perMention)
	g.earns(ambulanceCentre, tell(310), -perMention)
	g.earns(ambulance, sends(act.Tell, 50), 0) // about no place
	g.bury(2, 0, 0)
	g.earns(ambulanceCentre, tell(310), -perRumour)
}

func TestGettingSomeoneHurtEarnsNothing(t *testing.T) {
	g := onStreet(t, envs.Params{"credit": 1}, "Refuge=300", "PoliceForce=105", "AmbulanceTeam=105").ready()
	g.bury(0, 0, 15)
	g.earns(1, do(act.Load, g.humanID(0)), 0)
	g.earns(1, do(act.Move, 300), perVisit)
	g.earns(1, do(act.Unload, 0), 0)
}

func TestOnlyUsefulHosingAndClearingArePaid(t *testing.T) {
	g := onStreet(t, envs.Params{"credit": 1}, "FireBrigade=105", "PoliceForce=120").ready()
	g.earns(0, do(act.Extinguish, 305), 0)
	g.fire.Reset([]int16{g.Find(305).Index})
	g.earns(0, do(act.Move, 305), 0)
	g.humans[0].Water = 1500
	g.earns(0, do(act.Extinguish, 305), perHose)
	g.fire.Reset([]int16{g.Find(305).Index})
	g.earns(0, do(act.Extinguish, 305), perHose/2)
	g.humans[0].Water, g.fire.Fieryness[g.Find(305).Index] = 1000, fire.Inferno
	g.earns(0, do(act.Extinguish, 305), 0)

	g.block(220)
	road := g.Find(220).Index
	for g.closures[road] != city.Open {
		g.earns(1, do(act.Clear, 220), perClear)
	}
	g.setBlock(int(road), 1)
	g.earns(1, do(act.Clear, 220), 0)
}

// workLeft is the most credit that one agent could still earn, hosing aside.
func (e *env) workLeft() float64 {
	left := perVisit * float64(len(e.City.Buildings)-e.credit.visited.CountShared(e.credit.visited))
	left += perLoad * float64(e.credit.toLoad.CountShared(e.credit.toLoad))
	left += perDelivery * float64(e.credit.toDeliver.CountShared(e.credit.toDeliver))
	for _, litres := range e.credit.spent {
		left += perRefill * float64(litres) / belief.Hose
	}
	for _, byKind := range &e.credit.told {
		for kind, told := range byKind {
			left += float64(jobs[kind].perNews) * float64(64*len(told)-told.CountShared(told))
		}
	}
	for road, block := range e.blocks {
		left += perClear * float64(e.City.Roads[road].RepairCost(block))
	}
	for i := range e.humans {
		h := &e.humans[i]
		left += perDig * float64(h.Buriedness)
		if h.Buriedness > 0 && !e.credit.visited.Has(h.Spot.Place.Index) {
			left += perFound
		}
	}
	return left
}

// A loop of actions leaves as much work as there was, so it can earn nothing. Hosing is the
// exception, and needs a fire, which uses up its fuel whatever anyone does.
func TestCreditIsPaidOutOfWorkThatNeverComesBack(t *testing.T) {
	const longestFire = 201
	for seed := range uint64(4) {
		e := playCompact(start(t, envs.Params{"map": "town", "fires": 5 + 8*seed, "credit": 1}, seed))
		paid, burnt := 0.0, make([]int, len(e.City.Buildings))
		for !e.Outcome().Terminated {
			before, alight := e.workLeft(), slices.Clone(e.fire.Alight())
			for _, building := range alight {
				burnt[building]++
			}
			work, _ := e.earned(func() { e.wander(1) })
			most := before - e.workLeft()
			for i := range e.starts {
				if action := e.humans[i].Action; action.Command == act.Extinguish && slices.Contains(alight, action.Target.Index) {
					most += perHose + perRefill
				}
			}
			for i, earned := range work {
				if earned < -perWaste-1e-4 || float64(earned) > most+1e-4 {
					t.Fatalf("seed %d, cycle %d: %+v earns %v out of %v", seed, e.cycle, e.ids[i], earned, most)
				}
				paid += float64(earned)
			}
		}
		if paid == 0 || slices.Max(burnt) > longestFire {
			t.Errorf("seed %d: the platoons earn %v, and a building burns for %d cycles", seed, paid, slices.Max(burnt))
		}
	}
}

func TestCreditAddsToTheTeamsRewardAndTheDeadEarnNone(t *testing.T) {
	died := 0
	for seed := range uint64(3) {
		e := playCompact(start(t, envs.Params{"map": "town", "fires": 30, "credit": 0.5}, seed))
		constant, credits := e.shapedScore(), make([]float64, len(e.agents))
		total, _ := returns(e.env, func() {
			e.wander(1)
			for i, earned := range e.credit.unpaid {
				credits[i] += float64(earned) / 2
				if !e.alive(i) {
					died++
					if earned > 0 || e.credit.readiness[i] != 0 {
						t.Errorf("seed %d: %+v is dead and earns %v", seed, e.ids[i], earned)
					}
				}
			}
		})
		for agent, got := range total {
			if want := e.score() - constant + credits[agent]; math.Abs(got-want) > 1e-3 {
				t.Errorf("seed %d: %+v returns %v; want %v", seed, e.ids[agent], got, want)
			}
		}
	}
	if died == 0 {
		t.Error("no platoon died")
	}
}

func TestCreditIsOnInTheGraphViewAlone(t *testing.T) {
	game := Game.WithViews(CompactView, FullView, GraphView)
	for _, c := range []struct {
		params envs.Params
		want   [roles]float32
	}{
		{envs.Params{}, [...]float32{0, 0, 0, 0}},
		{envs.Params{"view": "full"}, [...]float32{0, 0, 0, 0}},
		{envs.Params{"credit": 0.5}, [...]float32{0.5, 0.5, 0.5, 0.5}},
		{envs.Params{"view": "graph"}, [...]float32{1, 1, 1, 1}},
		{envs.Params{"view": "police=graph"}, [...]float32{0, 1, 0, 0}},
		{envs.Params{"view": "graph", "credit": 0}, [...]float32{0, 0, 0, 0}},
		{envs.Params{"view": "graph", "shaping": 0}, [...]float32{0, 0, 0, 0}},
	} {
		c.params["map"] = "town"
		setup, err := game.Configure(c.params)
		if err != nil {
			t.Fatal(err)
		}
		if got := setup.Rules.(*rules).creditWeights; got != c.want {
			t.Errorf("%v gives %v; want %v", c.params, got, c.want)
		}
	}
	if _, err := game.Configure(envs.Params{"credit": 1, "shaping": 0}); !errors.Is(err, envs.ErrUnusedParam) {
		t.Errorf("credit without shaping gives %v", err)
	}
}
