package nn

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"hamelin/envs"
)

// ErrUnsupportedView is the error of Fits for a view that no network can play.
var ErrUnsupportedView = errors.New("a network needs a view with float32 observations")

// withSpaces returns the layout with the inputs, tables and parts of these spaces.
func (l Layout) withSpaces(observation envs.Space, action envs.ActionSpace) Layout {
	l.Inputs, l.Tables, l.Parts = 0, []Table{}, nil
	var fields []envs.Field // those of the tables
	for _, f := range observation {
		t := Table{Offset: l.Inputs}
		l.Inputs += f.Size()
		isCandidates := slices.ContainsFunc(action.Parts, func(p envs.Part) bool { return p.Candidates != "" && p.Candidates == f.Name })
		switch {
		case f.Size() == 0:
			continue
		case f.Kind == envs.Grid && len(f.Shape) == 3:
			t.Kind, t.Width, t.Rows, t.Columns, t.Empty = f.Kind, f.Shape[0], f.Rows(), f.Shape[2], f.Empty
		case f.Kind == envs.Edges && len(f.Shape) == 2:
			t.Kind, t.Rows, t.Width = f.Kind, f.Shape[0], f.Shape[1]
		case (f.Kind == envs.Entities || isCandidates) && len(f.Shape) == 2:
			t.Rows, t.Width = f.Shape[0], f.Shape[1]
		default:
			continue
		}
		l.Tables, fields = append(l.Tables, t), append(fields, f)
	}
	for i, f := range fields {
		if f.Kind == envs.Edges {
			l.Tables[i].Of = findTable(fields, f.Of, i)
		}
	}
	for _, p := range action.Parts {
		part := Part{Plain: p.Choices}
		if table := findTable(fields, p.Candidates, 0); p.Candidates != "" && table >= 0 {
			part = Part{Plain: p.Choices - l.Tables[table].Rows*p.PerCandidate, Table: table, PerRow: p.PerCandidate}
		}
		if p.Choices == 0 {
			part = Part{Low: p.Low, High: p.High}
		}
		l.Parts = append(l.Parts, part)
	}
	return l
}

// findTable returns the index of a field, or -1. A critic's fields may share names, so it prefers
// the last one before the given index.
func findTable(fields []envs.Field, name string, before int) int {
	found := -1
	for i, f := range fields {
		if f.Name == name && (found < 0 || i < before) {
			found = i
		}
	}
	return found
}

// Fits says why a network cannot play a role as it is, if it cannot.
func (l Layout) Fits(view *envs.RoleView) error {
	if view.DType == envs.Float64s {
		return ErrUnsupportedView
	}
	fitted, err := l.refit(view.Observation, view.Action)
	if err == nil && !l.sameTables(fitted) {
		return l.otherTables(fitted)
	}
	return err
}

// Refit returns the network with its tables and grids resized to those of other
// spaces, or says why it cannot read them. The two share their weights.
func (n *Network) Refit(observation envs.Space, action envs.ActionSpace) (*Network, error) {
	fitted, err := n.refit(observation, action)
	if err != nil {
		return nil, err
	}
	if n.sameTables(fitted) {
		return n, nil
	}
	if err := fitted.Check(); err != nil {
		return nil, err
	}
	return &Network{fitted, n.Weights}, nil
}

func (l Layout) sameTables(other Layout) bool {
	return slices.EqualFunc(l.Tables, other.Tables, func(a, b Table) bool { return reflect.DeepEqual(a, b) })
}

func (l Layout) refit(observation envs.Space, action envs.ActionSpace) (Layout, error) {
	fitted := l.withSpaces(observation, action)
	sameWeights := func(a, b Table) bool { return a.Kind == b.Kind && a.Width == b.Width && a.Of == b.Of }
	switch {
	case len(l.Tables) != len(fitted.Tables) || l.vectorWidth() != fitted.vectorWidth():
		return l, fmt.Errorf("it takes %d inputs and %d tables, and the role observes %d and %d",
			l.vectorWidth(), len(l.Tables), fitted.vectorWidth(), len(fitted.Tables))
	case !slices.EqualFunc(l.Tables, fitted.Tables, sameWeights):
		return l, l.otherTables(fitted)
	case !slices.Equal(l.Parts, fitted.Parts):
		return l, fmt.Errorf("its action is %s; the role's is %s", describeAll(l.Parts, Part.describe), describeAll(fitted.Parts, Part.describe))
	}
	return fitted, nil
}

func (l Layout) otherTables(fitted Layout) error {
	return fmt.Errorf("it reads %s; the role has %s", describeAll(l.Tables, Table.describe), describeAll(fitted.Tables, Table.describe))
}

func describeAll[T any](items []T, describe func(T) string) string {
	var words []string
	for _, item := range items {
		words = append(words, describe(item))
	}
	return cmp.Or(strings.Join(words, ", then "), "empty")
}

func (t Table) describe() string {
	switch t.Kind {
	case envs.Grid:
		return fmt.Sprintf("a grid of %d cells with %d channels", t.Rows, t.Width)
	case envs.Edges:
		return fmt.Sprintf("%d edges of %d values that join table %d", t.Rows, t.Width, t.Of)
	default:
		return fmt.Sprintf("a table of %d rows of %d values", t.Rows, t.Width)
	}
}

func (p Part) describe() string {
	switch {
	case p.isReal():
		return fmt.Sprintf("a number from %v to %v", p.Low, p.High)
	case p.PerRow > 0:
		return fmt.Sprintf("%d choices and %d for each row of table %d", p.Plain, p.PerRow, p.Table)
	default:
		return fmt.Sprintf("%d choices", p.Plain)
	}
}
