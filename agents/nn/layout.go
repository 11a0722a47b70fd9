package nn

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"hamelin/envs"
	"hamelin/internal/linalg"
)

// Limits on a network, far above real use.
const (
	MaxWidth  = 2048
	MaxLayers = 8
	// maxBlockWidth bounds rows that are laid side by side, as heads and a convolution's cells are.
	maxBlockWidth = 256
	maxHeads      = linalg.Lanes
	maxTables     = 16
	maxParts      = 32
	maxInputs     = 1 << 22
	maxChoices    = 1 << 22
	// maxOutputs bounds the choices that have weights of their own: the plain ones, or those of one row.
	maxOutputs = 4096
)

// Layout is all that fixes a network but its weights. See Architecture for the fields
// from Hidden on; here an empty Core is none, an empty Pooling the mean, and no RowLayers one.
type Layout struct {
	Inputs int     `json:"inputs"`
	Tables []Table `json:"tables"`
	Parts  []Part  `json:"parts"`

	Hidden       []int    `json:"hidden"`
	RowWidth     int      `json:"scorer"`
	RowLayers    int      `json:"row_layers,omitempty"`
	Pooling      Pooling  `json:"pooling,omitempty"`
	Heads        int      `json:"heads,omitempty"`
	Slopes       bool     `json:"slopes,omitempty"`
	Convolutions int      `json:"convolutions,omitempty"`
	Rounds       int      `json:"rounds,omitempty"`
	Layers       []string `json:"layers,omitempty"`
	Core         Core     `json:"core,omitempty"`
}

// Table is a field of the observation that is read row by row. The rows of a grid are
// its cells, and their width is its number of channels.
type Table struct {
	Offset int `json:"offset"`
	Rows   int `json:"rows"`
	Width  int `json:"width"`
	// Kind is envs.Grid, envs.Edges, or empty for entities.
	Kind envs.FieldKind `json:"kind,omitempty"`
	// Columns is the number of cells across a grid. Empty is a cell that holds nothing, if that is not all zeros.
	Columns int       `json:"columns,omitempty"`
	Empty   []float32 `json:"empty,omitempty"`
	// Of is the table whose rows the edges join.
	Of int `json:"of,omitempty"`
}

// Part is one number of an action. It is a choice among Plain options and then PerRow
// for each row of a table or, if there are none, a real number from Low to High.
type Part struct {
	Plain  int     `json:"plain"`
	Table  int     `json:"table"`
	PerRow int     `json:"per_row"`
	Low    float64 `json:"low,omitempty"`
	High   float64 `json:"high,omitempty"`
}

func (p Part) isReal() bool { return p.Plain == 0 && p.PerRow == 0 }

// headColumns counts the part's plain logits, or its mean.
func (p Part) headColumns() int {
	if p.isReal() {
		return 1
	}
	return p.Plain
}

// Choices is the number of options in one part of the action. A real part has none.
func (l Layout) Choices(p Part) int {
	if p.PerRow == 0 {
		return p.Plain
	}
	return p.Plain + p.PerRow*l.Tables[p.Table].Rows
}

// Logits is the number of options in all parts together.
func (l Layout) Logits() int { return l.sumOverParts(l.Choices) }

// StateSize is the number of values that the core remembers for one agent.
func (l Layout) StateSize() int {
	if l.Core == "" {
		return 0
	}
	return l.Hidden[len(l.Hidden)-1]
}

// SampleBytes is about the most that an Actor keeps for each input of a batch.
func (l Layout) SampleBytes() int { return 4 * (4*l.Logits() + 6*len(l.Parts) + l.StateSize() + 1) }

// Clip moves the real parts of a sampled action inside their bounds, for playing it.
// LogProb and training take the action as it was drawn.
func (l Layout) Clip(action []float64) {
	for k, p := range l.Parts {
		if p.isReal() {
			action[k] = p.clip(action[k])
		}
	}
}

// clip gives the lower bound for NaN, so that even weights that overflow give a legal action.
func (p Part) clip(x float64) float64 {
	if x > p.Low {
		return min(x, p.High)
	}
	return p.Low
}

func (l Layout) sumOverParts(count func(Part) int) (sum int) {
	for _, p := range l.Parts {
		sum += count(p)
	}
	return sum
}

func (l Layout) realParts() int {
	return l.sumOverParts(func(p Part) int { return p.headColumns() - p.Plain })
}

// scores counts the choices that each row of a table stands for.
func (l Layout) scores(table int) (count int) {
	for _, p := range l.Parts {
		if p.Table == table {
			count += p.PerRow
		}
	}
	return count
}

// vectorWidth counts the inputs that lie in no table.
func (l Layout) vectorWidth() int {
	width := l.Inputs
	for _, t := range l.Tables {
		width -= t.Rows * t.Width
	}
	return width
}

func (l Layout) has(kind envs.FieldKind) bool {
	return slices.ContainsFunc(l.Tables, func(t Table) bool { return t.Kind == kind })
}

// Check refuses a layout that contradicts itself or is past the limits.
func (l Layout) Check() error {
	if !within(l.Inputs, 1, maxInputs) || len(l.Tables) > maxTables || len(l.Parts) > maxParts {
		return fmt.Errorf("a network has 1 to %d inputs, at most %d tables, and actions of at most %d parts", maxInputs, maxTables, maxParts)
	}
	for _, check := range []func() error{l.checkLayers, l.checkTables, l.checkParts} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func within(n, low, high int) bool { return low <= n && n <= high }
func badWidth(width int) bool      { return !within(width, 1, MaxWidth) }

func (l Layout) checkLayers() error {
	switch {
	case !within(len(l.Hidden), 1, MaxLayers) || slices.ContainsFunc(l.Hidden, badWidth) || len(l.Tables) > 0 && badWidth(l.RowWidth):
		return fmt.Errorf("a network has 1 to %d hidden layers, and each layer is 1 to %d wide", MaxLayers, MaxWidth)
	case l.Core != "" && l.Core != GRU:
		return fmt.Errorf("the core is %.40q; allowed: %s, %s", l.Core, NoCore, GRU)
	case l.Pooling != "" && l.Pooling != MaxPooling && l.Pooling != Attention:
		return fmt.Errorf("the pooling is %.40q; allowed: %s, %s, %s", l.Pooling, MeanPooling, MaxPooling, Attention)
	case !within(l.Heads, 0, maxHeads) || (l.Heads > 0) != (l.Pooling == Attention):
		return fmt.Errorf("attention has 1 to %d heads, and other pooling none", maxHeads)
	case min(l.RowLayers, l.Convolutions, l.Rounds) < 0 || max(l.RowLayers, l.Convolutions, l.Rounds, len(l.Layers)) > MaxLayers:
		return fmt.Errorf("a network has 0 to %d each of row layers, convolutions, rounds and registered layers", MaxLayers)
	case (l.Pooling != "" || l.Convolutions > 0) && (l.RowWidth%linalg.Lanes != 0 || l.RowWidth > maxBlockWidth):
		return fmt.Errorf("rows are %d wide; allowed with max pooling, attention or convolutions: a multiple of %d up to %d",
			l.RowWidth, linalg.Lanes, maxBlockWidth)
	}
	for _, name := range l.Layers {
		if _, ok := registered.Load(name); !ok {
			return fmt.Errorf("this program has registered no layer named %.40q", name)
		}
	}
	return nil
}

func (l Layout) checkTables() error {
	end := 0
	for _, t := range l.Tables {
		switch {
		case !within(t.Rows, 1, maxInputs) || badWidth(t.Width) || !within(t.Offset, end, l.Inputs-t.Rows*t.Width):
			return errors.New("the tables must lie in order inside the observation")
		case t.Kind != "" && t.Kind != envs.Grid && t.Kind != envs.Edges:
			return fmt.Errorf("a table's kind is %.40q; allowed: %s, %s, or none for entities", t.Kind, envs.Grid, envs.Edges)
		case t.Kind == envs.Grid && (t.Columns < 1 || t.Rows%t.Columns != 0 || len(t.Empty) != 0 && len(t.Empty) != t.Width):
			return errors.New("a grid's cells must fill its columns, and its empty cell needs a value for each channel")
		case t.Kind == envs.Edges && (t.Width < 2 || !within(t.Of, 0, len(l.Tables)-1) || l.Tables[t.Of].Kind != ""):
			return errors.New("edges need two ends, which are rows of a table of entities")
		}
		end = t.Offset + t.Rows*t.Width
	}
	return nil
}

func (l Layout) checkParts() error {
	for _, p := range l.Parts {
		switch {
		case !within(p.Plain, 0, maxOutputs) || !within(p.PerRow, 0, maxOutputs) || l.scores(p.Table) > maxOutputs:
			return fmt.Errorf("a network has at most %d plain choices, and as many for one row", maxOutputs)
		case p.PerRow > 0 && (!within(p.Table, 0, len(l.Tables)-1) || l.Tables[p.Table].Kind == envs.Edges):
			return errors.New("a part of the action has no table of entities or grid for its rows")
		case p.isReal() && !(p.Low < p.High && max(-p.Low, p.High) <= math.MaxFloat32):
			return errors.New("a part of the action has neither choices nor finite bounds")
		}
	}
	if l.sumOverParts(Part.headColumns) > maxOutputs || l.Logits() > maxChoices {
		return fmt.Errorf("a network has at most %d plain choices, and %d in all", maxOutputs, maxChoices)
	}
	return nil
}
