package expert

import (
	"slices"
	"testing"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/compact"
	"hamelin/envs/rescue/radio"
	"hamelin/envs/vector"
)

// game is a match whose policies a test can look into.
type game struct {
	*vector.Match
	policies [rescue.CentreRole + 1]*policy
}

func newGame(t *testing.T, params envs.Params) *game {
	t.Helper()
	setup, err := rescue.Game.WithViews(compact.View).Configure(params)
	if err != nil {
		t.Fatal(err)
	}
	roles, err := envs.JointPolicy{ForRole: ForRole}.ForRoles(setup)
	if err != nil {
		t.Fatal(err)
	}
	g := new(game)
	for role, r := range roles {
		if r != nil {
			newPolicy := r.New
			r.New = func(team any) envs.Policy {
				g.policies[role] = newPolicy(team).(*policy)
				return g.policies[role]
			}
		}
	}
	g.Match = vector.NewMatch(setup, roles)
	return g
}

// play calls watch for every living agent of a role after every cycle.
func (g *game) play(seed uint64, role int, watch func(*rescue.Agent, *memory)) {
	g.PlayUntil(seed, func() bool {
		p := g.policies[role]
		for row := range p.team.Len() {
			agent := p.team.Agent(row)
			watch(agent, &p.memories[agent.Self.Slot])
		}
		return false
	})
}

func TestTheScheduleDropsTheLongestJobs(t *testing.T) {
	g := newGame(t, envs.Params{"map": "town", "ambulances": 1, "civilians": 10, "fires": 0, "blockades": 0})
	g.PlayUntil(1, func() bool { return g.Ticks() == searchEnds })
	p := &g.policies[rescue.AmbulanceRole].planner
	p.victims = nil
	for i, v := range [][2]int16{{60, 200}, {30, 200}, {20, 210}, {30, 210}, {60, 290}, {20, 105}} {
		p.victims = append(p.victims, victim{Building: int16(10 + i), Human: city.None, Work: v[0], Deadline: v[1]})
	}
	p.schedule()
	var scheduled []bool
	for _, v := range p.victims {
		scheduled = append(scheduled, v.Scheduled)
	}
	if want := []bool{false, true, true, true, true, false}; !slices.Equal(scheduled, want) {
		t.Errorf("the schedule has %v; want %v", scheduled, want)
	}
}

func TestASpeakerKnowsWhetherItsMatesHeardIt(t *testing.T) {
	g := newGame(t, envs.Params{"map": "town", "ambulances": 12, "brigades": 0, "police": 0, "centres": false, "hearing": 2})
	heard, lost := 0, 0
	g.play(1, rescue.AmbulanceRole, func(a *rescue.Agent, m *memory) {
		ambulances, first := g.policies[rescue.AmbulanceRole], a.LastSpeech()[0]
		if first.Channel != act.Tell || ambulances.team.Len() < 12 {
			return
		}
		speaker := planner{Agent: a, memory: m, tables: ambulances.planner.tables, now: int(a.Cycle)}
		mate := ambulances.team.Agent(int(a.Self.Slot+1) % 12)
		if mate.LastSpeech()[0].Channel != act.Silence {
			return // a speaker hears one more than the rest
		}
		got := slices.ContainsFunc(mate.Heard, func(h belief.Heard) bool { return h.From == a.Self.AgentID })
		if thinks := speaker.heardBeforeSelf() < a.Hearing; thinks != got {
			t.Fatalf("in cycle %d, ambulance %d was heard: %v; it thinks: %v", a.Cycle, a.Self.Slot, got, thinks)
		}
		if got {
			heard++
		} else {
			lost++
		}
	})
	if heard < 20 || lost < 20 {
		t.Errorf("only %d sentences were heard and %d lost", heard, lost)
	}
}

func TestItLeavesTheTeamsOwnKindsFree(t *testing.T) {
	sentences := 0
	newGame(t, envs.Params{"map": "town"}).play(1, rescue.CentreRole, func(a *rescue.Agent, _ *memory) {
		for _, h := range a.Heard {
			sentences++
			if h.Kind >= radio.FirstReserved && h.Kind < radio.FirstPrognosis {
				t.Fatalf("the expert sent kind %d", h.Kind)
			}
		}
	})
	if sentences < 300 {
		t.Errorf("only %d sentences were heard", sentences)
	}
}

func TestBrigadesExpectFiresBeforeTheyShow(t *testing.T) {
	const longExpected = 3
	seen, expected := 0, 0
	newGame(t, envs.Params{"tank": 0}).play(1, rescue.FireRole, func(a *rescue.Agent, m *memory) {
		for _, f := range a.Fires.All {
			if !m.burnt[f.Index] && a.Cycle > firstFires && !a.At.Within(a.City.Sites[f.Index], 2*city.HoseRange) {
				seen++
				if m.heats[f.Index].Hidden >= longExpected {
					expected++
				}
			}
		}
	})
	if seen < 100 || expected < seen/5 {
		t.Errorf("of %d distant fires, %d were expected", seen, expected)
	}
}

func TestAnImpossibleMemoryIsRefused(t *testing.T) {
	g := newGame(t, envs.Params{"map": "town"})
	for name, spoil := range map[string]func(*memory){
		"nothing": func(*memory) {},
		"sector":  func(m *memory) { m.Sector = 9999 },
		"victim":  func(m *memory) { m.victims = append(m.victims, victim{Building: -2}) },
		"request": func(m *memory) { m.errands = append(m.errands, errand{Place: city.BuildingRef(1), Purpose: request}) },
		"errand":  func(m *memory) { m.errands = append(m.errands, errand{Place: city.HumanRef(1)}) },
	} {
		g.PlayUntil(1, func() bool { return g.Ticks() == 20 })
		p := g.policies[rescue.PoliceRole]
		spoil(&p.memories[0])
		encoder := codec.NewEncoder(nil)
		p.Codec(encoder)
		saved, _ := encoder.Close()
		decoder := codec.NewDecoder(saved)
		p.Codec(decoder)
		if _, err := decoder.Close(); (err == nil) != (name == "nothing") {
			t.Errorf("with %s spoilt, loading gives %v", name, err)
		}
	}
}
