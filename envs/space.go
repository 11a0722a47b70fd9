package envs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Space is a flat vector made of named fields.
type Space []Field

// Field is a run of values that share a meaning and finite bounds.
type Field struct {
	Name string `json:"name"`
	// Kind defaults to Vector.
	Kind FieldKind `json:"kind"`
	// Shape lays the run out in row-major order. Nil is a single value.
	Shape []int   `json:"shape"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
	// Columns, if set, names each feature of a table, each channel of a grid, or each
	// value of a vector.
	Columns []string `json:"columns,omitempty"`
	// Of names the Entities field whose rows an Edges field joins.
	Of string `json:"of,omitempty"`
	// Empty, if set, holds the channels of a Grid's cell that holds nothing, such as
	// the wall that pads a map. Otherwise such a cell is all zeros.
	Empty []float32 `json:"empty,omitempty"`
}

// FieldKind says how a field is structured, and so which kind of layer reads it.
type FieldKind string

const (
	// Vector is values with no structure.
	Vector FieldKind = "vector"
	// Entities is a table of shape {rows, features}, whose rows are things of one
	// sort. A row of zeros is empty.
	Entities FieldKind = "entities"
	// Grid is planes of shape {channels, height, width}.
	Grid FieldKind = "grid"
	// Edges is a table of shape {rows, 2 + features}, whose rows each join two rows
	// of an Entities field. The first two values are those rows' numbers, as
	// (row + 1) / rows of that field. A row of zeros is empty.
	Edges FieldKind = "edges"
)

func (s Space) withKinds() Space {
	s = slices.Clone(s)
	for i := range s {
		s[i].Kind = cmp.Or(s[i].Kind, Vector)
	}
	return s
}

// Size is the number of values in the field.
func (f Field) Size() int {
	size := 1
	for _, n := range f.Shape {
		size *= n
	}
	return size
}

// Rows is the number of rows in a table, or of cells in a grid. Any other field has none.
func (f Field) Rows() int {
	switch {
	case f.Kind == Grid && len(f.Shape) == 3:
		return f.Shape[1] * f.Shape[2]
	case len(f.Shape) == 2:
		return f.Shape[0]
	}
	return 0
}

// Size is the length of the vector.
func (s Space) Size() int {
	size := 0
	for _, f := range s {
		size += f.Size()
	}
	return size
}

// Find returns the named field and its offset in the vector.
func (s Space) Find(name string) (field Field, offset int, ok bool) {
	for _, f := range s {
		if f.Name == name {
			return f, offset, true
		}
		offset += f.Size()
	}
	return Field{}, 0, false
}

// ActionSpace is a row of parts. Actions are always held as float64, which is
// exact for every whole number that a part can take.
//
// In a game's default view every part is a choice, and the all-zero action does
// nothing. Choice 0 is never masked.
type ActionSpace struct {
	Parts []Part `json:"parts"`
	// Masked says that observations come with a flag for each choice of each
	// part, in order: false where the choice is void and would do nothing.
	Masked bool `json:"masked"`
}

// Part is one number of an action: a choice from 0 to Choices-1 or, if Choices
// is zero, a real number from Low to High.
type Part struct {
	Name    string  `json:"name"`
	Choices int     `json:"choices"`
	Low     float64 `json:"low"`
	High    float64 `json:"high"`
	// Candidates names an observation field of shape {rows, width} whose rows
	// describe the last rows*PerCandidate choices, PerCandidate in a run for
	// each row. Any earlier choices, such as "nothing", have no row. It may
	// also name a Grid, whose rows are then its cells, line by line.
	Candidates   string `json:"candidates,omitempty"`
	PerCandidate int    `json:"per_candidate,omitempty"`
	// Holds, if set, makes this the part that chooses how long the action stands. It
	// has the ticks for each choice. Until they have passed, the agent does not act and
	// its reward accrues. The view must be an AgentObserver, and the roster not open.
	Holds []int `json:"holds,omitempty"`
}

// HoldPart is the index of the part that has Holds, or -1.
func (s ActionSpace) HoldPart() int {
	return slices.IndexFunc(s.Parts, func(p Part) bool { return p.Holds != nil })
}

// MaskSize is the length of one slot's action mask.
func (s ActionSpace) MaskSize() int {
	if !s.Masked {
		return 0
	}
	size := 0
	for _, p := range s.Parts {
		size += p.Choices
	}
	return size
}

// Check reports the first part of one slot's action that lies outside the space.
func (s ActionSpace) Check(action []float64) error {
	for i, p := range s.Parts {
		switch {
		case p.contains(action[i:i+1], 1):
		case p.Choices == 0:
			return fmt.Errorf("%s is %v; allowed: a number from %v to %v", p.Name, action[i], p.Low, p.High)
		default:
			return fmt.Errorf("%s is %v; allowed: a whole number from 0 to %d", p.Name, action[i], p.Choices-1)
		}
	}
	return nil
}

// RoundChoices rounds the choices in rows of actions, if the space also has real
// parts. Learning libraries see such a space as all real, and sample it so.
func (s ActionSpace) RoundChoices(actions []float64) {
	if !slices.ContainsFunc(s.Parts, func(p Part) bool { return p.Choices == 0 }) {
		return
	}
	for action := range slices.Chunk(actions, len(s.Parts)) {
		for i := range s.Parts {
			if s.Parts[i].Choices > 0 {
				action[i] = math.RoundToEven(action[i])
			}
		}
	}
}

// ContainsAll reports whether every row of actions lies inside the space.
func (s ActionSpace) ContainsAll(actions []float64) bool {
	// In blocks, so that each part finds the rows still in the cache.
	for block := range slices.Chunk(actions, 64*len(s.Parts)) {
		for i := range s.Parts {
			if !s.Parts[i].contains(block[i:], len(s.Parts)) {
				return false
			}
		}
	}
	return true
}

// contains reports whether the part can take every stride-th value.
func (p *Part) contains(values []float64, stride int) bool {
	low, high, whole := p.Low, p.High, p.Choices > 0
	if whole {
		low, high = 0, float64(p.Choices-1)
	}
	for i := 0; i < len(values); i += stride {
		if v := values[i]; !(v >= low && v <= high) || whole && v != float64(int64(v)) {
			return false
		}
	}
	return true
}
