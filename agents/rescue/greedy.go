package rescue

import (
	"slices"

	"hamelin/envs"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/compact"
)

// Greedy does the nearest job that it knows of, and otherwise searches the nearest
// building. It tells its team what it finds, and asks the police for help when a
// blockade leaves it no way. A centre repeats what its platoons tell it.
func Greedy(setup *envs.Setup, role int) (envs.RolePolicy, error) {
	ranker := compact.NewRanker(rescue.StaticOf(setup.Rules))
	decide := func(a *rescue.Agent) (order act.Order) {
		greedySpeech(a.Belief, &order)
		if a.CanAct() {
			m := ranker.Menu(a.Belief)
			order.Action = greedyAction(m)
			if a.Refusal() == act.Jammed {
				order.Via[0] = detour(m)
			}
		}
		return order
	}
	return envs.Strategy[*rescue.Team]{New: func(team *rescue.Team) envs.Policy { return team.Each(decide) }}.ForRole(setup, role)
}

func greedySpeech(b *belief.Belief, order *act.Order) {
	for _, topic := range [...]belief.Topic{belief.Requests, belief.VictimNews, belief.FireNews} {
		if news := b.News(topic); len(news) > 0 && worthTelling(b, &news[0]) {
			order.Speech[topic] = act.Speech{Channel: act.Tell, Kind: news[0].Kind, Subject: news[0].Subject}
			if !b.Self.Centre {
				return // a platoon keeps to one sentence, so that its mates can be heard
			}
		}
	}
}

func greedyAction(m *compact.Menu) act.Action {
	if needsRefuge(m) {
		if action := m.ToRefuge(); sensible(m, action) {
			return action
		}
	}
	var nearest *compact.Option
	jobs := m.JobOptions()
	for i := range jobs {
		if job := &jobs[i]; (nearest == nil || distance(job) < distance(nearest)) && sensible(m, job.Action) {
			nearest = job
		}
	}
	if nearest != nil {
		return nearest.Action
	}
	worthSearching := m.Civilians > 0 && m.Team[city.AmbulanceTeam] > 0
	if search := m.ToSearch(); search.Command == act.Move && worthSearching && sensible(m, search) {
		return search
	}
	return spareTime(m)
}

// distance counts a job behind a blockade as far away.
func distance(o *compact.Option) float32 {
	if !o.Reachable {
		return o.Travel + 10
	}
	return o.Travel
}

// needsRefuge reports whether a platoon has someone to deliver, wounds of its own,
// or a tank that is empty or being filled.
func needsRefuge(m *compact.Menu) bool {
	refills := m.Self.Kind == city.FireBrigade && m.Self.Water < m.Tank && (m.Self.Water == 0 || m.RefillAt(m.Self.Spot.Place) > 0)
	return refills || m.Carrying() || m.Self.Damage > 0
}

// sensible rules out a building that may burn and, but for the police, a place behind a
// blockade. A blockade is forgotten in time, and then the way is tried again.
func sensible(m *compact.Menu, action act.Action) bool {
	if action.Command != act.Move {
		return !risky(m, m.Self.Spot.Place)
	}
	return !risky(m, action.Target) && (m.Self.Kind == city.PoliceForce || m.ReachesPlace(action.Target))
}

// risky reports whether a place is a burning building, or one that could burn while no
// refuge is in reach. Only a refuge stops burns from killing.
func risky(m *compact.Menu, place city.Ref) bool {
	if place.Sort != city.InBuilding || m.City.Buildings[place.Index].Use != city.Ordinary {
		return false
	}
	near := func(fire belief.Target) bool {
		return m.City.Sites[fire.Index].Within(m.City.Sites[place.Index], 2*city.HoseRange)
	}
	reached := func(refuge int16) bool { return m.ReachesPlace(city.BuildingRef(refuge)) }
	return len(m.City.Refuges) == 0 || m.Fieryness(place.Index).Alight() ||
		!slices.ContainsFunc(m.City.Refuges, reached) && slices.ContainsFunc(m.Fires.All, near)
}

// spareTime sends the police to where each platoon began, since some may be shut in
// there and unable to say so. The others get out of the way, and out of danger.
func spareTime(m *compact.Menu) act.Action {
	const cyclesPerVisit = 10
	if m.Self.Kind == city.PoliceForce {
		start := m.Starts[int(m.Self.Slot+m.Cycle/cyclesPerVisit)%len(m.Starts)].Place
		if !risky(m, start) {
			return act.Move.On(start)
		}
	}
	if refuge := m.ToRefuge(); m.InRefuge() || refuge.Command == act.Move && m.ReachesPlace(refuge.Target) {
		return refuge
	}
	if m.Self.Spot.Place.Sort == city.AtNode {
		return act.Action{}
	}
	return act.Move.On(city.NodeRef(m.NearestNode()))
}

// detour returns a node nearby, another in each cycle, by way of which a jam may be passed.
func detour(m *compact.Menu) city.Ref {
	nearby := m.City.Nearby(m.NearestNode())
	if len(nearby) == 0 {
		return city.Ref{}
	}
	node := m.City.Doorstep[nearby[(int(m.Cycle)*29+int(m.Self.Slot)*11)%min(len(nearby), 200)]]
	if !m.Reaches(node) {
		return city.Ref{}
	}
	return city.NodeRef(node)
}

// handledBy is the kind of platoon that needs each topic.
var handledBy = [belief.Topics]city.Kind{
	belief.VictimNews: city.AmbulanceTeam, belief.FireNews: city.FireBrigade, belief.Requests: city.PoliceForce, belief.RoadNews: city.PoliceForce,
}

// worthTelling passes over what can wait, what was said before, and what another
// centre has already told to the one that needs it.
func worthTelling(b *belief.Belief, n *belief.News) bool {
	return n.Pressing && n.Said == 0 && (n.Source != belief.Elsewhere || handledBy[n.Topic] == b.Self.Kind)
}
