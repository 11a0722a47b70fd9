package rescue

import (
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/compact"
)

// repeatAfter is the cycles after which a platoon says the same thing again.
var repeatAfter = [compact.OwnWork + 1]int16{belief.VictimNews: 3, belief.FireNews: 99, belief.Requests: 8, belief.RoadNews: 99, compact.OwnWork: 8}

// report picks a platoon's one sentence. Its mates hear only four, the centre's
// first, so whatever is not needed is left unsaid.
func report(b *belief.Belief) (speech act.Speech) {
	var rows [compact.ReportRows]belief.News
	compact.Reports(b, &rows)
	best := 0
	for i := range rows {
		n := &rows[i]
		if n.Subject.Sort == city.Nothing || n.Said > 0 && b.Cycle < n.Said+repeatAfter[n.Topic] {
			continue
		}
		if rank := importance(b.Self.Kind, n); rank > best {
			speech, best = compact.Tell(n), rank
		}
	}
	return speech
}

// importance ranks a platoon's news. Zero is not worth saying.
func importance(kind city.Kind, n *belief.News) int {
	switch {
	case n.Topic == belief.FireNews:
		return 6
	case n.Topic == belief.Requests && n.Pressing && kind != city.PoliceForce:
		return 5
	case n.Topic == belief.VictimNews && n.Pressing && n.Said == 0:
		return 4
	case n.Topic == compact.OwnWork && (n.Pressing || kind != city.PoliceForce):
		return 3
	case n.Topic == belief.VictimNews && n.Pressing && !n.Over():
		return 2
	case n.Topic == belief.RoadNews && n.Over() && n.Pressing:
		return 1
	}
	return 0
}

// relay passes each topic on toward the platoons that need it. A centre's tell
// also fills its own platoons' ears, so it repeats nothing else.
func relay(b *belief.Belief, order *act.Order) {
	for topic := range belief.Topics {
		offers := b.News(topic)
		for i := range offers {
			if n := &offers[i]; worthRelaying(b, n) {
				order.Speech[topic] = compact.Tell(n)
				break
			}
		}
	}
}

func worthRelaying(b *belief.Belief, n *belief.News) bool {
	if n.Topic == belief.RoadNews {
		return n.Over() && n.Pressing
	}
	return worthTelling(b, n)
}
