package pipers_test

import (
	"math"
	"slices"
	"testing"

	"hamelin/envs/envtest"
	"hamelin/envs/pipers"
	"hamelin/envs/pipers/compact"
	"hamelin/envs/pipers/entities"
	"hamelin/envs/pipers/full"
	"hamelin/internal/aligned"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/scene"
)

const compactWidth, moves = 96, 9

var (
	withViews = pipers.Game.WithViews(compact.View, entities.View, full.View)
	must      = pipers.Must
)

type translatingView interface {
	envs.EnvView
	envs.ActionTranslator
}

// game is an env with its compact view.
type game struct {
	*pipers.Env
	setup  *envs.Setup
	known  pipers.Knowledge
	view   translatingView
	space  envs.Space
	native []float64
}

func newGame(t testing.TB, params envs.Params) *game {
	setup, err := withViews.Configure(params)
	must(t, err)
	e := &game{Env: setup.Rules.NewEnv().(*pipers.Env), setup: setup, space: setup.Views[0].Observation}
	e.known, e.native = e.Knowledge(0).(pipers.Knowledge), make([]float64, 3*e.Pipers)
	e.view = setup.Views[0].New(e.known).(translatingView)
	e.Reset(1)
	return e
}

func stage(t *testing.T) *game {
	e := newGame(t, envs.Params{"rats": 3, "pipers": 2})
	e.Stage()
	return e
}

func (e *game) act(actions []float64) {
	e.view.Decode(actions, e.native)
	e.Act(0, e.native)
}

// observe also checks the bounds, and that nothing is written past the end.
func (e *game) observe(t *testing.T) []float32 {
	size := e.Pipers * compactWidth
	obs := make([]float32, size+1)
	e.view.Observe(aligned.Raw(obs[:size]), nil)
	if obs[size] != 0 {
		t.Fatal("the view wrote past its rows")
	}
	for rest := obs[:size]; len(rest) > 0; {
		for _, f := range e.space {
			for _, value := range rest[:f.Size()] {
				if !(float64(value) >= f.Low && float64(value) <= f.High) {
					t.Fatalf("%s is %v", f.Name, value)
				}
			}
			rest = rest[f.Size():]
		}
	}
	return obs
}

func TestContracts(t *testing.T) {
	envtest.Check(t, withViews, envs.Params{"field": 16, "rats": 11, "pipers": 3, "limit": 300}, nil)
	envtest.Check(t, withViews, envs.Params{"field": 9, "rats": 3, "pipers": 9, "limit": 200, "wander": true, "remove": true, "strict": true}, nil)
}

func field[T any](t *testing.T, space envs.Space, obs []T, slot int, name string) []T {
	f, offset, ok := space.Find(name)
	if !ok {
		t.Fatalf("there is no field %s", name)
	}
	return obs[slot*space.Size()+offset:][:f.Size()]
}

func TestCompactViewMeansWhatItSays(t *testing.T) {
	pipers.OnBothPaths(t, func(t *testing.T) {
		e, one := stage(t), math.Ln2/2
		obs := e.observe(t)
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
				got := field(t, e.space, obs, slot, name)
				if !slices.EqualFunc(got, values, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 0.01 }) {
					t.Errorf("piper %d: %s is %v; expected %v", slot, name, got, values)
				}
			}
		}
	})
}

func TestFullViewIsExact(t *testing.T) {
	e := stage(t)
	view, err := e.setup.View("full", 0)
	must(t, err)
	space := view.Observation
	obs := make([]float64, 2*space.Size())
	view.New(e.known).Observe(aligned.Raw(obs), nil)
	for name, want := range map[string][]float64{
		"id": {1}, "field": {100}, "tick": {1}, "pipers": {80, 50, 38, 66}, "music": {1, 0},
		"rats": {85, 50, 80, 70, 10.1, 10}, "headings": {float64(e.known.Heading(0)), 0, 90},
		"leaders": {0, pipers.Nobody, pipers.Nobody}, "alive": {1, 1, 1},
	} {
		if got := field(t, space, obs, 1, name); !slices.Equal(got, want) {
			t.Errorf("%s is %v; expected %v", name, got, want)
		}
	}
}

func TestEncodeUndoesDecode(t *testing.T) {
	e := stage(t)
	for action := range 2 * moves {
		actions, back := []float64{float64(action), float64(action)}, make([]float64, 2)
		e.view.Decode(actions, e.native)
		e.view.Encode(e.native, back)
		if !slices.Equal(back, actions) {
			t.Errorf("action %d became %v, and then %v", action, e.native, back)
		}
	}
}

func TestMusicThroughTheFenceEarnsNothing(t *testing.T) {
	pipers.OnBothPaths(t, func(t *testing.T) {
		e := newGame(t, envs.Params{"rats": 1, "pipers": 1})
		e.PutPiper(0, pipers.Vec{X: 47, Y: 20}, true)
		e.PutRat(0, pipers.Vec{X: 53, Y: 20}, 0)
		e.CollectRewards(0, &envs.Rewards{})
		e.Tick()
		earned, obs := &envs.Rewards{Reward: make([]float32, 1)}, e.observe(t)
		e.CollectRewards(0, earned)
		if cutOff := field(t, e.space, obs, 0, "near_cut_off")[0]; earned.Reward[0] > 0 || cutOff == 0 {
			t.Errorf("the reward is %v and near_cut_off is %v", earned.Reward[0], cutOff)
		}
	})
}

func TestLargestStatedGameRuns(t *testing.T) {
	e := newGame(t, envs.Params{"field": 2000, "rats": 10_000, "pipers": 100})
	for id := range e.Pipers {
		e.PutPiper(id, e.known.Rat(id), true)
	}
	e.Tick()
	e.observe(t)
	for id := range e.Pipers {
		if leader := e.known.Leader(id); leader != id {
			t.Fatalf("rat %d follows %d", id, leader)
		}
	}
}

// FuzzCodec checks that whatever loads can be played, observed and drawn.
func FuzzCodec(f *testing.F) {
	params := envs.Params{"field": 12, "rats": 3, "pipers": 2, "remove": true}
	saver := codec.NewEncoder(nil)
	newGame(f, params).Codec(saver)
	saved, err := saver.Close()
	must(f, err)
	f.Add(saved)
	f.Fuzz(func(t *testing.T, data []byte) {
		e, loader := newGame(t, params), codec.NewDecoder(data)
		e.Codec(loader)
		if !loader.OK() {
			return
		}
		for range 3 {
			e.CollectRewards(0, &envs.Rewards{})
			e.observe(t)
			e.Draw(&scene.Scene{}, envs.Viewpoint{})
			e.Tick()
		}
	})
}

// The compact view caches the pipers' frames between observing and decoding.
func TestTheCompactViewNoticesResetsAndLoads(t *testing.T) {
	e, saver := stage(t), codec.NewEncoder(nil)
	e.Codec(saver)
	saved, err := saver.Close()
	must(t, err)
	staged := e.observe(t)
	e.Reset(1)
	if !slices.Equal(e.observe(t), newGame(t, e.setup.Params).observe(t)) {
		t.Error("the view is stale after a reset")
	}
	e.Codec(codec.NewDecoder(saved))
	if !slices.Equal(e.observe(t), staged) {
		t.Error("the view is stale after a load")
	}
}

func TestTheGateFrameInTheGateIsTheFields(t *testing.T) {
	pipers.OnBothPaths(t, func(t *testing.T) {
		e := stage(t)
		e.PutPiper(0, e.Field.Gate(), false)
		if frame := field(t, e.space, e.observe(t), 0, "frame"); !slices.Equal(frame, []float32{1, 0}) {
			t.Errorf("the frame is %v", frame)
		}
	})
}
