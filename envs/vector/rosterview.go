package vector

import "hamelin/envs"

// rosterView is an envs.RosterView, and dueRosterView one for agents who choose their holds.
type (
	rosterView struct {
		envs.EnvView
		env  envs.Env
		role int
	}
	dueRosterView struct {
		rosterView
		due envs.DueView
	}
)

func (m *Match) withRoster(view envs.EnvView, role int) envs.RosterView {
	roster := rosterView{view, m.Env, role}
	if due, ok := view.(envs.DueView); ok {
		return &dueRosterView{roster, due}
	}
	return &roster
}

func (v *rosterView) Deciding() []int32    { return v.env.Agents(v.role) }
func (v *dueRosterView) Deciding() []int32 { return v.due.Due() }
func (v *dueRosterView) Due() []int32      { return v.due.Due() }

func (v *rosterView) AgentNumber(slot int32) int32 {
	if numberer, ok := v.env.(envs.AgentNumberer); ok {
		return numberer.AgentNumber(v.role, slot)
	}
	return 0
}
