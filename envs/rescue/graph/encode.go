package graph

import (
	"math"
	"slices"

	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
)

// Encode keeps the first sentence that is a free symbol. The view can send no other kind.
func (v *view) Encode(native, actions []float64) {
	o, parts := v.observer(), len(v.action.Parts)
	defer o.release()
	for row := range v.team.Len() {
		choices, order, places := actions[row*parts:][:parts], v.team.ReadOrder(native, row), o.placesShown(row)
		clear(choices)
		o.agent = v.team.Agent(row)
		if o.agent.CanAct() {
			o.encodeCommand(choices, &order, places)
		}
		for _, speech := range order.Speech {
			if symbol, ok := v.symbolOf(speech.Kind); ok && speech.Channel != act.Silence && o.agent.CanSpeak() {
				copy(choices[v.sentence:], []float64{float64(speech.Channel), float64(symbol), float64(1 + o.find(places, speech.Subject))})
				break
			}
		}
	}
}

// find returns the row of a place, or city.None.
func (o *observer) find(places []place, ref city.Ref) int {
	if !o.agent.City.Has(ref) {
		return city.None
	}
	return slices.Index(places, o.atlas.place(ref))
}

func (o *observer) encodeCommand(choices []float64, order *act.Order, places []place) {
	point := func(row, command int) {
		if row != city.None {
			choices[commandPart] = float64(o.plainCommands + row*o.perPlace + command)
		}
	}
	switch ambulance := o.role == rescue.AmbulanceRole; {
	case order.Command == act.Move && o.agent.City.Has(order.Target):
		point(o.rowToward(o.aim(order), places), 0)
	case order.Command == act.Unload && o.agent.Carrying():
		choices[commandPart] = unloadChoice
	case ambulance && (order.Command == act.Rescue || order.Command == act.Load):
		o.findPeople()
		o.keepNearestPeople()
		choices[patientPart] = float64(1 + slices.IndexFunc(o.humanRows, func(p *person) bool { return o.treatment(p) == order.Action }))
	case !ambulance && order.Command == o.work && o.canWork(order.Target):
		point(o.rowToWorkOn(order.Target, places), 1)
	}
}

// rowToWorkOn returns the row nearest to a target among those that can be worked on.
func (o *observer) rowToWorkOn(target city.Ref, places []place) (row int) {
	row = o.find(places, target)
	if row != city.None {
		return row
	}
	at, least := o.agent.City.Middle(target), key(math.MaxUint64)
	for i, p := range places {
		if k := o.atlas.key(at, p); k < least && o.canWork(o.atlas.ref(p)) {
			row, least = i, k
		}
	}
	return row
}

// aim is where a move heads. The view has no waypoints, and they matter most for getting
// around a jam, so then it is the first of them.
func (o *observer) aim(order *act.Order) city.Ref {
	if o.agent.Refusal() == act.Jammed {
		for _, via := range order.Via {
			if o.agent.City.Has(via) && via != o.agent.Self.Spot.Place {
				return via
			}
		}
	}
	return order.Target
}

// rowToward returns the row of a goal, or else that of the node with the shortest way left
// to it, or city.None.
func (o *observer) rowToward(goal city.Ref, places []place) (row int) {
	a := o.agent
	if !o.canMove(goal) {
		return city.None
	}
	row = o.find(places, goal)
	if row != city.None {
		return row
	}
	route, ok := a.Plan(a.Self.Spot, goal)
	if !ok {
		return city.None
	}
	last := route.Start
	if n := len(route.Links); n > 0 {
		last = route.Links[n-1].To
	}
	// A way is no shorter than it would be without blockades, so few need to be planned.
	unblocked, reaches, candidates := a.City.CostsFrom(last), a.Reaches(last), o.spare
	for i, p := range places {
		if ref := o.atlas.ref(p); ref.Sort == city.AtNode && o.canMove(ref) && unblocked[ref.Index] != city.Unreachable && (!reaches || a.Reaches(ref.Index)) {
			candidates = append(candidates, key(unblocked[ref.Index])<<32|key(i))
		}
	}
	candidates = nearest(candidates, len(candidates))
	o.spare = candidates[:0]
	least := math.MaxInt
	for _, k := range candidates {
		if int(k>>32) >= least {
			break
		}
		i := int(uint32(k))
		if left := o.wayLength(o.atlas.ref(places[i]), last); left < least {
			row, least = i, left
		}
	}
	return row
}

// wayLength is the cost of the route that the agent would take between two nodes.
func (o *observer) wayLength(from city.Ref, to int16) (cost int) {
	route, _ := o.agent.Plan(city.Spot{Place: from}, city.NodeRef(to))
	for _, l := range route.Links {
		cost += int(l.Cost)
	}
	return cost
}
