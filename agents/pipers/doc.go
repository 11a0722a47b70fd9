// Package pipers holds the hand-coded strategies for Pied Pipers.
//
// The greedy one, in greedy.go, is the one to read first. The expert gives each
// piper a hunt, in which it visits rats and aims them, and then a sweep, in which
// it walks to the gate, playing. docs/pipers-policies.md explains both.
//
//	expert.go             when to plan, and what each piper does in a tick
//	plan.go, planner.go   the plan, and the rats that it has to account for
//	forecast.go           where free rats will be
//	sweep.go              a sweep's waypoints, and the moves that change them
//	visits.go, assign.go  the order and timing of a hunt
//	model.go              what aiming costs, and when to stop
//	anneal.go, search.go  simulated annealing, and the search for the earliest end
//	hunt.go, spot.go      carrying out a hunt
//	follow.go             carrying out a sweep
package pipers
