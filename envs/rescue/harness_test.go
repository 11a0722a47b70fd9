package rescue

import (
	"maps"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/injury"
	"hamelin/envs/rescue/rescuetest"
	"hamelin/internal/aligned"
)

// The views, which link_test.go fills in.
var CompactView, FullView, GraphView *envs.View

// openView returns a view of one role, with its parameters at their defaults unless changed.
func openView(view *envs.View, e *env, role int, changes ...envs.Params) (envs.RoleView, envs.EnvView) {
	params := envs.Params{}
	for _, p := range view.Params {
		params[p.Name] = p.Default
	}
	for _, changed := range changes {
		maps.Copy(params, changed)
	}
	opened, _ := view.Open(e.rules, params, role)
	return opened, opened.New(e.Knowledge(role))
}

// harness plays a game through the full view, as a client would.
type harness struct {
	*env
	t *testing.T
}

func start(t testing.TB, params envs.Params, seed uint64) *env {
	t.Helper()
	setup, err := Game.Configure(params)
	if err != nil {
		t.Fatal(err)
	}
	e := setup.Rules.NewEnv().(*env)
	e.Reset(seed)
	return e
}

// onStreet starts a game on rescuetest.Street in which the earthquake hurt nobody.
// Traffic is free unless the parameters say otherwise.
func onStreet(t *testing.T, params envs.Params, scenario ...string) harness {
	t.Helper()
	given := envs.Params{"map": rescuetest.Street(scenario...), "traffic": "free"}
	maps.Copy(given, params)
	g := harness{start(t, given, 1), t}
	for i := range g.humans {
		g.humans[i].Wounds, g.humans[i].Damage, g.humans[i].Buriedness = injury.Wounds{}, 0, 0
	}
	return g
}

// ready plays the cycles in which commands do not count.
func (g harness) ready() harness { return g.wait(belief.FirstCycle - 1) }

func (g harness) wait(cycles int) harness {
	for range cycles {
		g.play(nil)
	}
	return g
}

// parts is one agent's action by the names of its parts.
type parts map[string]float64

func do(command act.Command, target int64) parts {
	return parts{"command": float64(command), "target": float64(target)}
}

// play takes a cycle with actions by agent number. The rest rest.
func (g harness) play(actions map[int]parts) {
	for role := range roles {
		var rows []float64
		for _, slot := range g.Agents(role) {
			for _, part := range g.spec.Roles[role].Action.Parts {
				rows = append(rows, actions[g.first[role]+int(slot)][part.Name])
			}
		}
		g.Act(role, rows)
	}
	g.Tick()
}

// command has one agent act, and checks the answer.
func (g harness) command(agent int, action parts, want act.Refusal) {
	g.t.Helper()
	g.play(map[int]parts{agent: action})
	if g.agents[agent].refusal != want {
		g.t.Errorf("%v is answered %q; want %q", action, act.RefusalTexts[g.agents[agent].refusal], act.RefusalTexts[want])
	}
}

// view returns a field of an agent's full observation, without its empty rows.
func (g harness) view(agent int, name string) (rows [][]float64) {
	role := slices.IndexFunc(g.first[1:], func(next int) bool { return agent < next })
	opened, view := openView(FullView, g.env, role)
	space := opened.Observation
	obs := make([]float64, len(g.Agents(role))*space.Size())
	view.Observe(aligned.Raw(obs), nil)
	field, offset, _ := space.Find(name)
	values := obs[slices.Index(g.Agents(role), int32(agent-g.first[role]))*space.Size()+offset:][:field.Size()]
	if len(field.Shape) < 2 {
		return [][]float64{values}
	}
	return slices.DeleteFunc(slices.Collect(slices.Chunk(values, field.Shape[1])), func(row []float64) bool { return row[0] < 0 })
}

func (g harness) expectAt(human int, id int64, offset int32) {
	g.t.Helper()
	if spot := g.humans[human].Spot; g.ID(spot.Place) != id || spot.Offset != offset {
		g.t.Errorf("human %d is at %d+%d; want %d+%d", human, g.ID(spot.Place), spot.Offset, id, offset)
	}
}

func (g harness) humanID(human int16) int64 { return g.ID(city.HumanRef(human)) }

func (g harness) block(id int64) { g.setBlock(int(g.Find(id).Index), 4000) }

func (g harness) bury(human int, buriedness int32, burial float64) {
	h := &g.humans[human]
	h.Buriedness, h.Wounds.Burial, h.Damage = buriedness, burial, int32(burial)
}
