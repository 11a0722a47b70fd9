package rescue

import (
	"fmt"
	"slices"

	"hamelin/envs"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/mind"
	"hamelin/envs/rescue/radio"
)

// The widths of the full view's rows.
const (
	personWidth   = 11 // id, kind, place, offset, x, y, hp, damage, buriedness, water, carrier
	startWidth    = 2  // place, offset
	buildingWidth = 2  // id, brokenness
	roadWidth     = 3  // id, block, repair cost
	heardWidth    = 3  // sender, kind, id
)

// fullLayout holds the rows of the full view's lists, each enough for any place
// on the map.
type fullLayout struct {
	buildings, roads int
	heard            [roles]int
}

func newFullLayout(r *rules) (l fullLayout) {
	c := r.City
	for sort, n := range [...]int{city.AtNode: len(c.Nodes), city.OnRoad: len(c.Roads), city.InBuilding: len(c.Buildings)} {
		for i := range n {
			around := c.Around(city.Ref{Sort: city.Sort(sort), Index: int16(i)})
			l.buildings, l.roads = max(l.buildings, len(around.Buildings)), max(l.roads, len(around.Roads))
		}
	}
	for role := range l.heard {
		l.heard[role] = slices.Max(append([]int{0}, r.hearing[r.first[role]:r.first[role+1]]...))
	}
	return l
}

func (r *rules) fullObservation(role int) envs.Space {
	rows := func(name string, shape ...int) envs.Field {
		return envs.Field{Name: name, Shape: shape, Low: city.None, High: radio.MaxID}
	}
	return envs.Space{
		{Name: "cycle", High: mind.Cycles + 1},
		rows("self", personWidth),
		rows("starts", r.Platoons(), startWidth),
		{Name: "fieryness", Shape: []int{len(r.City.Buildings)}, Low: city.None, High: float64(fire.BurntOut)},
		rows("buildings", r.layout.buildings, buildingWidth),
		rows("roads", r.layout.roads, roadWidth),
		rows("humans", r.Platoons()+r.Civilians, personWidth),
		rows("heard", r.layout.heard[role], heardWidth),
	}
}

// ObserveFull writes what the agent perceives in this cycle, and -1 for the rest.
func (e *env) ObserveFull(role int, obs []float64) {
	if len(obs) == 0 {
		return
	}
	obs[0] = city.None
	for filled := 1; filled < len(obs); filled *= 2 {
		copy(obs[filled:], obs[:filled])
	}
	// field returns the next field, empty, for its values to be appended.
	field := func(size int) (space []float64) {
		space, obs = obs[:0:size], obs[size:]
		return space
	}
	for _, slot := range e.living[role] {
		agent := e.first[role] + int(slot)
		a := &e.agents[agent]
		_ = append(field(1), float64(a.Cycle))
		self := e.appendPerson(field(personWidth), &a.Self, a.At)
		self[0] = float64(e.id(e.body(agent)))
		starts := field(startWidth * len(e.starts))
		for _, start := range e.starts {
			starts = append(starts, float64(e.id(start.Place)), float64(start.Offset))
		}
		fieryness := field(len(e.litAt))[:len(e.litAt)]
		near := e.City.InSight(a.Self.Spot.Place, a.At, &e.sight.room)
		e.writeBuildings(a.At, near.Buildings, fieryness, field(buildingWidth*e.layout.buildings))
		e.writeRoads(near.Roads, field(roadWidth*e.layout.roads))
		humans := field(personWidth * len(e.humans))
		var blurred mind.Person
		for _, human := range e.humansAround(a.At) {
			humans = e.appendPerson(humans, e.appearance(a.Self.Human, human, &blurred), e.humans[human].At)
		}
		heard := field(heardWidth * e.layout.heard[role])
		for _, h := range a.Heard {
			heard = append(heard, float64(e.id(h.Sender)), float64(h.Kind), float64(h.ID))
		}
	}
}

func (e *env) appendPerson(row []float64, p *mind.Person, at city.Point) []float64 {
	var carrier city.Ref
	if p.Carrier != city.None {
		carrier = city.HumanRef(p.Carrier)
	}
	return append(row, float64(e.id(city.HumanRef(p.Human))), float64(p.Kind), float64(e.id(p.Spot.Place)), float64(p.Spot.Offset),
		float64(at.X), float64(at.Y), float64(p.HP), float64(p.Damage), float64(p.Buriedness), float64(p.Water), float64(e.id(carrier)))
}

func (e *env) writeBuildings(at city.Point, near []int16, fieryness, rows []float64) {
	for building := range e.lit.All {
		if e.showsFromAfar(building, at) {
			fieryness[building] = float64(e.fire.Fieryness[building])
		}
	}
	for _, building := range near {
		fieryness[building] = float64(e.fire.Fieryness[building])
		rows = append(rows, float64(e.City.Buildings[building].ID), float64(e.brokenness[building]))
	}
}

func (e *env) writeRoads(near []int16, rows []float64) {
	for _, index := range near {
		road := &e.City.Roads[index]
		rows = append(rows, float64(road.ID), float64(e.blocks[index]), float64(road.RepairCost(e.blocks[index])))
	}
}

// A platoon's full action is a deed and then talk; a centre's is only talk.
const (
	deedParts     = 2 + mind.MaxWaypoints
	sentenceParts = 3
	talkParts     = sentenceParts*mind.MaxSentences + mind.MaxPriorities
)

func fullParts(role int) int {
	if role == CentreRole {
		return talkParts
	}
	return deedParts + talkParts
}

func fullAction(role int) envs.ActionSpace {
	id := func(name string) envs.Part { return envs.Part{Name: name, Low: radio.NoID, High: radio.MaxID} }
	parts := []envs.Part{{Name: "command", Choices: int(mind.Commands)}, id("target")}
	for i := 1; i <= mind.MaxWaypoints; i++ {
		parts = append(parts, id(fmt.Sprint("via_", i)))
	}
	for i := 1; i <= mind.MaxSentences; i++ {
		parts = append(parts, envs.Part{Name: fmt.Sprint("channel_", i), Choices: int(mind.Channels)},
			envs.Part{Name: fmt.Sprint("kind_", i), Choices: radio.Kinds}, id(fmt.Sprint("id_", i)))
	}
	for i := 1; i <= mind.MaxPriorities; i++ {
		parts = append(parts, envs.Part{Name: fmt.Sprint("hear_first_", i), Choices: 1 + radio.Kinds})
	}
	return envs.ActionSpace{Parts: parts[len(parts)-fullParts(role):]}
}

// readFull reads one agent's full action.
func (r *rules) readFull(o *orders, action []float64) {
	*o = orders{}
	if len(action) > talkParts {
		if o.Command = mind.Command(action[0]); o.Command != mind.Rest && o.Command != mind.Unload {
			o.Target = r.find(int64(action[1]))
		}
		for i, id := range action[2:deedParts] {
			if id < 1 {
				break
			}
			o.Via[i] = r.find(int64(id))
			o.Astray = o.Astray || o.Via[i].Sort != city.AtNode && o.Via[i].Sort != city.OnRoad
		}
		action = action[deedParts:]
	}
	for i := range o.Speech {
		if parts := action[sentenceParts*i:]; parts[0] != 0 {
			o.IDs[i] = int64(parts[2])
			o.Speech[i] = mind.Speech{Channel: mind.Channel(parts[0]), Kind: radio.Kind(parts[1]), Subject: r.find(o.IDs[i])}
		}
	}
	for i, priority := range action[sentenceParts*mind.MaxSentences:] {
		if priority == 0 {
			break
		}
		o.HearFirst[i] = mind.Priority(priority)
	}
}

// writeFull writes an order into one agent's full action, which starts zeroed.
func (r *rules) writeFull(action []float64, o *mind.Order) {
	if len(action) > talkParts {
		action[0], action[1] = float64(o.Command), float64(r.id(o.Target))
		for i := 0; i < len(o.Via) && o.Via[i].Sort != city.Nothing; i++ {
			action[2+i] = float64(r.id(o.Via[i]))
		}
		action = action[deedParts:]
	}
	for i := range o.Speech {
		if s, parts := &o.Speech[i], action[sentenceParts*i:]; s.Channel != mind.Silence {
			parts[0], parts[1], parts[2] = float64(s.Channel), float64(s.Kind), float64(r.id(s.Subject))
		}
	}
	for i := 0; i < len(o.HearFirst) && o.HearFirst[i] != 0; i++ {
		action[sentenceParts*mind.MaxSentences+i] = float64(o.HearFirst[i])
	}
}
