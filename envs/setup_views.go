package envs

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
)

type viewKey struct {
	name  string
	role  int
	fixed string
}

// View readies any of the game's views for a role, whatever the "view" parameter
// says. The same arguments give the same pointer.
func (s *Setup) View(name string, role int) (*RoleView, error) { return s.openView(name, role, nil) }

// DefaultView readies the game's first view for a role.
func (s *Setup) DefaultView(role int) (*RoleView, error) {
	if len(s.Game.Views) == 0 {
		return nil, fmt.Errorf("%s has no view", s.Game.Name)
	}
	return s.View(s.Game.Views[0].Name, role)
}

// ViewWith is View for a policy that brings its own values of the view's parameters, or of
// HoldParam. A nil value stands for the default. Where the setup agrees with them, the two
// share one RoleView.
func (s *Setup) ViewWith(name string, role int, values Params) (*RoleView, error) {
	usual, err := s.View(name, role)
	if err != nil || len(values) == 0 {
		return usual, err
	}
	fixed, differs := Params{}, false
	for _, key := range slices.Sorted(maps.Keys(values)) {
		param, err := s.Game.Param(key)
		if err != nil {
			return nil, err
		}
		if key != HoldParam && !slices.Contains(param.Views, name) {
			return nil, fmt.Errorf("parameter %s %w: it is not one of view=%s", key, ErrUnusedParam, name)
		}
		if key != HoldParam && !s.reads(name, role, param) {
			continue // It is for another role.
		}
		converted, err := convertAll([]Param{param}, values)
		if err != nil {
			return nil, err
		}
		fixed[key] = converted[key]
		differs = differs || !reflect.DeepEqual(fixed[key], usual.values[key])
	}
	if !differs {
		return usual, nil
	}
	return s.openView(name, role, fixed)
}

// ViewParams returns the values with which a role's view was opened, of the parameters that only views read.
// One that the view works out from the others is nil, and one that is only Padding is left out.
func (s *Setup) ViewParams(role int) Params {
	view, values := s.Views[role], Params{}
	for _, p := range s.Game.AllParams() {
		if !p.Padding && s.reads(view.Name, role, p) {
			values[p.Name] = view.values[p.Name]
		}
	}
	return values
}

// PolicyUses reports whether a role's policy would play by this value of a parameter that has Views.
func (s *Setup) PolicyUses(policy *RolePolicy, role int, param Param, value any) bool {
	view := policy.View
	if view == nil {
		return slices.Contains(policy.Uses, param.Name)
	}
	if !s.reads(view.Name, role, param) {
		return false
	}
	own, isFixed := view.fixed[param.Name]
	return !isFixed || fmt.Sprint(own) == fmt.Sprint(value)
}

func (s *Setup) reads(view string, role int, param Param) bool {
	return slices.Contains(param.Views, view) && (param.Role == "" || param.Role == s.Spec.Roles[role].Name)
}

func (s *Setup) openView(name string, role int, fixed Params) (*RoleView, error) {
	key := viewKey{name, role, fmt.Sprint(fixed)}
	if known, ok := s.opened.Load(key); ok {
		return known.(*RoleView), nil
	}
	i, err := find(s.Game.Views, name, ErrUnknownView, func(v *View) string { return v.Name })
	if err != nil {
		return nil, err
	}
	view, params := s.Game.Views[i], maps.Clone(s.Params)
	maps.Copy(params, fixed)
	own, err := convertAll(view.Params, params)
	if err != nil {
		return nil, err
	}
	maps.Copy(params, own)
	opened, err := view.Open(s.Rules, params, role)
	if err != nil {
		return nil, fmt.Errorf("view %s: %w", name, err)
	}
	opened.View, opened.fixed, opened.values = view, fixed, maps.Clone(params)
	maps.Copy(opened.values, opened.Sizes)
	opened.DType = cmp.Or(opened.DType, Float32s)
	opened.Hold = max(opened.Hold, 1)
	opened.Observation = opened.Observation.withKinds()
	if opened.Action.Parts == nil {
		opened.Action = s.Spec.Roles[role].Action
	}
	known, _ := s.opened.LoadOrStore(key, &opened)
	return known.(*RoleView), nil
}
