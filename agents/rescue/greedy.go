package rescue

import (
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/compact"
)

// Greedy does the nearest job that it knows of, and otherwise searches the nearest
// building. It tells its team what it finds, and asks the police for help when a
// blockade leaves it no way. A centre repeats what its platoons tell it.
func Greedy(b *belief.Belief, ranker *compact.Ranker) (order act.Order) {
	for _, topic := range [...]belief.Topic{belief.Requests, belief.VictimNews, belief.FireNews} {
		if news := b.News(topic); len(news) > 0 && worthTelling(b, &news[0]) {
			order.Speech[topic] = act.Speech{Channel: act.Tell, Kind: news[0].Kind, Subject: news[0].Subject}
			if !b.Self.Centre {
				break // a platoon keeps to one sentence, so that its mates can be heard
			}
		}
	}
	if b.CanAct() {
		order.Action = greedyAction(ranker.Menu(b))
	}
	return order
}

func greedyAction(m *compact.Menu) act.Action {
	if needsRefuge(m) {
		return m.ToRefuge()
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
	return nearest.Action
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
	thirsty := m.Self.Water == 0 || m.InRefuge() && m.Self.Water < m.Tank
	return m.Carrying() || m.Self.Damage > 0 || m.Self.Kind == city.FireBrigade && m.Tank > 0 && thirsty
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
