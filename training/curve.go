package training

import (
	"context"
	"slices"
	"time"

	"hamelin/catalog"
	"hamelin/evaluation/report"
)

// baselinePolicies are drawn on the curve as lines to beat, if the game has them.
var baselinePolicies = []string{catalog.DefaultPolicy, "expert"}

// scoreBaselines has each baseline that lacks a score play the trained roles on the
// held-out seeds. One that cannot play them, or not in the time, gets no line.
func (r *run) scoreBaselines(ctx context.Context, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for _, name := range baselinePolicies {
		policy := r.entry.Policies[name]
		if policy == nil || slices.ContainsFunc(r.baselines, func(b report.Baseline) bool { return b.Name == name }) {
			continue
		}
		if result, err := r.validate(ctx, policy); err == nil {
			r.baselines = append(r.baselines, report.Baseline{Name: name, Y: result.Score})
		}
	}
}

// curve draws the held-out score against the steps.
func (r *run) curve() []byte {
	scoring, better := r.entry.Game.Scoring, "lower"
	if scoring.HigherIsBetter {
		better = "higher"
	}
	curve := report.Curve{
		Title: r.Game + " on held-out seeds", XLabel: "millions of steps", YLabel: scoring.Name + ", " + better + " is better",
		Baselines: r.baselines,
	}
	for _, row := range r.history {
		point := report.Point{X: float64(row.Steps) / 1e6, Y: row.Score}
		curve.Points = append(curve.Points, point)
		if row.Steps == r.kept {
			curve.Kept = &point
		}
	}
	return curve.SVG()
}
