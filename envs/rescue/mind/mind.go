// Package mind holds what one agent knows: the static map, what it has seen and
// what it has heard. It cannot reach the game's state, so nothing built on a Mind
// can either: not routes, not the compact view, and not a hand-coded strategy.
package mind

import (
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/radio"
)

// The rules that every agent knows.
const (
	// Cycles is the length of a game. Commands count from FirstCycle.
	Cycles     = 300
	FirstCycle = 4
	// Hose is the litres that a brigade pours, or takes in, in a cycle.
	Hose = 1000
	// MaxSentences is how many an agent may send in a cycle.
	MaxSentences = 4
)

// Briefing is what all agents know before any game.
type Briefing struct {
	City *city.City
	// Team is the number of platoons of each kind.
	Team      [city.Civilian]int
	Civilians int
	// Tank is a brigade's capacity in litres.
	Tank int32
	// FireSight is K, in millimetres a cycle.
	FireSight float64
	// Silent says that agents cannot send sentences.
	Silent bool
}

// Platoons is the size of the whole team. Humans are numbered platoons first.
func (b *Briefing) Platoons() int { return b.Team[0] + b.Team[1] + b.Team[2] }

// Badge says who an agent is. A centre has the Kind of its platoons.
type Badge struct {
	Kind   city.Kind
	Centre bool
	Slot   int16
}

// Person is what can be seen of a human.
type Person struct {
	Badge
	Human                         int16
	Spot                          city.Spot
	HP, Damage, Buriedness, Water int32
	// Carrier is the ambulance around the human, and Passenger the human inside
	// an ambulance. Either may be city.None.
	Carrier, Passenger int16
}

// Heard is a sentence that reached the agent.
type Heard struct {
	radio.Sentence
	// Subject is what the sentence's id stands for, if anything.
	Subject city.Ref
	// Sender is the human or the centre's building that spoke.
	Sender city.Ref
	From   Badge
}

// Mind is one agent's knowledge. Strategies read it; only a Learner changes it.
type Mind struct {
	*Briefing
	// Self is the agent as it is now. A centre has only a Badge and a Spot.
	Self Person
	At   city.Point
	// Cycle is the one about to be played.
	Cycle int16
	// Heard holds what reached the agent from the last cycle.
	Heard []Heard
	// Fires and Victims are by building, and Blockades by road.
	Fires, Victims, Blockades Leads
	// Last is the agent's last deed, and Heading the goal of its last move.
	Last    Deed
	Heading city.Ref
	// Post is the node in the middle of the district that it should search first.
	Post int16

	fieryness []fire.Fieryness
	closures  []city.Closure
	search    search
	regions   regions
	mates     []mate
	claimants city.Set // the slots of the mates with a claim
	news      [Topics][]News
	announced announcement
	// exits are the nodes by which the agent can leave its spot, nearest first.
	exits   []door
	inSight []int16
	menu    menu
	scratch *Scratch
}

// Fieryness is what the agent believes of a building.
func (m *Mind) Fieryness(building int16) fire.Fieryness { return m.fieryness[building] }

// Closure is what the agent believes of a road. An unknown road counts as open.
func (m *Mind) Closure(road int16) city.Closure { return m.closures[road] }

// Able reports whether the agent's commands can have an effect in this cycle.
func (m *Mind) Able() bool {
	return !m.Self.Centre && m.Self.Buriedness == 0 && m.Self.Carrier == city.None && m.Cycle >= FirstCycle
}

// Carrying reports whether an ambulance has someone inside.
func (m *Mind) Carrying() bool { return m.Self.Passenger != city.None }

// Sheltered reports whether the agent is inside a refuge.
func (m *Mind) Sheltered() bool { return m.City.IsRefuge(m.Self.Spot.Place) }

// Stopped reports whether a blockade ended the agent's last move.
func (m *Mind) Stopped() bool {
	here := m.Self.Spot.Place
	if m.Last.Command != Move || here.Sort != city.OnRoad || here == m.Last.Target || m.closures[here.Index] == city.Open {
		return false
	}
	road := &m.City.Roads[here.Index]
	return m.Self.Spot.Offset == road.ShortOfMiddle(road.Side(m.Self.Spot.Offset))
}

// Scratch is working space that the minds of one game share. It keeps nothing
// from one call to the next.
type Scratch struct {
	marks    []mark
	stamp    uint32
	queues   [2][]int16
	frontier city.Frontier
	links    []city.Link
	doors    [2][]door
	fires    city.Set // the known fires of the brigade that is choosing
}

// mark is a search's note on a node. It counts only if its stamp is the search's.
type mark struct {
	stamp uint32
	cost  int32
	// from and link say how the node was reached.
	from, link int16
}

// NewScratch returns working space for a city.
func NewScratch(c *city.City) *Scratch {
	n := len(c.Nodes)
	return &Scratch{
		marks: make([]mark, n), queues: [2][]int16{make([]int16, 0, n), make([]int16, 0, n)},
		frontier: make(city.Frontier, 0, n), links: make([]city.Link, 0, n), fires: city.NewSet(len(c.Buildings)),
	}
}

// freshStamps returns the first of two stamps that no mark has.
func (s *Scratch) freshStamps() uint32 {
	if s.stamp += 2; s.stamp == 0 {
		clear(s.marks)
		s.stamp = 2
	}
	return s.stamp
}
