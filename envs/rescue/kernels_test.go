package rescue

import (
	"reflect"
	"testing"

	"hamelin/envs"
	"hamelin/internal/simd"
)

func TestKernelsChangeNoGameAndNoGraph(t *testing.T) {
	play := func() (graphs []graphOf, end []byte) {
		e := playCompact(start(t, envs.Params{"map": "town", "fires": 20}, 4))
		for round := range 30 {
			e.wander(3)
			if agent := round % len(e.agents); e.alive(agent) {
				graphs = append(graphs, e.graphOf(agent, envs.Params{"place_rows": 90 + round, "memory": round%3 > 0}))
			}
		}
		return graphs, saved(e.Codec)
	}
	graphs, end := play()
	simd.Portably(func() {
		if plainGraphs, plainEnd := play(); !reflect.DeepEqual(graphs, plainGraphs) || !reflect.DeepEqual(end, plainEnd) {
			t.Error("the kernels and the portable code differ")
		}
	})
}
