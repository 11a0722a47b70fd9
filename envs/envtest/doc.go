// Package envtest checks any game against the contracts of package envs, over
// whole episodes.
//
// A game's own test calls [Check]. [Drive] plays a batch at random, for tests that
// compare batches, and [Relay] is a tiny game for testing whatever drives games.
package envtest
