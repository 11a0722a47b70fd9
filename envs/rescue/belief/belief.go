// Package belief holds what one rescue agent knows: the static map, and what it
// remembers of all that it has seen and heard. It cannot reach the world's state.
//
// The rules keep a Belief for every agent, whatever view or policy is in use. Moves
// are routed by it, and a policy that starts in mid-episode finds it complete.
// Nothing here chooses what to do or say.
package belief

import (
	"cmp"
	"slices"

	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
	"hamelin/envs/rescue/injury"
	"hamelin/envs/rescue/radio"
)

// The rules that every agent knows.
const (
	// UsualCycles is the length of a game, unless its map sets another up to MaxCycles.
	UsualCycles = 300
	MaxCycles   = injury.MaxCycles
	// FirstCycle is the first in which commands and sentences count.
	FirstCycle = 4
	// Hose is the litres that a brigade pours in a cycle.
	Hose = 1000
)

// Static is what all agents know before any game.
type Static struct {
	City *city.City
	// Cycles is the length of the game.
	Cycles int16
	// Team is the number of platoons of each kind.
	Team      [city.Civilian]int
	Civilians int
	// Centres lists the buildings that hold a centre agent, by its slot.
	Centres []int16
	// Hearing is how many sentences a platoon hears in a cycle, and CentreHearing
	// how many the centre of each kind does.
	Hearing       int
	CentreHearing [city.Civilian]int
	// Tank is a brigade's capacity, and Refill what it takes in during a cycle in a
	// refuge, in litres. An EndlessTank never empties.
	Tank, Refill int32
	EndlessTank  bool
	// Hydrants lists the nodes at which a brigade takes in HydrantRefill.
	Hydrants      []int16
	HydrantRefill int32
	// Jams says that standing cars block a road's only lane.
	Jams bool
	// HearBySender says that an Order's HearFrom counts, and not its HearFirst.
	HearBySender bool
	// FireSight is K, in millimetres a cycle.
	FireSight float64
	// Silent says that agents cannot send sentences.
	Silent bool
}

// Platoons is the size of the whole team.
func (s *Static) Platoons() int { return s.Team[0] + s.Team[1] + s.Team[2] }

// Humans counts platoons and civilians. They are numbered in the order of their kinds.
func (s *Static) Humans() int { return s.Platoons() + s.Civilians }

// FirstOf returns the number of the first human of a kind.
func (s *Static) FirstOf(kind city.Kind) (human int) {
	for _, size := range s.Team[:kind] {
		human += size
	}
	return human
}

// Who returns the kind and the slot of a human.
func (s *Static) Who(human int16) AgentID {
	id := AgentID{Slot: human}
	for ; id.Kind < city.Civilian && int(id.Slot) >= s.Team[id.Kind]; id.Kind++ {
		id.Slot -= int16(s.Team[id.Kind])
	}
	return id
}

// MixedPlatoons lists the platoons with their kinds spread evenly through the list.
func (s *Static) MixedPlatoons() (platoons []AgentID) {
	for kind, size := range s.Team {
		for slot := range size {
			platoons = append(platoons, AgentID{Kind: city.Kind(kind), Slot: int16(slot)})
		}
	}
	slices.SortStableFunc(platoons, func(a, b AgentID) int {
		return cmp.Compare(int(2*a.Slot+1)*s.Team[b.Kind], int(2*b.Slot+1)*s.Team[a.Kind])
	})
	return platoons
}

// HearingOf returns how many sentences an agent hears in a cycle.
func (s *Static) HearingOf(agent AgentID) int {
	if agent.Centre {
		return s.CentreHearing[agent.Kind]
	}
	return s.Hearing
}

// RefillAt returns the litres that a brigade takes in by resting at a place for a cycle.
func (s *Static) RefillAt(place city.Ref) int32 {
	switch {
	case s.City.IsRefuge(place):
		return s.Refill
	case place.Sort == city.AtNode && slices.Contains(s.Hydrants, place.Index):
		return s.HydrantRefill
	default:
		return 0
	}
}

// CanLoadFrom reports whether an ambulance here is close enough to load someone there. A road
// and its ends are one place.
func (s *Static) CanLoadFrom(here, there city.Ref) bool {
	return here == there || here.Sort == city.OnRoad && s.City.Beside(there, here.Index) ||
		there.Sort == city.OnRoad && s.City.Beside(here, there.Index)
}

// ID returns the id by which clients know a place or a human, or -1 for the zero
// Ref. Humans follow the map's last id.
func (s *Static) ID(ref city.Ref) int64 {
	switch ref.Sort {
	case city.Nothing:
		return city.None
	case city.Human:
		return s.City.LastID + 1 + int64(ref.Index)
	default:
		return s.City.ID(ref)
	}
}

// Find is the inverse of ID. It returns the zero Ref for an id that is nobody's.
func (s *Static) Find(id int64) city.Ref {
	human := id - s.City.LastID - 1
	switch {
	case human < 0:
		return s.City.Find(id)
	case human < int64(s.Humans()):
		return city.HumanRef(int16(human))
	default:
		return city.Ref{}
	}
}

// AgentID says who an agent or a civilian is. A centre has the Kind of its platoons.
type AgentID struct {
	Kind   city.Kind
	Centre bool
	Slot   int16
}

// Person is what can be seen of a human.
type Person struct {
	AgentID
	Human                         int16
	Spot                          city.Spot
	HP, Damage, Buriedness, Water int32
	// Carrier is the ambulance around the human, and Passenger the human inside
	// an ambulance. Either may be city.None.
	Carrier, Passenger int16
}

// Body returns the human that a person is, or a centre's building.
func (p *Person) Body() city.Ref {
	if p.Centre {
		return p.Spot.Place
	}
	return city.HumanRef(p.Human)
}

// Heard is a sentence that reached the agent.
type Heard struct {
	radio.Sentence
	// Subject is what the sentence's id stands for, if anything.
	Subject city.Ref
	// Sender is the human or the centre's building that spoke.
	Sender city.Ref
	From   AgentID
}

// Belief is one agent's knowledge. Views and strategies read it; only an Updater
// changes it.
type Belief struct {
	*Static
	// Self is the agent as it is now. A centre has only an AgentID and a Spot.
	Self Person
	At   city.Point
	// Cycle is the one about to be played.
	Cycle int16
	// Last is the agent's last action, and Destination the goal of its last move.
	Last        act.Action
	Destination city.Ref
	// Announced is the last thing that the agent said about its own work.
	Announced Announcement
	// Starts holds where each platoon began.
	Starts []city.Spot
	// Heard holds what reached the agent from the last cycle.
	Heard []Heard
	// Fires and Victims are by building, and Blockades by road.
	Fires, Victims, Blockades Targets
	// Sightings lists those of the Victims whom the agent has seen, oldest first.
	Sightings []Sighting
	// Mates holds the platoons of the agent's kind, by slot. A centre has none.
	Mates []Mate
	// Cache keeps what a view or a strategy has worked out from this belief, so that
	// the two need not both do so. It is never saved, and is cleared at a reset or a load.
	Cache interface{ Clear() }

	fieryness []fire.Fieryness
	closures  []city.Closure
	// barred holds the links that closures bar.
	barred    barriers
	search    search
	regions   regions
	claimants city.Set // the slots of the mates with a claim
	news      [Topics][]News
	mentions  mentions
	// exits are the nodes by which the agent can leave its spot, nearest first.
	exits []endpoint
	// victimsInSight lists the buildings among Victims that are in sight now.
	victimsInSight []int16
	// tables is the memory of all that is kept for each node, road, building and human.
	tables  []byte
	scratch *scratch
}

// Fieryness is what the agent believes of a building.
func (b *Belief) Fieryness(building int16) fire.Fieryness { return b.fieryness[building] }

// Closure is what the agent believes of a road. An unknown road counts as open.
func (b *Belief) Closure(road int16) city.Closure { return b.closures[road] }

// CanAct reports whether the agent's commands can have an effect in this cycle.
func (b *Belief) CanAct() bool {
	return !b.Self.Centre && b.Self.Buriedness == 0 && b.Self.Carrier == city.None && b.Cycle >= FirstCycle
}

// CanSpeak reports whether the agent's sentences are sent in this cycle.
func (b *Belief) CanSpeak() bool { return b.Cycle >= FirstCycle && !b.Silent }

// Carrying reports whether an ambulance has someone inside.
func (b *Belief) Carrying() bool { return b.Self.Passenger != city.None }

// InRefuge reports whether the agent is inside a refuge.
func (b *Belief) InRefuge() bool { return b.City.IsRefuge(b.Self.Spot.Place) }

// Blocked reports whether a blockade ended the agent's last move.
func (b *Belief) Blocked() bool {
	here := b.Self.Spot.Place
	if b.Last.Command != act.Move || here.Sort != city.OnRoad || here == b.Last.Target || b.closures[here.Index] == city.Open {
		return false
	}
	road := &b.City.Roads[here.Index]
	return b.Self.Spot.Offset == road.ShortOfMiddle(road.Side(b.Self.Spot.Offset))
}
