package rescue

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/radio"
	"hamelin/internal/aligned"
)

// The tests of the graph view that have to change the world's state. The rest lie beside the view.

// graphOf is one agent's observation in the graph view.
type graphOf struct {
	space envs.Space
	obs   []float32
	mask  []bool
}

func (e *env) graphOf(agent int, params envs.Params) graphOf {
	role := slices.IndexFunc(e.first[1:], func(next int) bool { return agent < next })
	opened, view := openView(GraphView, e, role, params)
	n, size, maskSize := len(e.Agents(role)), opened.Observation.Size(), opened.Action.MaskSize()
	obs, mask := make([]float32, n*size), make([]bool, n*maskSize)
	view.Observe(aligned.Raw(obs), mask)
	row := slices.Index(e.Agents(role), int32(agent-e.first[role]))
	return graphOf{opened.Observation, obs[row*size:][:size], mask[row*maskSize:][:maskSize]}
}

// rows returns the rows of a table in which a column is not zero.
func (g graphOf) rows(table, column string) (rows []map[string]float32) {
	field, offset, _ := g.space.Find(table)
	for values := range slices.Chunk(g.obs[offset:][:field.Size()], len(field.Columns)) {
		row := map[string]float32{}
		for i, name := range field.Columns {
			row[name] = values[i]
		}
		if row[column] != 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

var withoutMemory = envs.Params{"memory": false}

// scramble changes all that one agent will not perceive in the next cycle, and counts the
// sentences among that.
func (e *env) scramble(agent int, random *rand.Rand) (ignored int) {
	at, c := e.agents[agent].At, e.City
	hidden := func(p city.Point) bool { return !at.Within(p, city.SightRange) }
	anywhere := func() city.Ref { return city.BuildingRef(int16(random.IntN(len(c.Buildings)))) }
	for i, road := range c.Roads {
		if hidden(road.Middle) {
			e.setBlock(i, random.Int32N(road.Width+1))
		}
	}
	for i, site := range c.Sites {
		if b := int16(i); hidden(site) && float64(e.cycle+1-e.litAt[b])*e.FireSight < at.Distance(site) {
			e.brokenness[b], e.fire.Fieryness[b] = uint8(random.IntN(101)), fire.Fieryness(1+random.IntN(3))
		} else if hidden(site) && e.litAt[b] == 0 {
			e.litAt[b], e.fire.Fieryness[b] = e.cycle, fire.Heating
			e.lit.Add(b)
			e.agents[agent].stale.Add(b)
		}
	}
	for i := range e.humans {
		if h, to := &e.humans[i], anywhere(); hidden(h.At) && hidden(c.Middle(to)) && h.HP > 0 {
			h.Spot, h.At, h.HP, h.Buriedness, h.Water = city.Spot{Place: to}, c.Middle(to), 1+random.Int32N(9000), random.Int32N(60), 0
		}
	}
	heard := slices.Clone(e.listen(agent))
	for i := range e.spoken {
		if m := &e.spoken[i]; !slices.Contains(heard, m) {
			m.Kind, m.Subject = radio.Kind(random.IntN(radio.Kinds)), anywhere()
			if m.reaches(&e.agents[agent].Self, at) {
				ignored++
			}
		}
	}
	for other := range e.agents {
		if other != agent {
			e.agents[other].Reset()
		}
	}
	return ignored
}

func TestWhatAnAgentCannotPerceiveNeverChangesItsGraph(t *testing.T) {
	random, ignored := rand.New(rand.NewPCG(3, 4)), 0
	e := playThrough(GraphView, start(t, envs.Params{"map": "town", "hearing": 2, "centre_hearing": 2, "fire_sight": 4}, 6))
	twins := [2]*env{e.NewEnv().(*env), e.NewEnv().(*env)}
	for round := range 100 {
		e.wander(2)
		agent := round % len(e.agents)
		if !e.alive(agent) {
			continue
		}
		for _, twin := range twins {
			if err := restore(twin, saved(e.Codec)); err != nil {
				t.Fatal(err)
			}
			twin.cycle++
			twin.sortSpeech()
		}
		ignored += twins[1].scramble(agent, random)
		twins[0].perceive()
		twins[1].perceive()
		for _, params := range []envs.Params{nil, withoutMemory} {
			if !reflect.DeepEqual(twins[0].graphOf(agent, params), twins[1].graphOf(agent, params)) {
				t.Fatalf("cycle %d: agent %d noticed, with %v", e.cycle, agent, params)
			}
		}
	}
	if ignored < 20 {
		t.Errorf("only %d sentences were ignored", ignored)
	}
}

func TestWithoutMemoryThePastChangesNoGraph(t *testing.T) {
	e := playCompact(start(t, envs.Params{"map": "town"}, 7))
	remembers, forgets, differences := e.NewEnv().(*env), e.NewEnv().(*env), 0
	for range 20 {
		e.wander(5)
		for _, twin := range []*env{remembers, forgets} {
			if err := restore(twin, saved(e.Codec)); err != nil {
				t.Fatal(err)
			}
			twin.cycle++
		}
		for i := range forgets.agents {
			a := &forgets.agents[i]
			last := a.Last
			a.Reset()
			a.Last, a.Destination = last, last.Target
		}
		remembers.perceive()
		forgets.perceive()
		for agent := range e.agents {
			if !e.alive(agent) {
				continue
			}
			if !reflect.DeepEqual(remembers.graphOf(agent, withoutMemory), forgets.graphOf(agent, withoutMemory)) {
				t.Fatalf("cycle %d: agent %d remembers", e.cycle, agent)
			}
			if !reflect.DeepEqual(remembers.graphOf(agent, nil), forgets.graphOf(agent, nil)) {
				differences++
			}
		}
	}
	if differences == 0 {
		t.Error("with memory, forgetting changed nothing either")
	}
}

func TestGraphRowsKeepWhatWasLastSeen(t *testing.T) {
	g := onStreet(t, envs.Params{"fire_sight": 0}, "AmbulanceTeam=303", "Civilian=303", "FirePoint=300")
	g.bury(1, 30, 10)
	g.block(201)
	g.ready()
	patient := g.graphOf(0, withoutMemory).rows("humans", "civilian")
	if len(patient) != 1 || patient[0]["buriedness"] != 0.5 || patient[0]["here"] != 1 || patient[0]["age"] != 0 {
		t.Fatalf("beside the victim, the humans are %v", patient)
	}
	g.command(0, do(act.Move, 100), act.Blocked)
	if roads := g.graphOf(0, withoutMemory).rows("places", "closed"); len(roads) != 1 || roads[0]["here"] != 1 || roads[0]["rubble"] != 1 {
		t.Errorf("at the blockade, the closed roads are %v", roads)
	}
	g.command(0, do(act.Move, 115), act.Accepted)
	for _, c := range [][2]string{{"humans", "civilian"}, {"places", "victims"}, {"places", "closed"}} {
		remembered, perceived := g.graphOf(0, nil).rows(c[0], c[1]), g.graphOf(0, withoutMemory).rows(c[0], c[1])
		if len(remembered) != 1 || remembered[0]["age"] == 0 || remembered[0]["east"] > -0.8 || len(perceived) != 0 {
			t.Errorf("far away, %v are %v with memory, and %v without", c, remembered, perceived)
		}
	}
	if edges := g.graphOf(0, nil).rows("edges", "closed"); len(edges) != 1 {
		t.Errorf("the closed edges are %v", edges)
	}
	g.humans[1].HP = 0
	g.command(0, do(act.Move, 303), act.Accepted)
	g.command(0, do(act.Move, 115), act.Accepted)
	if left := g.graphOf(0, nil); len(left.rows("humans", "civilian"))+len(left.rows("places", "victims")) > 0 {
		t.Error("a victim who was found dead is remembered")
	}
}

func TestAHeardPlaceBecomesAGraphRow(t *testing.T) {
	g := onStreet(t, envs.Params{"hearing": 2}, "FireBrigade=100", "FireBrigade=115")
	small := func(memory bool) envs.Params { return envs.Params{"place_rows": 24, "memory": memory} }
	g.ready().play(map[int]parts{1: {
		"channel_1": float64(act.Tell), "kind_1": 56, "id_1": 329,
		"channel_2": float64(act.Tell), "kind_2": float64(radio.HelpMe), "id_2": radio.NoID,
		"channel_3": float64(act.Tell), "kind_3": 51, "id_3": 320,
	}})
	for _, memory := range []bool{false, true} {
		seen := g.graphOf(0, small(memory))
		inbox, places := seen.rows("inbox", "fire"), seen.rows("places", "heard")
		if len(inbox) != 2 || inbox[0]["tens_5"]+inbox[0]["units_6"]+inbox[1]["tens_1"]+inbox[1]["units_4"] != 4 || inbox[1]["place"] != 0 {
			t.Fatalf("the inbox is %v", inbox)
		}
		if len(places) != 1 || places[0]["east"] != inbox[0]["east"] || inbox[0]["place"] != 1 ||
			[3]float32{places[0]["symbol_bit_0"], places[0]["symbol_bit_1"], places[0]["symbol_bit_2"]} != [3]float32{-1, 1, 1} {
			t.Errorf("the heard places are %v", places)
		}
	}
	g.wait(3)
	if kept, lost := g.graphOf(0, small(true)).rows("places", "heard"), g.graphOf(0, small(false)).rows("places", "heard"); len(kept) != 1 || kept[0]["heard"] == 1 || len(lost) != 0 {
		t.Errorf("later they are %v with memory, and %v without", kept, lost)
	}
}
