package report

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"hamelin/evaluation"
)

// Curves is a chart of how several methods learned one task.
type Curves struct {
	Title   string
	Methods []MethodCurves
	// Baselines are drawn as lines to beat.
	Baselines []Baseline
}

// MethodCurves holds what ReadCurve gave for each training run of a method.
type MethodCurves struct {
	Name string
	Runs [][]Point
}

// ReadCurve reads the normalised score against the steps from a run's metrics.csv. It also
// gives the most episodes behind any point, or zero if the file does not say.
func ReadCurve(metrics io.Reader) (points []Point, episodes int, err error) {
	records, err := readRecords(metrics)
	if err != nil {
		return nil, 0, err
	}
	if len(records) == 0 {
		return nil, 0, errors.New("it is empty")
	}
	steps, score := slices.Index(records[0], "steps"), slices.Index(records[0], "normalised")
	switch {
	case steps < 0:
		return nil, 0, errors.New("its first line names no column steps, with commas between the columns")
	case score < 0:
		return nil, 0, errors.New("it has no column normalised, since the run is of a game, or of a task with an overridden parameter; " +
			"curve.svg beside it draws the game's own score, and hamelin eval --transfer scores the run on the task")
	case len(records) == 1:
		return nil, 0, errors.New("the run has not been evaluated yet")
	}
	for i, record := range records[1:] {
		x, errX := strconv.ParseFloat(record[steps], 64)
		y, errY := strconv.ParseFloat(record[score], 64)
		if cmp.Or(errX, errY) != nil || !(math.Abs(x)+math.Abs(y) < 1e50) || i > 0 && x <= points[i-1].X {
			return nil, 0, fmt.Errorf("line %d has steps %.40q and normalised %.40q; allowed: numbers, with the steps rising", i+2, record[steps], record[score])
		}
		points = append(points, Point{x, y})
		if column := slices.Index(records[0], "episodes"); column >= 0 {
			count, _ := strconv.Atoi(record[column]) // A row of an older run has none.
			episodes = max(episodes, min(count, evaluation.MaxGames))
		}
	}
	return points, episodes, nil
}

// readRecords also reads a file as a spreadsheet saves it where the decimal mark is a comma.
func readRecords(file io.Reader) ([][]string, error) {
	data, err := io.ReadAll(unicode.UTF8BOM.NewDecoder().Reader(file))
	if err != nil {
		return nil, err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	if header, _, _ := strings.Cut(text, "\n"); strings.Contains(header, ";") {
		text = strings.NewReplacer(",", ".", ";", ",").Replace(text)
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.TrimLeadingSpace = true
	return reader.ReadAll()
}

// mean averages the runs over the steps that all of them span, joining each one's points by straight lines.
func (m MethodCurves) mean() (mean []Point) {
	var steps []float64
	first, last := math.Inf(-1), math.Inf(1)
	for _, run := range m.Runs {
		first, last = max(first, run[0].X), min(last, run[len(run)-1].X)
		for _, p := range run {
			steps = append(steps, p.X)
		}
	}
	slices.Sort(steps)
	for _, x := range slices.Compact(steps) {
		if x < first || x > last {
			continue
		}
		sum := 0.0
		for _, run := range m.Runs {
			sum += heightAt(run, x)
		}
		mean = append(mean, Point{x, sum / float64(len(m.Runs))})
	}
	return mean
}

func heightAt(run []Point, x float64) float64 {
	i, found := slices.BinarySearchFunc(run, x, func(p Point, x float64) int { return cmp.Compare(p.X, x) })
	if found {
		return run[i].Y
	}
	before, after := run[i-1], run[i]
	return before.Y + (after.Y-before.Y)*(x-before.X)/(after.X-before.X)
}

// SVG draws each run as a thin line, and each method's mean as a thick one.
func (v Curves) SVG() []byte {
	const width, keyHeight, million = 560, 18, 1e6
	c := newChart(v.Title, width, 280, 7)
	levels, steps := []float64{0}, 0.0
	for _, m := range v.Methods {
		for _, p := range slices.Concat(m.Runs...) {
			levels, steps = append(levels, p.Y), max(steps, p.X)
		}
	}
	for _, b := range v.Baselines {
		levels = append(levels, b.Y)
	}
	c.X.fit("millions of steps", 0, steps/million)
	c.Y.fit("normalised score on held-out seeds", slices.Min(levels), slices.Max(levels))
	inMillions := func(points []Point) string {
		scaled := make([]Point, len(points))
		for i, p := range points {
			scaled[i] = Point{p.X / million, p.Y}
		}
		return c.corners(scaled...)
	}
	c.Height += keyHeight / 2
	// addKey puts a line of the legend below the chart.
	addKey := func(series int, style, text string) {
		c.draw(series, style, "", "M%g %gh28", c.X.From, c.Height)
		c.Captions = append(c.Captions, caption{c.X.From + 36, c.Height + 4, text, "start"})
		c.Height += keyHeight
	}
	for i, m := range v.Methods {
		for _, run := range m.Runs {
			c.draw(i, "run", m.Name, "M%s", inMillions(run))
			c.draw(i, "dots", m.Name, "M%sh0", inMillions(run[len(run)-1:]))
		}
		if mean := m.mean(); mean != nil {
			c.draw(i, "line", m.Name, "M%s", inMillions(mean))
			c.draw(i, "shape", m.Name, "M%s%s", inMillions(mean[len(mean)-1:]), shapeOf(i))
		}
		key := m.Name + ": 1 run"
		if len(m.Runs) > 1 {
			key = fmt.Sprintf("%s: the mean of %d runs, each a thin line", m.Name, len(m.Runs))
		}
		c.draw(i, "shape", "", "M%g %g%s", c.X.From+14, c.Height, shapeOf(i))
		addKey(i, "line", key)
	}
	for i, b := range v.Baselines {
		style := []string{"dotted", "dashed"}[i%2]
		c.draw(-1, style, b.Name, "M%g %gH%g", c.X.From, c.Y.at(b.Y), c.X.To)
		addKey(-1, style, b.Name+": "+ratio(b.Y))
	}
	return c.file()
}
