package evaluation

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// chart is a plot in pixels, which report.html turns into SVG.
type chart struct {
	Title, XLabel            string
	Width, Height            float64
	Left, Right, Top, Bottom float64
	XTicks, YTicks           []tick
	Marks                    []mark

	low, high   float64
	logarithmic bool
}

type tick struct {
	At    float64
	Label string
}

// mark is an SVG path. Policy picks its colour, and is negative for a guide.
type mark struct {
	Path, Style, Tip string
	Policy           int
}

const (
	letterWidth  = 7
	longestLabel = 64
)

// newChart fits the x axis to values from low to high. It is logarithmic if they
// differ widely, as a finished game's score and the limit do.
func newChart(title, xLabel string, width, height float64, yLabels []string, low, high float64) *chart {
	c := &chart{Title: title, XLabel: xLabel, Width: width, Height: height + 52, Top: 8, Bottom: height + 8, Right: width - 24}
	for _, label := range yLabels {
		if runes := []rune(label); len(runes) > longestLabel {
			label = "…" + string(runes[len(runes)-longestLabel+1:])
		}
		c.Left = max(c.Left, min(float64(len([]rune(label))*letterWidth+16), width/2))
		c.YTicks = append(c.YTicks, tick{Label: label})
	}
	if c.logarithmic = low > 0 && high > 8*low; c.logarithmic {
		c.XLabel += " (log scale)"
	}
	c.low, c.high = c.scaled(low), c.scaled(high)
	margin := max((c.high-c.low)/25, math.Abs(c.high)/1e4, 1e-6)
	c.low, c.high = c.low-margin, c.high+margin
	for _, value := range c.roundValues() {
		c.XTicks = append(c.XTicks, tick{c.x(value), strconv.FormatFloat(value, 'g', 7, 64)})
	}
	return c
}

func (c *chart) scaled(value float64) float64 {
	if c.logarithmic {
		return math.Log10(value)
	}
	return value
}

func (c *chart) x(value float64) float64 {
	return math.Round(10*(c.Left+(c.scaled(value)-c.low)/(c.high-c.low)*(c.Right-c.Left))) / 10
}

// roundValues picks a handful of the numbers that start with 1, 2 or 5.
func (c *chart) roundValues() (values []float64) {
	span := c.high - c.low
	if c.logarithmic {
		digits := []float64{1, 2, 5}
		if span > 2 {
			digits = digits[:1]
		}
		for power := math.Floor(c.low); power <= c.high; power++ {
			for _, digit := range digits {
				if at := power + math.Log10(digit); at >= c.low && at <= c.high {
					values = append(values, digit*math.Pow(10, power))
				}
			}
		}
		return values
	}
	step := math.Pow(10, math.Floor(math.Log10(span/6)))
	for _, factor := range []float64{2, 2.5, 2} {
		if span/step > 7 {
			step *= factor
		}
	}
	for i := math.Ceil(c.low / step); i*step <= c.high; i++ {
		values = append(values, i*step+0) // adding zero removes the sign of -0
	}
	return values
}

// inBands puts each y label in the middle of an equal band.
func (c *chart) inBands() {
	for i := range c.YTicks {
		c.YTicks[i].At = c.Top + (float64(i)+0.5)*(c.Bottom-c.Top)/float64(len(c.YTicks))
	}
}

// guide draws an upright line, and names it under the axis.
func (c *chart) guide(value float64, style, name string) {
	c.Marks = append(c.Marks, mark{fmt.Sprintf("M%g %gV%g", c.x(value), c.Top, c.Bottom), style, name, -1})
	c.XLabel += fmt.Sprintf("; %s line: %s", style, name)
}

// estimate draws a value in its policy's shape, on a bar that spans its interval.
func (c *chart) estimate(policy int, e Estimate, y float64, tip string) {
	c.Marks = append(c.Marks,
		mark{fmt.Sprintf("M%g %.1fH%g", c.x(e.CI95[0]), y, c.x(e.CI95[1])), "bar", tip, policy},
		mark{fmt.Sprintf("M%g %.1f%s", c.x(e.Value), y, shapeOf(policy)), "shape", tip, policy})
}

// dots scatters values about a height, evenly but in no visible order.
func (c *chart) dots(policy int, values []float64, y, spread float64) {
	var path strings.Builder
	for i, value := range values {
		_, offset := math.Modf(float64(i) * math.Phi)
		fmt.Fprintf(&path, "M%g %.0fh0", c.x(value), y+(offset-0.5)*spread)
	}
	c.Marks = append(c.Marks, mark{Path: path.String(), Style: "dots", Policy: policy})
}

// stairs climbs from the bottom to the top in equal steps, one at each value.
func (c *chart) stairs(policy int, values []float64, from, to float64, tip string) {
	var path strings.Builder
	fmt.Fprintf(&path, "M%g %g", from, c.Bottom)
	for i, value := range values {
		fmt.Fprintf(&path, "H%gV%.1f", c.x(value), c.Bottom-(c.Bottom-c.Top)*float64(i+1)/float64(len(values)))
	}
	fmt.Fprintf(&path, "H%g", to)
	middle := fmt.Sprintf("M%g %g%s", c.x(values[len(values)/2]), (c.Top+c.Bottom)/2, shapeOf(policy))
	c.Marks = append(c.Marks, mark{path.String(), "stairs", tip, policy}, mark{middle, "shape", tip, policy})
}

// shapeOf tells policies apart without colour. It draws around the pen.
func shapeOf(policy int) string {
	shapes := []string{
		"m-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0", "m-4.5-4.5h9v9h-9z", "m0-6l6 10h-12z", "m0-6.5l6.5 6.5l-6.5 6.5l-6.5-6.5z", "m0 6l6-10h-12z",
	}
	return shapes[policy%len(shapes)]
}
