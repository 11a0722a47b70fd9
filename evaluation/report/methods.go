package report

import (
	"fmt"
	"slices"

	"hamelin/evaluation"
)

// narrowChart is a width that a phone shows unscaled.
const narrowChart = 358

// profileColumns are the thresholds that the table of profiles shows.
var profileColumns = []float64{0, 0.1, 0.25, 0.5, 0.75, 0.9}

// blocks sums the methods up over runs and tasks. One task without runs has nothing to sum up.
func (b *Benchmark) blocks() []block {
	if b.Partial || len(b.Tasks) == 1 && !b.hasRuns() {
		return nil
	}
	blocks := []block{{
		"Overall", "The interquartile mean (IQM) drops the best and the worst quarter of the runs' scores on all tasks, and averages the rest.",
		b.iqmChart(), []table{b.rankingTable()},
	}, {
		"Performance profiles", "The share of a method's runs, on all tasks, that score above each level. A higher curve is better.",
		b.profileChart(), []table{b.profileTable()},
	}}
	if len(b.Overall) > 0 {
		blocks = append(blocks, block{
			"Probability of improvement", "The chance that a run of one method beats a run of the other, on a task picked at random. It does not say by how much.",
			b.improvementChart(), []table{b.overallTable()},
		})
	}
	return blocks
}

func (b *Benchmark) rankingTable() table {
	return tableOf("Normalised score over all runs and tasks", b.Ranking, func(row *row, s evaluation.MethodStanding) {
		row.name("rank", s.Rank)
		row.name("method", s.Policy)
		row.estimate("IQM", &s.IQM.Estimate, ratio)
		row.add("covers", s.Covers)
		row.estimate("mean", &s.Mean.Estimate, ratio)
	})
}

func (b *Benchmark) profileTable() table {
	return tableOf("Share of runs with a normalised score above", b.Ranking, func(row *row, s evaluation.MethodStanding) {
		row.name("method", s.Policy)
		for _, point := range s.Profile {
			if slices.Contains(profileColumns, point.Threshold) {
				row.add(fmt.Sprint(point.Threshold), percent(point.Value))
			}
		}
	})
}

func (b *Benchmark) overallTable() table {
	return tableOf("Each method against those below it; P(better) compares two runs' means on a random task", b.Overall, func(row *row, p evaluation.MethodPair) {
		row.name("method", p.Policy)
		row.name("against", p.Against)
		row.estimate("P(better)", &p.Improvement.Estimate, ratio)
		row.estimate("lead in IQM", &p.Difference.Estimate, ratio)
		if p.Difference.CI95 == nil {
			row.add("significant", "-")
		} else {
			row.significant(p.Significant)
		}
	})
}

// taskTables have a row for each whole task, and a column for each method.
func (b *Benchmark) taskTables() []table {
	byTask := slices.Collect(slices.Chunk(b.ByTask, len(b.methods)))
	if len(byTask) == 0 {
		return nil
	}
	normalised := tableOf("Normalised score by task, with its 95% interval", byTask, func(row *row, scores []evaluation.TaskScore) {
		row.name("task", scores[0].Task)
		for _, s := range scores {
			column, cell := s.Policy, ratio(s.Value)
			if s.Runs > 0 {
				column += ", " + counted(s.Runs, "run")
			}
			if s.CI95 != nil {
				cell += " (" + intervalText(s.CI95, ratio) + ")"
			}
			row.add(column, cell)
		}
	})
	whole := slices.DeleteFunc(slices.Clone(b.tasks), func(r *Report) bool { return r.Partial })
	own := tableOf("The game's own score by task, in which an unfinished race counts as its limit", whole, func(row *row, r *Report) {
		row.name("task", r.title())
		row.name("score", r.Scoring.Name)
		for _, method := range b.methods {
			var sum, runs float64
			for _, x := range r.Results {
				if x.Policy == method {
					sum, runs = sum+x.Mean, runs+1
				}
			}
			row.add(method, figure(sum/runs))
		}
	})
	return []table{normalised, own}
}

func (b *Benchmark) seriesOf(method string) int { return slices.Index(b.methods, method) }

// band is one line of an intervalChart.
type band struct {
	label  string
	series int
	evaluation.Estimate
}

// intervalChart spans its bands' intervals, and any further values.
func intervalChart(title, axis string, bands []band, extent ...float64) *chart {
	var labels []string
	for _, band := range bands {
		labels, extent = append(labels, band.label), append(extent, band.Value)
		if band.CI95 != nil {
			extent = append(extent, band.CI95[:]...)
		}
	}
	c := newBandChart(title, narrowChart, 30*float64(len(bands)), labels)
	c.X.linear = true
	c.X.fit(axis, slices.Min(extent), slices.Max(extent))
	for i, band := range bands {
		c.estimate(band.series, band.Estimate, c.Y.Ticks[i].At, fmt.Sprintf("%s: %s (%s)", band.label, ratio(band.Value), intervalText(band.CI95, ratio)))
		// A bare point would look like a tight interval.
		if band.CI95 == nil {
			note := caption{c.X.at(band.Value) + 10, c.Y.Ticks[i].At + 4, "no interval", "start"}
			if note.X > (c.X.From+c.X.To)/2 {
				note.X, note.Anchor = note.X-20, "end"
			}
			c.Captions = append(c.Captions, note)
		}
	}
	return c
}

func (b *Benchmark) iqmChart() *chart {
	var bands []band
	for _, s := range b.Ranking {
		label := s.Policy
		if s.Runs > 0 {
			label += ", " + counted(s.Runs, "run")
		}
		bands = append(bands, band{label, b.seriesOf(s.Policy), s.IQM.Estimate})
	}
	return intervalChart("IQM and its 95% interval", "normalised score", bands)
}

func (b *Benchmark) improvementChart() *chart {
	var bands []band
	for _, p := range b.Overall {
		bands = append(bands, band{p.Policy + " > " + p.Against, b.seriesOf(p.Policy), p.Improvement.Estimate})
	}
	c := intervalChart("P(better) and its 95% interval", "probability", bands, 0, 1)
	c.guide(0.5, "dashed", "even")
	return c
}

func (b *Benchmark) profileChart() *chart {
	c := newChart("Profiles and their 95% bands", narrowChart, 220, 5)
	c.X.fit("normalised score", b.Ranking[0].Profile[0].Threshold, 1)
	c.Y.fit("percent of runs above", 0, 100)
	for _, s := range b.Ranking {
		var line, lows, highs []Point
		for _, p := range s.Profile {
			line = append(line, Point{p.Threshold, 100 * p.Value})
			if p.CI95 != nil {
				lows, highs = append(lows, Point{p.Threshold, 100 * p.CI95[0]}), append(highs, Point{p.Threshold, 100 * p.CI95[1]})
			}
		}
		series := b.seriesOf(s.Policy)
		if lows != nil {
			slices.Reverse(highs)
			c.draw(series, "band", "", "M%sz", c.corners(append(lows, highs...)...))
		}
		c.draw(series, "line", s.Policy, "M%s", c.corners(line...))
		halfway := slices.IndexFunc(line, func(p Point) bool { return p.Y <= 50 })
		c.draw(series, "shape", s.Policy, "M%s%s", c.corners(line[max(halfway, 0)]), shapeOf(series))
	}
	return c
}
