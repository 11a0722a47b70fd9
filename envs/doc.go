// Package envs holds the contracts that every game, view and policy meets.
//
// A [Game] declares its parameters. Configuring it gives a [Setup], whose [Rules]
// make any number of running games, each an [Env].
//
// An Env takes the game's native actions, and tells each role what the rules let
// it know through a read-only value: its knowledge. Views and policies get that
// value and never the Env, so they cannot see more.
//
// A [View] turns knowledge into an observation, and its own actions into native
// ones. A [Policy] chooses actions, either from knowledge, as a hand-coded
// [Strategy] does, or through a view, as a network does.
//
// Package vector runs these together, one game at a time or thousands.
package envs
