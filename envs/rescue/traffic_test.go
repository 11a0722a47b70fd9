package rescue

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/rescuetest"
	"hamelin/envs/scene"
)

// The figures in this file were recorded from the original traffic simulator.

func onAvenue(t *testing.T, avenue rescuetest.Avenue, scenario ...string) harness {
	t.Helper()
	return onStreet(t, envs.Params{"map": avenue.Source(scenario...), "traffic": "jams"}).ready()
}

// fleet puts some cars in the avenue's first building.
func fleet(cars int, others ...string) []string {
	return append(slices.Repeat([]string{"FireBrigade=300"}, cars), others...)
}

// drive plays a cycle in which all brigades make for one place.
func (g harness) drive(goal int64) harness {
	actions := map[int]parts{}
	for i := range g.team(FireRole) {
		actions[i] = do(act.Move, goal)
	}
	g.play(actions)
	return g
}

// expectAlong checks how far along the avenue the first humans are.
func (g harness) expectAlong(tolerance int32, want ...int32) {
	g.t.Helper()
	for i, distance := range want {
		if got := g.humans[i].At.X - g.City.Nodes[0].At.X; got < distance-tolerance || got > distance+tolerance {
			g.t.Errorf("after cycle %d human %d is at %d; want %d", g.cycle, i, got, distance)
		}
	}
}

func TestALoneCarKeepsTheOriginalsPace(t *testing.T) {
	for _, test := range []struct {
		avenue                   rescuetest.Avenue
		first, second, tolerance int32
	}{
		{rescuetest.Avenue{Spacing: 100_000, Lanes: 1}, 322_222, 655_555, 1},
		{rescuetest.Avenue{Spacing: 100_000, Lanes: 1, Crossings: true}, 233_333, 477_778, 5},
		{rescuetest.Avenue{Spacing: 50_000, Lanes: 1, Crossings: true}, 188_409, 351_111, 1200},
		// Between crossings this close the original never reaches full speed, and a halt costs less.
		{rescuetest.Avenue{Spacing: 20_000, Lanes: 1, Crossings: true}, 114_581, 219_999, 15_000},
	} {
		g := onAvenue(t, test.avenue, fleet(1)...)
		g.drive(115).expectAlong(test.tolerance, test.first)
		g.drive(115).expectAlong(test.tolerance, test.second)
	}
}

func TestCarsThatSetOffTogetherSpreadOut(t *testing.T) {
	for lanes := int32(1); lanes <= 2; lanes++ {
		g := onAvenue(t, rescuetest.Avenue{Spacing: 100_000, Lanes: lanes}, fleet(3)...)
		g.drive(115).expectAlong(10, 322_222, 294_778, 267_338)
	}
}

func TestADoorTakesACarEveryNineSeconds(t *testing.T) {
	g := onAvenue(t, rescuetest.Avenue{Spacing: 100_000, Lanes: 1}, fleet(30)...)
	for _, want := range []int{4, 11, 18, 24, 30} {
		inside := 0
		for _, h := range g.drive(301).humans {
			if h.Spot.Place == g.Find(301) {
				inside++
			}
		}
		if inside < want-1 || inside > want+1 {
			t.Errorf("after cycle %d, %d cars are inside; want %d", g.cycle, inside, want)
		}
	}
}

func TestCarsPassHeadOn(t *testing.T) {
	g := onAvenue(t, rescuetest.Avenue{Spacing: 200_000, Lanes: 1}, "FireBrigade=300", "FireBrigade=301")
	g.play(map[int]parts{0: do(act.Move, 301), 1: do(act.Move, 300)})
	g.expectAt(0, 301, 0)
	g.expectAt(1, 300, 0)
}

func TestAParkedCarBlocksOneLaneButNotTwo(t *testing.T) {
	for _, spacing := range []int32{100_000, 200_000} {
		parking := map[int32]int64{100_000: 101, 200_000: 200}[spacing]
		for lanes, want := range map[int32]act.Refusal{1: act.Jammed, 2: act.Accepted} {
			g := onAvenue(t, rescuetest.Avenue{Spacing: spacing, Lanes: lanes}, fleet(2)...)
			g.command(1, do(act.Move, parking), act.Accepted)
			for range 3 {
				g.command(0, do(act.Move, 103), want)
				if want == act.Jammed {
					g.expectAlong(0, 92_000, 100_000)
				}
			}
			g.drive(303).drive(303).drive(303).expectAt(0, 303, 0)
		}
	}
}

func TestTheGapIsKeptToACarJustPastANode(t *testing.T) {
	g := onAvenue(t, rescuetest.Avenue{Spacing: 100_000, Lanes: 1}, fleet(1, "PoliceForce=201, 3000")...)
	for range 2 {
		g.command(0, do(act.Move, 103), act.Jammed)
		g.expectAlong(0, 95_000)
	}
}

func TestCarsBoundForOneNodeParkInARow(t *testing.T) {
	g := onAvenue(t, rescuetest.Avenue{Spacing: 100_000, Lanes: 1}, fleet(6)...)
	for range 3 {
		g.drive(101).expectAlong(0, 100_000, 92_000, 84_000, 76_000, 68_000, 60_000)
	}
}

func TestACarAtACrossingParksOnALaneThatLeadsOut(t *testing.T) {
	g := onAvenue(t, rescuetest.Avenue{Spacing: 100_000, Lanes: 1, Crossings: true}, fleet(5)...)
	// Three lanes lead out. The fourth car stays on its own, and holds up the fifth.
	g.drive(101).expectAlong(0, 100_000, 100_000, 100_000, 100_000, 92_000)
}

func TestAQueueAtABlockadeKeepsItsOrder(t *testing.T) {
	g := onAvenue(t, rescuetest.Avenue{Spacing: 200_000, Lanes: 1}, fleet(3)...)
	g.setBlock(0, 3000)
	g.command(2, do(act.Move, 301), act.Blocked)
	for range 3 {
		g.drive(301).expectAlong(1, 92_000, 84_000, 100_000)
	}
	if g.agents[0].refusal != act.Jammed || g.agents[2].refusal != act.Blocked {
		t.Errorf("the second is answered %d, and the first %d", g.agents[0].refusal, g.agents[2].refusal)
	}
	var s scene.Scene
	g.Draw(&s, envs.Viewpoint{})
	if !slices.ContainsFunc(s.Shapes, func(shape scene.Shape) bool { return strings.Contains(shape.Details, "fire_0 waits behind fire_2") }) {
		t.Error("the drawing shows no queue")
	}
	g.play(map[int]parts{0: do(act.Move, 301), 1: do(act.Move, 301), 2: do(act.Move, 300)})
	g.expectAlong(1, 100_000, 92_000, 0)
	g.setBlock(0, 2999)
	g.drive(301).expectAlong(0, 200_000, 200_000)
}

func TestACarBeyondABlockadeIsNotInTheWay(t *testing.T) {
	g := onAvenue(t, rescuetest.Avenue{Spacing: 200_000, Lanes: 1}, fleet(1, "PoliceForce=200, 103000")...)
	g.setBlock(0, 6000)
	g.command(0, do(act.Move, 301), act.Blocked)
	g.expectAlong(1, 100_000)
}

func TestWhoTakesRoom(t *testing.T) {
	avenue := rescuetest.Avenue{Spacing: 100_000, Lanes: 1}
	onAvenue(t, avenue, fleet(1, "Civilian=200, 30000", "PoliceForce=301")...).command(0, do(act.Move, 102), act.Accepted)

	g := onAvenue(t, avenue, fleet(1, "PoliceForce=200, 5000", "AmbulanceTeam=100")...)
	g.humans[1].HP = 0
	g.command(0, do(act.Move, 102), act.Jammed)
	g.expectAt(0, 300, 0)
	g.command(2, do(act.Load, g.humanID(1)), act.Accepted)
	g.command(2, do(act.Move, 103), act.Accepted)
	g.command(2, do(act.Unload, 0), act.Accepted)
	g.command(2, do(act.Move, 104), act.Accepted)
	g.drive(105).expectAlong(0, 292_000)
}

func TestTrafficGoesOnAlikeAfterALoad(t *testing.T) {
	e := playCompact(start(t, envs.Params{"map": "town", "brigades": 25}, 1))
	twin, jammed := e.NewEnv().(*env), 0
	for range 80 {
		e.actAtRandom()
		if err := restore(twin, saved(e.Codec)); err != nil {
			t.Fatal(err)
		}
		e.Tick()
		twin.Tick()
		if !reflect.DeepEqual(saved(e.Codec), saved(twin.Codec)) {
			t.Fatalf("the games part in cycle %d", e.cycle)
		}
		for _, a := range e.agents {
			if a.refusal == act.Jammed {
				jammed++
			}
		}
	}
	if jammed < 20 {
		t.Errorf("only %d moves were jammed", jammed)
	}
}

func TestVersionOneHadFreeTraffic(t *testing.T) {
	setup, err := Game.Reopen(1, envs.Params{"map": "town"})
	if err != nil || StaticOf(setup.Rules).Jams || !start(t, nil, 0).Jams {
		t.Errorf("only a new game may have jams (%v)", err)
	}
}
