package compact

import (
	"math"
	"slices"

	"hamelin/envs"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/injury"
	"hamelin/envs/rescue/radio"
)

var (
	commonFields  = [...]string{"time", "fires_known", "victims_known", "blockades_known", "team_size", "has_police"}
	platoonFields = [...]string{"able", "hp", "hurt", "buried", "water", "carrying", "sheltered", "stopped", "was_working", "was_resting", "searched", "rank"}
	centreFields  = [...]string{"leads_fire", "leads_police", "leads_ambulance"}
	topicFields   = [belief.Topics]string{"victims", "fires", "requests", "roads"}

	// docs/rescue-views.md explains the columns.
	optionColumns = [optionWidth]string{"job", "refuge", "search_cry", "search_district", "open_to_fire", "open_to_victim",
		"ready", "reachable", "current", "sure", "travel", "age", "worth", "urgency", "fires", "work", "crew", "seniors", "demand", "margin", "rivals"}
	newsColumns = [newsWidth]string{"victim", "fire", "request", "road", "own_work", "over", "pressing", "age",
		"own_eyes", "own_kind", "unsaid", "since_said", "deadline", "depth"}
)

const (
	optionWidth = 21
	newsWidth   = 14

	platoonSize = len(commonFields) + len(platoonFields) + OptionRows*optionWidth + ReportRows*newsWidth
	platoonMask = 1 + OptionRows + 1 + ReportRows
	centreSize  = len(commonFields) + len(centreFields) + int(belief.Topics)*belief.CentreFront*newsWidth
	centreMask  = int(belief.Topics) * (1 + belief.CentreFront)
)

func spaces(role int) (space envs.Space, action envs.ActionSpace) {
	own := platoonFields[:]
	if role == rescue.CentreRole {
		own = centreFields[:]
	}
	for _, name := range slices.Concat(commonFields[:], own) {
		space = append(space, envs.Field{Name: name, High: 1})
	}
	choice := func(part, field string, rows int, columns []string) {
		space = append(space, envs.Field{Name: field, Kind: envs.Entities, Shape: []int{rows, len(columns)}, Low: -1, High: 1, Columns: columns})
		action.Parts = append(action.Parts, envs.Part{Name: part, Choices: 1 + rows, Candidates: field, PerCandidate: 1})
	}
	action.Masked = true
	if role == rescue.CentreRole {
		for _, topic := range topicFields {
			choice("report_"+topic, topic, belief.CentreFront, newsColumns[:])
		}
	} else {
		choice("act", "options", OptionRows, optionColumns[:])
		choice("report", "news", ReportRows, newsColumns[:])
	}
	return space, action
}

func (v *view) Observe(observations envs.Observations, masks []bool) {
	size, maskSize := platoonSize, platoonMask
	if v.team.Role == rescue.CentreRole {
		size, maskSize = centreSize, centreMask
	}
	for row := range v.team.Len() {
		v.ObserveAgent(row, observations[4*size*row:][:4*size], masks[maskSize*row:][:maskSize])
	}
}

func (v *view) ObserveAgent(row int, obs envs.Observations, mask []bool) {
	clear(obs)
	clear(mask)
	if b := v.team.Agent(row).Belief; b.Self.Centre {
		observeCentre(b, obs.Float32s(), mask)
	} else {
		observePlatoon(v.ranker.Menu(b), obs.Float32s(), mask)
	}
}

// count is 1 or 0, without a branch.
func count(set bool) int32 {
	if set {
		return 1
	}
	return 0
}

// flag is 1 or 0. Choosing between integers compiles to no branch, unlike between floats.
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

func appendCommon(obs []float32, b *belief.Belief) []float32 {
	return append(obs, float32(b.Cycle-1)/float32(b.Cycles), squash(len(b.Fires.All), 10), squash(len(b.Victims.All), 10),
		squash(len(b.Blockades.All), 20), squash(b.Team[b.Self.Kind], 8), flag(b.Team[city.PoliceForce] > 0))
}

func observePlatoon(m *Menu, obs []float32, mask []bool) {
	self := &m.Self
	obs = obs[len(append(appendCommon(obs[:0], m.Belief),
		flag(m.CanAct()), float32(self.HP)/injury.FullHP, squash(self.Damage, 10), flag(self.Buriedness > 0),
		float32(self.Water)/float32(max(m.Tank, 1)), flag(m.Carrying()), flag(m.InRefuge()), flag(m.Blocked()),
		flag(m.Last.Command > act.Move), flag(m.Last.Command == act.Rest), m.SearchedShare(),
		float32(self.Slot)/float32(m.Team[self.Kind]))):]
	options := m.Options()
	mask[0] = true
	for i := range options {
		if o := &options[i]; o.Task != NoTask {
			writeOption((*[optionWidth]float32)(obs[i*optionWidth:]), o, self.Kind)
			mask[1+i] = true
		}
	}
	var reports [ReportRows]belief.News
	Reports(m.Belief, &reports)
	writeNews(m.Belief, reports[:], obs[OptionRows*optionWidth:], mask[1+OptionRows:])
}

func observeCentre(b *belief.Belief, obs []float32, mask []bool) {
	obs = obs[len(appendCommon(obs[:0], b)):]
	obs[b.Self.Kind], obs = 1, obs[len(centreFields):]
	for topic := range int(belief.Topics) {
		writeNews(b, b.News(belief.Topic(topic)), obs[topic*belief.CentreFront*newsWidth:], mask[topic*(1+belief.CentreFront):])
	}
}

// scale holds the values that an option's work, worth, urgency and margin have
// when their columns read 0.5.
type scale struct{ work, worth, urgency, margin float32 }

var (
	jobScales  = [...]scale{city.FireBrigade: {6, 1500, 2, 6}, city.PoliceForce: {2, 1, 1, 1}, city.AmbulanceTeam: {40, 1, 100, 30}}
	otherScale = scale{1, 2, 2, 1}
	// taskColumns is the column that marks each task. SearchNear has none.
	taskColumns = [Tasks]int{Job: 0, Refuge: 1, SearchCry: 2, SearchDistrict: 3, OpenToFire: 4, OpenToVictim: 5}
)

func writeOption(row *[optionWidth]float32, o *Option, kind city.Kind) {
	row[taskColumns[o.Task]] = flag(o.Task != SearchNear)
	row[6], row[7], row[8], row[9] = flag(o.Ready()), flag(o.Reachable), flag(o.Current), flag(o.Sure)
	s := &otherScale
	if o.Task == Job {
		s = &jobScales[kind]
		row[15], row[16], row[17] = squash(o.Work, s.work), squash(o.Crew, 1), squash(o.Seniors, 1)
		row[18], row[19] = squash(o.Demand, 1), squash(o.Margin, s.margin)
		if o.Margin < 0 {
			row[19] = -squash(-o.Margin, s.margin)
		}
	}
	row[10], row[11], row[12] = squash(o.Travel, 1), squash(o.Age, 15), squash(o.Worth, s.worth)
	row[13], row[14] = squash(o.Urgency, s.urgency), squash(o.Fires, 4)
	row[20] = squash(o.Rivals, 2)
}

func writeNews(b *belief.Belief, news []belief.News, obs []float32, mask []bool) {
	mask[0] = true
	for i := range news {
		n := &news[i]
		if n.Subject.Sort == city.Nothing {
			continue
		}
		row := (*[newsWidth]float32)(obs[i*newsWidth:])
		row[n.Topic], mask[1+i] = 1, true
		row[5], row[6], row[7] = flag(n.Over()), flag(n.Pressing), squash(b.Cycle-n.Learned, 4)
		row[8], row[9] = flag(n.Source == belief.OwnEyes), flag(n.Source == belief.OwnKind)
		row[10] = flag(n.Said == 0)
		if n.Said > 0 {
			row[11] = squash(b.Cycle-n.Said, 6)
		}
		if n.Deadline > 0 {
			row[12] = squash(max(n.Deadline-b.Cycle, 0), 100)
		}
		if n.Kind <= radio.BuriedLightly {
			row[13] = float32(radio.NobodyBuried-n.Kind) / 3
		}
	}
}
