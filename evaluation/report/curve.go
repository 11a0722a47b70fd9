package report

import "slices"

// Curve is a line chart, such as a training run's score against its steps.
type Curve struct {
	Title, XLabel, YLabel string
	// Points are in rising order of X, which starts from zero.
	Points []Point
	// Kept, if set, is marked as the kept checkpoint.
	Kept *Point
	// Baselines are drawn as lines to beat.
	Baselines []Baseline
	// Marks are drawn as upright lines.
	Marks []Mark
}

// Mark is a named place on a Curve's X, such as the start of a curriculum's stage.
type Mark struct {
	X    float64
	Name string
}

// Point is a place on a Curve.
type Point struct{ X, Y float64 }

// Baseline is a named level of a Curve's Y.
type Baseline struct {
	Name string
	Y    float64
}

// SVG draws the curve as a file of its own.
func (v Curve) SVG() []byte {
	c := newChart(v.Title, 720, 330, 9)
	if len(v.Points) > 0 {
		v.plot(c)
	}
	return c.file()
}

func (v Curve) plot(c *chart) {
	var levels []float64
	for _, p := range v.Points {
		levels = append(levels, p.Y)
	}
	for _, b := range v.Baselines {
		levels = append(levels, b.Y)
	}
	c.X.fit(v.XLabel, 0, v.Points[len(v.Points)-1].X)
	c.Y.fit(v.YLabel, slices.Min(levels), slices.Max(levels))
	for i, b := range v.Baselines {
		// Each name has its own stretch of the width, since two lines may be close.
		c.draw(1+i, "dashed", "", "M%g %gH%g", c.X.From, c.Y.at(b.Y), c.X.To)
		c.Captions = append(c.Captions, caption{c.X.From + 8 + 130*float64(i), c.Y.at(b.Y) - 5, b.Name + " " + figure(b.Y), "start"})
	}
	for _, m := range v.Marks {
		c.draw(-1, "dotted", m.Name, "M%g %gV%g", c.X.at(m.X), c.Y.From, c.Y.To)
		c.Captions = append(c.Captions, caption{c.X.at(m.X) + 4, c.Y.From - 6, m.Name, "start"})
	}
	for _, p := range v.Points {
		c.draw(0, "point", figure(p.Y), "M%sh0", c.corners(p))
	}
	c.draw(0, "line", "", "M%s", c.corners(v.Points...))
	if v.Kept != nil {
		const diamond = 3
		x, y, text := c.X.at(v.Kept.X), c.Y.at(v.Kept.Y), "kept: "+figure(v.Kept.Y)
		c.draw(diamond, "shape", text, "M%g %g%s", x, y, shapeOf(diamond))
		c.Captions = append(c.Captions, caption{min(x, c.X.To-24), y - 12, text, "middle"})
	}
}
