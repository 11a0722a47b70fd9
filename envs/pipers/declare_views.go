package pipers

import "hamelin/envs"

// The views.
var (
	Compact = &envs.View{Name: "compact", Help: "hand-made summaries and shortlists", Version: 1, Open: openCompact}
	Full    = &envs.View{Name: "full", Help: "all that the rules allow, in the game's own units", Version: 1, Open: openFull}
)

func (e *env) Knowledge(int) any { return e }

type compactView struct {
	*env
	role int
}

func (v compactView) Observe(obs envs.Observations, mask []bool) {
	v.ObserveCompact(v.role, obs.Float32s(), mask)
}
func (v compactView) Decode(actions, native []float64) { v.Expand(v.role, actions, native) }
func (v compactView) Encode(native, actions []float64) { v.Nearest(v.role, native, actions) }

type fullView struct {
	*env
	role int
}

func (v fullView) Observe(obs envs.Observations, _ []bool) { v.ObserveFull(v.role, obs.Float64s()) }

func openCompact(r envs.Rules, p envs.Params, role int) (envs.RoleView, error) {
	view := envs.RoleView{New: func(e any) envs.EnvView { return compactView{e.(*env), role} }}
	view.Observation, view.Action, view.Hold = compactSpace, compactActions, 10
	if p.Has("hold") {
		view.Hold = p.Int("hold")
	}
	return view, nil
}

func openFull(r envs.Rules, p envs.Params, role int) (envs.RoleView, error) {
	view := envs.RoleView{DType: envs.Float64s, New: func(e any) envs.EnvView { return fullView{e.(*env), role} }}
	view.Observation = fullSpace(r.(*rules).Settings)
	if p.Has("hold") {
		view.Hold = p.Int("hold")
	}
	return view, nil
}
