package pipers

import (
	"math"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
	"hamelin/envs/pipers/internal/arith"
	"hamelin/envs/scene"
)

func TestStridesMatchTheLibrary(t *testing.T) {
	for heading := range Headings {
		sin, cos := math.Sincos(float64(heading) * math.Pi / 180)
		if miss := Stride(heading).Distance(Vec{sin, cos}.Scale(WalkSpeed)); miss > 2e-16 {
			t.Errorf("heading %d is off by %g", heading, miss)
		}
	}
}

func TestPiperMoves(t *testing.T) {
	for name, c := range map[string]struct {
		from, step, want Vec
		refusal          uint8
	}{
		"shortened":                  {Vec{1, 1}, Vec{1, 0}, Vec{1.5, 1}, accepted},
		"onto the fence":             {Vec{9.5, 3}, Vec{0.5, 0}, Vec{9.5, 3}, intoFence},
		"onto a gate post":           {Vec{9.5, 9}, Vec{0.5, 0}, Vec{10, 9}, accepted},
		"from the gate up the fence": {Vec{10, 9}, Vec{0, -0.5}, Vec{10, 9}, intoFence},
		"out of the field":           {Vec{0.25, 3}, Vec{-1, 0}, Vec{0.25, 3}, outsideField},
	} {
		e := newGame(t, envs.Params{"field": 20, "pipers": 1})
		e.PutPiper(0, c.from, false)
		e.Act(0, []float64{c.step.X, c.step.Y, 0})
		e.Tick()
		if p := e.pipers[0]; p.At != c.want || p.Refusal != c.refusal {
			t.Errorf("%s: at %v with refusal %d; expected %v and %d", name, p.At, p.Refusal, c.want, c.refusal)
		}
	}
}

func TestRatThatLandsOnTheFenceKeepsItsSide(t *testing.T) {
	OnBothPaths(t, func(t *testing.T) {
		e := newGame(t, envs.Params{"field": 20, "rats": 2})
		e.PutRat(0, Vec{10.1, 3}, 270)
		e.PutRat(1, Vec{9.9, 3}, 90)
		for range 3 {
			e.Tick()
			if e.rats.x[0] <= 10 || e.rats.x[1] >= 10 || e.remaining != 1 {
				t.Fatalf("tick %d: the rats are at x = %v", e.tick, e.rats.x[:2])
			}
		}
	})
}

func TestOddFieldLeaksOnlyThroughTheGate(t *testing.T) {
	e := newGame(t, envs.Params{"field": 21, "rats": 200})
	for range 2000 {
		before := append([]float64(nil), e.rats.x...)
		e.Tick()
		for i := range e.Rats {
			if (before[i] > 10.5) != (e.rats.x[i] > 10.5) && math.Abs(e.rats.y[i]-10.5) > 1.1 {
				t.Fatalf("rat %d crossed at y = %v", i, e.rats.y[i])
			}
		}
	}
	if e.remaining == e.Rats {
		t.Error("no rat found the gate")
	}
}

func TestListeningAtTheEdges(t *testing.T) {
	OnBothPaths(t, func(t *testing.T) {
		rat := Vec{64, 0}
		for name, c := range map[string]struct {
			first, second Vec
			leader        int32
			moves         bool
		}{
			"distance zero":                 {Vec{69, 0}, rat, 1, false},
			"exactly the trance":            {Vec{66, 0}, Vec{0, 0}, 0, true},
			"a square whose root is ten":    {Vec{64 + 1.5e-7, math.Nextafter(10, 0)}, Vec{0, 0}, Nobody, true},
			"two squares that share a root": {Vec{69, 6e-8}, Vec{59, 0}, 0, true},
		} {
			e := newGame(t, envs.Params{"rats": 1, "pipers": 2})
			e.PutRat(0, rat, 0)
			e.PutPiper(0, c.first, true)
			e.PutPiper(1, c.second, true)
			e.Tick()
			if e.rats.leader[0] != c.leader || (e.rats.at(0) != rat) != c.moves {
				t.Errorf("%s: the rat follows %d to %v", name, e.rats.leader[0], e.rats.at(0))
			}
		}
	})
}

// Beyond 65,536 m, float32 has steps of 1/128 m. Each of the six coordinates
// here rounds by nearly half a step, and in favour of the farther piper.
func TestTheNearestPiperLeadsInTheLargestFields(t *testing.T) {
	OnBothPaths(t, func(t *testing.T) {
		const corner, off = 65_600, 0.499 / 128
		e := newGame(t, envs.Params{"field": corner + 10, "rats": 1, "pipers": 2})
		e.PutRat(0, Vec{corner + off, corner + off}, 0)
		e.PutPiper(0, Vec{corner + 7 + 24.0/128 - off, corner + 7 - 21.0/128 - off}, true)
		e.PutPiper(1, Vec{corner - 7 - off, corner - 7 - off}, true)
		e.Tick()
		if e.rats.leader[0] != 0 {
			t.Errorf("the rat follows piper %d", e.rats.leader[0])
		}
	})
}

func TestRedrawnHeadingsAreUniformAndIndependent(t *testing.T) {
	e := newGame(t, envs.Params{"rats": 2, "pipers": 1})
	e.PutPiper(0, Vec{70, 50}, true)
	e.PutRat(0, Vec{71, 50}, 0)
	e.PutRat(1, Vec{70, 51}, 0)
	const each = 200
	var single, difference [Headings]float64
	for range each * Headings {
		e.Tick()
		single[e.rats.heading[0]]++
		difference[(e.rats.heading[0]-e.rats.heading[1]+Headings)%Headings]++
	}
	for _, counts := range [][Headings]float64{single, difference} {
		chi2 := 0.0
		for _, n := range counts {
			chi2 += (n - each) * (n - each) / each
		}
		if chi2 < 260 || chi2 > 460 {
			t.Errorf("chi-squared is %.0f with 359 degrees of freedom", chi2)
		}
	}
}

func TestWanderTurnsFreeRatsAboutOnceASecond(t *testing.T) {
	e := newGame(t, envs.Params{"field": 2000, "rats": 10_000, "wander": true})
	before, turned := append([]int32(nil), e.rats.heading...), 0
	e.Tick()
	for i := range e.Rats {
		turned += arith.Bit[int](before[i] != e.rats.heading[i])
	}
	if turned < 900 || turned > 1100 {
		t.Errorf("%d of 10000 rats turned", turned)
	}
}

func TestOnlyRemoveKeepsARatFromReturning(t *testing.T) {
	for remove, want := range map[bool]int{false: 2, true: 1} {
		e := newGame(t, envs.Params{"field": 20, "rats": 2, "remove": remove})
		e.PutRat(0, Vec{10.05, 10}, 270)
		e.PutRat(1, Vec{15, 10}, 0)
		for range 210 {
			e.Tick()
		}
		if e.remaining != want || (Knowledge{e}).Alive(0) == remove {
			t.Errorf("remove=%v: %d rats remain", remove, e.remaining)
		}
	}
}

func TestEndings(t *testing.T) {
	for x, want := range map[float64]envs.Outcome{
		10.25: {Terminated: true, Score: 3, Progress: 1, Clock: 3},
		10.35: {Truncated: true, Score: 3, Clock: 3},
	} {
		e := newGame(t, envs.Params{"field": 20, "rats": 1, "limit": 3})
		e.PutRat(0, Vec{x, 10}, 270)
		for !e.Tick() {
		}
		got := e.Outcome()
		got.Bound = 0
		if got != want {
			t.Errorf("from x = %v: %+v; expected %+v", x, got, want)
		}
	}
}

// The class's table has the mean bound over 50 other starts.
func TestLowerBoundAgreesWithTheClassTable(t *testing.T) {
	for _, c := range []struct{ field, rats, pipers, bound int }{{50, 50, 5, 411}, {100, 200, 1, 887}, {400, 50, 1, 3488}} {
		e, sum := newGame(t, envs.Params{"field": c.field, "rats": c.rats, "pipers": c.pipers}), 0.0
		for seed := range uint64(200) {
			sum += e.lowerBound(seed)
		}
		if ratio := sum / 200 / float64(c.bound); math.Abs(ratio-1) > 0.02 {
			t.Errorf("%+v: the mean bound is %.3f of the table's", c, ratio)
		}
	}
}

func TestDrawingShowsWhoFollowsWhom(t *testing.T) {
	var s scene.Scene
	e := newGame(t, envs.Params{"rats": 3, "pipers": 2})
	e.Stage()
	e.Draw(&s, envs.Viewpoint{})
	for what, found := range map[string]func(scene.Shape) bool{
		"earshot":  func(s scene.Shape) bool { return s.Radius == Earshot && s.Fill != 0 },
		"link":     func(s scene.Shape) bool { return slices.Equal(s.Points, points(Vec{85, 50}, Vec{80, 50})) },
		"follower": func(s scene.Shape) bool { return strings.HasPrefix(s.Details, "rat 0: follows piper 0") },
		"piper":    func(s scene.Shape) bool { return s.Agent != nil && strings.Contains(s.Details, "heard by 1") },
	} {
		if !slices.ContainsFunc(s.Shapes, found) {
			t.Errorf("the %s is missing", what)
		}
	}
	if s.Status != "tick 1: 1 of 3 rats across" {
		t.Errorf("the status is %q", s.Status)
	}
}
