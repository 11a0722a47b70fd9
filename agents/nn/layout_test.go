package nn

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"hamelin/envs"
)

var hidden = Architecture{Hidden: []int{8}}

func ward(beds int) (envs.Space, envs.ActionSpace) {
	return envs.Space{{Name: "self", Shape: []int{2}}, {Name: "beds", Kind: envs.Entities, Shape: []int{beds, 3}}, {Name: "clock"}},
		envs.ActionSpace{Parts: []envs.Part{{Choices: 4}, {Choices: 1 + 2*beds, Candidates: "beds", PerCandidate: 2}}}
}

func maze(side int) (envs.Space, envs.ActionSpace) {
	return envs.Space{{Name: "clock"}, {Name: "map", Kind: envs.Grid, Shape: []int{2, side, side}, Empty: []float32{1, 0}}},
		envs.ActionSpace{Parts: []envs.Part{{Choices: 1 + side*side, Candidates: "map", PerCandidate: 1}}, Masked: true}
}

func TestLayoutComesFromTheSpec(t *testing.T) {
	beds, nursing := ward(5)
	cells, pointing := maze(4)
	linked := append(slices.Clone(beds), envs.Field{Kind: envs.Edges, Of: "beds", Shape: []int{4, 3}})
	steering := envs.ActionSpace{Parts: []envs.Part{{Low: -1, High: 2}}}
	grid := Table{Offset: 1, Rows: 16, Width: 2, Kind: envs.Grid, Columns: 4, Empty: []float32{1, 0}}
	edges := Table{Offset: 18, Rows: 4, Width: 3, Kind: envs.Edges}
	for _, c := range []struct {
		observation envs.Space
		action      envs.ActionSpace
		want        Layout
	}{
		{beds, nursing, Layout{Inputs: 18, RowWidth: 32, Tables: []Table{entities(2, 5, 3)}, Parts: []Part{{Plain: 4}, pointer(1, 0, 2)}}},
		{cells, pointing, Layout{Inputs: 33, RowWidth: 16, Pooling: MaxPooling, Convolutions: 3, Tables: []Table{grid}, Parts: []Part{pointer(1, 0, 1)}}},
		{cells, envs.ActionSpace{}, Layout{Inputs: 33, RowWidth: 16, Pooling: MaxPooling, Tables: []Table{grid}}},
		{linked, steering, Layout{
			Inputs: 30, RowWidth: 32, Pooling: MaxPooling, Rounds: 1, Tables: []Table{entities(2, 5, 3), edges}, Parts: []Part{{Low: -1, High: 2}},
		}},
	} {
		got := LayoutFor(c.observation, c.action, hidden)
		c.want.Hidden = hidden.Hidden
		if got.Check() != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("got %+v, want %+v", got, c.want)
		}
		if a := got.Architecture(); !reflect.DeepEqual(LayoutFor(c.observation, c.action, a), got) || a.Unused(got) != nil {
			t.Errorf("%+v does not give %+v again", a, got)
		}
	}
}

func TestWhatShapesNothingIsNamed(t *testing.T) {
	a := Architecture{Hidden: []int{8}, RowWidth: 16, Heads: 2, Convolutions: 2, Rounds: 1}
	cells, pointing := maze(4)
	var got []string
	for _, unused := range a.Unused(LayoutFor(cells[:1], envs.ActionSpace{}, a), LayoutFor(cells, pointing, a)) {
		got = append(got, unused.Field)
	}
	if want := []string{"Heads", "Rounds"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAMapGivesTheSameOutputsHoweverItIsPadded(t *testing.T) {
	const size = 6
	random := rand.New(rand.NewPCG(1, 2))
	cells, pointing := maze(size)
	n, levels := randomNetwork(random, LayoutFor(cells, pointing, hidden)), fill(random, make([]float32, size*size), 1)
	outputs := func(side int) []float32 {
		fitted, err := n.Refit(maze(side))
		if err != nil {
			t.Fatal(err)
		}
		input := Input{Observation: make([]float32, 1+2*side*side), Mask: make([]bool, 1+side*side)}
		for cell := range side * side {
			if y, x := cell/side, cell%side; max(x, y) < size && (x+2*y)%5 > 0 {
				input.Observation[1+side*side+cell], input.Mask[1+cell] = levels[y*size+x], true
			} else {
				input.Observation[1+cell] = 1
			}
		}
		actor := NewActor(fitted)
		actor.Add(input)
		actor.Run()
		return append(slices.DeleteFunc(actor.Probabilities(0, 0), func(chance float32) bool { return chance == 0 }), actor.Value(0))
	}
	if small, large := outputs(size), outputs(100); len(small) < size*size/2 || !slices.Equal(small, large) {
		t.Errorf("got %v, and with padding %v", small, large)
	}
}

func TestSpacesThatDoNotFitAreRefusedWithTheReason(t *testing.T) {
	beds, nursing := ward(5)
	n := New(LayoutFor(beds, nursing, hidden))
	for want, change := range map[string]func(*envs.RoleView){
		"float32":                           func(v *envs.RoleView) { v.DType = envs.Float64s },
		"takes 3 inputs and 1 tables":       func(v *envs.RoleView) { v.Observation = v.Observation[:2] },
		"has a table of 5 rows of 4 values": func(v *envs.RoleView) { v.Observation[1].Shape[1]++ },
		"has a table of 6 rows of 3 values": func(v *envs.RoleView) { v.Observation, v.Action = ward(6) },
		"the role's is 5 choices, then 1":   func(v *envs.RoleView) { v.Action.Parts[0].Choices++ },
	} {
		view := &envs.RoleView{}
		view.Observation, view.Action = ward(5)
		change(view)
		if err := n.Fits(view); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestABadLayoutIsRefusedWithTheReason(t *testing.T) {
	for want, change := range map[string]func(*Layout){
		`core is "lstm"`:        func(l *Layout) { l.Core = "lstm" },
		`pooling is "sum"`:      func(l *Layout) { l.Pooling = "sum" },
		"1 to 16 heads":         func(l *Layout) { l.Pooling = Attention },
		"0 to 8 each":           func(l *Layout) { l.Rounds = -1 },
		"a multiple of 16":      func(l *Layout) { l.RowWidth = 24 },
		`no layer named "what"`: func(l *Layout) { l.Layers = []string{"what"} },
		"in order":              func(l *Layout) { l.Tables[1].Offset-- },
		`kind is "tree"`:        func(l *Layout) { l.Tables[0].Kind = "tree" },
		"fill its columns":      func(l *Layout) { l.Tables[0].Kind = envs.Grid },
		"two ends":              func(l *Layout) { l.Tables[0].Of = 0 },
		"no table of entities":  func(l *Layout) { l.Parts[0].Table = 0 },
		"nor finite bounds":     func(l *Layout) { l.Parts[0] = Part{} },
	} {
		l := layouts["edges"]
		l.Tables, l.Parts = slices.Clone(l.Tables), slices.Clone(l.Parts)
		change(&l)
		if err := l.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
