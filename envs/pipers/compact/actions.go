package compact

import (
	"math"

	"hamelin/envs"
	"hamelin/envs/pipers"
	"hamelin/envs/pipers/internal/arith"
	"hamelin/internal/simd"
)

// An action is one of the moves, silent, or one of them again, playing. Move 0
// stays; the others go round from the gate frame's first axis.
const (
	directions = 8
	moves      = 1 + directions
	diagonal   = math.Sqrt2 / 2
)

var actionSpace = envs.ActionSpace{Parts: []envs.Part{{Name: "move", Choices: 2 * moves}}}

var compass = [moves]pipers.Vec{{}, {X: 1}, {X: diagonal, Y: diagonal}, {Y: 1}, {X: -diagonal, Y: diagonal},
	{X: -1}, {X: -diagonal, Y: -diagonal}, {Y: -1}, {X: diagonal, Y: -diagonal}}

// steps holds each action's step in the gate frame.
var steps = func() (steps [2 * moves]pipers.Vec) {
	for action := range steps {
		steps[action] = compass[action%moves].Scale(pipers.SafeSpeed(action >= moves))
	}
	return steps
}()

func (o *observer) decode(action int) pipers.Action {
	return pipers.Action{Step: steps[action].Turn(o.axis), Play: action >= moves}
}

func (v *view) Decode(actions, native []float64) {
	v.locatePipers()
	// Observe comes next, after the ticks.
	simd.Prefetch(v.observers)
	simd.Prefetch(v.rats)
	observers := v.observers[:len(actions)]
	for id, action := range actions {
		observers[id].decode(int(action)).Write(native, id)
	}
}

// Encode keeps the music, and picks the legal move that is most like the step.
func (v *view) Encode(native, actions []float64) {
	v.locatePipers()
	field := v.known.Settings().Field
	for id := range actions {
		from, wanted := v.known.Piper(id), pipers.ReadAction(native, id)
		stay := moves * arith.Bit[int](wanted.Play)
		best, least := stay, wanted.Step.Length()
		for action := stay + 1; action < stay+moves; action++ {
			step := v.observers[id].decode(action).Step
			if miss := step.Distance(wanted.Step); miss < least && field.Allows(from, step) {
				best, least = action, miss
			}
		}
		actions[id] = float64(best)
	}
}
