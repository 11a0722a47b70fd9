package nn

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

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

// findTable prefers the last of that name before a place, since a critic's fields may share names.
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
		return fmt.Errorf("it reads the tables %+v, and the role has %+v", l.Tables, fitted.Tables)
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
		return l, fmt.Errorf("it reads the tables %+v, and the role has others: %+v", l.Tables, fitted.Tables)
	case !slices.Equal(l.Parts, fitted.Parts):
		return l, fmt.Errorf("it chooses among %+v, and the role among %+v", l.Parts, fitted.Parts)
	}
	return fitted, nil
}
