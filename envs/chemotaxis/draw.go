package chemotaxis

import (
	"fmt"
	"slices"
	"strings"

	"hamelin/envs"
	"hamelin/envs/chemotaxis/internal/scale"
	"hamelin/envs/scene"
)

var (
	floorColor  = scene.RGB(14, 16, 22)
	wallColor   = scene.RGB(112, 116, 126)
	agentColor  = scene.RGB(255, 255, 255)
	stuckColor  = scene.RGB(255, 214, 64)
	markColor   = scene.RGB(255, 255, 255)
	unseenColor = scene.RGB(52, 44, 66)
	// The chemicals are vermilion, bluish green and blue, which people who confuse
	// red and green can tell apart. Each also has a symbol of its own.
	tints = [len(Colours)][3]float32{{235, 90, 0}, {0, 200, 150}, {60, 100, 255}}
	// symbols are a triangle, a square and a diamond, as offsets from their middle.
	symbols = [len(Colours)][]scene.Point{
		{{X: 0, Y: -1}, {X: 1, Y: 0.8}, {X: -1, Y: 0.8}},
		{{X: -0.8, Y: -0.8}, {X: 0.8, Y: -0.8}, {X: 0.8, Y: 0.8}, {X: -0.8, Y: 0.8}},
		{{X: 0, Y: -1}, {X: 1, Y: 0}, {X: 0, Y: 1}, {X: -1, Y: 0}},
	}
	symbolNames = [len(Colours)]string{"triangle", "square", "diamond"}
)

// dropTurns is how long a drop stays marked.
const dropTurns = 3

func (e *env) Draw(s *scene.Scene, from envs.Viewpoint) {
	s.Background, s.Legend = floorColor, append(s.Legend, legend()...)
	s.ScoreHelp = fmt.Sprintf("The race is to deliver %d agents to the target. The score is the turns that this takes.", e.Goal)
	if row := slices.Index(e.slots, int32(from.Slot)); from.OneAgent && from.Role == AgentRole && row >= 0 {
		e.drawSense(s, row)
		return
	}
	b := e.board
	s.Width, s.Height = float32(b.size), float32(b.size)
	s.Status = fmt.Sprintf("turn %d, delivered %d of %d, budget %d of %d", e.played, e.delivered, e.Goal, e.budgetLeft, e.Budget)
	s.Add(b.grid(func(c Cell) scene.Color {
		if b.open[c] {
			return 0
		}
		return wallColor
	}))
	s.Add(b.grid(func(c Cell) scene.Color {
		return blend([...]float64{e.field[0].At(int(c)), e.field[1].At(int(c)), e.field[2].At(int(c))})
	}))
	e.drawDrop(s)
	s.Add(scene.Shape{Kind: scene.Polygon, Points: b.symbolAt(b.start, symbols[Green], 0.55), Stroke: markColor, Width: 0.1,
		Details: fmt.Sprintf("start %s, %d moves from the target", b.name(b.start), b.Distance(b.start))})
	s.Add(scene.Shape{Kind: scene.Disc, Points: []scene.Point{b.middle(b.target)}, Radius: 0.45, Stroke: stuckColor, Width: 0.18,
		Details: fmt.Sprintf("target %s, %d delivered", b.name(b.target), e.delivered)})
	for row := range e.agents {
		s.Add(e.agentShape(row))
	}
}

func legend() []scene.Key {
	keys := []scene.Key{
		{Label: "wall", Kind: scene.Polygon, Fill: wallColor},
		{Label: "start", Kind: scene.Polygon, Fill: floorColor, Stroke: markColor},
		{Label: "target", Kind: scene.Disc, Fill: floorColor, Stroke: stuckColor},
		{Label: "agent", Kind: scene.Disc, Fill: agentColor, Stroke: floorColor},
		{Label: "agent that did not move", Kind: scene.Disc, Fill: stuckColor, Stroke: floorColor},
	}
	for _, colour := range Colours {
		keys = append(keys, scene.Key{Label: fmt.Sprintf("%s, log scale (drop: %s)", colour, symbolNames[colour]),
			Kind: scene.Polygon, Fill: colour.pure()})
	}
	return keys
}

// drawSense shows one agent's Sense alone. The agent stands in the middle, since it
// does not know where on the map it is.
func (e *env) drawSense(s *scene.Scene, row int) {
	var sense Sense
	e.sense(row, &sense)
	slot := int(e.slots[row])
	s.Width, s.Height = 3, 3
	s.Status = fmt.Sprintf("agent %d knows only these five cells and its byte, not where it is", slot)
	s.Legend = append(s.Legend, scene.Key{Label: "not sensed", Kind: scene.Polygon, Fill: unseenColor})
	corners := []scene.Color{0: unseenColor, 2: unseenColor, 6: unseenColor, 8: unseenColor}
	s.Add(scene.Shape{Kind: scene.Grid, Points: []scene.Point{{}, {X: 3, Y: 3}}, Columns: 3, Cells: corners})
	details := fmt.Sprintf("agent %d, byte %d", slot, sense.Memory)
	for m := Stay; m <= West; m++ {
		cell := sensedCell(&sense, m)
		details += "\n" + cell.Details
		s.Add(cell)
	}
	s.Add(scene.Shape{Kind: scene.Disc, Points: []scene.Point{{X: 1.5, Y: 1.5}}, Radius: 0.2, Fill: agentColor, Stroke: floorColor, Width: 0.04,
		Agent: &scene.Agent{Role: AgentRole, Slot: slot}, Details: details})
}

// sensedCell draws the cell that a move leads to, in a scene of three by three.
func sensedCell(sense *Sense, m Move) scene.Shape {
	rows, columns := m.Offset()
	x, y := float32(1+columns), float32(1+rows)
	cell := scene.Shape{Kind: scene.Polygon, Points: []scene.Point{{X: x, Y: y}, {X: x + 1, Y: y}, {X: x + 1, Y: y + 1}, {X: x, Y: y + 1}},
		Fill: wallColor, Stroke: wallColor, Width: 0.02}
	name, holds := m.String(), "wall"
	if m == Stay {
		name = "here"
	}
	if m == Stay || sense.Exits.Has(m) {
		cell.Fill = blend([...]float64{sense.Levels[Red][m], sense.Levels[Green][m], sense.Levels[Blue][m]})
		holds = sense.describe(m)
	}
	cell.Details = name + ": " + holds
	return cell
}

func (s *Sense) describe(m Move) string {
	return fmt.Sprintf("red %.4g, green %.4g, blue %.4g", s.Levels[Red][m], s.Levels[Green][m], s.Levels[Blue][m])
}

func (e *env) drawDrop(s *scene.Scene) {
	if e.dropped.Cost() == 0 || e.played-e.droppedOn >= dropTurns {
		return
	}
	var names []string
	for _, colour := range Colours {
		if e.dropped.Doses[colour] > 0 {
			names = append(names, colour.String())
		}
	}
	text := fmt.Sprintf("%s dropped on %s in turn %d", strings.Join(names, " and "), e.board.name(e.dropped.Cell), e.droppedOn)
	if e.droppedOn >= e.played {
		s.Log = append(s.Log, text)
	}
	for _, colour := range Colours {
		if e.dropped.Doses[colour] > 0 {
			s.Add(scene.Shape{Kind: scene.Polygon, Points: e.board.symbolAt(e.dropped.Cell, symbols[colour], 0.62),
				Fill: colour.pure(), Stroke: markColor, Width: 0.07, Details: text})
		}
	}
}

func (e *env) agentShape(row int) scene.Shape {
	a, b := &e.agents[row], e.board
	var sense Sense
	e.sense(row, &sense)
	shape := scene.Shape{
		Kind: scene.Disc, Points: []scene.Point{b.middle(a.Cell)}, Radius: 0.3, Fill: agentColor, Stroke: floorColor, Width: 0.06,
		Agent: &scene.Agent{Role: AgentRole, Slot: int(e.slots[row])},
		Details: fmt.Sprintf("agent %d on %s, spawned on turn %d\n%d moves from the target, heading %s, byte %d\n%s",
			e.slots[row], b.name(a.Cell), a.Born, b.Distance(a.Cell), a.Heading, a.Memory, sense.describe(Stay)),
	}
	if a.Moved {
		shape.Trail = []scene.Point{b.middle(b.Next(a.Cell, a.Heading.Back()))}
	} else if int(a.Born) < e.played {
		shape.Fill = stuckColor
	}
	return shape
}

// blend mixes the colours of a cell like light. The scale is logarithmic, so the
// faintest gradient that an agent can sense still shows.
func blend(levels [len(Colours)]float64) scene.Color {
	var light [3]float32
	var strongest float32
	for colour, level := range levels {
		strength := scale.Level(level)
		strongest = max(strongest, strength)
		for i, tint := range tints[colour] {
			light[i] += float32(tint * strength)
		}
	}
	if strongest == 0 {
		return 0
	}
	gain := min(1/strongest, 255/max(light[0], light[1], light[2]))
	return scene.RGB(uint8(light[0]*gain), uint8(light[1]*gain), uint8(light[2]*gain)).Alpha(uint8(255 * strongest))
}

func (c Colour) pure() scene.Color {
	return scene.RGB(uint8(tints[c][0]), uint8(tints[c][1]), uint8(tints[c][2]))
}

func (b *Board) grid(color func(Cell) scene.Color) scene.Shape {
	cells := make([]scene.Color, b.size*b.size)
	for i, c := range b.all {
		cells[i] = color(c)
	}
	side := float32(b.size)
	return scene.Shape{Kind: scene.Grid, Points: []scene.Point{{}, {X: side, Y: side}}, Columns: b.size, Cells: cells}
}

func (b *Board) middle(c Cell) scene.Point {
	row, column := b.RowColumn(c)
	return scene.Point{X: float32(column) + 0.5, Y: float32(row) + 0.5}
}

func (b *Board) symbolAt(c Cell, symbol []scene.Point, radius float32) []scene.Point {
	at, points := b.middle(c), make([]scene.Point, len(symbol))
	for i, p := range symbol {
		points[i] = scene.Point{X: at.X + float32(radius*p.X), Y: at.Y + float32(radius*p.Y)}
	}
	return points
}
