package nn

import (
	"cmp"
	"slices"

	"hamelin/envs"
)

// Core says what a network remembers from one decision to the next.
type Core string

// The cores. A GRU is as wide as the last hidden layer.
const (
	NoCore Core = "none"
	GRU    Core = "gru"
)

// Pooling says how a table's rows are summed up for the trunk.
type Pooling string

const (
	// MeanPooling takes the mean of tanh rows, which suits short lists of ranked candidates.
	MeanPooling Pooling = "mean"
	// MaxPooling takes the mean, the maximum and the number of ReLU rows.
	MaxPooling Pooling = "max"
	// Attention takes a weighted mean of ReLU rows for each head, and their number.
	Attention Pooling = "attention"
)

// Architecture is what a user may choose about a network. A zero field takes a
// default that suits the view.
type Architecture struct {
	// Hidden holds the widths of the trunk's layers.
	Hidden []int
	// Layers names the registered layers that follow the trunk.
	Layers []string
	Core   Core
	// RowWidth and RowLayers size the dense layers that embed each row of a table or cell of a grid.
	RowWidth, RowLayers int
	Pooling             Pooling
	// Heads is the number of attention heads.
	Heads int
	// Slopes shows each cell of a grid how its channels rise to its neighbours.
	Slopes bool
	// Convolutions is the number of 3x3 layers over a grid, and Rounds the
	// number of times that messages pass along edges.
	Convolutions, Rounds int
}

// LayoutFor fits a network to a role's spaces. A critic has no action, and by default
// neither convolutions nor rounds, so that a large state costs it little.
func LayoutFor(observation envs.Space, action envs.ActionSpace, a Architecture) Layout {
	l := Layout{Hidden: a.Hidden, Layers: a.Layers, RowWidth: cmp.Or(a.RowWidth, 32)}.withSpaces(observation, action)
	if a.Core != NoCore {
		l.Core = a.Core
	}
	if len(l.Tables) == 0 {
		return l
	}
	if a.RowLayers != 1 {
		l.RowLayers = a.RowLayers
	}
	if pooling := cmp.Or(a.Pooling, l.usualPooling()); pooling != MeanPooling {
		l.Pooling = pooling
	}
	if l.Pooling == Attention {
		l.Heads = cmp.Or(a.Heads, 4)
	}
	convolutions, rounds := 3, 1
	if len(l.Parts) == 0 {
		convolutions, rounds = 0, 0
	}
	if l.has(envs.Grid) {
		l.Slopes = a.Slopes
		l.Convolutions, l.RowWidth = cmp.Or(a.Convolutions, convolutions), cmp.Or(a.RowWidth, 16)
	}
	if l.has(envs.Edges) {
		l.Rounds = cmp.Or(a.Rounds, rounds)
	}
	return l
}

// usualPooling is the mean if every table is a list of candidates.
func (l Layout) usualPooling() Pooling {
	for i, t := range l.Tables {
		if t.Kind != "" || l.scores(i) == 0 {
			return MaxPooling
		}
	}
	return MeanPooling
}

// Architecture returns what LayoutFor needs to make the layout again. The fields that shape nothing are zero.
func (l Layout) Architecture() Architecture {
	a := Architecture{
		Hidden: l.Hidden, Layers: l.Layers, Core: cmp.Or(l.Core, NoCore),
		Heads: l.Heads, Slopes: l.Slopes, Convolutions: l.Convolutions, Rounds: l.Rounds,
	}
	if len(l.Tables) > 0 {
		a.RowWidth, a.RowLayers, a.Pooling = l.RowWidth, max(l.RowLayers, 1), cmp.Or(l.Pooling, MeanPooling)
	}
	return a
}

// UnusedField is a field of an Architecture that has no effect.
type UnusedField struct{ Field, Reason string }

// Unused lists the fields that are set, and that shaped none of these layouts.
func (a Architecture) Unused(layouts ...Layout) (unused []UnusedField) {
	check := func(field string, set bool, reason string, uses func(Layout) bool) {
		if set && !slices.ContainsFunc(layouts, uses) {
			unused = append(unused, UnusedField{field, reason})
		}
	}
	hasRows := func(l Layout) bool { return len(l.Tables) > 0 }
	check("RowWidth", a.RowWidth != 0, "the view has no table or grid", hasRows)
	check("RowLayers", a.RowLayers != 0, "the view has no table or grid", hasRows)
	check("Pooling", a.Pooling != "", "the view has no table or grid", hasRows)
	check("Heads", a.Heads != 0, "no table is pooled by attention", func(l Layout) bool { return l.Heads > 0 })
	check("Slopes", a.Slopes, "the view has no grid", func(l Layout) bool { return l.Slopes })
	check("Convolutions", a.Convolutions != 0, "the view has no grid", func(l Layout) bool { return l.Convolutions > 0 })
	check("Rounds", a.Rounds != 0, "the view has no edges", func(l Layout) bool { return l.Rounds > 0 })
	return unused
}
