package chemotaxis

import (
	"fmt"
	"testing"

	"hamelin/envs"
)

// walk plays a turn in which all agents follow a shortest path. It starts a new
// episode after the last, with a drop of every colour.
func walk(e *env) {
	if e.ended() {
		e.Reset(e.seed + 1)
	}
	e.nextDrop = Drop{}
	if e.played == 0 {
		e.nextDrop = Drop{Cell: e.board.start, Doses: [...]uint8{1, 1, 1}}
	}
	e.Tick()
	for i := range e.agents {
		e.agents[i].Move = e.board.Onward(e.agents[i].Cell, e.agents[i].Heading)
	}
	e.Tick()
}

// BenchmarkTurn aims at 1 µs for size 25 and 10 µs for size 100.
func BenchmarkTurn(b *testing.B) {
	for _, size := range []int{25, 100} {
		for _, name := range []string{"open", "maze"} {
			b.Run(fmt.Sprintf("size=%d/%s", size, name), func(b *testing.B) {
				e := start(b, envs.Params{"map": name, "size": size, "goal": 200, "period": 10}, 0)
				for b.Loop() {
					walk(e)
				}
			})
		}
	}
}

func BenchmarkReset(b *testing.B) {
	e := start(b, nil, 0)
	for b.Loop() {
		e.Reset(e.seed + 1)
	}
}
