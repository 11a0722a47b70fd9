package belief

import (
	"math/rand/v2"
	"slices"
	"testing"

	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

func newBelief(t *testing.T, id AgentID) *Updater {
	c, err := city.Generate(city.Plan{Columns: 4, Rows: 5, Refuges: 2}, 3)
	if err != nil {
		t.Fatal(err)
	}
	u := &NewUpdaters(&Static{City: c, Team: [3]int{2, 2, 2}, Civilians: 5, Tank: 15_000}, []AgentID{id}, slices.Repeat([]city.Spot{{Place: city.NodeRef(0)}}, 6))[0]
	u.Reset()
	u.next(10, func() {})
	return u
}

// next plays one cycle at node 0.
func (u *Updater) next(cycle int16, perceive func()) {
	self := Person{AgentID: u.Self.AgentID, Spot: city.Spot{Place: city.NodeRef(0)}, HP: 1, Carrier: city.None, Passenger: city.None}
	u.BeginCycle(cycle, &self, u.City.Nodes[0].At)
	perceive()
	u.EndCycle()
}

// relax is Bellman and Ford's search from node 0, over the links that are passable.
func relax(c *city.City, passable func(city.Link) bool) map[int16]int {
	costs := map[int16]int{0: 0}
	for changed := true; changed; {
		changed = false
		for node, cost := range costs {
			for _, link := range c.Links(node) {
				if known, ok := costs[link.To]; passable(link) && (!ok || cost+int(link.Cost) < known) {
					costs[link.To], changed = cost+int(link.Cost), true
				}
			}
		}
	}
	return costs
}

func TestRoutesAndReachMatchAPlainSearch(t *testing.T) {
	u, random := newBelief(t, AgentID{Kind: city.AmbulanceTeam}), rand.New(rand.NewPCG(1, 2))
	direct := relax(u.City, func(city.Link) bool { return true })
	for range 150 {
		u.next(11, func() {
			for range 6 {
				closure := [16]city.Closure{city.Closed, city.Closed, city.ClosedToHead}[random.IntN(16)]
				u.SeeRoad(int16(random.IntN(len(u.City.Roads))), closure, 0)
			}
		})
		open := relax(u.City, func(link city.Link) bool { return !u.Closure(link.Road).Toward(link.Toward) })
		joined := relax(u.City, func(link city.Link) bool { return u.Closure(link.Road) != city.Closed })
		for goal := range int16(len(u.City.Nodes)) {
			if _, want := joined[goal]; u.Reaches(goal) != want {
				t.Fatalf("node %d is in reach: %v", goal, want)
			}
			route, _ := u.Plan(u.Self.Spot, city.NodeRef(goal))
			at, cost, clear := route.Start, 0, true
			for _, link := range route.Links {
				if u.City.Roads[link.Road].Ends[link.Toward.Other()] != at {
					t.Fatalf("the route to %d is broken", goal)
				}
				at, cost, clear = link.To, cost+int(link.Cost), clear && !u.Closure(link.Road).Toward(link.Toward)
			}
			want, passable := open[goal]
			if !passable {
				want = direct[goal]
			}
			if at != goal || cost != want || clear != passable {
				t.Fatalf("the route to %d ends at %d and costs %d; want %d", goal, at, cost, want)
			}
		}
	}
}

func TestHearsayIsBelievedUntilSeenOrForgotten(t *testing.T) {
	u := newBelief(t, AgentID{Kind: city.AmbulanceTeam})
	hear := func(kind radio.Kind, subject city.Ref) {
		u.Hear(&Heard{Sentence: radio.Sentence{Kind: kind}, Subject: subject, From: AgentID{Kind: city.AmbulanceTeam, Slot: 1}})
	}
	u.next(11, func() {
		hear(radio.Blocked, city.RoadRef(5))
		hear(radio.PassableToTail, city.RoadRef(5))
		hear(radio.Buried.WithDeadline(190), city.BuildingRef(7))
		hear(radio.RescuingAt, city.BuildingRef(7))
		hear(radio.FirstTeamKind, city.BuildingRef(8))
	})
	victim := u.Victims.Find(7)
	if u.Closure(5) != city.ClosedToHead || len(u.Victims.All) != 1 || victim.Deadline != 189 || victim.Work != 29 || victim.Crew != 1 {
		t.Errorf("the road is %v, and the victims are %+v", u.Closure(5), u.Victims.All)
	}
	if len(u.News(VictimNews)) > 0 {
		t.Error("a platoon offers to repeat hearsay")
	}
	u.next(12+BlockadeMemory, func() { u.SeeBuilding(7, 0) })
	if news := u.News(VictimNews); u.Closure(5) != city.Open || len(u.Victims.All) > 0 || len(news) != 1 || news[0].Kind != radio.NobodyBuried {
		t.Errorf("the road is %v, the victims are %+v, and the news is %+v", u.Closure(5), u.Victims.All, news)
	}
}

func TestASavedSentenceNeedsASenderWhoExists(t *testing.T) {
	u := newBelief(t, AgentID{})
	u.Centres = []int16{0}
	for from, exists := range map[AgentID]bool{
		{Slot: 1}: true, {Slot: 2}: false, {Slot: -1}: false,
		{Centre: true}: true, {Centre: true, Slot: 1}: false,
		{Kind: city.Civilian, Slot: 4}: true, {Kind: city.Civilian, Slot: 5}: false, {Kind: city.Civilian, Centre: true}: false,
	} {
		heard := Heard{Sentence: radio.Sentence{Kind: radio.Passable}, From: from}
		if u.ValidSentence(&heard) != exists {
			t.Errorf("a sentence from %+v: valid is %v", from, !exists)
		}
	}
}
