// Package evaluation plays policies on fixed seeds, and compares their scores.
//
// A [Runner] plays whole episodes on all cores. A [Tournament] has several
// policies play the same seeds in several configurations, and gives a
// [Comparison]: means, paired differences and a ranking, with 95% intervals.
// Package report turns that into tables, CSV files and a web page.
package evaluation

import "errors"

// The errors of this package wrap these, for errors.Is.
var (
	ErrTooLarge     = errors.New("the tournament is too large")
	ErrNoClassTable = errors.New("no class table")
	ErrBadEpisodes  = errors.New("the episodes do not fit the tournament")
	ErrPanic        = errors.New("the game or a policy failed")
)
