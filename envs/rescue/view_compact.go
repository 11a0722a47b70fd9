package rescue

import (
	"math"
	"slices"

	"hamelin/envs"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/injury"
	"hamelin/envs/rescue/mind"
	"hamelin/envs/rescue/radio"
)

// The compact view is written from an agent's mind alone. docs/rescue.md names
// the columns of its rows.

var (
	commonFields  = [...]string{"time", "fires_known", "victims_known", "blockades_known", "team_size", "has_police"}
	platoonFields = [...]string{"able", "hp", "hurt", "buried", "water", "carrying", "sheltered", "stopped", "was_working", "was_resting", "searched", "rank"}
	centreFields  = [...]string{"leads_fire", "leads_police", "leads_ambulance"}
	topicFields   = [mind.Topics]string{"victims", "fires", "requests", "roads"}
)

const (
	optionWidth = 21
	newsWidth   = 14

	platoonSize  = len(commonFields) + len(platoonFields) + mind.OptionRows*optionWidth + mind.PlatoonRows*newsWidth
	platoonMask  = 1 + mind.OptionRows + 1 + mind.PlatoonRows
	platoonParts = 2
	centreSize   = len(commonFields) + len(centreFields) + int(mind.Topics)*mind.CentreRows*newsWidth
	centreMask   = int(mind.Topics) * (1 + mind.CentreRows)
)

func compactParts(role int) int {
	if role == CentreRole {
		return int(mind.Topics)
	}
	return platoonParts
}

func compactSpaces(role int) (space envs.Space, action envs.ActionSpace) {
	own := platoonFields[:]
	if role == CentreRole {
		own = centreFields[:]
	}
	for _, name := range slices.Concat(commonFields[:], own) {
		space = append(space, envs.Field{Name: name, High: 1})
	}
	choice := func(part, field string, rows, width int) {
		space = append(space, envs.Field{Name: field, Shape: []int{rows, width}, Low: -1, High: 1})
		action.Parts = append(action.Parts, envs.Part{Name: part, Choices: 1 + rows, Candidates: field, PerCandidate: 1})
	}
	if action.Masked = true; role == CentreRole {
		for _, topic := range topicFields {
			choice("report_"+topic, topic, mind.CentreRows, newsWidth)
		}
	} else {
		choice("act", "options", mind.OptionRows, optionWidth)
		choice("report", "news", mind.PlatoonRows, newsWidth)
	}
	return space, action
}

func (e *env) ObserveCompact(role int, obs []float32, mask []bool) {
	clear(obs)
	clear(mask)
	for row, slot := range e.living[role] {
		if m := &e.team(role)[slot].Mind; role == CentreRole {
			observeCentre(m, obs[row*centreSize:][:centreSize], mask[row*centreMask:][:centreMask])
		} else {
			observePlatoon(m, obs[row*platoonSize:][:platoonSize], mask[row*platoonMask:][:platoonMask])
		}
	}
}

// flag goes by way of the bits, which the compiler picks without a branch.
func flag(set bool) float32 {
	const one = 0x3f800000
	var bits uint32
	if set {
		bits = one
	}
	return math.Float32frombits(bits)
}

// squash maps 0 to 0, half to 0.5 and infinity to 1.
func squash[T int | int16 | int32 | uint8 | float32](x T, half float32) float32 {
	return float32(x) / (float32(x) + half)
}

func appendCommon(obs []float32, m *mind.Mind) []float32 {
	return append(obs, float32(m.Cycle-1)/mind.Cycles, squash(len(m.Fires.All), 10), squash(len(m.Victims.All), 10),
		squash(len(m.Blockades.All), 20), squash(m.Team[m.Self.Kind], 8), flag(m.Team[city.PoliceForce] > 0))
}

func observePlatoon(m *mind.Mind, obs []float32, mask []bool) {
	self := &m.Self
	obs = obs[len(append(appendCommon(obs[:0], m),
		flag(m.Able()), float32(self.HP)/injury.FullHP, squash(self.Damage, 10), flag(self.Buriedness > 0),
		float32(self.Water)/float32(max(m.Tank, 1)), flag(m.Carrying()), flag(m.Sheltered()), flag(m.Stopped()),
		flag(m.Last.Command > mind.Move), flag(m.Last.Command == mind.Rest), m.Progress(),
		float32(self.Slot)/float32(m.Team[self.Kind]))):]
	options := m.Options()
	mask[0] = true
	for i := range options {
		if o := &options[i]; o.Task != mind.NoTask {
			writeOption((*[optionWidth]float32)(obs[i*optionWidth:]), o, self.Kind)
			mask[1+i] = true
		}
	}
	var reports [mind.PlatoonRows]mind.News
	m.Reports(&reports)
	writeOffers(m, reports[:], obs[mind.OptionRows*optionWidth:], mask[1+mind.OptionRows:])
}

func observeCentre(m *mind.Mind, obs []float32, mask []bool) {
	obs = obs[len(appendCommon(obs[:0], m)):]
	obs[m.Self.Kind], obs = 1, obs[len(centreFields):]
	for topic := range int(mind.Topics) {
		writeOffers(m, m.Offers(mind.Topic(topic)), obs[topic*mind.CentreRows*newsWidth:], mask[topic*(1+mind.CentreRows):])
	}
}

// scale holds the values that an option's work, worth, urgency and margin have
// when their columns read 0.5.
type scale struct{ work, worth, urgency, margin float32 }

var (
	jobScales  = [...]scale{city.FireBrigade: {6, 1500, 2, 6}, city.PoliceForce: {2, 1, 1, 1}, city.AmbulanceTeam: {40, 1, 100, 30}}
	otherScale = scale{1, 2, 2, 1}
	// taskColumns is the column that marks each task. SearchNear has none.
	taskColumns = [mind.Tasks]int{mind.Job: 0, mind.Shelter: 1, mind.SearchCry: 2, mind.SearchDistrict: 3, mind.OpenToFire: 4, mind.OpenToVictim: 5}
)

func writeOption(row *[optionWidth]float32, o *mind.Option, kind city.Kind) {
	row[taskColumns[o.Task]] = flag(o.Task != mind.SearchNear)
	row[6], row[7], row[8], row[9] = flag(o.Ready()), flag(o.Reachable), flag(o.Current), flag(o.Sure)
	s := &otherScale
	if o.Task == mind.Job {
		s = &jobScales[kind]
		row[15], row[16], row[17] = squash(o.Work, s.work), squash(o.Crew, 1), squash(o.Seniors, 1)
		if row[18], row[19] = squash(o.Demand, 1), squash(o.Margin, s.margin); o.Margin < 0 {
			row[19] = -squash(-o.Margin, s.margin)
		}
	}
	row[10], row[11], row[12] = squash(o.Travel, 1), squash(o.Age, 15), squash(o.Worth, s.worth)
	row[13], row[14] = squash(o.Urgency, s.urgency), squash(o.Fires, 4)
	row[20] = squash(o.Rivals, 2)
}

func writeOffers(m *mind.Mind, offers []mind.News, obs []float32, mask []bool) {
	mask[0] = true
	for i := range offers {
		n := &offers[i]
		if n.Subject.Sort == city.Nothing {
			continue
		}
		row := (*[newsWidth]float32)(obs[i*newsWidth:])
		row[n.Topic], mask[1+i] = 1, true
		row[5], row[6], row[7] = flag(n.Over()), flag(n.Pressing), squash(m.Cycle-n.Learned, 4)
		row[8], row[9] = flag(n.Source == mind.OwnEyes), flag(n.Source == mind.OwnKind)
		if row[10] = flag(n.Said == 0); n.Said > 0 {
			row[11] = squash(m.Cycle-n.Said, 6)
		}
		if n.Deadline > 0 {
			row[12] = squash(max(n.Deadline-m.Cycle, 0), 100)
		}
		if n.Kind <= radio.BuriedLightly {
			row[13] = float32(radio.NobodyBuried-n.Kind) / 3
		}
	}
}
