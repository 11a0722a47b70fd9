// Package chemotaxis holds the hand-coded strategies for Chemotaxis. Each is a
// controller and an agent that share a language of cues. [Policies] has them by
// name, and docs/chemotaxis-policies.md describes their play.
//
// The expert's agent is a state machine whose state is its byte (agent.go, mode.go
// and newborn.go). Its controller (expert.go) asks a planner for a schedule of drops,
// and predicts the agents to see that they follow it (tracker.go). The planner tries
// chains (chain.go), routes with signposts (signposts.go, router.go), random edits
// (edits.go) and, for long streams, ramps (ramp.go), and keeps what does best in a
// simulation under the real rules.
package chemotaxis
