// Package pipers is the rules of Parallel Pied Pipers: a team of pipers lures every
// rat from the right half of a square field through a narrow gate into the left
// half. docs/pipers.md is the manual.
//
// [Game] has one role. Its views and strategies read a running game through a
// [Knowledge], and give each piper an [Action]. [Field], [Vec] and [Stride] do the
// rules' own arithmetic, so that a strategy can predict a game exactly.
//
// The packages below this one are the views. Package agents/pipers has the
// hand-coded strategies.
package pipers
