package nn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"hamelin/envs"
)

// Limits on a network, far above real use.
const (
	MaxWidth   = 2048
	MaxLayers  = 8
	maxInputs  = 1 << 20
	maxChoices = 4096
)

// ErrUnsupportedView is the error of Fits for a view that no network can play.
var ErrUnsupportedView = errors.New("a network needs a view with float32 observations and discrete actions")

// Layout is all that fixes a network but its weights.
type Layout struct {
	Inputs int     `json:"inputs"`
	Tables []Table `json:"tables"`
	Parts  []Part  `json:"parts"`
	// Hidden holds the widths of the trunk's layers.
	Hidden []int `json:"hidden"`
	// Scorer is the width of the two layers that each candidate row goes through.
	Scorer int `json:"scorer"`

	Core         Core    `json:"core,omitempty"`
	Pooling      Pooling `json:"pooling,omitempty"`
	Heads        int     `json:"heads,omitempty"`
	Convolutions int     `json:"convolutions,omitempty"`
	Rounds       int     `json:"rounds,omitempty"`
}

// Table is a run of candidate rows within the observation.
type Table struct {
	Offset int `json:"offset"`
	Rows   int `json:"rows"`
	Width  int `json:"width"`
}

// Part is one choice of an action: Plain options, then PerRow for each row of a table.
type Part struct {
	Plain  int `json:"plain"`
	Table  int `json:"table"`
	PerRow int `json:"per_row"`
}

// LayoutFor fits a network to a role's spaces. A critic has no action.
func LayoutFor(observation envs.Space, action envs.ActionSpace, a Architecture) Layout {
	parts := action.Parts
	l := Layout{Inputs: observation.Size(), Tables: []Table{}, Hidden: a.Hidden, Scorer: cmp.Or(a.RowWidth, 32)}
	for _, p := range parts {
		l.Parts = append(l.Parts, Part{Plain: p.Choices})
	}
	offset := 0
	for _, field := range observation {
		used := false
		for i, p := range parts {
			if p.Candidates != "" && p.Candidates == field.Name {
				l.Parts[i] = Part{p.Choices - field.Shape[0]*p.PerCandidate, len(l.Tables), p.PerCandidate}
				used = true
			}
		}
		if used {
			l.Tables = append(l.Tables, Table{offset, field.Shape[0], field.Shape[1]})
		}
		offset += field.Size()
	}
	return l
}

// Fits says why a network cannot play a role, if it cannot.
func (l Layout) Fits(view *envs.RoleView) error {
	want := LayoutFor(view.Observation, view.Action, Architecture{})
	switch {
	case view.DType == envs.Float64s || slices.ContainsFunc(view.Action.Parts, func(p envs.Part) bool { return p.Choices == 0 }):
		return ErrUnsupportedView
	case l.Inputs != want.Inputs:
		return fmt.Errorf("it takes %d inputs, and the role observes %d", l.Inputs, want.Inputs)
	case !slices.Equal(l.Tables, want.Tables):
		return fmt.Errorf("it reads the candidates %+v, and the role has %+v", l.Tables, want.Tables)
	case !slices.Equal(l.Parts, want.Parts):
		return fmt.Errorf("it chooses among %+v, and the role among %+v", l.Parts, want.Parts)
	}
	return nil
}

// Refit returns the network with its tables and grids resized to those of other
// spaces, or says why it cannot read them. The two share their weights.
func (n *Network) Refit(observation envs.Space, action envs.ActionSpace) (*Network, error) {
	return n, n.Fits(&envs.RoleView{Observation: observation, Action: action})
}

// Check refuses a layout that contradicts itself or is past the limits.
func (l Layout) Check() error {
	within := func(n, low, high int) bool { return low <= n && n <= high }
	badWidth := func(width int) bool { return !within(width, 1, MaxWidth) }
	if !within(len(l.Hidden), 1, MaxLayers) || slices.ContainsFunc(l.Hidden, badWidth) || len(l.Tables) > 0 && badWidth(l.Scorer) {
		return fmt.Errorf("a network has 1 to %d hidden layers, and each layer is 1 to %d wide", MaxLayers, MaxWidth)
	}
	if !within(l.Inputs, 1, maxInputs) || len(l.Parts) > maxChoices || len(l.Tables) > len(l.Parts) {
		return fmt.Errorf("a network has 1 to %d inputs, at most %d parts and no more tables than parts", maxInputs, maxChoices)
	}
	end := 0
	for _, t := range l.Tables {
		if !within(t.Rows, 1, maxChoices) || badWidth(t.Width) || !within(t.Offset, end, l.Inputs-t.Rows*t.Width) {
			return errors.New("the tables of candidates must lie in order inside the observation")
		}
		end = t.Offset + t.Rows*t.Width
	}
	for _, p := range l.Parts {
		if !within(p.Plain, 0, maxChoices) || !within(p.PerRow, 0, maxChoices) || p.Plain+p.PerRow == 0 ||
			p.PerRow > 0 && !within(p.Table, 0, len(l.Tables)-1) {
			return errors.New("a part of the action has no choices, too many, or no table for its rows")
		}
	}
	if l.Logits() > maxChoices {
		return fmt.Errorf("a network has at most %d choices", maxChoices)
	}
	return nil
}

// StateSize is the number of values that the core remembers for one agent.
func (l Layout) StateSize() int {
	if l.Core != GRU {
		return 0
	}
	return l.Hidden[len(l.Hidden)-1]
}

// SampleBytes is about the most that an Actor keeps for each input of a batch.
func (l Layout) SampleBytes() int {
	floats := l.Inputs + 3*l.Logits()
	for _, width := range l.Hidden {
		floats += width
	}
	for _, t := range l.Tables {
		floats += 3 * t.Rows * l.Scorer
	}
	return 4 * floats
}

// Choices is the number of options in one part of the action.
func (l Layout) Choices(p Part) int {
	if p.PerRow == 0 {
		return p.Plain
	}
	return p.Plain + p.PerRow*l.Tables[p.Table].Rows
}

// Logits is the number of options in all parts together.
func (l Layout) Logits() (n int) {
	for _, p := range l.Parts {
		n += l.Choices(p)
	}
	return n
}

// Shape names a weight matrix or a bias. A bias has one input, the constant 1.
type Shape struct {
	Name    string
	In, Out int
	Bias    bool
}

// Shapes lists a network's weights, named as PyTorch would name them.
func (l Layout) Shapes() (shapes []Shape) {
	layer := func(name string, in, out int, biased bool) {
		shapes = append(shapes, Shape{name + ".weight", in, out, false})
		if biased {
			shapes = append(shapes, Shape{name + ".bias", 1, out, true})
		}
	}
	width, plain, scores := l.Inputs, 0, make([]int, len(l.Tables))
	for _, p := range l.Parts {
		plain += p.Plain
		if p.PerRow > 0 {
			scores[p.Table] += p.PerRow
		}
	}
	for i, t := range l.Tables {
		width -= t.Rows * t.Width
		layer(tableLayer(i, "embed"), t.Width, l.Scorer, true)
		layer(tableLayer(i, "pool"), l.Scorer, l.Hidden[0], false)
		layer(tableLayer(i, "context"), l.Hidden[len(l.Hidden)-1], l.Scorer, true)
		layer(tableLayer(i, "mix"), l.Scorer, l.Scorer, false)
		layer(tableLayer(i, "score"), l.Scorer, scores[i], true)
	}
	for i, next := range l.Hidden {
		layer(trunkLayer(i), width, next, true)
		width = next
	}
	layer("head", width, plain+1, true)
	return shapes
}

func tableLayer(table int, name string) string { return fmt.Sprintf("tables.%d.%s", table, name) }
func trunkLayer(i int) string                  { return fmt.Sprint("trunk.", i) }
