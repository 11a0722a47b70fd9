package grid

import (
	"fmt"
	"slices"

	"hamelin/envs"
	game "hamelin/envs/chemotaxis"
)

// The planes. The last is there only with paths.
const (
	wallPlane = iota
	startPlane
	targetPlane
	agentPlane
	colourPlanes
	distancePlane = colourPlanes + len(game.Colours)
)

var planeNames = []string{"wall", "start", "target", "agent", "red", "green", "blue", "distance"}

// colourSets lists the doses of red, green and blue for each choice, the cheapest first.
var colourSets = [...][len(game.Colours)]uint8{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 0}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}}

func openController(size int, p envs.Params) (envs.RoleView, error) {
	side, sizes := size, envs.Params{"side": size}
	if p.Has("side") {
		side, sizes = p.Int("side"), nil
	}
	if side < size {
		return envs.RoleView{}, fmt.Errorf("parameter side is %d; allowed: at least the map's size, %d", side, size)
	}
	planes, paths := planeNames, p.Bool("paths")
	if !paths {
		planes = planes[:distancePlane]
	}
	wall := make([]float32, len(planes))
	wall[wallPlane] = 1
	return envs.RoleView{
		Observation: envs.Space{
			game.SummaryField,
			{Name: "planes", Kind: envs.Grid, Shape: []int{len(planes), side, side}, High: 1, Columns: planes, Empty: wall},
		},
		Action: envs.ActionSpace{
			Parts: []envs.Part{
				{Name: "cell", Choices: 1 + side*side, Candidates: "planes", PerCandidate: 1},
				{Name: "colours", Choices: len(colourSets)},
			},
			Masked: true,
		},
		Sizes: sizes,
		New:   func(known any) envs.EnvView { return &controller{known.(game.ControllerKnowledge), side, paths} },
	}, nil
}

type controller struct {
	known game.ControllerKnowledge
	side  int
	paths bool
}

func (v *controller) Observe(into envs.Observations, mask []bool) {
	obs, b, area := into.Float32s(), v.known.Board(), v.side*v.side
	v.known.Summary((*[game.SummaryWidth]float32)(obs), v.paths)
	planes := obs[game.SummaryWidth:]
	plane := func(i int) game.Plane { return game.Plane{Values: planes[i*area:][:area], Side: v.side} }
	game.WriteWalls(b, plane(wallPlane).Values, v.side)
	clear(planes[startPlane*area:])
	plane(startPlane).Mark(b, b.Start())
	plane(targetPlane).Mark(b, b.Target())
	plane(agentPlane).MarkAgents(v.known)
	for i, colour := range game.Colours {
		plane(colourPlanes+i).WriteLevels(v.known, colour)
	}
	if v.paths {
		plane(distancePlane).WriteDistances(b)
	}
	v.writeMask(mask)
}

func (v *controller) writeMask(mask []bool) {
	b, budget := v.known.Board(), v.known.BudgetLeft()
	cells, colours := mask[:1+v.side*v.side], mask[1+v.side*v.side:]
	clear(cells)
	for row := 0; row < b.Size() && budget > 0; row++ {
		b.CopyOpen(cells[1+row*v.side:], row)
	}
	for i, doses := range colourSets {
		colours[i] = game.Drop{Doses: doses}.Cost() <= budget
	}
	cells[0], colours[0] = true, true
}

// possible reports whether the drop would place anything.
func (v *controller) possible(d game.Drop) bool {
	return d.Cost() > 0 && d.Cost() <= v.known.BudgetLeft() && v.known.Board().Open(d.Cell)
}

func (v *controller) Decode(action, native []float64) {
	b, cell := v.known.Board(), int(action[0])-1
	var drop game.Drop
	if row, column := cell/v.side, cell%v.side; cell >= 0 && max(row, column) < b.Size() {
		drop = game.Drop{Cell: b.Cell(row, column), Doses: colourSets[int(action[1])]}
	}
	if !v.possible(drop) {
		drop = game.Drop{}
	}
	drop.Write(native, b)
}

func (v *controller) Encode(native, action []float64) {
	b := v.known.Board()
	drop := game.ReadDrop(native, b)
	if !v.possible(drop) {
		clear(action)
		return
	}
	for colour, doses := range drop.Doses {
		drop.Doses[colour] = min(doses, 1)
	}
	row, column := b.RowColumn(drop.Cell)
	action[0], action[1] = float64(1+row*v.side+column), float64(slices.Index(colourSets[:], drop.Doses))
}
