package rescue

import "hamelin/envs"

func (e *env) actCompact(role int, actions []float64) {
	native := make([]float64, len(e.Agents(role))*len(e.spec.Roles[role].Action.Parts))
	e.Expand(role, actions, native)
	e.Act(role, native)
}

func (r *rules) compactView(role int) envs.RoleView {
	view, _ := openCompact(r, nil, role)
	return view
}

func (r *rules) fullView(role int) envs.RoleView {
	view, _ := openFull(r, nil, role)
	return view
}
