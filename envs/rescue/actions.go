package rescue

import (
	"fmt"
	"slices"

	"hamelin/envs"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// A platoon's native action is a command and then talk; a centre's is only talk.
const (
	commandParts  = 2 + act.MaxWaypoints
	sentenceParts = 3
	speechParts   = sentenceParts * act.MaxSentences
	talkParts     = speechParts + act.MaxPriorities
)

func nativeParts(role int) int {
	if role == CentreRole {
		return talkParts
	}
	return commandParts + talkParts
}

func nativeRow(role int, actions []float64, row int) []float64 {
	parts := nativeParts(role)
	return actions[row*parts:][:parts]
}

func (r *rules) nativeSpace(role int) envs.ActionSpace {
	id := func(name string) envs.Part { return envs.Part{Name: name, Low: radio.NoID, High: radio.MaxID} }
	parts := []envs.Part{{Name: "command", Choices: int(act.Commands)}, id("target")}
	for i := 1; i <= act.MaxWaypoints; i++ {
		parts = append(parts, id(fmt.Sprint("via_", i)))
	}
	for i := 1; i <= act.MaxSentences; i++ {
		parts = append(parts, envs.Part{Name: fmt.Sprint("channel_", i), Choices: int(act.Channels)},
			envs.Part{Name: fmt.Sprint("kind_", i), Choices: radio.Kinds}, id(fmt.Sprint("id_", i)))
	}
	for i := 1; i <= act.MaxPriorities; i++ {
		if r.HearBySender {
			parts = append(parts, id(fmt.Sprint("hear_from_", i)))
		} else {
			parts = append(parts, envs.Part{Name: fmt.Sprint("hear_first_", i), Choices: 1 + radio.Kinds})
		}
	}
	return envs.ActionSpace{Parts: parts[len(parts)-nativeParts(role):]}
}

// orders is an Order as a client may give it, with ids that are nobody's.
type orders struct {
	act.Order
	// IDs holds the id in each Speech.
	IDs [act.MaxSentences]int64
	// BadWaypoint says that a waypoint is neither a node nor a road. A route may not
	// pass through a building, whose doors are no distance apart.
	BadWaypoint bool
}

func (e *env) Act(role int, actions []float64) {
	team := e.team(role)
	for row, slot := range e.living[role] {
		e.readOrders(&team[slot].orders, nativeRow(role, actions, row))
	}
}

func (r *rules) readOrders(o *orders, action []float64) {
	*o = orders{}
	if len(action) > talkParts {
		o.Command = act.Command(action[0])
		if o.Command != act.Rest && o.Command != act.Unload {
			o.Target = r.Find(int64(action[1]))
		}
		for i, id := range action[2:commandParts] {
			if id < 1 {
				break
			}
			o.Via[i] = r.Find(int64(id))
			o.BadWaypoint = o.BadWaypoint || o.Via[i].Sort != city.AtNode && o.Via[i].Sort != city.OnRoad
		}
		action = action[commandParts:]
	}
	for i := range o.Speech {
		if parts := action[sentenceParts*i:]; parts[0] != 0 {
			o.IDs[i] = int64(parts[2])
			o.Speech[i] = act.Speech{Channel: act.Channel(parts[0]), Kind: radio.Kind(parts[1]), Subject: r.Find(o.IDs[i])}
		}
	}
	for i, priority := range action[speechParts:] {
		if priority < 1 {
			break
		}
		if !r.HearBySender {
			o.HearFirst[i] = act.Priority(priority)
		} else if sender := r.Find(int64(priority)); sender.Sort != city.Nothing {
			// An id that is nobody's must not end the list.
			o.HearFrom[slices.Index(o.HearFrom[:], city.Ref{})] = sender
		}
	}
}

// ReadOrder returns the order in a row of native actions.
func (t *Team) ReadOrder(actions []float64, row int) act.Order {
	var o orders
	t.env.readOrders(&o, nativeRow(t.Role, actions, row))
	return o.Order
}

// WriteOrder overwrites a row of native actions with an order.
func (t *Team) WriteOrder(actions []float64, row int, o *act.Order) {
	action := nativeRow(t.Role, actions, row)
	if t.Role != CentreRole {
		*(*[commandParts]float64)(action) = [commandParts]float64{float64(o.Command), float64(t.ID(o.Target))}
		for i := 0; i < len(o.Via) && o.Via[i].Sort != city.Nothing; i++ {
			action[2+i] = float64(t.ID(o.Via[i]))
		}
		action = action[commandParts:]
	}
	*(*[talkParts]float64)(action) = [talkParts]float64{}
	for i := range o.Speech {
		if s, parts := &o.Speech[i], action[sentenceParts*i:]; s.Channel != act.Silence {
			parts[0], parts[1], parts[2] = float64(s.Channel), float64(s.Kind), float64(t.ID(s.Subject))
		}
	}
	if t.HearBySender {
		for i := 0; i < len(o.HearFrom) && o.HearFrom[i].Sort != city.Nothing; i++ {
			action[speechParts+i] = float64(t.ID(o.HearFrom[i]))
		}
		return
	}
	for i := 0; i < len(o.HearFirst) && o.HearFirst[i] != 0; i++ {
		action[speechParts+i] = float64(o.HearFirst[i])
	}
}

// Each returns the policy in which every agent decides for itself, and keeps no
// memory but its Belief.
func (t *Team) Each(decide func(*Agent) act.Order) envs.PolicyFunc {
	return func(actions []float64) {
		for row := range t.Len() {
			order := decide(t.Agent(row))
			t.WriteOrder(actions, row, &order)
		}
	}
}
