package pipers

func (e *env) actCompact(role int, actions []float64) {
	native := make([]float64, len(e.Agents(role))*len(e.spec.Roles[role].Action.Parts))
	e.Expand(role, actions, native)
	e.Act(role, native)
}
