package nn

import (
	"fmt"
	"slices"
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
	// RowWidth is the width of the layers that each row of a table or cell of a grid goes through.
	RowWidth int
	Core     Core
	Pooling  Pooling
	// Heads is the number of attention heads.
	Heads int
	// Convolutions is the number of 3x3 layers over a grid, and Rounds the
	// number of times that messages pass along edges.
	Convolutions, Rounds int
}

// UnusedError says that a field of an Architecture has no effect.
type UnusedError struct{ Field, Reason string }

func (e *UnusedError) Error() string { return fmt.Sprintf("%s has no effect: %s", e.Field, e.Reason) }

// Unused lists the fields that are set, and that shaped none of these layouts.
func (a Architecture) Unused(layouts ...Layout) (unused []*UnusedError) {
	check := func(field string, set bool, reason string, uses func(Layout) bool) {
		if set && !slices.ContainsFunc(layouts, uses) {
			unused = append(unused, &UnusedError{field, reason})
		}
	}
	hasRows := func(l Layout) bool { return len(l.Tables) > 0 }
	check("RowWidth", a.RowWidth != 0, "the view has no table or grid", hasRows)
	check("Pooling", a.Pooling != "", "the view has no table or grid", hasRows)
	check("Heads", a.Heads != 0, "no table is pooled by attention", func(l Layout) bool { return l.Heads > 0 })
	check("Convolutions", a.Convolutions != 0, "the view has no grid", func(l Layout) bool { return l.Convolutions > 0 })
	check("Rounds", a.Rounds != 0, "the view has no edges", func(l Layout) bool { return l.Rounds > 0 })
	return unused
}
