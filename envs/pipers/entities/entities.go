// Package entities is the pipers' view for research on networks and memory: the piper
// itself, a table of rats and a table of mates, nearest first. docs/pipers-views.md lists
// the columns.
//
// The rats and the pipers are located once, and then sorted and turned for each piper.
// The AVX2 kernels give the same bits as the portable code.
package entities

import (
	"math"

	"hamelin/envs"
	"hamelin/envs/pipers"
)

// View declares the view.
var View = &envs.View{
	Name: "entities", Help: "tables of rats and mates, nearest first", Version: 1,
	Params: []envs.Param{
		{Name: "rat_rows", Kind: envs.Int, Min: 1, Max: pipers.MaxRats, Help: "rows in the table of rats; by default one for each rat"},
		{Name: "mate_rows", Kind: envs.Int, Min: 1, Max: pipers.MaxPipers, Help: "rows in the table of mates; by default one for each mate, and at least one"},
		{Name: "actions", Kind: envs.Choice, Default: "discrete", Choices: []string{"discrete", "continuous"}, Help: "pick one of 16 directions, or any step"},
	},
	Open: open,
}

const selfWidth, rowWidth = 16, 8

var (
	selfColumns = [selfWidth]string{"x", "y", "side", "fence", "gate_distance", "gate_distance_fine", "axis_x", "axis_y",
		"music", "refused", "id", "team", "size", "rats", "share_left", "time"}
	ratColumns  = [rowWidth]string{"along", "across", "distance", "side", "heading_along", "heading_across", "follows", "leader"}
	mateColumns = [rowWidth]string{"along", "across", "distance", "side", "gate_along", "gate_across", "music", "id"}
)

// almostOne is the length of the longest vector, so that rounding cannot take it past one.
const almostOne = 1 - 1e-6

// layout is what the views of all envs with the same parameters share.
type layout struct {
	pipers.Settings
	ratRows, mateRows int
	// width is the length of one piper's observation.
	width int
	// These scale a distance to the field's diagonal and to half its side, and a count.
	perDiagonal, perHalf, perPiper, perRat, perTick float32
	// size and crowd describe the field's side and the number of rats.
	size, crowd float32
}

func open(rules envs.Rules, p envs.Params, _ int) (envs.RoleView, error) {
	s, sizes := pipers.SettingsOf(rules), envs.Params{}
	rows := func(name string, needed int) int {
		if p.Has(name) {
			return p.Int(name)
		}
		sizes[name] = needed
		return needed
	}
	l := newLayout(s, rows("rat_rows", s.Rats), rows("mate_rows", max(s.Pipers-1, 1)))
	opened := envs.RoleView{
		Observation: envs.Space{
			{Name: "self", Shape: []int{selfWidth}, Low: -1, High: 1, Columns: selfColumns[:]},
			{Name: "rats", Kind: envs.Entities, Shape: []int{l.ratRows, rowWidth}, Low: -1, High: 1, Columns: ratColumns[:]},
			{Name: "mates", Kind: envs.Entities, Shape: []int{l.mateRows, rowWidth}, Low: -1, High: 1, Columns: mateColumns[:]},
		},
		Hold: pipers.Hold(p, 1), Sizes: sizes,
		Bytes: 1000 + 100*s.Pipers + tableBytes(s.Rats, l.ratRows) + tableBytes(s.Pipers, l.mateRows),
	}
	if p.Choice("actions") == "continuous" {
		opened.Action = continuousSpace
		opened.New = func(known any) envs.EnvView { return continuous{newView(known, l)} }
	} else {
		opened.Action = discreteSpace(!p.Has(envs.HoldParam))
		parts := len(opened.Action.Parts)
		opened.New = func(known any) envs.EnvView { return discrete{newView(known, l), parts} }
	}
	return opened, nil
}

func newLayout(s pipers.Settings, ratRows, mateRows int) *layout {
	return &layout{
		Settings: s, ratRows: ratRows, mateRows: mateRows, width: selfWidth + rowWidth*(ratRows+mateRows),
		perDiagonal: float32(almostOne / math.Sqrt2 / s.Field.Side), perHalf: float32(1 / s.Field.Half),
		perPiper: 1 / float32(s.Pipers), perRat: 1 / float32(s.Rats), perTick: 1 / float32(s.Limit),
		size: float32(s.Field.Side / (s.Field.Side + 100)), crowd: float32(s.Rats) / float32(s.Rats+50),
	}
}

// view is the view of one env, without its actions.
type view struct {
	known pipers.Knowledge
	*layout
	// revision is the one at which the tables were last filled.
	revision    uint64
	rats, mates table
	// observers and refused follow the pipers, and are padded like their table.
	observers []observer
	refused   []float32
	// axes holds what gateAxes found at axesRevision.
	axes         []pipers.Vec
	axesRevision uint64
}

func newView(known any, l *layout) *view {
	v := &view{
		known: known.(pipers.Knowledge), layout: l, axes: make([]pipers.Vec, l.Pipers),
		rats:  newTable(l, l.Rats, l.ratRows, selfWidth),
		mates: newTable(l, l.Pipers, l.mateRows, selfWidth+rowWidth*l.ratRows),
	}
	v.mates.filled, v.mates.hidesObserver = min(l.mateRows, l.Pipers-1), math.MaxUint32
	v.observers, v.refused = make([]observer, len(v.mates.keys)), make([]float32, len(v.mates.keys))
	for id := range l.Pipers {
		b, lane := v.mates.at(id)
		b.id[lane] = float32(id+1) * l.perPiper
	}
	return v
}

func (v *view) Observe(out envs.Observations, mask []bool) { v.observe(0, v.Pipers, out, mask) }

func (v *view) ObserveAgent(id int, out envs.Observations, mask []bool) { v.observe(id, 1, out, mask) }

// observe writes the rows of some pipers with consecutive ids.
func (v *view) observe(first, count int, out envs.Observations, mask []bool) {
	v.locate()
	observers, obs := v.observers[first:][:count], out.Float32s()[:count*v.width]
	v.rats.describe(observers, obs)
	v.mates.describe(observers, obs)
	for i := range observers {
		self := observers[i].self // an array that cannot overlap obs is moved without a call
		*(*[selfWidth]float32)(obs[i*v.width:]) = self
	}
	if len(mask) > 0 {
		v.maskMoves(first, count, mask)
	}
}
