package pipers

import (
	"hamelin/envs"
	"hamelin/envs/pipers/internal/arith"
	"hamelin/internal/simd"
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
	i := id * actionWidth
	return Action{Vec{actions[i], actions[i+1]}, actions[i+2] != 0}
}

// Write overwrites one piper's row of native actions.
func (a Action) Write(actions []float64, id int) {
	i := id * actionWidth
	actions[i], actions[i+1], actions[i+2] = a.Step.X, a.Step.Y, arith.Bit[float64](a.Play)
}

func (e *env) Act(_ int, actions []float64) {
	// Only a batch collects rewards between ticks. A lone game is in the cache already.
	if e.collectedTick == e.tick {
		e.prefetch()
	}
	pipers, strict := e.pipers, e.Strict
	for id := range pipers {
		a := ReadAction(actions, id)
		if !strict {
			a.Step = a.Step.Clip(Speed(a.Play))
		}
		pipers[id].Action = a
	}
}

// prefetch asks for what the coming step reads. Each of these columns shares its
// array with the one after it.
func (e *env) prefetch() {
	n := 2 * len(e.rats.x)
	simd.Prefetch(e.rats.x[:n])
	simd.Prefetch(e.rats.heading[:n])
	simd.Prefetch(e.ledger.cost[:n])
}
