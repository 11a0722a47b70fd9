package report

import (
	"bytes"
	"fmt"
	"math"
	"strings"

	"hamelin/evaluation"
)

// chart is a plot in pixels, which chart.svg draws.
type chart struct {
	Title         string
	Width, Height float64
	X, Y          axis
	Marks         []mark
	Captions      []caption
}

// mark is an SVG path. Series picks its colour, and is negative for a guide.
type mark struct {
	Path, Style, Tip string
	Series           int
}

// caption is text inside the plot. Anchor is its SVG text-anchor.
type caption struct {
	X, Y         float64
	Text, Anchor string
}

const letterWidth = 7

// newChart has a plot of the given height, and a left margin of so many letters.
func newChart(title string, width, height float64, margin int) *chart {
	const top, right, bottom = 32, 24, 44
	return &chart{Title: title, Width: width, Height: top + height + bottom,
		X: axis{From: float64(margin*letterWidth + 16), To: width - right}, Y: axis{From: top + height, To: top}}
}

// newBandChart has a band for each label. A label keeps its start and its end
// if it is too long.
func newBandChart(title string, width, height float64, labels []string) *chart {
	room, margin := int(width*0.4/letterWidth), 0
	for i, label := range labels {
		letters := []rune(label)
		if len(letters) > room {
			labels[i] = string(letters[:room/2]) + "…" + string(letters[len(letters)-room/2+1:])
		}
		margin = max(margin, min(len(letters), room))
	}
	c := newChart(title, width, height, margin)
	c.Y.bands(labels)
	return c
}

func (c *chart) draw(series int, style, tip, format string, args ...any) {
	c.Marks = append(c.Marks, mark{fmt.Sprintf(format, args...), style, tip, series})
}

// corners gives the points in pixels, joined by straight lines.
func (c *chart) corners(points ...Point) string {
	corners := make([]string, len(points))
	for i, p := range points {
		corners[i] = fmt.Sprintf("%g %g", c.X.at(p.X), c.Y.at(p.Y))
	}
	return strings.Join(corners, "L")
}

// file draws the chart as an SVG file of its own.
func (c *chart) file() []byte {
	var file bytes.Buffer
	_ = templates().ExecuteTemplate(&file, "file", c) // a buffer takes every write
	return file.Bytes()
}

// guide draws an upright line, and names it under the axis.
func (c *chart) guide(value float64, style, name string) {
	c.draw(-1, style, name, "M%g %gV%g", c.X.at(value), c.Y.From, c.Y.To)
	c.X.Label += fmt.Sprintf("; %s: %s", style, name)
}

// estimate draws a value in its series' shape, on a bar that spans its interval.
func (c *chart) estimate(series int, e evaluation.Estimate, y float64, tip string) {
	if e.CI95 != nil {
		c.draw(series, "bar", tip, "M%g %.1fH%g", c.X.at(e.CI95[0]), y, c.X.at(e.CI95[1]))
	}
	c.draw(series, "shape", tip, "M%g %.1f%s", c.X.at(e.Value), y, shapeOf(series))
}

// dots scatters values about a height, evenly but in no visible order.
func (c *chart) dots(series int, values []float64, y, spread float64) {
	var path strings.Builder
	for i, value := range values {
		_, offset := math.Modf(float64(i) * math.Phi)
		fmt.Fprintf(&path, "M%g %.0fh0", c.X.at(value), y+(offset-0.5)*spread)
	}
	c.draw(series, "dots", "", "%s", &path)
}

// stairs climbs from 0 to 100 in equal steps, one at each value, between two pixels.
func (c *chart) stairs(series int, values []float64, from, to float64, tip string) {
	var path strings.Builder
	for i, value := range values {
		fmt.Fprintf(&path, "H%gV%g", c.X.at(value), c.Y.at(100*float64(i+1)/float64(len(values))))
	}
	c.draw(series, "line", tip, "M%g %g%sH%g", from, c.Y.at(0), &path, to)
	c.draw(series, "shape", tip, "M%g %g%s", c.X.at(values[len(values)/2]), c.Y.at(50), shapeOf(series))
}

// shapeOf tells series apart without colour. It draws around the current point.
func shapeOf(series int) string {
	shapes := []string{
		"m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0", "m-4.5-4.5h9v9h-9z", "m0-6l6 10h-12z", "m0-6.5l6.5 6.5l-6.5 6.5l-6.5-6.5z", "m0 6l6-10h-12z",
	}
	return shapes[series%len(shapes)]
}
