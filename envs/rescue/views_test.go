package rescue

import (
	"bytes"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/mind"
	"hamelin/envs/scene"
)

func saved(visit func(*codec.Codec)) []byte {
	c := codec.NewEncoder(nil)
	visit(c)
	data, _ := c.Close()
	return data
}

func savedMind(e *env, agent int) []byte {
	return saved(func(c *codec.Codec) { e.agents[agent].Codec(c, 0, nil) })
}

func restore(e *env, data []byte) error {
	c := codec.NewDecoder(data)
	e.Codec(c)
	_, err := c.Close()
	return err
}

func randomChoices(e *env, role int, random *rand.Rand) (actions []float64) {
	for range e.Agents(role) {
		for _, part := range e.compactView(role).Action.Parts {
			actions = append(actions, float64(random.IntN(part.Choices)))
		}
	}
	return actions
}

func wander(e *env, random *rand.Rand, cycles int) {
	for range cycles {
		for role := range roles {
			e.actCompact(role, randomChoices(e, role, random))
		}
		e.Tick()
	}
}

// observeAll returns both views of every agent.
func observeAll(e *env) (all []any) {
	for role := range e.spec.Roles {
		n := len(e.Agents(role))
		compact, mask := make([]float32, n*e.compactView(role).Observation.Size()), make([]bool, n*e.compactView(role).Action.MaskSize())
		full := make([]float64, n*e.fullView(role).Observation.Size())
		e.ObserveCompact(role, compact, mask)
		e.ObserveFull(role, full)
		all = append(all, compact, mask, full)
	}
	return all
}

// Two games play the same cycle, but in one everything is changed that lies out of
// every agent's sight, earshot and way.
func TestHiddenStateChangesNoObservationAndNoMove(t *testing.T) {
	e, random := start(t, envs.Params{"brigades": 2, "police": 2, "ambulances": 2}, 5), rand.New(rand.NewPCG(1, 2))
	twin := e.NewEnv().(*env)
	for range 25 {
		wander(e, random, 4)
		for role := range roles {
			e.actCompact(role, randomChoices(e, role, random))
		}
		if err := restore(twin, saved(e.Codec)); err != nil {
			t.Fatal(err)
		}
		e.Tick()
		hidden := func(p city.Point) bool {
			for i := range e.agents {
				if p.Within(e.agents[i].At, city.VoiceRange) || p.Within(twin.agents[i].At, city.VoiceRange) {
					return false
				}
			}
			return true
		}
		changes := 0
		for i, road := range e.City.Roads {
			if hidden(road.Middle) && !slices.Contains(e.trail, road.Ends[0]) && !slices.Contains(e.trail, road.Ends[1]) {
				twin.setBlock(i, road.Width-twin.blocks[i])
				changes++
			}
		}
		for i, b := range e.City.Buildings {
			if hidden(b.At) {
				twin.brokenness[i] = 100 - twin.brokenness[i]
			}
		}
		for i := len(e.starts); i < len(e.humans); i++ {
			// Whoever is buried stays so, since that decides who draws a random number.
			if h := &twin.humans[i]; hidden(h.At) && h.Buriedness > 0 && e.humans[i].HP > 0 {
				h.Buriedness, h.HP = 1+h.Buriedness%7, 9_000
			}
		}
		twin.Tick()
		if changes < 100 || !reflect.DeepEqual(observeAll(e), observeAll(twin)) || !slices.Equal(e.humans[:len(e.starts)], twin.humans[:len(e.starts)]) {
			t.Fatalf("cycle %d: changing %d hidden roads showed", e.cycle, changes)
		}
	}
}

func TestAMindCannotReadTheFoldersScenario(t *testing.T) {
	g := onStreet(t, nil, "FireBrigade=105", "Civilian=328", "FirePoint=320")
	if known := g.agents[0].City.Scenario; !reflect.ValueOf(known).IsZero() {
		t.Errorf("an agent's map holds %+v", known)
	}
}

func TestExpandAndNearestKeepAnActionsEffect(t *testing.T) {
	e, random := start(t, envs.Params{"map": "town"}, 2), rand.New(rand.NewPCG(3, 4))
	deeds := map[mind.Command]bool{}
	for range 80 {
		for role := range roles {
			choices, n := randomChoices(e, role, random), len(e.Agents(role))
			full, back, again := make([]float64, n*fullParts(role)), make([]float64, len(choices)), make([]float64, n*fullParts(role))
			e.Expand(role, choices, full)
			e.Nearest(role, full, back)
			if e.Expand(role, back, again); !slices.Equal(full, again) {
				t.Fatalf("%v is %v, whose nearest choice is %v", choices, full, back)
			}
			e.actCompact(role, choices)
			direct := saved(e.Codec)
			if e.Act(role, full); !bytes.Equal(direct, saved(e.Codec)) {
				t.Fatalf("%v and %v give different orders", choices, full)
			}
		}
		e.Tick()
		for i, a := range e.agents[:len(e.starts)] {
			if deeds[e.humans[i].Done.Command] = true; a.refusal != accepted && a.refusal != stoppedShort && a.refusal != cannotBeLoaded {
				t.Fatalf("an option was refused: %s", refusalNames[a.refusal])
			}
		}
	}
	if len(deeds) <= int(mind.Clear) {
		t.Errorf("only %v were tried", deeds)
	}
}

func TestCompactSpacesAndStateFitEveryMap(t *testing.T) {
	a, b := start(t, nil, 0).spec, start(t, envs.Params{"map": "town", "map_seed": 9, "police": 20}, 0).spec
	for role := range a.Roles {
		if a.State.Size() != b.State.Size() {
			t.Errorf("the spaces of %s depend on the map", roleNames[role])
		}
	}
}

func TestDrawingShowsDeedsAndOnlyWhatTheViewerKnows(t *testing.T) {
	g := onStreet(t, nil, "FireBrigade=105", "PoliceForce=120", "Civilian=328", "FirePoint=305")
	g.bury(2, 30, 3)
	g.block(227)
	g.ready().play(map[int]parts{0: {"command": float64(mind.Extinguish), "target": 305, "channel_1": float64(mind.Tell), "kind_1": 5, "id_1": 305}, 1: do(mind.Move, 123)})
	describe := func(from envs.Viewpoint) string {
		var s scene.Scene
		g.Draw(&s, from)
		text := slices.Clone(s.Log)
		for _, shape := range s.Shapes {
			if text = append(text, shape.Details); len(shape.Trail) > 3 {
				text = append(text, "a trail")
			}
		}
		return strings.Join(text, "\n")
	}
	truth, known := describe(envs.Viewpoint{}), describe(envs.Viewpoint{OneAgent: true})
	for phrase, knows := range map[string]bool{
		"fire_0 tells: building 305 is burning": true, "tank 14.0 of 15.0 m³; extinguishing building 305": true,
		"road 227: closed": false, "buriedness 30": false, "a trail": false,
	} {
		if !strings.Contains(truth, phrase) || strings.Contains(known, phrase) != knows {
			t.Errorf("%q is in the true picture: %v; in the brigade's: %v", phrase, strings.Contains(truth, phrase), strings.Contains(known, phrase))
		}
	}
}

func TestAtlasDescribesTheMap(t *testing.T) {
	atlas := onStreet(t, nil, talkers...).Atlas()
	column := func(name string) []int64 { return atlas[name].([]int64) }
	if column("road_tail")[30] != 107 || column("building_use")[28] != int64(city.FireStation) || column("node_y")[0] != 30_000 ||
		!slices.Equal(column("police_id"), []int64{333, 334}) || column("entrance_node")[4] != 104 {
		t.Errorf("the atlas is %v", atlas)
	}
}

// FuzzArchive overwrites part of a snapshot. What still loads must play on.
func FuzzArchive(f *testing.F) {
	e := start(f, envs.Params{"map": "town", "brigades": 1, "police": 1, "ambulances": 2}, 3)
	wander(e, rand.New(rand.NewPCG(1, 2)), 40)
	sound := saved(e.Codec)
	for at := 0; at < len(sound); at += 97 {
		f.Add(uint32(at), []byte{byte(at), 0xff})
	}
	f.Fuzz(func(_ *testing.T, at uint32, patch []byte) {
		data := slices.Clone(sound)
		copy(data[int(at)%len(data):], patch)
		if restore(e, data) == nil {
			observeAll(e)
			e.Draw(new(scene.Scene), envs.Viewpoint{OneAgent: at%2 == 0, Role: int(at % 3)})
			if e.cycle < e.limit-2 {
				wander(e, rand.New(rand.NewPCG(1, 2)), 2)
			}
		}
	})
}
