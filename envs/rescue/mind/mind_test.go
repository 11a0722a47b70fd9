package mind

import (
	"math/rand/v2"
	"testing"

	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

func newcomer(t *testing.T, badge Badge) *Learner {
	c, err := city.Generate(city.Plan{Columns: 4, Rows: 5, Refuges: 2}, 3)
	if err != nil {
		t.Fatal(err)
	}
	l := NewLearner(&Briefing{City: c, Team: [3]int{2, 2, 2}, Civilians: 5, Tank: 15_000}, badge, NewScratch(c))
	l.Reset(0, nil)
	l.next(10, func() {})
	return l
}

// next plays one cycle at node 0.
func (l *Learner) next(cycle int16, perceive func()) {
	self := Person{Badge: l.Self.Badge, Spot: city.Spot{Place: city.NodeRef(0)}, HP: 1, Carrier: city.None, Passenger: city.None}
	l.Wake(cycle, &self, l.City.Nodes[0].At)
	perceive()
	l.Settle()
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
	l, random := newcomer(t, Badge{Kind: city.AmbulanceTeam}), rand.New(rand.NewPCG(1, 2))
	direct := relax(l.City, func(city.Link) bool { return true })
	for range 150 {
		l.next(11, func() {
			for range 6 {
				closure := [16]city.Closure{city.Closed, city.Closed, city.ClosedToHead}[random.IntN(16)]
				l.SeeRoad(int16(random.IntN(len(l.City.Roads))), closure, 0)
			}
		})
		open := relax(l.City, func(link city.Link) bool { return !l.Closure(link.Road).Toward(link.Toward) })
		joined := relax(l.City, func(link city.Link) bool { return l.Closure(link.Road) != city.Closed })
		for goal := range int16(len(l.City.Nodes)) {
			if _, want := joined[goal]; l.Reaches(goal) != want {
				t.Fatalf("node %d is in reach: %v", goal, want)
			}
			route, _ := l.Plan(l.Self.Spot, city.NodeRef(goal))
			at, cost, clear := route.Start, 0, true
			for _, link := range route.Links {
				if l.City.Roads[link.Road].Ends[link.Toward.Other()] != at {
					t.Fatalf("the route to %d is broken", goal)
				}
				at, cost, clear = link.To, cost+int(link.Cost), clear && !l.Closure(link.Road).Toward(link.Toward)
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
	l := newcomer(t, Badge{Kind: city.AmbulanceTeam})
	hear := func(kind radio.Kind, subject city.Ref) {
		l.Hear(&Heard{Sentence: radio.Sentence{Kind: kind}, Subject: subject, From: Badge{Kind: city.AmbulanceTeam, Slot: 1}})
	}
	l.next(11, func() {
		hear(radio.Blocked, city.RoadRef(5))
		hear(radio.PassableToTail, city.RoadRef(5))
		hear(withPrognosis(radio.Buried, 190), city.BuildingRef(7))
		hear(radio.RescuingAt, city.BuildingRef(7))
		hear(radio.FirstTeamKind, city.BuildingRef(8))
	})
	victim := l.Victims.Find(7)
	if l.Closure(5) != city.ClosedToHead || len(l.Victims.All) != 1 || victim.Deadline != 189 || victim.Work != 29 || victim.Crew != 1 {
		t.Errorf("the road is %v, and the victims are %+v", l.Closure(5), l.Victims.All)
	}
	if len(l.Offers(VictimNews)) > 0 {
		t.Error("a platoon offers to repeat hearsay")
	}
	l.next(12+blockadeMemory, func() { l.SeeBuilding(7, 0) })
	if news := l.Offers(VictimNews); l.Closure(5) != city.Open || len(l.Victims.All) > 0 || len(news) != 1 || news[0].Kind != radio.NobodyBuried {
		t.Errorf("the road is %v, the victims are %+v, and the news is %+v", l.Closure(5), l.Victims.All, news)
	}
}

func TestPrognosesAreTeamKinds(t *testing.T) {
	for depth := range radio.NobodyBuried {
		for _, deadline := range deadlines {
			kind := withPrognosis(depth, deadline)
			if common, back := Prognosis(kind); kind < radio.FirstTeamKind || kind >= radio.Kinds || common != depth || back != deadline {
				t.Errorf("depth %d with deadline %d is kind %d, read as %d and %d", depth, deadline, kind, common, back)
			}
		}
	}
}
