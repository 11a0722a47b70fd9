package builtin

import (
	"slices"
	"testing"
	"time"

	"hamelin/envs"
	"hamelin/envs/vector"
)

var benchmarkGrids = map[string]struct {
	game   string
	envs   int
	params envs.Params
}{
	"pipers":     {"pipers", 1024, envs.Params{"field": envs.List{60, 100}, "pipers": envs.List{2, 4}, "limit": 1000}},
	"chemotaxis": {"chemotaxis", 256, envs.Params{"size": envs.List{10, 20}, "period": envs.List{3, 5}, "limit": 100}},
	"rescue":     {"rescue", 32, envs.Params{"map_seed": envs.List{0, 1, 2, 3}, "brigades": envs.List{4, 8}, "limit": 100}},
}

// BenchmarkVaried reports the time of a varied batch over that of the same games in
// separate batches. The target is 1.1. Its episodes are short, and all of one length.
func BenchmarkVaried(b *testing.B) {
	for name, c := range benchmarkGrids {
		b.Run(name, func(b *testing.B) {
			grid := must(must(Catalog.Game(c.game)).OpenGrid(c.params, nil))
			varied, separate := stepper(b, grid, c.envs), []func(){}
			for _, setup := range grid.Setups {
				separate = append(separate, stepper(b, setup.Grid(), c.envs/len(grid.Setups)))
			}
			// Many short turns and their medians keep other work on the machine out of the ratio.
			// A cycle is whole episodes, and each of its steps is a turn.
			const cycle = 200
			var variedTimes, separateTimes [cycle][]time.Duration
			for b.Loop() {
				for step := range cycle {
					variedTimes[step] = append(variedTimes[step], timed(varied))
					separateTimes[step] = append(separateTimes[step], timed(separate...))
				}
			}
			b.ReportMetric(sumOfMedians(variedTimes[:])/sumOfMedians(separateTimes[:]), "varied/separate")
		})
	}
}

// stepper steps a batch with actions that do nothing.
func stepper(b *testing.B, grid *envs.ParamGrid, count int) func() {
	batch := must(vector.NewVariedBatch(grid, vector.Config{Envs: count, Threads: 1, Packed: grid.Game.Name == "chemotaxis", Sparse: grid.Game.Name == "chemotaxis"}))
	b.Cleanup(batch.Close)
	frame, actions := batch.NewFrame(nil), make([][]float64, len(batch.Played()))
	must(0, batch.Reset(vector.Restart{Seed: new(uint64(1))}, frame))
	return func() {
		for i, p := range batch.Played() {
			size := batch.ActionRows(i) * len(p.Action.Parts)
			actions[i] = slices.Grow(actions[i][:0], size)[:size]
		}
		must(0, batch.Step(actions, frame))
	}
}

func timed(steps ...func()) time.Duration {
	start := time.Now()
	for _, step := range steps {
		step()
	}
	return time.Since(start)
}

func sumOfMedians(times [][]time.Duration) (seconds float64) {
	for _, each := range times {
		slices.Sort(each)
		seconds += each[len(each)/2].Seconds()
	}
	return seconds
}
