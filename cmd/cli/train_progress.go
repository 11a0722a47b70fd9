package cli

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"hamelin/envs"
	"hamelin/training"
)

func resultText(r *training.Result, scoring envs.Scoring) string {
	if r == nil {
		return "not evaluated"
	}
	text := fmt.Sprintf("%s %.6g, %.0f%% finished", scoring.Name, r.Score, 100*r.Finished)
	if r.Episodes > 0 { // A run of version 1 has no count.
		text += fmt.Sprint(" of ", r.Episodes)
	}
	if r.Normalised != nil {
		text += fmt.Sprintf(", normalised %.3f", *r.Normalised)
	}
	return text
}

// watchAsText prints a line for each evaluation, and one every so often between them.
func watchAsText(w io.Writer, scoring envs.Scoring) func(training.Status) {
	var last training.Status
	printed := time.Now()
	return func(s training.Status) {
		if s.Evaluations == last.Evaluations && time.Since(printed) < 15*time.Second {
			return
		}
		phase := "PPO"
		if s.Imitating {
			phase = "imitation"
		}
		if s.Stage > 0 {
			phase += fmt.Sprint(", stage ", s.Stage)
		}
		fmt.Fprintf(w, "%3.0f%%  %6.0f s  %7.2fM steps  %7.0f steps/s  %s  %s\n",
			100*s.Share, s.Seconds, float64(s.Steps)/1e6, float64(s.Steps)/s.Seconds, phase, resultText(s.Latest, scoring))
		last, printed = s, time.Now()
	}
}

// updateLine is what --json prints. It has a Result only after an evaluation.
type updateLine struct {
	Seed uint64 `json:"seed"`
	training.Tally
	Share     float64 `json:"share"`
	Imitating bool    `json:"imitating"`
	Stage     int     `json:"stage,omitempty"`
	training.Means
	*training.Result
	BestScore *float64 `json:"best_score,omitempty"`
}

func watchAsJSON(cmd *cobra.Command, seed uint64) func(training.Status) {
	return func(s training.Status) {
		if s.Share == 1 && !s.Final { // The last update is printed once, with its evaluation.
			return
		}
		line := updateLine{Seed: seed, Tally: s.Tally, Share: s.Share, Imitating: s.Imitating, Stage: s.Stage, Means: s.Update}
		if s.Evaluated && s.Best != nil {
			line.Result, line.BestScore = s.Latest, &s.Best.Score
		}
		_ = printJSON(cmd, line) // The run is worth more than its log.
	}
}
