package expert

import (
	"hamelin/envs/codec"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// memory is what one agent keeps beyond its Belief.
type memory struct {
	status
	outbox  []message
	victims []victim
	// mates holds the platoons of the agent's kind by slot, itself among them.
	mates   []mate
	sectors []progress
	roads   []roadState
	// route holds the roads of the last move, as far as it could lead.
	route []city.Link
	// burnt says which buildings it has known to burn.
	burnt []bool
	// heats is a brigade's, by building, and warm holds those that are not cold.
	heats []heat
	warm  city.Set
	// errands is a police force's.
	errands []errand
}

// status is the part of a memory that has a fixed size. Its times are cycles.
type status struct {
	// Decided is when the agent was last asked, or 0.
	Decided int16
	// WasAt is where it was then.
	WasAt city.Point
	// Advised is what it chose to say, and Overruled says that something else was sent.
	Advised   [act.MaxSentences]act.Speech
	Overruled bool
	// Detoured says that its last move was not the one that it chose.
	Detoured bool
	// Origin is the last building that it was in, to which it backs out of a queue until BackUntil.
	Origin    city.Ref
	BackUntil int16
	// Home is the node around which it searches first, and Sector where it searches now.
	Home, Sector int16
	// Hub is the building in which the liaisons meet until HubCloses.
	Hub, HubCloses int16
	IsLiaison      bool
	// Goal is that of its last move.
	Goal city.Ref
	// Setbacks counts the blockades that it has met on the way to its work, and Holdups
	// the moves in a row that a car has stopped.
	Setbacks, Holdups int16
	// BlockedAt is when a blockade last stopped it. From RetryAt it tries again for a goal from
	// which it is cut off, and from AskAt it may ask for the police again.
	BlockedAt, RetryAt, AskAt int16
	// JammedLanes are the lanes that it takes to be held by a standing car until JammedUntil.
	JammedLanes [2]city.Link
	JammedUntil int16
	// Avoided is a goal that it could not get to for a standing car.
	Avoided city.Ref
	// Refilling says that a brigade has left the fires until its tank is full.
	Refilling bool
	// Errand is the place to which a police force is opening the way.
	Errand city.Ref
	// ErrandsReviewed is when it last looked for new fires to go to.
	ErrandsReviewed int16
}

func newMemory(t *tables, role int) memory {
	m := memory{outbox: make([]message, 0, outboxSize), victims: make([]victim, 0, t.Humans()), sectors: make([]progress, len(t.sectors))}
	if role != rescue.CentreRole {
		m.burnt = make([]bool, len(t.City.Buildings))
		m.mates, m.roads, m.route = make([]mate, t.Team[role]), make([]roadState, len(t.City.Roads)), make([]city.Link, 0, maxRoute)
	}
	switch role {
	case rescue.FireRole:
		m.heats, m.warm = make([]heat, len(t.City.Buildings)), city.NewSet(len(t.City.Buildings))
	case rescue.PoliceRole:
		m.errands = make([]errand, 0, maxErrands)
	}
	return m
}

// policyBytes is about what a role's policy keeps for one game.
func (t *tables) policyBytes(role, slots int) int {
	c := t.City
	each := 300 + 14*outboxSize + 12*t.Humans() + 4*len(t.sectors) + 16*slots + len(c.Roads) + len(c.Buildings) + 8*maxRoute
	switch role {
	case rescue.FireRole:
		each += 17 * len(c.Buildings)
	case rescue.PoliceRole:
		each += 16 * maxErrands
	}
	return slots*each + 40*len(c.Nodes) + 56*len(c.Buildings) + 64*t.Humans()
}

func (m *memory) forget() {
	m.status = status{Sector: city.None}
	m.outbox, m.victims, m.route, m.errands = m.outbox[:0], m.victims[:0], m.route[:0], m.errands[:0]
	clear(m.mates)
	clear(m.sectors)
	clear(m.roads)
	clear(m.heats)
	clear(m.warm)
	clear(m.burnt)
}

func (m *memory) codec(c *codec.Codec, t *tables) {
	c.Values(&m.status, m.mates, m.sectors, m.roads, m.heats, m.warm, m.burnt)
	codec.Slice(c, &m.outbox)
	codec.Slice(c, &m.victims)
	codec.Slice(c, &m.route)
	codec.Slice(c, &m.errands)
	if c.Decoding() && c.OK() {
		c.Require(m.valid(t), "the expert's memory is impossible")
	}
}

// valid reports whether everything that is used as an index is in range.
func (m *memory) valid(t *tables) bool {
	c := t.City
	placeOrNone := func(ref city.Ref) bool { return ref == city.Ref{} || c.Has(ref) }
	ok := c.Has(city.NodeRef(m.Home)) && c.Has(city.BuildingRef(m.Hub)) && m.Sector >= city.None && int(m.Sector) < len(m.sectors) &&
		placeOrNone(m.Goal) && placeOrNone(m.Origin) && placeOrNone(m.Errand) && len(m.victims) <= t.Humans()
	for _, queued := range m.outbox {
		ok = ok && c.Has(queued.Subject) && queued.Channel < act.Channels && queued.Kind < radio.Kinds
	}
	for _, v := range m.victims {
		ok = ok && c.Has(city.BuildingRef(v.Building)) && v.Human >= city.None && int(v.Human) < t.Humans() && v.Work >= 0
	}
	for _, mate := range m.mates {
		ok = ok && (mate.Job == city.None || c.Has(city.BuildingRef(mate.Job)))
	}
	for _, link := range m.route {
		ok = ok && c.Has(city.RoadRef(link.Road))
	}
	for _, e := range m.errands {
		ok = ok && c.Has(e.Place) && placeOrNone(e.Then) && e.Purpose < purposes && (e.Purpose != request || e.Place.Sort == city.OnRoad)
	}
	for b := range m.warm.All {
		ok = ok && c.Has(city.BuildingRef(b))
	}
	for _, f := range m.heats {
		ok = ok && f.Temperature >= 0 && f.Temperature < 1e4 && f.Fuel >= 0 && f.Fuel <= 1
	}
	return ok
}
