package vector

import "hamelin/envs"

// BoundView is a view of one role in a match.
type BoundView struct {
	envs.EnvView
	source     *envs.RoleView
	translator envs.ActionTranslator // nil if the actions are native
	single     envs.AgentObserver    // nil if the view is not one
	// parts and nativeParts are the lengths of one agent's action.
	parts, nativeParts int
}

// View binds a view that the match's Setup has readied for the role. The caller
// and the policies share one instance, and so whatever it caches.
func (m *Match) View(view *envs.RoleView, role int) BoundView {
	for _, known := range m.views {
		if known.source == view {
			return known
		}
	}
	bound := m.nativeView(role)
	bound.source, bound.parts = view, len(view.Action.Parts)
	bound.EnvView = view.New(m.Env.Knowledge(role))
	bound.translator, _ = bound.EnvView.(envs.ActionTranslator)
	bound.single, _ = bound.EnvView.(envs.AgentObserver)
	if clocked, ok := bound.EnvView.(envs.ClockView); ok {
		clocked.SetClock(m.Ticks, func() []int32 { return m.Env.Agents(role) })
	}
	m.views = append(m.views, bound)
	return bound
}

// nativeView observes nothing, and passes actions on as they are.
func (m *Match) nativeView(role int) BoundView {
	parts := len(m.Setup.Spec.Roles[role].Action.Parts)
	return BoundView{parts: parts, nativeParts: parts}
}

// Decode returns the native form of the view's actions, which is either those
// same actions or lies in the buffer.
func (v *BoundView) Decode(actions []float64, buffer *[]float64) []float64 {
	if v.translator == nil {
		return actions
	}
	*buffer = resized(*buffer, len(actions)/v.parts*v.nativeParts)
	v.translator.Decode(actions, *buffer)
	return *buffer
}

// Encode writes the view's actions that are closest to native ones.
func (v *BoundView) Encode(native, actions []float64) {
	if v.translator == nil {
		copy(actions, native)
		return
	}
	v.translator.Encode(native, actions)
}
