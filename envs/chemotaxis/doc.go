// Package chemotaxis is the rules of a game in which a controller drops diffusing
// chemicals to lead a stream of nearly blind agents across a grid.
// docs/chemotaxis.md is the manual.
//
// [Game] has two roles, which act in turn. The controller reads the whole board
// through a [ControllerKnowledge], and answers with a [Drop]. Each agent gets only
// its [Sense], through an [AgentKnowledge], and answers with an [AgentAction]. A
// [Sandbox] lets a controller try out a future under the real rules.
//
// The packages below this one are the views. Package agents/chemotaxis has the
// hand-coded strategies.
package chemotaxis
