package viewer

import (
	"bytes"
	"encoding/binary"
	"slices"

	"hamelin/envs/scene"
)

// frame is a scene as the page receives it. Of its Count shapes, it holds only
// those that differ from the frame which the page said it has.
type frame struct {
	sample
	Serial     int         `json:"serial"`
	Width      float32     `json:"width"`
	Height     float32     `json:"height"`
	Background scene.Color `json:"background"`
	Count      int         `json:"count"`
	Changed    []shape     `json:"changed"`
	Legend     []key       `json:"legend"`
	Status     string      `json:"status"`
	ScoreHelp  string      `json:"scoreHelp"`
	// Log holds the latest events first.
	Log []event `json:"log"`
	// Agents lists each role's slots.
	Agents   [][]int32 `json:"agents"`
	OneAgent bool      `json:"oneAgent"`
	// Decision is the picked agent's, if its policy explains it.
	Decision *decision `json:"decision"`
}

type key struct {
	Label  string      `json:"label"`
	Kind   scene.Kind  `json:"kind"`
	Fill   scene.Color `json:"fill"`
	Stroke scene.Color `json:"stroke"`
}

// shape owns its slices, since a game may reuse those of a scene.Shape.
type shape struct {
	Index int `json:"index"`
	style
	Points [][2]float32 `json:"points"`
	Trail  [][2]float32 `json:"trail,omitempty"`
	// Cells holds red, green, blue and alpha for each, as a canvas takes them.
	Cells []byte `json:"cells,omitempty"`
	// Agent is a role and a slot.
	Agent []int `json:"agent,omitempty"`
}

type style struct {
	Kind    scene.Kind  `json:"kind"`
	Radius  float32     `json:"radius,omitempty"`
	Fill    scene.Color `json:"fill,omitempty"`
	Stroke  scene.Color `json:"stroke,omitempty"`
	Width   float32     `json:"width,omitempty"`
	Columns int         `json:"columns,omitempty"`
	Details string      `json:"details,omitempty"`
}

func shapeOf(index int, s *scene.Shape) shape {
	out := shape{Index: index, style: style{s.Kind, s.Radius, s.Fill, s.Stroke, s.Width, s.Columns, s.Details},
		Points: pairs(s.Points), Trail: pairs(s.Trail), Cells: make([]byte, 4*len(s.Cells))}
	for i, cell := range s.Cells {
		binary.BigEndian.PutUint32(out.Cells[4*i:], uint32(cell))
	}
	if s.Agent != nil {
		out.Agent = []int{s.Agent.Role, s.Agent.Slot}
	}
	return out
}

func pairs(points []scene.Point) [][2]float32 {
	out := make([][2]float32, len(points))
	for i, p := range points {
		out[i] = [2]float32{p.X, p.Y}
	}
	return out
}

func (s *shape) equal(t *shape) bool {
	return s.style == t.style && slices.Equal(s.Points, t.Points) && slices.Equal(s.Trail, t.Trail) &&
		bytes.Equal(s.Cells, t.Cells) && slices.Equal(s.Agent, t.Agent)
}

// differ remembers the last frame that was sent.
type differ struct {
	serial int
	shapes []shape
}

// next makes the frame for a page that has the frame numbered base. Unless that
// is the last one sent, every shape counts as changed.
func (d *differ) next(s *scene.Scene, base int) frame {
	known := d.shapes
	if base != d.serial {
		known = nil
	}
	d.serial, d.shapes = d.serial+1, make([]shape, len(s.Shapes))
	f := frame{Serial: d.serial, Width: s.Width, Height: s.Height, Background: s.Background, Count: len(s.Shapes),
		Status: s.Status, ScoreHelp: s.ScoreHelp, Changed: []shape{}, Legend: []key{}}
	for i := range s.Shapes {
		d.shapes[i] = shapeOf(i, &s.Shapes[i])
		if i >= len(known) || !known[i].equal(&d.shapes[i]) {
			f.Changed = append(f.Changed, d.shapes[i])
		}
	}
	for _, k := range s.Legend {
		f.Legend = append(f.Legend, key(k))
	}
	return f
}
