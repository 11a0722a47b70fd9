package pipers

import (
	"math"

	"hamelin/envs"
)

// A compact action is one of the moves, silent, or one of them again, playing.
// Move 0 stays; the others go round from the gate frame's first axis.
const (
	directions = 8
	moves      = 1 + directions
	diagonal   = math.Sqrt2 / 2
)

var compass = [moves]Vec{{}, {1, 0}, {diagonal, diagonal}, {0, 1}, {-diagonal, diagonal},
	{-1, 0}, {-diagonal, -diagonal}, {0, -1}, {diagonal, -diagonal}}

// compactSteps holds each compact action's step in the gate frame.
var compactSteps = func() (steps [2 * moves]Vec) {
	for action := range steps {
		steps[action] = compass[action%moves].Scale(SafeSpeed(action >= moves))
	}
	return steps
}()

var compactActions = envs.ActionSpace{Parts: []envs.Part{{Name: "move", Choices: 2 * moves}}}

// fullWidth is the length of a full action: a step and the music.
const fullWidth = 3

var fullActions = envs.ActionSpace{Parts: []envs.Part{
	{Name: "dx", Low: -1, High: 1},
	{Name: "dy", Low: -1, High: 1},
	{Name: "music", Choices: 2},
}}

func readOrder(actions []float64, id int) Order {
	row := actions[id*fullWidth:][:fullWidth]
	return Order{Vec{row[0], row[1]}, row[2] != 0}
}

func (o Order) write(actions []float64, id int) {
	row := actions[id*fullWidth:][:fullWidth]
	row[0], row[1], row[2] = o.Step.X, o.Step.Y, bit[float64](o.Play)
}

// order returns what a compact action means to a seated piper.
func (s *seat) order(action int) Order {
	return Order{compactSteps[action].Turn(s.frame), action >= moves}
}

func (e *env) Act(_ int, actions []float64) {
	for id := range e.pipers {
		o := readOrder(actions, id)
		if !e.Strict {
			o.Step = o.Step.Clip(Speed(o.Play))
		}
		e.pipers[id].Order = o
	}
}

func (e *env) Expand(_ int, compact, full []float64) {
	e.seatPipers()
	for id := range e.pipers {
		e.survey.seats[id].order(int(compact[id])).write(full, id)
	}
}

// Nearest keeps the music, and picks the legal move that is most like the step.
func (e *env) Nearest(_ int, full, compact []float64) {
	e.seatPipers()
	for id := range e.pipers {
		from, wanted := e.pipers[id].At, readOrder(full, id)
		stay := moves * bit[int](wanted.Play)
		best, least := stay, wanted.Step.Length()
		for action := stay + 1; action < stay+moves; action++ {
			step := e.survey.seats[id].order(action).Step
			to := from.Add(step)
			if miss := step.Distance(wanted.Step); miss < least && e.Field.Contains(to) && !e.Field.Blocks(from, to) {
				best, least = action, miss
			}
		}
		compact[id] = float64(best)
	}
}
