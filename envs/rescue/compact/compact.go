// Package compact is rescue's default view. It ranks what an agent believes into
// shortlists of things to do and to say, and an action picks one of each. Its spaces
// are the same on every map.
package compact

import (
	"math"

	"hamelin/envs"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
)

// View is the compact view.
var View = &envs.View{
	Name:    "compact",
	Help:    "shortlists of jobs and news, of the same size on every map",
	Version: 1,
	Open: func(rules envs.Rules, _ envs.Params, role int) (envs.RoleView, error) {
		observation, action := spaces(role)
		ranker := NewRanker(rescue.StaticOf(rules))
		return envs.RoleView{Observation: observation, Action: action, New: func(knowledge any) envs.EnvView {
			return &view{team: knowledge.(*rescue.Team), ranker: ranker, parts: len(action.Parts)}
		}}, nil
	},
}

type view struct {
	team   *rescue.Team
	ranker *Ranker
	parts  int
}

func (v *view) Decode(actions, native []float64) {
	for row := range v.team.Len() {
		var order act.Order
		if b, choices := v.team.Agent(row).Belief, actions[row*v.parts:][:v.parts]; b.Self.Centre {
			decodeCentre(b, choices, &order)
		} else {
			v.decodePlatoon(b, choices, &order)
		}
		v.team.WriteOrder(native, row, &order)
	}
}

func decodeCentre(b *belief.Belief, choices []float64, order *act.Order) {
	for topic, choice := range choices {
		if news := b.News(belief.Topic(topic)); choice > 0 && int(choice) <= len(news) {
			order.Speech[topic] = Tell(&news[int(choice)-1])
		}
	}
}

func (v *view) decodePlatoon(b *belief.Belief, choices []float64, order *act.Order) {
	if option := int(choices[0]); option > 0 {
		order.Action = v.ranker.Menu(b).Options()[option-1].Action
	}
	if report := int(choices[1]); report > 0 {
		var reports [ReportRows]belief.News
		Reports(b, &reports)
		if news := &reports[report-1]; news.Subject.Sort != city.Nothing {
			order.Speech[0] = Tell(news)
		}
	}
}

func (v *view) Encode(native, actions []float64) {
	for row := range v.team.Len() {
		b, choices, order := v.team.Agent(row).Belief, actions[row*v.parts:][:v.parts], v.team.ReadOrder(native, row)
		if b.Self.Centre {
			for topic := range choices {
				choices[topic] = nearestNews(b.News(belief.Topic(topic)), &order)
			}
			continue
		}
		var reports [ReportRows]belief.News
		Reports(b, &reports)
		choices[0], choices[1] = nearestOption(v.ranker.Menu(b), order.Action), nearestNews(reports[:], &order)
	}
}

// nearestOption picks the option with the same action, or else the most like it.
func nearestOption(m *Menu, action act.Action) (choice float64) {
	best := int64(math.MaxInt64)
	for i := range m.Options() {
		o := &m.Options()[i]
		if o.Task == NoTask {
			continue
		}
		if o.Action == action {
			return float64(1 + i)
		}
		if gap := unlikeness(m, o, action); gap < best {
			best, choice = gap, float64(1+i)
		}
	}
	return choice
}

// unlikeness is the squared distance from an option's subject to an action's target, or
// the greatest number if the option cannot stand in for the action.
func unlikeness(m *Menu, o *Option, action act.Action) int64 {
	target := action.Target
	switch {
	case target.Sort == city.Human && o.Action.Target.Sort == city.Human:
		return 0
	case !m.City.Has(target) || o.Task == Refuge && o.Ready():
		return math.MaxInt64
	case m.Self.Kind == city.AmbulanceTeam && target.Sort == city.InBuilding && m.Victims.Find(target.Index) != nil:
		// The nearest victim may well be taken, so the first row serves better.
		return 0
	case o.Task == Refuge && m.Self.Kind != city.PoliceForce && !m.City.IsRefuge(target) && m.RefillAt(target) == 0:
		return math.MaxInt64
	default:
		return m.City.Middle(o.Subject).SquaredDistance(m.City.Middle(target))
	}
}

// nearestNews picks the news that the order sends first, if it sends any.
func nearestNews(news []belief.News, o *act.Order) float64 {
	for _, speech := range o.Speech {
		kind, _ := speech.Kind.Prognosis()
		for i, n := range news {
			if n.Subject.Sort != city.Nothing && n.Subject == speech.Subject && n.Kind == kind {
				return float64(1 + i)
			}
		}
	}
	return 0
}
