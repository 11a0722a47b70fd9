package report

import (
	"fmt"
	"slices"

	"hamelin/evaluation"
)

// maxDots bounds the episodes that a plot draws for one policy.
const maxDots = 200

// quantiles gives a result's scores in rising order, thinned evenly if many.
func quantiles(x evaluation.Result) []float64 {
	scores := make([]float64, len(x.Episodes))
	for i, e := range x.Episodes {
		scores[i] = e.Score
	}
	slices.Sort(scores)
	if len(scores) <= maxDots {
		return scores
	}
	thinned := make([]float64, maxDots)
	for i := range thinned {
		thinned[i] = scores[i*(len(scores)-1)/(maxDots-1)]
	}
	return thinned
}

// plottedMean is the mean that charts show: in a race, that of the finished games.
// It is nil if there are none.
func (r *Report) plottedMean(x evaluation.Result) *evaluation.Estimate {
	if r.Race {
		return x.FinishedMean
	}
	return meanOf(x)
}

// configCharts plots one configuration: each policy's episodes around its mean,
// and the share of episodes that reach each score.
func (r *Report) configCharts(g evaluation.Group) []*chart {
	bound, boundName := g.Results[0].Bound, "mean bound"
	var extent []float64
	if g.Class != nil {
		bound, boundName, extent = g.Class.Bound, "class bound", []float64{g.Class.Best}
	}
	extent = append(extent, bound)
	var names []string
	scores := make([][]float64, len(g.Results))
	for i, x := range g.Results {
		names, scores[i] = append(names, r.Policies[x.Index].Label()), quantiles(x)
		extent = append(extent, scores[i][0], scores[i][len(scores[i])-1])
	}
	low, high, height := slices.Min(extent), slices.Max(extent), max(36*float64(len(names)), 144)

	title := "Episodes, with the mean and its 95% interval"
	if r.Race {
		title = "Episodes, with the finished ones' mean and its 95% interval"
	}
	spread := newBandChart(title, 540, height, names)
	spread.X.fit(r.Scoring.Name, low, high)
	spread.guide(bound, "dashed", boundName)
	if g.Class != nil {
		spread.guide(g.Class.Best, "dotted", "class best")
	}
	profile := newChart("Episodes with this score or a better one", 540, height, 5)
	profile.X.fit(r.Scoring.Name, low, high)
	profile.Y.fit("percent", 0, 100)
	for i, x := range g.Results {
		spread.dots(r.seriesOf(x), scores[i], spread.Y.Ticks[i].At, 22)
		if e := r.plottedMean(x); e != nil {
			spread.estimate(r.seriesOf(x), *e, spread.Y.Ticks[i].At, fmt.Sprintf("%s: %s (%s)", x.Policy, figure(e.Value), intervalText(e.CI95, figure)))
		}
		from, to := profile.X.From, profile.X.To
		if r.Scoring.HigherIsBetter {
			slices.Reverse(scores[i])
			from, to = to, from
		}
		profile.stairs(r.seriesOf(x), scores[i], from, to, r.Policies[x.Index].Label())
	}
	return []*chart{spread, profile}
}

// gridChart plots each configuration's headline figures, or in a suite its means
// against the class's best.
func (r *Report) gridChart() *chart {
	if len(r.Groups) == 1 {
		return nil
	}
	name, format := r.headline()
	estimateOf := meanOf
	if r.isSuite() {
		name, format = r.Scoring.Name+" / class best", ratio
		estimateOf = func(x evaluation.Result) *evaluation.Estimate {
			return &evaluation.Estimate{Value: x.Mean / x.Class.Best}
		}
	} else if r.Race {
		estimateOf = func(x evaluation.Result) *evaluation.Estimate { return x.Efficiency }
	}
	var (
		labels []string
		extent []float64
	)
	title := "Each configuration's mean"
	for _, g := range r.Groups {
		labels = append(labels, r.label(g))
		for _, x := range g.Results {
			e := estimateOf(x)
			extent = append(extent, e.Value)
			if e.CI95 != nil {
				title, extent = "Each configuration's mean and 95% interval", append(extent, e.CI95[:]...)
			}
		}
	}
	// Each policy has its own height in a band, so that equal means stay visible.
	const stagger = 6
	c := newBandChart(title, 1100, float64(len(labels)*(16+stagger*len(r.Policies))), labels)
	if r.isSuite() {
		c.X.fit(name, min(slices.Min(extent), 1), max(slices.Max(extent), 1))
		c.guide(1, "dotted", "class best")
	} else {
		c.X.fit(name, slices.Min(extent), slices.Max(extent))
	}
	for i, g := range r.Groups {
		for _, x := range g.Results {
			e, y := estimateOf(x), c.Y.Ticks[i].At+stagger*(float64(x.Index)-float64(len(r.Policies)-1)/2)
			c.estimate(x.Index, *e, y, fmt.Sprintf("%s: %s", x.Policy, format(e.Value)))
		}
	}
	return c
}
