package envs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// AllParams lists the parameters of the game and of its views, then those that
// every game has.
func (g *Game) AllParams() []Param {
	params := slices.Clone(g.Params)
	view := Param{Name: "view", Kind: Choice, PerRole: true, Help: "what is observed and how actions are named"}
	for _, v := range g.Views {
		view.Choices = append(view.Choices, v.Name)
		view.Default = view.Choices[0]
		for _, p := range v.Params {
			p.Views, p.Unused = []string{v.Name}, v.requiring(p)
			p.Help = "view=" + v.Name + ": " + p.Help
			params = append(params, p)
		}
	}
	shaping := Param{Name: "shaping", Kind: Float, Default: 1.0, Max: 100, RewardsOnly: true, Help: "weight of the potential in the reward; 0 turns shaping off"}
	return append(params, view, shaping)
}

// requiring extends a Param.Unused to the case that no role which reads the parameter has this view.
func (v *View) requiring(param Param) func(Params) string {
	return func(p Params) string {
		if !slices.Contains(slices.Collect(maps.Values(splitByRole(p.Choice("view")))), v.Name) {
			return "it belongs to view=" + v.Name
		}
		if param.Role != "" && p.ViewOf(param.Role) != v.Name {
			return "the " + param.Role + " does not have view=" + v.Name
		}
		if param.Unused != nil {
			return param.Unused(p)
		}
		return ""
	}
}

// Param finds a parameter by its name.
func (g *Game) Param(name string) (Param, error) {
	params := g.AllParams()
	i, err := find(params, name, ErrUnknownParam, func(p Param) string { return p.Name })
	if err != nil {
		return Param{}, fmt.Errorf("%s has %w", g.Name, err)
	}
	return params[i], nil
}

// Setup is a game opened with checked parameters, ready to make envs.
type Setup struct {
	Game *Game
	// Params holds every parameter that takes effect, and was given or has a default.
	Params Params
	Rules  Rules
	Spec   *Spec
	// Views holds the view that the "view" parameter chooses for each role. It is
	// empty for a game without views.
	Views []*RoleView

	opened sync.Map // from a viewKey to a *RoleView
}

// Configure checks the given parameters, adds the defaults and opens the game.
// A nil value stands for the default.
func (g *Game) Configure(given Params) (*Setup, error) { return g.configure(nil, given) }

// With opens the same game again with some parameters changed.
func (s *Setup) With(changes Params) (*Setup, error) { return s.Game.configure(s.Params, changes) }

// Reopen opens the game that a stored file names, as it was played when the
// rules had that version.
func (g *Game) Reopen(version int, stored Params) (*Setup, error) {
	upgraded, err := g.upgraded(version, stored)
	if err != nil {
		return nil, err
	}
	return g.configure(upgraded, nil)
}

// upgraded returns a copy of stored parameters that names the same game in today's rules.
func (g *Game) upgraded(version int, stored Params) (Params, error) {
	if version > g.Version {
		return nil, fmt.Errorf("%w: it holds %s version %d, and this is version %d", ErrNewerVersion, g.Name, version, g.Version)
	}
	stored = maps.Clone(stored)
	if version < g.Version && g.Upgrade != nil {
		g.Upgrade(version, stored)
	}
	return stored, nil
}

// configure drops an inherited parameter that has no effect, but refuses a given one.
func (g *Game) configure(inherited, given Params) (*Setup, error) {
	values := Params{}
	maps.Copy(values, inherited)
	maps.Copy(values, given)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if _, err := g.Param(name); err != nil {
			return nil, err
		}
	}
	all, err := convertAll(g.AllParams(), values)
	if err != nil {
		return nil, err
	}
	params := maps.Clone(all)
	for _, p := range g.AllParams() {
		if p.Unused == nil || !all.Has(p.Name) {
			continue
		}
		if why := p.Unused(all); why != "" {
			if given.Has(p.Name) {
				return nil, fmt.Errorf("parameter %s %w: %s", p.Name, ErrUnusedParam, why)
			}
			delete(params, p.Name)
		}
	}
	rules, err := g.Open(params)
	if err != nil {
		return nil, err
	}
	s := &Setup{Game: g, Params: params, Rules: rules, Spec: rules.Spec()}
	if err := s.chooseViews(); err != nil {
		return nil, err
	}
	return s, nil
}

// convertAll gives the declared parameters their values, or else their defaults.
func convertAll(declared []Param, values Params) (Params, error) {
	params := Params{}
	for _, p := range declared {
		value := values[p.Name]
		if value == nil {
			value = p.Default
		}
		if value == nil {
			continue
		}
		converted, err := p.Convert(value)
		if err != nil {
			return nil, err
		}
		params[p.Name] = converted
	}
	return params, nil
}

func (s *Setup) chooseViews() error {
	if len(s.Game.Views) == 0 {
		return nil
	}
	chosen := splitByRole(s.Params.Choice("view"))
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		if _, err := s.Spec.RoleIndex(name); err != nil && name != everyRole {
			return fmt.Errorf("parameter view: %w", err)
		}
	}
	for role, r := range s.Spec.Roles {
		view, err := s.View(cmp.Or(s.Params.ViewOf(r.Name), s.Game.Views[0].Name), role)
		if err != nil {
			return err
		}
		s.Views = append(s.Views, view)
	}
	return nil
}
