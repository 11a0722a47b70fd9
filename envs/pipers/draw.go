package pipers

import (
	"fmt"

	"hamelin/envs"
	"hamelin/envs/scene"
)

// Blue against orange, and filled against hollow, stay apart for every kind of
// colour vision.
var (
	townColor    = scene.RGB(0xf4, 0xee, 0xe0)
	goalColor    = scene.RGB(0xdc, 0xe9, 0xee)
	fenceColor   = scene.RGB(0x4a, 0x3b, 0x2c)
	gateColor    = scene.RGB(0xf0, 0xc4, 0x20)
	piperColor   = scene.RGB(0x00, 0x62, 0xa8)
	silentColor  = scene.RGB(0xff, 0xff, 0xff)
	earshotColor = piperColor.Alpha(0x20)
	freeColor    = scene.RGB(0x30, 0x30, 0x30)
	ledColor     = scene.RGB(0xe0, 0x70, 0x00)
	acrossColor  = scene.RGB(0x8c, 0x9a, 0xa4)
	linkColor    = ledColor.Alpha(0x70)
)

var legend = []scene.Key{
	{Label: "piper, playing", Kind: scene.Disc, Fill: piperColor, Stroke: piperColor},
	{Label: "piper, silent", Kind: scene.Disc, Fill: silentColor, Stroke: piperColor},
	{Label: "earshot", Kind: scene.Disc, Fill: earshotColor, Stroke: piperColor.Alpha(0x60)},
	{Label: "free rat", Kind: scene.Disc, Fill: freeColor},
	{Label: "listening rat", Kind: scene.Disc, Fill: ledColor},
	{Label: "free rat, across", Kind: scene.Disc, Fill: acrossColor},
	{Label: "who follows whom", Kind: scene.Line, Stroke: linkColor},
	{Label: "fence", Kind: scene.Line, Stroke: fenceColor},
	{Label: "gate", Kind: scene.Line, Stroke: gateColor},
	{Label: "goal", Kind: scene.Polygon, Fill: goalColor},
}

// Draw ignores the viewpoint, since every piper sees everything.
func (e *env) Draw(s *scene.Scene, _ envs.Viewpoint) {
	side := float32(e.Field.Side)
	s.Width, s.Height, s.Background = side, side, townColor
	s.Legend = append(s.Legend, legend...)
	s.Status = fmt.Sprintf("tick %d: %d of %d rats across", e.tick, e.Rats-e.remaining, e.Rats)
	s.ScoreHelp = "The pipers race to bring every rat through the gate. The score is the ticks that this takes."
	// Pipers and rats have no size, so they are drawn in proportion to the field.
	unit := side / 200
	e.drawField(s, unit)
	for _, p := range e.pipers {
		earshot := scene.Shape{Kind: scene.Disc, Points: points(p.At), Radius: Earshot, Width: unit / 4, Trail: p.trail()}
		if p.Playing {
			earshot.Fill, earshot.Stroke = earshotColor, piperColor.Alpha(0x60)
		}
		s.Add(earshot)
	}
	followers := make([]int, e.Pipers)
	for i := range e.Rats {
		if !e.rats.removed(i) {
			e.drawRat(s, i, unit)
			if leader := e.rats.leader[i]; leader != Nobody {
				followers[leader]++
			}
		}
	}
	for id := range e.pipers {
		e.drawPiper(s, id, followers[id], unit)
	}
}

// Underway counts the rats that follow a piper and are not across yet.
func (e *env) Underway() (count int, name string) {
	for i := range e.Rats {
		if !e.rats.removed(i) && e.rats.leader[i] != Nobody && e.rats.at(i).X > e.Field.Half {
			count++
		}
	}
	return count, "being led"
}

func (e *env) drawField(s *scene.Scene, unit float32) {
	side, half := e.Field.Side, e.Field.Half
	s.Add(scene.Shape{Kind: scene.Polygon, Points: points(Vec{}, Vec{half, 0}, Vec{half, side}, Vec{0, side}), Fill: goalColor})
	top, bottom := Vec{half, half - GateRadius}, Vec{half, half + GateRadius}
	s.Add(scene.Shape{Kind: scene.Line, Points: points(Vec{half, 0}, top), Stroke: fenceColor, Width: unit})
	s.Add(scene.Shape{Kind: scene.Line, Points: points(bottom, Vec{half, side}), Stroke: fenceColor, Width: unit})
	s.Add(scene.Shape{Kind: scene.Line, Points: points(top, bottom), Stroke: gateColor, Width: 2 * unit, Details: "the gate, 2 m wide"})
}

// drawRat draws a listening rat with a line to its piper, and a free one with a tail.
func (e *env) drawRat(s *scene.Scene, i int, unit float32) {
	at, heading, leader := e.rats.at(i), e.rats.heading[i], e.rats.leader[i]
	color, doing, step := freeColor, "free", strides[heading]
	if at.X <= e.Field.Half {
		color, doing = acrossColor, "across, free"
	}
	line := scene.Shape{Kind: scene.Line, Points: points(at, at.Sub(step.Scale(float64(30*unit)))), Stroke: color.Alpha(0x90), Width: unit / 3}
	if leader != Nobody {
		piper := e.pipers[leader].At
		color, doing, step = ledColor, fmt.Sprintf("follows piper %d", leader), piper.Sub(at).Clip(WalkSpeed)
		if at.Distance(piper) < StillRadius {
			doing, step = fmt.Sprintf("mesmerised by piper %d", leader), Vec{}
		}
		line.Points, line.Stroke = points(at, piper), linkColor
	}
	s.Add(line)
	rat := scene.Shape{Kind: scene.Disc, Points: points(at), Radius: 1.2 * unit, Fill: color,
		Details: fmt.Sprintf("rat %d: %s\nat (%.1f, %.1f), heading %d°", i, doing, at.X, at.Y, heading)}
	if e.tick > 0 {
		rat.Trail = points(at.Sub(step))
	}
	s.Add(rat)
}

func (e *env) drawPiper(s *scene.Scene, id, followers int, unit float32) {
	p := e.pipers[id]
	fill, doing := silentColor, "silent"
	if p.Playing {
		fill, doing = piperColor, fmt.Sprintf("playing, heard by %d", followers)
	}
	details := fmt.Sprintf("piper %d: %s\nat (%.1f, %.1f)", id, doing, p.At.X, p.At.Y)
	if p.Refusal != accepted {
		details += "\nmove refused: " + refusalNames[p.Refusal]
	}
	s.Add(scene.Shape{Kind: scene.Disc, Points: points(p.At), Radius: 2.2 * unit, Fill: fill, Stroke: piperColor, Width: 0.8 * unit,
		Trail: p.trail(), Details: details, Agent: &scene.Agent{Slot: id}})
}

func (p piper) trail() []scene.Point {
	if p.Refusal != accepted {
		return nil
	}
	return points(p.At.Sub(p.Step))
}

func points(places ...Vec) []scene.Point {
	out := make([]scene.Point, len(places))
	for i, p := range places {
		out[i] = scene.Point{X: float32(p.X), Y: float32(p.Y)}
	}
	return out
}
