package envs

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

var commonParams = []Param{
	{Name: "view", Kind: Choice, Default: "compact", Choices: viewNames,
		Help: "compact is made for learning; full is all that the rules allow"},
	{Name: "shaping", Kind: Float, Default: 1.0, Max: 100,
		Help: "weight of the potential in the reward; 0 turns shaping off"},
}

// AllParams lists the game's own parameters, then those that every game has.
func (g *Game) AllParams() []Param { return slices.Concat(g.Params, commonParams) }

// Param finds a parameter by its name.
func (g *Game) Param(name string) (Param, error) {
	var names []string
	for _, p := range g.AllParams() {
		if p.Name == name {
			return p, nil
		}
		names = append(names, p.Name)
	}
	return Param{}, fmt.Errorf("%s has no parameter %.80q; allowed: %s", g.Name, name, strings.Join(names, ", "))
}

// Setup is a game opened with checked parameters, ready to make envs.
type Setup struct {
	Game *Game
	// Params holds every parameter that was given or has a default.
	Params Params
	Rules  Rules
	Spec   *Spec
}

// Configure checks the given parameters, adds the defaults and opens the game.
// A nil value stands for the default.
func (g *Game) Configure(given Params) (*Setup, error) {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, err := g.Param(name); err != nil {
			return nil, err
		}
	}
	params := Params{}
	for _, p := range g.AllParams() {
		value := given[p.Name]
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
	rules, err := g.Open(params)
	if err != nil {
		return nil, err
	}
	return &Setup{Game: g, Params: params, Rules: rules, Spec: rules.Spec()}, nil
}

// With opens the same game again with some parameters changed.
func (s *Setup) With(changes Params) (*Setup, error) {
	params := maps.Clone(s.Params)
	maps.Copy(params, changes)
	return s.Game.Configure(params)
}
