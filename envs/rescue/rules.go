package rescue

import (
	"fmt"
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
	creditWeights       [roles]float32

	// Agents are numbered by role, so a platoon's number is also its human's.
	// first holds each role's first agent, and then the number of agents.
	first [roles + 1]int
	ids   []belief.AgentID
	// speakers lists the platoons in the order in which they take turns to be heard first.
	speakers []int16

	spec    *envs.Spec
	outline func() *outline
	// shared holds what Shared has made.
	shared sync.Map
}

// What holds where neither a parameter nor the map's settings say otherwise, in litres.
const (
	usualTank          = 15_000
	usualRefill        = 1000
	usualHydrantRefill = 400
	// maxTank is far more than a brigade can pour in a game.
	maxTank = 1_000_000
)

func open(p envs.Params) (envs.Rules, error) {
	t, err := loadTerrain(p)
	if err != nil {
		return nil, err
	}
	own := t.city.Settings
	r := &rules{
		Static: belief.Static{
			City: t.city, Cycles: int16(own.Cycles.Or(belief.UsualCycles)), Jams: p.Choice("traffic") == "jams",
			FireSight: p.Float("fire_sight") * 1000, Silent: !p.Bool("messages"), Hearing: p.Int("hearing"), HearBySender: p.Choice("hear_by") == "sender",
			Tank: litres(p, "tank", own.Tank.Or(usualTank)), EndlessTank: p.Has("tank") && math.IsInf(p.Float("tank"), 1),
			Refill: litres(p, "refill", own.Refill.Or(usualRefill)), HydrantRefill: int32(own.HydrantRefill.Or(usualHydrantRefill)),
		},
		terrain: t, rounding: p.Bool("rounding"), strictEnd: p.Bool("strict_end"), shaping: p.Float("shaping"),
		creditWeights: creditWeights(p),
	}
	r.limit = r.Cycles
	if p.Has("limit") {
		r.limit = int16(p.Int("limit"))
	}
	if r.limit > r.Cycles {
		return nil, fmt.Errorf("parameter limit is %d, but the game lasts %d cycles", r.limit, r.Cycles)
	}
	if p.Has("hydrants") && p.Bool("hydrants") {
		r.Hydrants = t.city.Hydrants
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
	r.spec.Note = r.mapNote(p)
	r.outline = sync.OnceValue(func() *outline { return newOutline(r.City) })
	return r, nil
}

// litres reads a parameter in cubic metres.
func litres(p envs.Params, name string, byDefault int) int32 {
	if !p.Has(name) {
		return int32(byDefault)
	}
	return int32(math.Round(min(p.Float(name)*1000, maxTank)))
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
	perBelief := 8_000 + 6*len(c.Buildings) + 3*len(c.Roads) + 2*len(c.Nodes) + humans
	spec := &envs.Spec{
		State: stateSpace, Refusals: act.RefusalTexts[:], Shared: r.terrain, SharedBytes: r.terrain.bytes(),
		EnvBytes: 8_000 + len(r.ids)*perBelief + 40*len(c.Buildings) + 13*len(c.Roads) + 14*len(c.Nodes) + 160*humans,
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
