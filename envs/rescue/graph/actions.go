package graph

import (
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
	"hamelin/internal/keysort"
)

// The parts that come before the sentence, and the one choice of command that is fixed.
const (
	commandPart  = 0
	patientPart  = 1
	unloadChoice = 1
)

// canMove rules out a move that no roads lead to, and one to where the agent is. On a
// road, that move goes to the middle.
func (o *observer) canMove(to city.Ref) bool {
	here := o.agent.Self.Spot.Place
	return (to != here || to.Sort == city.OnRoad) && o.atlas.networks.join(o.atlas.place(here), o.atlas.place(to))
}

// canWork reports whether the rules would let a brigade hose a place, or a police force clear
// it, for all that the agent perceives.
func (o *observer) canWork(on city.Ref) bool {
	a := o.agent
	if o.work == act.Extinguish {
		return on.Sort == city.InBuilding && a.Self.Water > 0 && a.At.Within(a.City.Sites[on.Index], city.HoseRange)
	}
	if on.Sort != city.OnRoad || !a.City.Beside(a.Self.Spot.Place, on.Index) {
		return false
	}
	for road, block := range a.RoadsInSight {
		if road == on.Index {
			return block > 0
		}
	}
	return true
}

func (o *observer) writeMask(mask []bool) {
	a := o.agent
	next := func(part int) (choices []bool) {
		n := o.action.Parts[part].Choices
		choices, mask = mask[:n], mask[n:]
		choices[0] = true
		return choices
	}
	if o.role != rescue.CentreRole {
		commands := next(commandPart)
		if a.CanAct() {
			o.allowCommands(commands)
		}
	}
	if o.role == rescue.AmbulanceRole {
		patients := next(patientPart)
		for i, p := range o.humanRows {
			patients[1+i] = o.treatment(p).Command != act.Rest
		}
	}
	for part := o.sentence; part < len(o.action.Parts); part++ {
		choices := next(part)
		if o.action.Parts[part].Candidates != "" {
			choices = choices[:1+len(o.keys)]
		}
		if a.CanSpeak() {
			copy(choices, allowed[:])
		}
	}
}

var allowed = func() (all [1 + maxRows]bool) {
	for i := range all {
		all[i] = true
	}
	return all
}()

func (o *observer) allowCommands(commands []bool) {
	a, rows, perPlace := o.agent, commands[o.plainCommands:], o.perPlace
	networks, here := o.atlas.networks, o.atlas.place(a.Self.Spot.Place)
	if networks == nil {
		copy(rows[:len(o.keys)*perPlace], o.moves)
	} else {
		for i, k := range o.keys {
			rows[i*perPlace] = networks.join(here, place(k))
		}
	}
	rows[int(o.rowOf[here]-1)*perPlace] = o.canMove(a.Self.Spot.Place)
	if o.role == rescue.AmbulanceRole {
		commands[unloadChoice] = a.Carrying()
		return
	}
	// Only a road can be cleared, and only the first buildings lie in a hose's range.
	workRows, outOfRange := o.roadRows, keysort.Last
	if o.work == act.Extinguish {
		workRows, outOfRange = o.buildingRows, keyOf(city.Point{}, city.Point{X: city.HoseRange + 1}, 0)
	}
	for _, i := range workRows {
		if o.keys[i] >= outOfRange {
			break
		}
		rows[int(i)*perPlace+1] = o.canWork(o.atlas.ref(place(o.keys[i])))
	}
}

// Decode takes a masked choice for choice 0 of its part.
func (v *view) Decode(actions, native []float64) {
	o, parts := v.observer(), len(v.action.Parts)
	defer o.release()
	for row := range v.team.Len() {
		var order act.Order
		choices, places := actions[row*parts:][:parts], o.placesShown(row)
		o.agent = v.team.Agent(row)
		if o.agent.CanAct() {
			order.Action = o.decodeCommand(choices, places)
		}
		if v.symbols > 0 && o.agent.CanSpeak() {
			order.Speech[0] = o.decodeSentence(choices[v.sentence:], places)
		}
		v.team.WriteOrder(native, row, &order)
	}
}

func (o *observer) decodeCommand(choices []float64, places []place) act.Action {
	if o.role == rescue.AmbulanceRole {
		if treatment := o.decodePatient(int(choices[patientPart])); treatment.Command != act.Rest {
			return treatment
		}
		if choices[commandPart] == unloadChoice && o.agent.Carrying() {
			return act.Action{Command: act.Unload}
		}
	}
	choice := int(choices[commandPart]) - o.plainCommands
	if choice < 0 || choice/o.perPlace >= len(places) {
		return act.Action{}
	}
	switch target, works := o.atlas.ref(places[choice/o.perPlace]), choice%o.perPlace == 1; {
	case works && o.canWork(target):
		return o.work.On(target)
	case !works && o.canMove(target):
		return act.Move.On(target)
	default:
		return act.Action{}
	}
}

func (o *observer) decodePatient(choice int) act.Action {
	if choice == 0 {
		return act.Action{}
	}
	o.findPeople()
	o.keepNearestPeople()
	if choice > len(o.humanRows) {
		return act.Action{}
	}
	return o.treatment(o.humanRows[choice-1])
}

func (o *observer) decodeSentence(choices []float64, places []place) act.Speech {
	speech := act.Speech{Channel: act.Channel(choices[0]), Kind: radio.FirstTeamKind + radio.Kind(choices[1])}
	if subject := int(choices[2]); subject > 0 && subject <= len(places) {
		speech.Subject = o.atlas.ref(places[subject-1])
	}
	return speech
}
