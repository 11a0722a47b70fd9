package rescue

import (
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/mind"
)

// Greedy does the nearest job that it knows of, and otherwise searches the nearest
// building. It tells its team what it finds, and asks the police for help when a
// blockade leaves it no way. A centre repeats what its platoons tell it.
func Greedy(m *mind.Mind) (order mind.Order) {
	for _, topic := range [...]mind.Topic{mind.Requests, mind.VictimNews, mind.FireNews} {
		if offers := m.Offers(topic); len(offers) > 0 && worthTelling(m, &offers[0]) {
			if order.Speech[topic] = offers[0].Plain(); !m.Self.Centre {
				break // a platoon keeps to one sentence, so that its mates can be heard
			}
		}
	}
	if m.Able() {
		order.Deed = greedyDeed(m)
	}
	return order
}

func greedyDeed(m *mind.Mind) mind.Deed {
	if needsRefuge(m) {
		return m.ToShelter()
	}
	jobs := m.JobOptions()
	if len(jobs) == 0 {
		return m.ToSearch()
	}
	nearest := &jobs[0]
	for i := range jobs {
		if distance(&jobs[i]) < distance(nearest) {
			nearest = &jobs[i]
		}
	}
	return nearest.Deed
}

// distance counts a job behind a blockade as far away.
func distance(o *mind.Option) float32 {
	if !o.Reachable {
		return o.Travel + 10
	}
	return o.Travel
}

// needsRefuge reports whether a platoon has someone to deliver, wounds of its own,
// or a tank that is empty or being filled.
func needsRefuge(m *mind.Mind) bool {
	thirsty := m.Self.Water == 0 || m.Sheltered() && m.Self.Water < m.Tank
	return m.Carrying() || m.Self.Damage > 0 || m.Self.Kind == city.FireBrigade && m.Tank > 0 && thirsty
}

// handledBy is the kind of platoon that needs each topic.
var handledBy = [mind.Topics]city.Kind{
	mind.VictimNews: city.AmbulanceTeam, mind.FireNews: city.FireBrigade, mind.Requests: city.PoliceForce, mind.RoadNews: city.PoliceForce,
}

// worthTelling passes over what can wait, what was said before, and what another
// centre has already told to the one that needs it.
func worthTelling(m *mind.Mind, n *mind.News) bool {
	return n.Pressing && n.Said == 0 && (n.Source != mind.Elsewhere || handledBy[n.Topic] == m.Self.Kind)
}
