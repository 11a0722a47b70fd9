package graph_test

import (
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/graph"
	"hamelin/envs/rescue/rescuetest"
	"hamelin/envs/vector"
)

func play(params envs.Params, seed uint64) *player {
	given := envs.Params{"view": "graph"}
	maps.Copy(given, params)
	setup := must(game.Configure(given))
	match := vector.NewMatch(setup, nil)
	match.Reset(seed)
	return newPlayer(match, setup.Views)
}

func (p *player) team(role int) *rescue.Team { return p.Env.Knowledge(role).(*rescue.Team) }

// settings covers both memories, the smallest tables, and a map with fewer places than rows.
var settings = map[string]envs.Params{
	"town":    {"map": "town", "limit": 90},
	"no past": {"map": "town", "limit": 90, "memory": false, "fires": 30, "symbols": 32, "rounding": true},
	"tiny":    {"map": "town", "limit": 60, "place_rows": 24, "edge_rows": 3, "human_rows": 1, "inbox_rows": 1, "symbols": 1, "ambulances": 20},
	"silent":  {"map": "town", "limit": 60, "symbols": 0, "landmarks": 0, "fire_rows": 0, "tank": 0},
	"islands": {"map": rescuetest.Islands("FireBrigade=101", "PoliceForce=304", "AmbulanceTeam=102", "FirePoint=303"), "limit": 60},
	"street":  {"map": rescuetest.Street("FireBrigade=105", "PoliceForce=120", "AmbulanceTeam=328", "Civilian=328", "FirePoint=305"), "limit": 60, "place_rows": 200},
}

func TestContracts(t *testing.T) {
	for name, params := range settings {
		t.Run(name, func(t *testing.T) { envtest.Check(t, rescue.Game.WithViews(graph.View), params, nil) })
	}
}

// table returns a field's rows up to the first empty one, and checks that the rest are empty.
func table(t *testing.T, space envs.Space, obs []float32, name string) (rows [][]float32, column func(string) int) {
	field, offset, _ := space.Find(name)
	all := slices.Collect(slices.Chunk(obs[offset:][:field.Size()], len(field.Columns)))
	empty := func(row []float32) bool { return slices.Min(row) == 0 && slices.Max(row) == 0 }
	rows = slices.DeleteFunc(slices.Clone(all), empty)
	if slices.ContainsFunc(all[:len(rows)], empty) {
		t.Fatalf("%s has a gap", name)
	}
	return rows, func(name string) int { return slices.Index(field.Columns, name) }
}

// metres undoes the squashing of a distance.
func metres(squashed float32) float64 { return 50 * float64(squashed) / float64(1-squashed) }

func TestRowsComeNearestFirstAndEdgesJoinThem(t *testing.T) {
	for name, params := range settings {
		for p := play(params, 1); !p.step(); {
			role := p.team(0).Agent(0).Cycle % 4
			space := p.spaces[role].Observation
			all, _ := p.observe(int(role))
			for obs := range slices.Chunk(all, space.Size()) {
				for _, field := range []string{"places", "humans"} {
					rows, column := table(t, space, obs, field)
					for i := 1; i < len(rows); i++ {
						if d := column("distance"); rows[i][d] < rows[i-1][d] {
							t.Fatalf("%s: row %d of %s is nearer than the one before", name, i, field)
						}
					}
				}
				checkEdges(t, space, obs)
			}
		}
	}
}

// checkEdges checks that each edge leads to a node, and that a road is as long as the way between its ends.
func checkEdges(t *testing.T, space envs.Space, obs []float32) {
	places, column := table(t, space, obs, "places")
	edges, _ := table(t, space, obs, "edges")
	locate := func(pointer float32) (row []float32, x, y float64) {
		row = places[int(math.Round(float64(pointer)*float64(space[1].Shape[0])))-1]
		scale := 50 + metres(row[column("distance")])
		return row, float64(row[column("east")]) * scale, float64(row[column("north")]) * scale
	}
	for _, edge := range edges {
		from, x0, y0 := locate(edge[0])
		to, x1, y1 := locate(edge[1])
		isDoor := from[column("building")] == 1
		if to[column("node")] != 1 || isDoor != (edge[2] == 0) || !isDoor && math.Abs(math.Hypot(x1-x0, y1-y0)-metres(edge[2])) > 0.5 {
			t.Fatalf("the edge %v joins %v and %v", edge, from, to)
		}
	}
}

// Only what an agent cannot see beforehand may stop a choice that is not masked.
func TestOpenChoicesAreAcceptedAndComeBackFromTheirNativeForm(t *testing.T) {
	unforeseeable := []act.Refusal{act.Accepted, act.Blocked, act.Jammed, act.CannotBeLoaded, act.NotBlocked}
	tried := map[act.Command]bool{}
	for name, params := range settings {
		p := play(params, 2)
		for ended := false; !ended; ended = p.Env.Tick() {
			for role, view := range p.views {
				for row := range p.team(role).Len() {
					a := p.team(role).Agent(row)
					tried[a.Last.Command] = true
					if !slices.Contains(unforeseeable, a.Refusal()) {
						t.Fatalf("%s: a choice was refused: %s", name, act.RefusalTexts[a.Refusal()])
					}
				}
				choices := p.choose(role)
				native := slices.Clone(p.decode(role, choices))
				view.Encode(native, choices)
				if again := p.decode(role, choices); !slices.Equal(native, again) {
					t.Fatalf("%s: %v came back as %v", name, native, again)
				}
				p.Env.Act(role, native)
			}
		}
	}
	if len(tried) != int(act.Commands) {
		t.Errorf("only %v were tried", tried)
	}
}

func TestMaskedChoicesDoNothing(t *testing.T) {
	for name, params := range settings {
		for p, cycle := play(params, 3), 0; cycle < 12; cycle++ {
			for role, space := range p.spaces {
				if p.team(role).Len() == 0 {
					continue
				}
				_, mask := p.observe(role)
				choices := make([]float64, p.team(role).Len()*len(space.Action.Parts))
				nothing := slices.Clone(p.decode(role, choices))
				for i, part := range space.Action.Parts {
					for choice, open := range mask[:part.Choices] {
						choices[i] = float64(choice)
						if !open && !slices.Equal(p.decode(role, choices), nothing) {
							t.Fatalf("%s: %s %d is masked, but does something", name, part.Name, choice)
						}
					}
					choices[i], mask = 0, mask[part.Choices:]
				}
			}
			p.step()
		}
	}
}

func TestEveryPlaceCanBeReached(t *testing.T) {
	alone := envs.Params{"map": "town", "brigades": 1, "police": 0, "ambulances": 0, "civilians": 0, "fires": 0, "blockades": 0}
	for limit, sizes := range map[int16]envs.Params{9: {}, 40: {"place_rows": 24, "landmarks": 0, "midrange_rows": 0, "memory": false}} {
		maps.Copy(sizes, alone)
		p := play(sizes, 0)
		team := p.team(rescue.FireRole)
		for building := 0; building < len(team.City.Buildings); building += 3 {
			p.Reset(uint64(building))
			move := act.Order{Action: act.Move.On(city.BuildingRef(int16(building)))}
			for team.Agent(0).Self.Spot.Place != move.Target {
				native, choices := p.decode(0, p.choices[0]), p.choices[0]
				team.WriteOrder(native, 0, &move)
				p.views[0].Encode(native, choices)
				p.Env.Act(0, p.decode(0, choices))
				p.Env.Tick()
				if team.Agent(0).Cycle > limit {
					t.Fatalf("with %v, building %d is not reached by cycle %d", sizes, building, limit)
				}
			}
		}
	}
}

func TestSymbolsArriveAsTheTeamsKinds(t *testing.T) {
	p := play(envs.Params{"map": "town", "symbols": 32}, 1)
	for range 4 {
		p.step()
	}
	for role := range p.views {
		choices := make([]float64, len(p.choices[role]))
		if role == rescue.CentreRole {
			copy(choices, []float64{float64(act.Tell), 31, 1})
		}
		p.Env.Act(role, p.decode(role, choices))
	}
	p.Env.Tick()
	centre := p.team(rescue.CentreRole).Agent(0)
	if heard := p.team(rescue.FireRole).Agent(0).Heard; len(heard) == 0 || heard[0].Kind != 81 || heard[0].Subject != centre.Self.Spot.Place {
		t.Errorf("the brigade heard %+v", heard)
	}
}

func TestTheInboxKeepsOneOldSentenceForEachPlaceThatIsNotSearched(t *testing.T) {
	old := 0
	for p := play(envs.Params{"map": "town", "limit": 90, "inbox_rows": 16}, 1); !p.step(); {
		space := p.spaces[rescue.AmbulanceRole].Observation
		all, _ := p.observe(rescue.AmbulanceRole)
		for obs := range slices.Chunk(all, space.Size()) {
			places, placeColumn := table(t, space, obs, "places")
			inbox, column := table(t, space, obs, "inbox")
			named := map[int]bool{}
			for _, sentence := range inbox {
				row := int(math.Round(float64(sentence[column("place")])*float64(space[1].Shape[0]))) - 1
				if sentence[column("age")] > 0 {
					old++
					inSight := metres(places[row][placeColumn("distance")]) < 11
					searched := places[row][placeColumn("searched")]*places[row][placeColumn("building")] == 1
					if named[row] || searched && !inSight {
						t.Fatalf("the inbox keeps %v about %v", sentence, places[row])
					}
				}
				named[row] = true
			}
		}
	}
	if old == 0 {
		t.Error("no sentence was kept")
	}
}

func TestEachSlotKeepsItsOwnGraphWhenMatesDie(t *testing.T) {
	setup := must(game.Configure(envs.Params{"view": "graph", "map": "town", "fires": 60, "place_rows": 24}))
	batch := must(vector.NewBatch(setup, vector.Config{Envs: 1}))
	defer batch.Close()
	frame, p, gaps := batch.NewFrame(nil), play(setup.Params, 0), 0
	err := batch.Reset(vector.Restart{Seed: new(uint64(0))}, frame)
	for cycle := 1; err == nil && cycle < 300; cycle++ {
		actions := make([][]float64, len(p.spaces))
		for role, space := range p.spaces {
			size, parts, slots := space.Observation.Size(), len(space.Action.Parts), setup.Spec.Roles[role].Slots
			choices, want := p.choose(role), make([]float32, slots*size)
			actions[role] = make([]float64, slots*parts)
			for row, slot := range p.Env.Agents(role) {
				copy(want[int(slot)*size:], p.obs[row*size:][:size])
				copy(actions[role][int(slot)*parts:], choices[row*parts:][:parts])
				gaps += int(slot) - row
			}
			if !slices.Equal(frame.Roles[role].Obs.Float32s(), want) {
				t.Fatalf("cycle %d: the rows of role %d are not in their slots", cycle, role)
			}
			p.Env.Act(role, p.decode(role, choices))
		}
		p.Env.Tick()
		err = batch.Step(actions, frame)
	}
	if err != nil || gaps == 0 {
		t.Errorf("%d rows lay after a dead mate; the error is %v", gaps, err)
	}
}

func TestRowsThatCannotFitAreRefusedByName(t *testing.T) {
	_, err := game.Configure(envs.Params{"view": "graph", "map": "town", "landmarks": 70})
	if err == nil || !strings.Contains(err.Error(), "place_rows is 128") {
		t.Errorf("the error is %v", err)
	}
}
