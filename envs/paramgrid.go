package envs

import (
	"cmp"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"hamelin/internal/workers"
)

// MaxGrid bounds the setups of one ParamGrid.
const MaxGrid = 10_000

// List holds the values that a parameter takes in a ParamGrid. A nil value stands
// for the default.
type List []any

func (l List) mapped(change func(any) any) List {
	changed := make(List, len(l))
	for i, value := range l {
		changed[i] = change(value)
	}
	return changed
}

// ParamGrid is a game opened with every combination of some Lists of parameters.
type ParamGrid struct {
	Game *Game
	// Params holds the Lists, the other given values, and the defaults that take effect. A value
	// that has lost its effect stays, since a later change may bring that back.
	Params Params
	// Setups follows the Lists in the order of their names, the last varying fastest.
	Setups []*Setup
	// Sizes holds the RoleView.Sizes that all the setups use.
	Sizes Params
}

// Progress is told of each setup of a grid as it opens, one at a time, and stops
// the work by returning an error. It may be nil.
type Progress func(*Setup) error

// OpenGrid is Configure for parameters of which any may be a List. It refuses a
// parameter only if that has no effect in any setup.
func (g *Game) OpenGrid(given Params, progress Progress) (*ParamGrid, error) {
	return (&ParamGrid{Game: g}).With(given, progress)
}

// ReopenGrid is Reopen for parameters of which any may be a List.
func (g *Game) ReopenGrid(version int, stored Params) (*ParamGrid, error) {
	return (&ParamGrid{Game: g}).Reopen(version, stored, nil)
}

// Grid makes a grid of this setup alone.
func (s *Setup) Grid() *ParamGrid {
	return &ParamGrid{Game: s.Game, Params: s.Params, Setups: []*Setup{s}, Sizes: largestSizes(s)}
}

// With opens the grid again with some parameters changed. Tables keep their sizes.
func (g *ParamGrid) With(changes Params, progress Progress) (*ParamGrid, error) {
	values, err := g.Changed(changes)
	if err != nil {
		return nil, err
	}
	changed, err := g.open(values, progress)
	if err != nil {
		return nil, err
	}
	return changed, changed.CheckUsed(changes)
}

// CheckUsed refuses a parameter among the given ones that has no effect in any setup.
func (g *ParamGrid) CheckUsed(given Params) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if given.Has(name) && g.Params.Has(name) && !g.uses(name) {
			return g.whyUnused(name, g.Params[name])
		}
	}
	return nil
}

func (g *ParamGrid) uses(name string) bool {
	return slices.ContainsFunc(g.Setups, func(s *Setup) bool { return s.Params.Has(name) })
}

// InEffect returns the Params that take effect in some setup.
func (g *ParamGrid) InEffect() Params {
	params := maps.Clone(g.Params)
	maps.DeleteFunc(params, func(name string, _ any) bool { return !g.uses(name) })
	return params
}

func (g *ParamGrid) whyUnused(name string, value any) error {
	if list, ok := value.(List); ok {
		value = list[slices.IndexFunc(list, func(v any) bool { return v != nil })]
	}
	_, err := g.Setups[0].With(Params{name: value})
	return cmp.Or(err, fmt.Errorf("parameter %s %w", name, ErrUnusedParam))
}

// Reopen is Game.Reopen for the stored Params of a grid. Tables get the sizes of this one.
func (g *ParamGrid) Reopen(version int, stored Params, progress Progress) (*ParamGrid, error) {
	first := stored.combination(stored.Listed(), 0)
	upgraded, err := g.Game.upgraded(version, first)
	if err != nil {
		return nil, err
	}
	for _, name := range stored.Listed() {
		var list List
		for _, value := range stored[name].(List) {
			own := maps.Clone(first)
			own[name] = value
			own, _ = g.Game.upgraded(version, own) // The version was checked above.
			list = append(list, own[name])
		}
		upgraded[name] = list
	}
	values, err := (&ParamGrid{Game: g.Game}).Changed(upgraded)
	if err != nil {
		return nil, err
	}
	return g.open(values, progress)
}

// Changed checks some changes, and returns the grid's Params with them. It opens nothing.
func (g *ParamGrid) Changed(changes Params) (Params, error) {
	values := Params{}
	maps.Copy(values, g.Params)
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		param, err := g.Game.Param(name)
		if err != nil {
			return nil, err
		}
		values[name], err = param.convertList(changes[name])
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// convertList is Convert for a value that may be nil or a List. A List that offers
// no choice becomes its value.
func (p Param) convertList(value any) (_ any, err error) {
	given, ok := value.(List)
	if !ok {
		given = List{value}
	}
	if len(given) == 0 || len(given) > MaxGrid {
		return nil, fmt.Errorf("parameter %s is a list of %d values; allowed: 1 to %d", p.Name, len(given), MaxGrid)
	}
	list, allDefault := make(List, len(given)), true
	for i, item := range given {
		if item == nil {
			continue
		}
		allDefault = false
		list[i], err = p.Convert(item)
		if err != nil {
			return nil, err
		}
	}
	if len(list) == 1 || allDefault {
		return list[0], nil
	}
	return list, nil
}

func (g *ParamGrid) open(values Params, progress Progress) (*ParamGrid, error) {
	setups, err := g.Game.openEach(values, progress)
	if err != nil {
		return nil, err
	}
	opened := &ParamGrid{Game: g.Game, Params: Params{}, Setups: setups, Sizes: largestSizes(setups...)}
	maps.Copy(opened.Sizes, g.Sizes)
	for i, setup := range setups {
		maps.Copy(opened.Params, setup.Params)
		setups[i], err = setup.withSizes(opened.Sizes)
		if err != nil {
			return nil, fmt.Errorf("%w; a batch keeps the sizes that it was made with, so list the largest game then", err)
		}
	}
	for name, value := range values {
		if value != nil {
			opened.Params[name] = value
		}
	}
	return opened, nil
}

// openEach opens every combination, on all cores.
func (g *Game) openEach(values Params, progress Progress) ([]*Setup, error) {
	listed, count := values.Listed(), 1
	for _, name := range listed {
		count *= len(values[name].(List))
		if count > MaxGrid {
			return nil, fmt.Errorf("the lists of %s make more than %d configurations", strings.Join(listed, ", "), MaxGrid)
		}
	}
	var (
		setups  = make([]*Setup, count)
		mutex   sync.Mutex
		failure error
	)
	// report notes a setup or an error, and says whether to go on.
	report := func(setup *Setup, err error) bool {
		mutex.Lock()
		defer mutex.Unlock()
		failure = cmp.Or(failure, err)
		if failure == nil && setup != nil && progress != nil {
			failure = progress(setup)
		}
		return failure == nil
	}
	pool := workers.New(runtime.GOMAXPROCS(0), count)
	defer pool.Close()
	pool.Run(func(_, i int) {
		if !report(nil, nil) {
			return
		}
		params := values.combination(listed, i)
		setup, err := g.configure(params, nil)
		if err != nil && listed != nil {
			err = fmt.Errorf("with %s: %w", params.Describe(listed), err)
		}
		setups[i] = setup
		report(setup, err)
	})
	return setups, failure
}

// Listed names the parameters that are Lists, in order.
func (p Params) Listed() (names []string) {
	for name, value := range p {
		if _, ok := value.(List); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// combination takes one value from each List, for the setup with this index.
func (p Params) combination(listed []string, index int) Params {
	params := maps.Clone(p)
	for _, name := range slices.Backward(listed) {
		list := p[name].(List)
		params[name], index = list[index%len(list)], index/len(list)
	}
	return params
}

// Describe writes some of the parameters as name=value, for messages.
func (p Params) Describe(names []string) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = fmt.Sprintf("%s=%.80s", name, fmt.Sprint(printable(p[name])))
		if !p.Has(name) {
			words[i] = "no " + name
		}
	}
	return strings.Join(words, ", ")
}

func largestSizes(setups ...*Setup) Params {
	largest := Params{}
	for _, setup := range setups {
		for _, view := range setup.Views {
			for name, size := range view.Sizes {
				known, _ := largest[name].(int)
				largest[name] = max(known, size.(int))
			}
		}
	}
	return largest
}

// withSizes opens the views again, if they chose other sizes than these.
func (s *Setup) withSizes(sizes Params) (*Setup, error) {
	params := maps.Clone(s.Params)
	for _, view := range s.Views {
		for name, size := range view.Sizes {
			if size != sizes[name] {
				params[name] = sizes[name]
			}
		}
	}
	if len(params) == len(s.Params) {
		return s, nil
	}
	sized := &Setup{Game: s.Game, Params: params, Rules: s.Rules, Spec: s.Spec}
	return sized, sized.chooseViews()
}
