package pipers

import (
	"math"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/scene"
)

// stage has piper 0 playing 30 m in front of the gate with one follower, and
// piper 1 silent. Rat 1 is loose beside piper 0, and rat 2 is across.
func stage(t *testing.T, params envs.Params) *env {
	params["rats"], params["pipers"] = 3, 2
	e := newGame(t, params)
	e.putPiper(0, Vec{80, 50}, true)
	e.putPiper(1, Vec{50 - 12, 50 + 16}, false)
	e.putRat(0, Vec{85.1, 50}, 0)
	e.putRat(1, Vec{80, 69.9}, 0)
	e.putRat(2, Vec{10, 10}, 90)
	e.Tick()
	return e
}

func field[T any](t *testing.T, space envs.Space, obs []T, slot int, name string) []T {
	f, offset, ok := space.Find(name)
	if !ok {
		t.Fatalf("there is no field %s", name)
	}
	return obs[slot*space.Size()+offset:][:f.Size()]
}

func TestCompactViewMeansWhatItSays(t *testing.T) {
	onBothPaths(t, func(t *testing.T) {
		e, one := stage(t, envs.Params{}), math.Ln2/2
		obs := make([]float32, 2*compactSpace.Size())
		e.ObserveCompact(0, obs, nil)
		for slot, want := range []map[string][]float64{{
			"side": {1}, "place": {0.6, 0}, "gate_distance": {0.6}, "frame": {1, 0}, "music": {1}, "rank": {0.25},
			"share_left": {2.0 / 3}, "near_right": {one}, "near_any": {1}, "near_left": {0}, "near_cut_off": {0},
			"near_centre": {0.5, 0}, "farthest_offset": {0.5, 0}, "farthest_distance": {0.5}, "closest_distance": {0.5},
			"loose": {one}, "loose_none": {0}, "loose_mine": {one},
			"mate1_direction": {-0.93, 0.36}, "mate1_distance": {0.9}, "mate1_gate_distance": {-0.4}, "mate2_distance": {0},
			"sector_rats": {0, 0, one, 0, 0, 0, 0, 0}, "sector_closeness": {0, 0, 0.5, 0, 0, 0, 0, 0},
			"sector_outward": {0, 0, 1, 0, 0, 0, 0, 0}, "sector_sideways": make([]float64, 8),
			"sector_gate_distance": {0, 0, 0.72, 0, 0, 0, 0, 0},
		}, {
			"side": {0}, "gate_distance": {-0.4}, "frame": {0.6, -0.8}, "music": {0}, "near_any": {0},
			"loose": {one}, "loose_mine": {0}, "mate1_music": {1}, "mate1_flock": {one},
			"sector_rats": {0, one, 0, 0, 0, 0, 0, 0},
		}} {
			for name, values := range want {
				got := field(t, compactSpace, obs, slot, name)
				if !slices.EqualFunc(got, values, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 0.01 }) {
					t.Errorf("piper %d: %s is %v; expected %v", slot, name, got, values)
				}
			}
		}
	})
}

func TestFullViewIsExact(t *testing.T) {
	e := stage(t, envs.Params{})
	space := fullSpace(e.Settings)
	obs := make([]float64, 2*space.Size())
	e.ObserveFull(0, obs)
	for name, want := range map[string][]float64{
		"id": {1}, "field": {100}, "tick": {1}, "pipers": {80, 50, 38, 66}, "music": {1, 0},
		"rats": {85, 50, 80, 70, 10.1, 10}, "headings": {float64(e.rats.heading[0]), 0, 90},
		"leaders": {0, Nobody, Nobody}, "alive": {1, 1, 1},
	} {
		if got := field(t, space, obs, 1, name); !slices.Equal(got, want) {
			t.Errorf("%s is %v; expected %v", name, got, want)
		}
	}
}

func TestNearestUndoesExpand(t *testing.T) {
	e := stage(t, envs.Params{})
	for action := range 2 * moves {
		compact, full, back := []float64{float64(action), float64(action)}, make([]float64, 2*fullWidth), make([]float64, 2)
		e.Expand(0, compact, full)
		if e.Nearest(0, full, back); !slices.Equal(back, compact) {
			t.Errorf("action %d became %v, and then %v", action, full, back)
		}
	}
}

func TestRewardPaysForACatch(t *testing.T) {
	const time, catch = -timeCost / 100, progressWeight * (freedomCost + WalkSpeed/100) / 2
	for shaping, want := range map[float64][]float64{0: {time, time}, 1: {time + 3*catch, time + catch}} {
		e := newGame(t, envs.Params{"rats": 2, "pipers": 2, "shaping": shaping})
		e.putPiper(0, Vec{80, 50}, true)
		e.putRat(0, Vec{85, 50}, 0)
		e.putRat(1, Vec{10, 10}, 0)
		e.settle()
		e.Tick()
		earned := &envs.Rewards{Reward: make([]float32, 2)}
		e.CollectRewards(0, earned)
		for id, got := range earned.Reward {
			if math.Abs(float64(got)-want[id]) > 1e-6 {
				t.Errorf("shaping=%v: piper %d earned %v; expected %v", shaping, id, got, want[id])
			}
		}
	}
}

func TestMusicThroughTheFenceEarnsNothing(t *testing.T) {
	onBothPaths(t, func(t *testing.T) {
		e := newGame(t, envs.Params{"rats": 1, "pipers": 1})
		e.putPiper(0, Vec{47, 20}, true)
		e.putRat(0, Vec{53, 20}, 0)
		e.settle()
		e.Tick()
		earned, obs := &envs.Rewards{Reward: make([]float32, 1)}, make([]float32, compactWidth)
		e.CollectRewards(0, earned)
		e.ObserveCompact(0, obs, nil)
		if cutOff := field(t, compactSpace, obs, 0, "near_cut_off")[0]; earned.Reward[0] > 0 || cutOff == 0 {
			t.Errorf("the reward is %v and near_cut_off is %v", earned.Reward[0], cutOff)
		}
	})
}

func TestDrawingShowsWhoFollowsWhom(t *testing.T) {
	var s scene.Scene
	stage(t, envs.Params{}).Draw(&s, envs.Viewpoint{})
	for what, found := range map[string]func(scene.Shape) bool{
		"earshot":  func(s scene.Shape) bool { return s.Radius == Earshot && s.Fill != 0 },
		"leash":    func(s scene.Shape) bool { return slices.Equal(s.Points, points(Vec{85, 50}, Vec{80, 50})) },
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

func TestLargestStatedGameRuns(t *testing.T) {
	e := newGame(t, envs.Params{"field": 2000, "rats": 10_000, "pipers": 100})
	for id := range e.pipers {
		e.putPiper(id, e.rats.at(id), true)
	}
	e.Tick()
	obs := make([]float32, e.Pipers*compactWidth)
	e.ObserveCompact(0, obs, nil)
	checkBounds(t, obs)
	for id := range e.pipers {
		if leader := e.rats.leader[id]; int(leader) != id {
			t.Fatalf("rat %d follows %d", id, leader)
		}
	}
}

func TestAnImpossiblePaidCostIsRefused(t *testing.T) {
	for _, paid := range []int32{-1, math.MaxInt32} {
		e, saver := newGame(t, nil), codec.NewEncoder(nil)
		e.survey.paid[0] = paid
		e.Codec(saver)
		saved, err := saver.Close()
		must(t, err)
		loader := codec.NewDecoder(saved)
		if e.Codec(loader); loader.OK() {
			t.Errorf("a rat's cost of %d was loaded", paid)
		}
	}
}

// FuzzArchive checks that whatever loads can be played, observed and drawn.
func FuzzArchive(f *testing.F) {
	params := envs.Params{"field": 12, "rats": 3, "pipers": 2, "remove": true}
	saver := codec.NewEncoder(nil)
	newGame(f, params).Codec(saver)
	saved, err := saver.Close()
	must(f, err)
	f.Add(saved)
	f.Fuzz(func(t *testing.T, data []byte) {
		e, loader := newGame(t, params), codec.NewDecoder(data)
		if e.Codec(loader); !loader.OK() {
			return
		}
		obs := make([]float32, e.Pipers*compactWidth)
		for range 3 {
			e.CollectRewards(0, &envs.Rewards{})
			e.ObserveCompact(0, obs, nil)
			checkBounds(t, obs)
			e.Draw(&scene.Scene{}, envs.Viewpoint{})
			e.Tick()
		}
	})
}
