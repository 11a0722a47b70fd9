package pipers_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"hamelin/envs/pipers"
	"hamelin/envs/pipers/internal/arith"

	"hamelin/envs"
	"hamelin/envs/envtest"
	"hamelin/envs/vector"
	"hamelin/internal/aligned"
)

// BenchmarkRules times ticks with every piper playing among the rats. The
// targets are 3.2 million and 196,000 a second.
func BenchmarkRules(b *testing.B) {
	for _, size := range [][3]int{{100, 100, 4}, {400, 1000, 10}} {
		for _, flocked := range []bool{false, true} {
			b.Run(fmt.Sprintf("field=%d,rats=%d,pipers=%d,flocked=%v", size[0], size[1], size[2], flocked), func(b *testing.B) {
				e, random := newGame(b, envs.Params{"field": size[0], "rats": size[1], "pipers": size[2]}), rand.New(rand.NewPCG(1, 2))
				actions := make([]float64, e.Pipers)
				for tick := 0; b.Loop(); tick++ {
					if tick%1000 == 0 {
						e.Reset(uint64(tick))
						e.Scatter(random)
						for i := range e.Rats * arith.Bit[int](flocked) {
							e.PutRat(i, e.known.Piper(i%e.Pipers), 0)
						}
					}
					if tick%50 == 0 {
						for id := range actions {
							actions[id] = float64(moves + random.IntN(moves))
						}
						e.act(actions)
					}
					e.Tick()
				}
				b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "ticks/s")
			})
		}
	}
}

// BenchmarkStep times 1,024 games on one core: actions, a tick, rewards and
// compact observations. The pipers are where they start, or among the rats.
func BenchmarkStep(b *testing.B) {
	const games = 1024
	for _, size := range [][2]int{{50, 4}, {4, 8}} {
		for _, among := range []bool{false, true} {
			b.Run(fmt.Sprintf("rats=%d,pipers=%d,among=%v", size[0], size[1], among), func(b *testing.B) {
				setup, err := withViews.Configure(envs.Params{"rats": size[0], "pipers": size[1], "hold": 1})
				must(b, err)
				batch, err := vector.NewBatch(setup, vector.Config{Envs: games, Threads: 1})
				must(b, err)
				defer batch.Close()
				frame := batch.NewFrame(aligned.Bytes(batch.FrameBytes()))
				must(b, batch.Reset(vector.Restart{Seed: new(uint64(0))}, frame))
				random, rows := rand.New(rand.NewPCG(1, 2)), games*size[1]
				for i := range games * arith.Bit[int](among) {
					batch.Match(i).Env.(*pipers.Env).Scatter(random)
				}
				actions := make([]float64, 2*rows)
				for i := range actions {
					actions[i] = float64(random.IntN(2 * moves))
				}
				for b.Loop() {
					must(b, batch.Step([][]float64{actions[random.IntN(rows):][:rows]}, frame))
				}
				b.ReportMetric(float64(b.N*rows)/b.Elapsed().Seconds(), "agent-steps/s")
			})
		}
	}
}

// BenchmarkObserve times the views alone, for each float that they write, with the
// pipers among the rats. The target is that entities costs no more than compact.
func BenchmarkObserve(b *testing.B) {
	for _, size := range []struct{ field, rats, pipers, rows int }{
		{100, 50, 4, 50}, {100, 50, 1, 50}, {100, 4, 8, 4}, {100, 20, 2, 20}, {100, 50, 4, 16}, {100, 50, 4, 8},
		{200, 200, 8, 200}, {200, 200, 8, 32}, {400, 1000, 10, 1000}, {400, 1000, 10, 32}, {2000, 10_000, 100, 64},
	} {
		for _, view := range []envs.Params{{"view": "compact"}, {"view": "entities", "rat_rows": size.rows}} {
			b.Run(fmt.Sprintf("rats=%d,pipers=%d,rat_rows=%d/%s", size.rats, size.pipers, size.rows, view["view"]), func(b *testing.B) {
				view["field"], view["rats"], view["pipers"] = size.field, size.rats, size.pipers
				games, random := make([]*game, 32), rand.New(rand.NewPCG(1, 2))
				for i := range games {
					games[i] = newGame(b, view)
					games[i].Reset(uint64(i))
					games[i].Scatter(random)
				}
				obs := make([]float32, size.pipers*games[0].space.Size())
				mask := make([]bool, size.pipers*games[0].setup.Views[0].Action.MaskSize())
				for i := 0; b.Loop(); i++ {
					e := games[i%len(games)]
					e.Revise()
					e.view.Observe(aligned.Raw(obs), mask)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(obs)), "ns/float")
			})
		}
	}
}

// BenchmarkHolds times random play in the entities view on one core, with the holds
// chosen or fixed at about their mean.
func BenchmarkHolds(b *testing.B) {
	for _, hold := range []any{nil, 10} {
		for _, packed := range []bool{false, true} {
			b.Run(fmt.Sprintf("chosen=%v,packed=%v", hold == nil, packed), func(b *testing.B) {
				d := envtest.Drive(b, newEntities(b, envs.Params{"hold": hold}).setup, vector.Config{Envs: 256, Threads: 1, Packed: packed}, 0)
				d.Choose()
				actions, random, decisions := slices.Repeat(d.Actions[0], 2), rand.New(rand.NewPCG(1, 2)), 0
				parts := len(d.Played()[0].Action.Parts)
				for b.Loop() {
					decisions += bytes.Count(aligned.Raw(d.Frame.Roles[0].Active), []byte{1})
					d.Actions[0] = actions[random.IntN(1024)*parts:][:d.ActionRows(0)*parts]
					must(b, d.Step(d.Actions, d.Frame))
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(decisions), "ns/decision")
			})
		}
	}
}
