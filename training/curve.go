package training

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"hamelin/catalog"
	"hamelin/evaluation"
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
		if r.entry.Policies[name] == nil || slices.ContainsFunc(r.baselines, func(b report.Baseline) bool { return b.Name == name }) {
			continue
		}
		// Loaded as an evaluation loads it, so that it keeps to the same hold.
		policy, err := evaluation.Policy{Spec: name}.Load(r.entry, catalog.Among(nil))
		if err != nil {
			continue
		}
		if result, err := r.validate(ctx, r.own(), policy.ForRole, math.MaxInt); err == nil {
			r.baselines = append(r.baselines, report.Baseline{Name: name, Y: result.Score})
		}
	}
}

// curve draws the held-out score against the steps.
func (r *run) curve() []byte {
	curve := report.Curve{
		Title: cmp.Or(r.label, r.Game) + " on held-out seeds", XLabel: "millions of steps", YLabel: report.DescribeScore(r.entry.Game.Scoring),
		Baselines: r.baselines,
	}
	for i, row := range r.history {
		if i > 0 && row.Stage > 0 && row.Stage != r.history[i-1].Stage {
			curve.Marks = append(curve.Marks, report.Mark{X: curve.Points[i-1].X, Name: fmt.Sprint("stage ", row.Stage)})
		}
		point := report.Point{X: float64(row.Steps) / 1e6, Y: row.Score}
		curve.Points = append(curve.Points, point)
		if row.Steps == r.kept {
			curve.Kept = &point
		}
	}
	return curve.SVG()
}
