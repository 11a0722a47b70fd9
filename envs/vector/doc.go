// Package vector runs games, one at a time or thousands at once.
//
// A [Match] is one env with the built-in policies that play in it. A [Batch] steps
// many matches on several threads, for a caller who plays some of the roles. It
// takes an array of actions for each of those and writes a [Frame] of
// observations, rewards and ended episodes. It also resets envs that have ended,
// gives advice from built-in policies, and saves and restores snapshots.
//
// A batch made from an [envs.ParamGrid] varies: each episode draws a [Variant] by its
// seed. [Batch.SetParams] changes what some or all of the envs draw from.
//
// Each agent holds a slot of its role. Arrays have a row for every slot or, with
// [Config.Packed] and [Config.Sparse], only for those in use.
package vector
