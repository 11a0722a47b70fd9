package training

import (
	"flag"
	"testing"

	"hamelin/catalog"
	"hamelin/catalog/builtin"
)

// python/benchmarks/training.py sets these to match its peers.
var (
	benchWidth     = flag.Int("width", 0, "width of both hidden layers in the benchmarks")
	benchMinibatch = flag.Int("minibatch", 0, "size of a minibatch in the benchmarks")
)

func benchTrainer(b *testing.B, entry catalog.Entry) (*trainer, schedule) {
	s := must(Defaults(entry))
	s.Imitate = 0
	if *benchWidth > 0 {
		s.Hidden, s.Minibatch = []int{*benchWidth, *benchWidth}, *benchMinibatch
	}
	job := must(NewJob(entry, s, ""))
	t, now := must(newTrainer(job, nil, Tally{}, 0)), s.scheduleAt(0.5)
	b.Cleanup(t.close)
	if err := t.iterate(b.Context(), t.Rollout, now); err != nil {
		b.Fatal(err)
	}
	return t, now
}

// BenchmarkUpdate counts a sample once for each epoch.
func BenchmarkUpdate(b *testing.B) {
	t, now := benchTrainer(b, must(builtin.Catalog.Find("pipers")))
	samples := t.prepare(0)
	for b.Loop() {
		if err := t.update(b.Context(), 0, samples, samples, now); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N*samples*t.Epochs)/b.Elapsed().Seconds(), "samples/s")
}

func BenchmarkTraining(b *testing.B) {
	for _, entry := range builtin.Catalog {
		b.Run(entry.Game.Name, func(b *testing.B) {
			t, now := benchTrainer(b, entry)
			before := t.done.Steps
			for b.Loop() {
				if err := t.iterate(b.Context(), t.Rollout, now); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(t.done.Steps-before)/b.Elapsed().Seconds(), "samples/s")
		})
	}
}
