package rescue

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/envtest"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/scene"
	"hamelin/envs/vector"
	"hamelin/internal/aligned"
)

func saved(visit func(*codec.Codec)) []byte {
	c := codec.NewEncoder(nil)
	visit(c)
	data, _ := c.Close()
	return data
}

func savedBelief(e *env, agent int) []byte {
	return saved(func(c *codec.Codec) { e.agents[agent].Codec(c, 0, nil) })
}

func restore(e *env, data []byte) error {
	c := codec.NewDecoder(data)
	e.Codec(c)
	_, err := c.Close()
	return err
}

// randomPlayer plays every role through one view.
type randomPlayer struct {
	*env
	spaces [roles]envs.RoleView
	views  [roles]envs.EnvView
	random *rand.Rand
}

func playCompact(e *env) *randomPlayer { return playThrough(CompactView, e) }

func playThrough(view *envs.View, e *env) *randomPlayer {
	p := &randomPlayer{env: e, random: rand.New(rand.NewPCG(1, 2))}
	for role := range roles {
		p.spaces[role], p.views[role] = openView(view, e, role)
	}
	return p
}

func (p *randomPlayer) randomChoices(role int) (choices []float64) {
	for range p.Agents(role) {
		for _, part := range p.spaces[role].Action.Parts {
			choices = append(choices, float64(p.random.IntN(part.Choices)))
		}
	}
	return choices
}

func (p *randomPlayer) decode(role int, choices []float64) []float64 {
	native := make([]float64, len(p.Agents(role))*nativeParts(role))
	p.views[role].(envs.ActionTranslator).Decode(choices, native)
	return native
}

func (p *randomPlayer) actAtRandom() {
	for role := range roles {
		p.Act(role, p.decode(role, p.randomChoices(role)))
	}
}

func (p *randomPlayer) wander(cycles int) {
	for range cycles {
		p.actAtRandom()
		p.Tick()
	}
}

// observeAll returns all views of every agent.
func observeAll(e *env) (all []any) {
	for role := range roles {
		for _, v := range []*envs.View{CompactView, FullView, GraphView} {
			opened, view := openView(v, e, role)
			n := len(e.Agents(role))
			obs := make([]float64, n*opened.Observation.Size())
			mask := make([]bool, n*opened.Action.MaskSize())
			view.Observe(aligned.Raw(obs), mask)
			all = append(all, obs, mask)
		}
	}
	return all
}

func TestOnlyTheCompactViewRanks(t *testing.T) {
	setup, err := Game.WithViews(CompactView, FullView).Configure(envs.Params{"map": "town", "limit": 40})
	if err != nil {
		t.Fatal(err)
	}
	for view, want := range map[string]bool{"full": false, "compact": true} {
		chosen, _ := setup.With(envs.Params{"view": view})
		watched := &watchedRules{Rules: chosen.Rules}
		chosen.Rules = watched
		d := envtest.Drive(t, chosen, vector.Config{Envs: 1}, 1)
		for range 30 {
			d.Choose()
			d.Advance()
		}
		for _, a := range watched.env.agents[:len(watched.env.starts)] {
			if ranked := a.Cache != nil; ranked != want {
				t.Errorf("in the %s view, %+v has shortlists: %v", view, a.Self.AgentID, ranked)
			}
		}
	}
}

// watchedRules remembers the last env that it made.
type watchedRules struct {
	envs.Rules
	env *env
}

func (w *watchedRules) NewEnv() envs.Env {
	w.env = w.Rules.NewEnv().(*env)
	return w.env
}

func TestAViewFirstOpenedInMidEpisodeShowsTheSame(t *testing.T) {
	ranked := playCompact(start(t, envs.Params{"map": "town"}, 4))
	unranked := start(t, envs.Params{"map": "town"}, 4)
	for range 60 {
		for role := range roles {
			native := ranked.decode(role, ranked.randomChoices(role))
			ranked.Act(role, native)
			unranked.Act(role, native)
		}
		ranked.Tick()
		unranked.Tick()
	}
	if !reflect.DeepEqual(observeAll(ranked.env), observeAll(unranked)) {
		t.Error("the observations differ")
	}
}

// Two games play the same cycle, but in one everything is changed that lies out of
// every agent's sight, earshot and way.
func TestHiddenStateChangesNoObservationAndNoMove(t *testing.T) {
	e := playCompact(start(t, envs.Params{"brigades": 2, "police": 2, "ambulances": 2}, 5))
	twin := e.NewEnv().(*env)
	for range 25 {
		e.wander(4)
		e.actAtRandom()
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
		if changes < 100 || !reflect.DeepEqual(observeAll(e.env), observeAll(twin)) || !slices.Equal(e.humans[:len(e.starts)], twin.humans[:len(e.starts)]) {
			t.Fatalf("cycle %d: changing %d hidden roads showed", e.cycle, changes)
		}
	}
}

func TestABeliefCannotReadTheFoldersScenario(t *testing.T) {
	g := onStreet(t, nil, "FireBrigade=105", "Civilian=328", "FirePoint=320")
	if known := g.agents[0].City.Scenario; !reflect.ValueOf(known).IsZero() {
		t.Errorf("an agent's map holds %+v", known)
	}
}

func TestEncodeAndDecodeKeepAnActionsEffect(t *testing.T) {
	e := playCompact(start(t, envs.Params{"map": "town"}, 2))
	tried := map[act.Command]bool{}
	for range 80 {
		for role := range roles {
			choices := e.randomChoices(role)
			native, back := e.decode(role, choices), make([]float64, len(choices))
			e.views[role].(envs.ActionTranslator).Encode(native, back)
			if !slices.Equal(native, e.decode(role, back)) {
				t.Fatalf("%v is %v, whose nearest choice is %v", choices, native, back)
			}
			e.Act(role, native)
		}
		e.Tick()
		for i, a := range e.agents[:len(e.starts)] {
			tried[e.humans[i].Action.Command] = true
			if a.refusal != act.Accepted && a.refusal != act.Blocked && a.refusal != act.Jammed && a.refusal != act.CannotBeLoaded {
				t.Fatalf("an option was refused: %s", act.RefusalTexts[a.refusal])
			}
		}
	}
	if len(tried) <= int(act.Clear) {
		t.Errorf("only %v were tried", tried)
	}
}

func TestSpacesAndStateFitEveryMap(t *testing.T) {
	a, b := start(t, nil, 0), start(t, envs.Params{"map": "town", "map_seed": 9, "police": 20}, 0)
	for role := range roles {
		for _, view := range []*envs.View{CompactView, GraphView} {
			first, _ := openView(view, a, role)
			second, _ := openView(view, b, role)
			if !reflect.DeepEqual(first.Observation, second.Observation) || !reflect.DeepEqual(first.Action, second.Action) {
				t.Errorf("the %s spaces of %s depend on the map or the team", view.Name, roleNames[role])
			}
		}
	}
	if !reflect.DeepEqual(a.spec.State, b.spec.State) {
		t.Error("the state depends on the map or the team")
	}
}

func TestDrawingShowsDeedsAndOnlyWhatTheViewerKnows(t *testing.T) {
	g := onStreet(t, nil, "FireBrigade=105", "PoliceForce=120", "Civilian=328", "FirePoint=305")
	g.bury(2, 30, 3)
	g.block(227)
	g.ready().play(map[int]parts{0: {"command": float64(act.Extinguish), "target": 305, "channel_1": float64(act.Tell), "kind_1": 5, "id_1": 305}, 1: do(act.Move, 123)})
	describe := func(from envs.Viewpoint) string {
		var s scene.Scene
		g.Draw(&s, from)
		text := slices.Clone(s.Log)
		for _, shape := range s.Shapes {
			text = append(text, shape.Details)
			if len(shape.Trail) > 3 {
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

// FuzzCodec overwrites part of a snapshot. What still loads must play on.
func FuzzCodec(f *testing.F) {
	e := start(f, envs.Params{"map": "town", "brigades": 1, "police": 1, "ambulances": 2, "credit": 1}, 3)
	playCompact(e).wander(40)
	valid := saved(e.Codec)
	for at := 0; at < len(valid); at += 97 {
		f.Add(uint32(at), []byte{byte(at), 0xff})
	}
	f.Fuzz(func(_ *testing.T, at uint32, patch []byte) {
		data := slices.Clone(valid)
		copy(data[int(at)%len(data):], patch)
		if restore(e, data) == nil {
			observeAll(e)
			e.Draw(new(scene.Scene), envs.Viewpoint{OneAgent: at%2 == 0, Role: int(at % 3)})
			if e.cycle < e.limit-2 {
				playCompact(e).wander(2)
			}
		}
	})
}
