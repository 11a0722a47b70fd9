package rescue

import (
	"math"
	"sync"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
)

// rules is the game with its parameters fixed.
type rules struct {
	belief.Static
	terrain  *terrain
	scenario scenario

	rounding, strictEnd bool
	limit               int16
	shaping             float64

	// Agents are numbered by role, so a platoon's number is also its human's.
	// first holds each role's first agent, and then the number of agents.
	first [roles + 1]int
	ids   []belief.AgentID
	// speakers lists the platoons in the order in which they take turns to be heard first.
	speakers []int16

	spec    *envs.Spec
	outline func() *outline
}

// maxTank is far more than a brigade can pour in a game.
const maxTank = 1_000_000

func open(p envs.Params) (envs.Rules, error) {
	t, err := loadTerrain(p.Source("map"), p.Int("map_seed"))
	if err != nil {
		return nil, err
	}
	r := &rules{
		Static: belief.Static{
			City: t.city, Cycles: belief.UsualCycles, Jams: p.Choice("traffic") == "jams", HearBySender: p.Choice("hear_by") == "sender",
			FireSight: p.Float("fire_sight") * 1000, Silent: !p.Bool("messages"),
			Tank: int32(math.Round(min(p.Float("tank")*1000, maxTank))), EndlessTank: math.IsInf(p.Float("tank"), 1),
			Refill: int32(math.Round(p.Float("refill") * 1000)), Hearing: p.Int("hearing"),
		},
		terrain: t, rounding: p.Bool("rounding"), strictEnd: p.Bool("strict_end"), limit: int16(p.Int("limit")), shaping: p.Float("shaping"),
	}
	if p.Has("centres") && p.Bool("centres") {
		r.City = t.city.WithCentres()
	}
	if !p.Has("centres") || p.Bool("centres") {
		r.Centres = r.City.Centres
	}
	r.scenario, err = newScenario(r.City, p)
	if err != nil {
		return nil, err
	}
	r.City = r.City.WithoutScenario()
	r.Team, r.Civilians = [city.Civilian]int(r.scenario.humans[:]), r.scenario.humans[city.Civilian]
	r.numberAgents(p)
	r.spec = r.describe()
	r.outline = sync.OnceValue(func() *outline { return newOutline(r.City) })
	return r, nil
}

// numberAgents lists the agents by role, and sets how much each hears.
func (r *rules) numberAgents(p envs.Params) {
	for kind, size := range r.Team {
		for slot := range size {
			r.ids = append(r.ids, belief.AgentID{Kind: city.Kind(kind), Slot: int16(slot)})
		}
		r.first[kind+1] = len(r.ids)
		r.CentreHearing[kind] = 2 * size
		if p.Has("centre_hearing") {
			r.CentreHearing[kind] = p.Int("centre_hearing")
		}
	}
	for slot, building := range r.Centres {
		r.ids = append(r.ids, belief.AgentID{Kind: r.City.Buildings[building].Use.Commands(), Centre: true, Slot: int16(slot)})
	}
	r.first[roles] = len(r.ids)
	for _, id := range r.MixedPlatoons() {
		r.speakers = append(r.speakers, int16(r.first[id.Kind])+id.Slot)
	}
}

func (r *rules) Spec() *envs.Spec { return r.spec }

func (r *rules) describe() *envs.Spec {
	c, humans := r.City, r.Humans()
	perBelief := 6_000 + 6*len(c.Buildings) + 3*len(c.Roads) + 2*len(c.Nodes) + humans
	spec := &envs.Spec{
		State: stateSpace, Refusals: act.RefusalTexts[:],
		EnvBytes: 8_000 + len(r.ids)*perBelief + 40*len(c.Buildings) + 33*len(c.Roads) + 52*len(c.Nodes) + 160*humans,
	}
	for role, name := range roleNames {
		spec.Roles = append(spec.Roles, envs.Role{Name: name, Slots: r.first[role+1] - r.first[role], Action: r.nativeSpace(role)})
	}
	return spec
}

// body returns the human or the building that an agent is.
func (r *rules) body(agent int) city.Ref {
	if r.ids[agent].Centre {
		return city.BuildingRef(r.Centres[r.ids[agent].Slot])
	}
	return city.HumanRef(int16(agent))
}
