package rescue

import (
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/mind"
)

// repeatAfter is the cycles after which a platoon says the same thing again.
var repeatAfter = [mind.OwnWork + 1]int16{mind.VictimNews: 3, mind.FireNews: 99, mind.Requests: 8, mind.RoadNews: 99, mind.OwnWork: 8}

// report picks a platoon's one sentence. Its mates hear only four, the centre's
// first, so whatever is not needed is left unsaid.
func report(m *mind.Mind) (speech mind.Speech) {
	var rows [mind.PlatoonRows]mind.News
	m.Reports(&rows)
	best := 0
	for i := range rows {
		n := &rows[i]
		if n.Subject.Sort == city.Nothing || n.Said > 0 && m.Cycle < n.Said+repeatAfter[n.Topic] {
			continue
		}
		if rank := importance(m.Self.Kind, n); rank > best {
			speech, best = n.Speech(), rank
		}
	}
	return speech
}

// importance ranks a platoon's news. Zero is not worth saying.
func importance(kind city.Kind, n *mind.News) int {
	switch {
	case n.Topic == mind.FireNews:
		return 6
	case n.Topic == mind.Requests && n.Pressing && kind != city.PoliceForce:
		return 5
	case n.Topic == mind.VictimNews && n.Pressing && n.Said == 0:
		return 4
	case n.Topic == mind.OwnWork && (n.Pressing || kind != city.PoliceForce):
		return 3
	case n.Topic == mind.VictimNews && n.Pressing && !n.Over():
		return 2
	case n.Topic == mind.RoadNews && n.Over() && n.Pressing:
		return 1
	}
	return 0
}

// relay passes each topic on toward the platoons that need it. A centre's tell
// also fills its own platoons' ears, so it repeats nothing else.
func relay(m *mind.Mind, order *mind.Order) {
	for topic := range mind.Topics {
		offers := m.Offers(topic)
		for i := range offers {
			if n := &offers[i]; worthRelaying(m, n) {
				order.Speech[topic] = n.Speech()
				break
			}
		}
	}
}

func worthRelaying(m *mind.Mind, n *mind.News) bool {
	if n.Topic == mind.RoadNews {
		return n.Over() && n.Pressing
	}
	return worthTelling(m, n)
}
