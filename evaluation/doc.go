// Package evaluation plays policies on fixed seeds, and compares their scores.
//
// A [Runner] plays whole episodes on all cores. A [Tournament] has several
// policies play the same seeds in several configurations, and gives a
// [Comparison]: means, paired differences and a ranking, with 95% intervals.
// A [Benchmark] has a tournament for each of several tasks, and compares methods,
// each with several training runs, by their [Normalised] scores.
// Package report turns either into tables, CSV files and a web page.
package evaluation

import "errors"

// The errors of this package wrap these, for errors.Is.
var (
	ErrTooLarge     = errors.New("the tournament is too large")
	ErrNoClassTable = errors.New("no class table")
	ErrBadEpisodes  = errors.New("the episodes do not fit the tournament")
	ErrMissingRun   = errors.New("a training run is missing")
	ErrOtherTask    = errors.New("a run is not of this task")
	ErrNeedsTask    = errors.New("several tasks, and training runs, are compared by the normalised score, which only a task with no overridden parameter has")
	ErrPanic        = errors.New("the game or a policy failed")
)
