package rescue

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
)

func TestMostJobsAgreesWithTryingEverySet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		jobs, ambulances := make([]uint32, 8), random.IntN(4)
		for i := range jobs {
			jobs[i] = random.Uint32N(120)<<16 | random.Uint32N(85)
		}
		got, want := mostJobs(jobs, ambulances), 0
		for set := range uint(1) << len(jobs) {
			total, onTime := 0, true
			for i, job := range jobs {
				if set>>i&1 == 1 {
					total += int(uint16(job))
					onTime = onTime && total <= ambulances*max(int(job>>16)-belief.FirstCycle+spareCycles, 0)
				}
			}
			if onTime {
				want = max(want, bits.OnesCount(set))
			}
		}
		if got != want {
			t.Fatalf("%d ambulances do %d of %x; the best set has %d", ambulances, got, jobs, want)
		}
	}
}

// An ambulance starts in its victim's house, next door to a refuge, and wastes no cycle.
func TestTheBoundAllowsTheLastPossibleRescueAndLittleMore(t *testing.T) {
	const death = 81 // of a burial wound of 100
	const deepest = death - belief.FirstCycle - 3
	for depth, want := range map[int32][2]int{deepest: {2, 2}, deepest + 1: {1, 2}, deepest + 2: {1, 1}} {
		g := onStreet(t, envs.Params{"limit": 90}, "AmbulanceTeam=301", "Civilian=301", "Refuge=302")
		g.bury(1, depth, 100)
		bound := g.scoreBound()
		g.ready()
		plan := append(slices.Repeat([]parts{do(act.Rescue, g.humanID(1))}, int(depth)), do(act.Load, g.humanID(1)), do(act.Move, 302), do(act.Unload, 0))
		for _, action := range plan {
			g.play(map[int]parts{0: action})
		}
		end := g.wait(90 - int(g.cycle)).Outcome()
		if int(end.Progress) != want[0] || bound != 1.5*float64(want[1]) || end.Score > bound {
			t.Errorf("at depth %d, %v live and score %v, and the bound is %v; want %v alive and in the bound", depth, end.Progress, end.Score, bound, want)
		}
	}
}

func TestWithoutHelpOrFireTheBoundCountsTheSurvivors(t *testing.T) {
	for _, params := range []envs.Params{{}, {"limit": 200}, {"strict_end": true}} {
		params["map"], params["ambulances"], params["fires"] = "town", 0, 0
		for seed := range uint64(4) {
			e := start(t, params, seed)
			for !e.Tick() {
			}
			if end := e.Outcome(); int(end.Bound) != int(end.Progress) || end.Score > end.Bound {
				t.Errorf("%v, seed %d: the end is %+v", params, seed, end)
			}
		}
	}
}

// BenchmarkBound has a target of 20 µs.
func BenchmarkBound(b *testing.B) {
	for name, civilians := range map[string]int{"default": 79, "crowded": 500} {
		b.Run(name, func(b *testing.B) {
			e := start(b, envs.Params{"civilians": civilians}, 1)
			for b.Loop() {
				e.scoreBound()
			}
		})
	}
}
