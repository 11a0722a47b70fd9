package learned

import (
	"slices"

	"hamelin/envs"
)

// A blind agent observes its slot and each decimal digit of the tick, all one-hot, so that a
// network can learn any timetable. It also gets the tick on a few smooth scales, for coarse timing.
const (
	tickDigits = 5
	slotFlags  = 16
	blindWidth = 10*tickDigits + slotFlags + len(tickScales) + 1
)

var tickScales = [...]float32{10, 100, 1000, 10_000}

// BlindView has a view's actions with no mask, and shows only the tick and the agent's slot.
// A policy that does well in it shows that the game can be played without looking.
func BlindView(view *envs.RoleView) *envs.RoleView {
	blind := new(*view)
	blind.Observation = envs.Space{{Name: "clock", Kind: envs.Vector, Shape: []int{blindWidth}, High: 1}}
	blind.DType = envs.Float32s
	blind.Action = envs.ActionSpace{Parts: slices.Clone(view.Action.Parts)}
	for i := range blind.Action.Parts {
		blind.Action.Parts[i].Candidates, blind.Action.Parts[i].PerCandidate = "", 0
	}
	blind.New = func(knowledge any) envs.EnvView {
		if translator, ok := view.New(knowledge).(envs.ActionTranslator); ok {
			return &translatingBlindView{ActionTranslator: translator}
		}
		return &blindView{}
	}
	return blind
}

type blindView struct {
	ticks  func() int
	agents func() []int32
}

type translatingBlindView struct {
	blindView
	envs.ActionTranslator
}

func (v *blindView) SetClock(ticks func() int, agents func() []int32) {
	v.ticks, v.agents = ticks, agents
}

func (v *blindView) Observe(obs envs.Observations, _ []bool) {
	for agent, slot := range v.agents() {
		v.write(obs.Float32s()[agent*blindWidth:][:blindWidth], slot)
	}
}

func (v *blindView) ObserveAgent(agent int, obs envs.Observations, _ []bool) {
	v.write(obs.Float32s(), v.agents()[agent])
}

func (v *blindView) write(row []float32, slot int32) {
	clear(row)
	tick := v.ticks()
	for digit, rest := 0, tick; digit < tickDigits; digit, rest = digit+1, rest/10 {
		row[10*digit+rest%10] = 1
	}
	row = row[10*tickDigits:]
	for i, scale := range tickScales {
		row[i] = float32(tick) / (float32(tick) + scale)
	}
	row = row[len(tickScales):]
	row[slot%slotFlags], row[slotFlags] = 1, float32(slot)/float32(slot+slotFlags)
}
