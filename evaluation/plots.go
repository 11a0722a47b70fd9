package evaluation

import (
	"fmt"
	"math"
	"slices"
)

// mostDots bounds the episodes that a plot draws for one policy.
const mostDots = 200

// quantiles gives a result's scores in rising order, thinned evenly if many.
func quantiles(result Result) []float64 {
	scores := make([]float64, len(result.Episodes))
	for i, e := range result.Episodes {
		scores[i] = e.Score
	}
	slices.Sort(scores)
	if len(scores) <= mostDots {
		return scores
	}
	thinned := make([]float64, mostDots)
	for i := range thinned {
		thinned[i] = scores[i*(len(scores)-1)/(mostDots-1)]
	}
	return thinned
}

// configCharts plots one configuration: each policy's episodes around its mean,
// and the share of episodes that reach each score.
func (r *Report) configCharts(config int) []*chart {
	results := r.resultsOf(config)
	bound, class := results[0].Bound, results[0].Class
	extent := []float64{bound}
	if class != nil {
		bound, extent = class.Bound, []float64{class.Bound, class.Best}
	}
	var names []string
	scores := make([][]float64, len(results))
	for p, result := range results {
		names, scores[p] = append(names, result.Policy), quantiles(result)
		extent = append(extent, scores[p][0], scores[p][len(scores[p])-1])
	}
	low, high, height := slices.Min(extent), slices.Max(extent), max(36*float64(len(results)), 144)

	spread := newChart("Episodes, with the mean and its 95% interval", r.Scoring.Name, 540, height, names, low, high)
	spread.inBands()
	spread.guide(bound, "dashed", "bound")
	if class != nil {
		spread.guide(class.Best, "dotted", "class best")
	}
	profile := newChart("Share of episodes with this score or a better one", r.Scoring.Name, 540, height, []string{"0%", "50%", "100%"}, low, high)
	for i := range profile.YTicks {
		profile.YTicks[i].At = profile.Bottom - float64(i)*height/2
	}
	for p, result := range results {
		spread.dots(p, scores[p], spread.YTicks[p].At, 22)
		spread.estimate(p, Estimate{result.Mean, result.CI95}, spread.YTicks[p].At,
			fmt.Sprintf("%s: %s (%s)", result.Policy, figure(result.Mean), result.CI95.text(figure)))
		from, to := profile.Left, profile.Right
		if r.Scoring.HigherIsBetter {
			slices.Reverse(scores[p])
			from, to = to, from
		}
		profile.stairs(p, scores[p], from, to, result.Policy)
	}
	return []*chart{spread, profile}
}

// gridChart plots every configuration's means against the class's best or,
// without a class, against the best policy's. Ratios need positive scores.
func (r *Report) gridChart() *chart {
	configs, reference := len(r.tournament.Configs), "best policy"
	if r.isSuite() {
		reference = "class best"
	}
	var (
		labels []string
		ratios []Estimate
	)
	low, high := 1.0, 1.0
	for c := range configs {
		labels = append(labels, r.label(c))
		divisor := r.leaderOf(c).Mean
		if r.isSuite() {
			divisor = r.tournament.Configs[c].Class.Best
		}
		for _, result := range r.resultsOf(c) {
			e := Estimate{result.Mean, result.CI95}.over(divisor)
			ratios, low, high = append(ratios, e), min(low, e.CI95[0]), max(high, e.CI95[1])
		}
	}
	if configs == 1 || len(ratios) == configs && !r.isSuite() || !(low >= 0 && high < math.MaxFloat32) || r.hasNegativeScore() {
		return nil
	}
	// Each policy has its own height in a band, so that equal means stay visible.
	const stagger = 6
	policies := len(r.tournament.Policies)
	height := float64(configs * (16 + stagger*policies))
	c := newChart("Each configuration's mean and 95% interval", fmt.Sprintf("%s / %s", r.Scoring.Name, reference), 1100, height, labels, low, high)
	c.inBands()
	c.guide(1, "dotted", reference)
	for i, e := range ratios {
		y := c.YTicks[i/policies].At + stagger*(float64(i%policies)-float64(policies-1)/2)
		c.estimate(i%policies, e, y, fmt.Sprintf("%s: %s", r.Results[i].Policy, ratio(e.Value)))
	}
	return c
}
