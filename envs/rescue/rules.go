package rescue

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"hamelin/envs"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/mind"
)

// rules is the game with its parameters fixed.
type rules struct {
	mind.Briefing
	terrain *terrain
	cast    cast

	endlessTank         bool
	refill              int32
	rounding, strictEnd bool
	limit               int16
	shaping             float64

	// Agents are numbered by role, so a platoon's number is also its human's.
	// first holds each role's first agent, and then the number of agents.
	first   [roles + 1]int
	badges  []mind.Badge
	hearing []int
	// centres lists the buildings that have an agent.
	centres []int16
	// rota lists the platoons with their kinds evenly mixed, and posts has a
	// district for each entry.
	rota, posts []int16

	spec    *envs.Spec
	layout  fullLayout
	outline func() *outline
}

// cast says how an episode's scenario comes about.
type cast struct {
	// own is the map's scenario, which the agents' copy of the map leaves out.
	own        city.Scenario
	humans     [city.Kinds]int
	drawHumans [city.Kinds]bool
	fires      int
	drawFires  bool
	// blockades is the share of roads to block, or negative for the map's own.
	blockades float64
	// ordinary lists the buildings that can hold a drawn fire or civilian.
	ordinary []int16
}

// maxTank is far more than a brigade can pour in a game.
const maxTank = 1_000_000

func open(p envs.Params) (envs.Rules, error) {
	t, err := loadTerrain(p.Source("map"), p.Int("map_seed"))
	if err != nil {
		return nil, err
	}
	r := &rules{
		Briefing: mind.Briefing{
			City: t.city, FireSight: p.Float("fire_sight") * 1000, Silent: !p.Bool("messages"),
			Tank: int32(math.Round(min(p.Float("tank")*1000, maxTank))),
		},
		terrain: t, endlessTank: math.IsInf(p.Float("tank"), 1), refill: int32(math.Round(p.Float("refill") * 1000)),
		rounding: p.Bool("rounding"), strictEnd: p.Bool("strict_end"), limit: int16(p.Int("limit")), shaping: p.Float("shaping"),
	}
	if p.Has("centres") && p.Bool("centres") {
		r.City = t.city.WithCentres()
	}
	if !p.Has("centres") || p.Bool("centres") {
		r.centres = r.City.Centres
	}
	if r.cast, err = newCast(r.City, p); err != nil {
		return nil, err
	}
	r.City = r.City.WithoutScenario()
	r.Team, r.Civilians = [city.Civilian]int(r.cast.humans[:]), r.cast.humans[city.Civilian]
	r.enrol(p)
	r.layout = newFullLayout(r)
	r.spec = r.describe()
	r.outline = sync.OnceValue(func() *outline { return newOutline(r.City) })
	return r, nil
}

func newCast(c *city.City, p envs.Params) (cast, error) {
	const usualBlockades = 0.3
	source := p.Source("map")
	drawAll := source.Generated() || p.Choice("scenario") == "drawn"
	k := cast{own: c.Scenario, fires: len(c.Scenario.Fires), drawFires: drawAll || p.Has("fires"), blockades: -1}
	for kind, own := range c.Scenario.Humans {
		k.humans[kind] = len(own)
	}
	if source.Generated() {
		k.humans, k.fires = generators[source.Name].humans, generators[source.Name].fires
	}
	everyone := 0
	for kind, name := range teamParams {
		if k.drawHumans[kind] = drawAll || p.Has(name); p.Has(name) {
			k.humans[kind] = p.Int(name)
		}
		everyone += k.humans[kind]
	}
	if p.Has("fires") {
		k.fires = p.Int("fires")
	}
	if p.Has("blockades") {
		k.blockades = p.Float("blockades")
	} else if drawAll || c.Scenario.Blocks == nil {
		k.blockades = usualBlockades
	}
	for i := range c.Buildings {
		if c.Buildings[i].Use == city.Ordinary {
			k.ordinary = append(k.ordinary, int16(i))
		}
	}
	switch {
	case everyone == 0 && !slices.ContainsFunc(teamParams[:], p.Has):
		return k, fmt.Errorf("map %s: %s places no humans: add some to it, or give brigades, police, ambulances or civilians", source.Name, c.Scenario.File)
	case everyone == 0:
		return k, errors.New("the game has no humans: give brigades, police, ambulances or civilians")
	case k.drawFires && k.fires > len(k.ordinary):
		return k, fmt.Errorf("parameter fires is %d, but the map has only %d buildings that can burn", k.fires, len(k.ordinary))
	case k.drawHumans[city.Civilian] && k.humans[city.Civilian] > 0 && len(k.ordinary) == 0:
		return k, errors.New("the map has no ordinary building in which to draw civilians")
	}
	return k, nil
}

// enrol numbers the agents.
func (r *rules) enrol(p envs.Params) {
	for kind, size := range r.Team {
		for slot := range size {
			r.rota = append(r.rota, int16(len(r.badges)))
			r.badges = append(r.badges, mind.Badge{Kind: city.Kind(kind), Slot: int16(slot)})
			r.hearing = append(r.hearing, p.Int("hearing"))
		}
		r.first[kind+1] = len(r.badges)
	}
	for slot, building := range r.centres {
		kind := r.City.Buildings[building].Use.Commands()
		hearing := 2 * r.Team[kind]
		if p.Has("centre_hearing") {
			hearing = p.Int("centre_hearing")
		}
		r.badges = append(r.badges, mind.Badge{Kind: kind, Centre: true, Slot: int16(slot)})
		r.hearing = append(r.hearing, hearing)
	}
	r.first[roles] = len(r.badges)
	slices.SortStableFunc(r.rota, func(i, j int16) int {
		a, b := r.badges[i], r.badges[j]
		return cmp.Compare(int(2*a.Slot+1)*r.Team[b.Kind], int(2*b.Slot+1)*r.Team[a.Kind])
	})
	r.posts = r.City.Districts(len(r.rota))
}

func (r *rules) Spec() *envs.Spec { return r.spec }

func (r *rules) describe() *envs.Spec {
	c, humans := r.City, r.Platoons()+r.Civilians
	perMind := 6_000 + 6*len(c.Buildings) + 3*len(c.Roads) + 2*len(c.Nodes) + humans
	spec := &envs.Spec{
		State: stateSpace, Refusals: refusalNames[:],
		EnvBytes: 8_000 + len(r.badges)*perMind + 40*len(c.Buildings) + 5*len(c.Roads) + 40*len(c.Nodes) + 160*humans,
	}
	for role, name := range roleNames {
		spec.Roles = append(spec.Roles, envs.Role{
			Name: name, Slots: r.first[role+1] - r.first[role],
			Action: fullAction(role),
		})
	}
	return spec
}

// id returns the id of a place or a human. Humans follow the map's last id.
func (r *rules) id(ref city.Ref) int64 {
	switch ref.Sort {
	case city.Nothing:
		return city.None
	case city.Human:
		return r.City.LastID + 1 + int64(ref.Index)
	default:
		return r.City.ID(ref)
	}
}

// find is the inverse of id. It returns the zero Ref for an id that is nobody's.
func (r *rules) find(id int64) city.Ref {
	if human := id - r.City.LastID - 1; human >= 0 && human < int64(r.Platoons()+r.Civilians) {
		return city.HumanRef(int16(human))
	}
	return r.City.Find(id)
}

// body returns the human or the building that an agent is.
func (r *rules) body(agent int) city.Ref {
	if r.badges[agent].Centre {
		return city.BuildingRef(r.centres[r.badges[agent].Slot])
	}
	return city.HumanRef(int16(agent))
}
