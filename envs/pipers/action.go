package pipers

import (
	"hamelin/envs"
	"hamelin/envs/pipers/internal/arith"
)

// Action is what a piper does in one tick.
type Action struct {
	Step Vec
	Play bool
}

// actionWidth is the length of one piper's row of native actions.
const actionWidth = 3

var actionSpace = envs.ActionSpace{Parts: []envs.Part{
	{Name: "dx", Low: -1, High: 1},
	{Name: "dy", Low: -1, High: 1},
	{Name: "music", Choices: 2},
}}

// ReadAction reads one piper's row of native actions.
func ReadAction(actions []float64, id int) Action {
	row := (*[actionWidth]float64)(actions[id*actionWidth:])
	return Action{Vec{row[0], row[1]}, row[2] != 0}
}

// Write overwrites one piper's row of native actions.
func (a Action) Write(actions []float64, id int) {
	row := (*[actionWidth]float64)(actions[id*actionWidth:])
	row[0], row[1], row[2] = a.Step.X, a.Step.Y, arith.Bit[float64](a.Play)
}

func (e *env) Act(_ int, actions []float64) {
	pipers, strict := e.pipers, e.Strict
	for id := range pipers {
		a := ReadAction(actions, id)
		if !strict {
			a.Step = a.Step.Clip(Speed(a.Play))
		}
		pipers[id].Action = a
	}
}
