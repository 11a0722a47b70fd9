package rescue

import (
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/compact"
)

// Expert weighs every option that a platoon has and takes the best. It judges by
// nothing that the compact view leaves out, so a network can learn to copy it.
func Expert(b *belief.Belief, ranker *compact.Ranker) (order act.Order) {
	if b.Self.Centre {
		relay(b, &order)
		return order
	}
	order.Speech[0] = report(b)
	m := ranker.Menu(b)
	merit, best := merits[m.Self.Kind], useless
	options := m.Options()
	for i := range options {
		if o := &options[i]; o.Task != compact.NoTask {
			if score := merit(m, o); score > best {
				order.Action, best = o.Action, score
			}
		}
	}
	return order
}

// merits holds each kind's judgement of an option. The weights in them come from
// a random search, and matter only in relation to each other.
var merits = [...]func(*compact.Menu, *compact.Option) points{
	city.FireBrigade: brigadeMerit, city.PoliceForce: policeMerit, city.AmbulanceTeam: ambulanceMerit,
}

// points are whole numbers, so that their sums are the same on every processor.
type points int32

// No sum of weights comes near these.
const (
	useless points = -1_000_000
	vital   points = 1_000_000
)

func (p points) when(condition bool) points {
	if condition {
		return p
	}
	return 0
}

func (p points) times(x float32) points { return points(float32(p) * x) }

// upTo gives nothing for x = 0, half of the points for x = half, and never all.
func (p points) upTo(x, half float32) points { return p.times(x / (x + half)) }
