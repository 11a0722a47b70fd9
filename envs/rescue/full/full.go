// Package full is the view of rescue for hand-written clients: all that an agent
// perceives in this cycle, in the game's own units, and the native actions.
package full

import (
	"hamelin/envs"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/radio"
)

// View is the full view.
var View = &envs.View{
	Name:    "full",
	Help:    "all that the agent perceives, by the map's ids",
	Version: 1,
	Open: func(rules envs.Rules, _ envs.Params, role int) (envs.RoleView, error) {
		static := rescue.StaticOf(rules)
		rows := countRows(static, role)
		return envs.RoleView{Observation: space(static, rows), DType: envs.Float64s, New: func(knowledge any) envs.EnvView {
			return &view{knowledge.(*rescue.Team), rows}
		}}, nil
	},
}

// The widths of the tables.
const (
	personWidth   = 11 // id, kind, place, offset, x, y, hp, damage, buriedness, water, carrier
	startWidth    = 2  // place, offset
	buildingWidth = 2  // id, brokenness
	roadWidth     = 3  // id, block, repair cost
	heardWidth    = 3  // sender, kind, id
)

// tableRows holds the lengths of the tables, each enough for any place on the map.
type tableRows struct{ buildings, roads, heard int }

func countRows(s *belief.Static, role int) (rows tableRows) {
	c := s.City
	for sort, n := range [...]int{city.AtNode: len(c.Nodes), city.OnRoad: len(c.Roads), city.InBuilding: len(c.Buildings)} {
		for i := range n {
			around := c.Around(city.Ref{Sort: city.Sort(sort), Index: int16(i)})
			rows.buildings, rows.roads = max(rows.buildings, len(around.Buildings)), max(rows.roads, len(around.Roads))
		}
	}
	if role == rescue.CentreRole {
		for _, building := range s.Centres {
			rows.heard = max(rows.heard, s.CentreHearing[c.Buildings[building].Use.Commands()])
		}
	} else if s.Team[role] > 0 {
		rows.heard = s.Hearing
	}
	return rows
}

func space(s *belief.Static, rows tableRows) envs.Space {
	table := func(name string, length, width int) envs.Field {
		return envs.Field{Name: name, Kind: envs.Entities, Shape: []int{length, width}, Low: city.None, High: radio.MaxID}
	}
	return envs.Space{
		{Name: "cycle", High: float64(s.Cycles + 1)},
		{Name: "self", Shape: []int{personWidth}, Low: city.None, High: radio.MaxID},
		table("starts", s.Platoons(), startWidth),
		{Name: "fieryness", Shape: []int{len(s.City.Buildings)}, Low: city.None, High: float64(fire.BurntOut)},
		table("buildings", rows.buildings, buildingWidth),
		table("roads", rows.roads, roadWidth),
		table("humans", s.Humans(), personWidth),
		table("heard", rows.heard, heardWidth),
	}
}

type view struct {
	team *rescue.Team
	rows tableRows
}

// Observe writes what each agent perceives, and -1 for the rest.
func (v *view) Observe(observations envs.Observations, _ []bool) {
	obs := observations.Float64s()
	if len(obs) == 0 {
		return
	}
	obs[0] = city.None
	for filled := 1; filled < len(obs); filled *= 2 {
		copy(obs[filled:], obs[:filled])
	}
	for row := range v.team.Len() {
		obs = v.observe(v.team.Agent(row), obs)
	}
}

// observe writes one agent's row, and returns what follows it.
func (v *view) observe(a *rescue.Agent, obs []float64) []float64 {
	// field returns the next field, empty, for its values to be appended.
	field := func(size int) (values []float64) {
		values, obs = obs[:0:size], obs[size:]
		return values
	}
	c := a.City
	_ = append(field(1), float64(a.Cycle))
	appendPerson(field(personWidth), a.Static, &a.Self, a.At)
	starts := field(startWidth * len(a.Starts))
	for _, start := range a.Starts {
		starts = append(starts, float64(c.ID(start.Place)), float64(start.Offset))
	}
	fieryness := field(len(c.Buildings))[:len(c.Buildings)]
	for building, seen := range a.FiresInSight {
		fieryness[building] = float64(seen)
	}
	buildings := field(buildingWidth * v.rows.buildings)
	for building, seen := range a.BuildingsInSight {
		fieryness[building] = float64(seen.Fieryness)
		buildings = append(buildings, float64(c.Buildings[building].ID), float64(seen.Brokenness))
	}
	roads := field(roadWidth * v.rows.roads)
	for index, block := range a.RoadsInSight {
		road := &c.Roads[index]
		roads = append(roads, float64(road.ID), float64(block), float64(road.RepairCost(block)))
	}
	humans := field(personWidth * a.Humans())
	for person, at := range a.HumansInSight {
		humans = appendPerson(humans, a.Static, &person, at)
	}
	heard := field(heardWidth * v.rows.heard)
	for _, h := range a.Heard {
		heard = append(heard, float64(a.ID(h.Sender)), float64(h.Kind), float64(h.ID))
	}
	return obs
}

func appendPerson(row []float64, s *belief.Static, p *belief.Person, at city.Point) []float64 {
	var carrier city.Ref
	if p.Carrier != city.None {
		carrier = city.HumanRef(p.Carrier)
	}
	return append(row, float64(s.ID(p.Body())), float64(p.Kind), float64(s.ID(p.Spot.Place)), float64(p.Spot.Offset),
		float64(at.X), float64(at.Y), float64(p.HP), float64(p.Damage), float64(p.Buriedness), float64(p.Water), float64(s.ID(carrier)))
}
