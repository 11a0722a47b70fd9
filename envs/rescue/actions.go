package rescue

import (
	"math"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/mind"
)

func (e *env) Act(role int, actions []float64) {
	team := e.team(role)
	for row, slot := range e.living[role] {
		e.readFull(&team[slot].orders, rowOf(actions, row, fullParts(role)))
	}
}

func rowOf(actions []float64, row, parts int) []float64 { return actions[row*parts:][:parts] }

// choose fills an empty order with what a compact action stands for.
func choose(o *mind.Order, m *mind.Mind, action []float64) {
	if m.Self.Centre {
		for topic, choice := range action {
			if offers := m.Offers(mind.Topic(topic)); choice > 0 && int(choice) <= len(offers) {
				o.Speech[topic] = offers[int(choice)-1].Speech()
			}
		}
		return
	}
	if act := int(action[0]); act > 0 {
		o.Deed = m.Options()[act-1].Deed
	}
	if report := int(action[1]); report > 0 {
		var reports [mind.PlatoonRows]mind.News
		if m.Reports(&reports); reports[report-1].Subject.Sort != city.Nothing {
			o.Speech[0] = reports[report-1].Speech()
		}
	}
}

func (e *env) Expand(role int, compact, full []float64) {
	clear(full)
	for row, slot := range e.living[role] {
		var order mind.Order
		choose(&order, &e.team(role)[slot].Mind, rowOf(compact, row, compactParts(role)))
		e.writeFull(rowOf(full, row, fullParts(role)), &order)
	}
}

func (e *env) Nearest(role int, full, compact []float64) {
	var o orders
	for row, slot := range e.living[role] {
		m, choices := &e.team(role)[slot].Mind, rowOf(compact, row, compactParts(role))
		if e.readFull(&o, rowOf(full, row, fullParts(role))); role == CentreRole {
			for topic := range choices {
				choices[topic] = nearestNews(m.Offers(mind.Topic(topic)), &o.Order)
			}
			continue
		}
		var reports [mind.PlatoonRows]mind.News
		m.Reports(&reports)
		choices[0], choices[1] = nearestOption(m, o.Deed), nearestNews(reports[:], &o.Order)
	}
}

// nearestOption picks the option with the same deed or else, for a deed that is
// aimed at a place, the one whose subject lies nearest to that place.
func nearestOption(m *mind.Mind, deed mind.Deed) (choice float64) {
	best := int64(math.MaxInt64)
	for i, o := range m.Options() {
		switch {
		case o.Task == mind.NoTask:
		case o.Deed == deed:
			return float64(1 + i)
		case m.City.Has(deed.Target):
			if gap := m.City.Middle(o.Subject).SquaredDistance(m.City.Middle(deed.Target)); gap < best {
				best, choice = gap, float64(1+i)
			}
		case deed.Target.Sort == city.Human && o.Deed.Target.Sort == city.Human:
			choice = float64(1 + i)
		}
	}
	return choice
}

// nearestNews picks the offer that the order sends first, if it sends any.
func nearestNews(offers []mind.News, o *mind.Order) float64 {
	for _, speech := range o.Speech {
		kind, _ := mind.Prognosis(speech.Kind)
		for i, n := range offers {
			if n.Subject.Sort != city.Nothing && n.Subject == speech.Subject && n.Kind == kind {
				return float64(1 + i)
			}
		}
	}
	return 0
}

// Recruit lets a strategy play any role. It is handed one agent's mind at a time,
// and its orders go through the full view's actions like any client's.
func Recruit(strategy mind.Strategy) envs.PolicyFactory {
	return func(_ *envs.Setup, role int) (envs.RolePolicy, error) {
		return envs.RolePolicy{New: func(e any) envs.Policy { return &crew{e.(*env), role, strategy} }}, nil
	}
}

// crew plays one role. It remembers nothing: all that an agent knows, its own
// last deed included, is in its mind.
type crew struct {
	env      *env
	role     int
	strategy mind.Strategy
}

func (*crew) Start(uint64) {}

func (*crew) Codec(*codec.Codec) {}

func (c *crew) Decide(actions []float64) {
	clear(actions)
	for row, slot := range c.env.living[c.role] {
		order := c.strategy(&c.env.team(c.role)[slot].Mind)
		c.env.writeFull(rowOf(actions, row, fullParts(c.role)), &order)
	}
}
