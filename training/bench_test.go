package training

import (
	"flag"
	"testing"

	"hamelin/catalog/builtin"
)

// python/benchmarks/training.py sets these to match its peers.
var (
	benchWidth     = flag.Int("width", 0, "width of both hidden layers in the benchmarks")
	benchMinibatch = flag.Int("minibatch", 0, "size of a minibatch in the benchmarks")
)

func benchTrainer(b *testing.B, game string) (*trainer, lesson) {
	s := Defaults(game)
	if *benchWidth > 0 {
		s.Hidden, s.Minibatch = []int{*benchWidth, *benchWidth}, *benchMinibatch
	}
	job := must(NewJob(must(builtin.Catalog.Find(game)), s, ""))
	t, l := must(newTrainer(job, job.from, Tally{})), s.lessonAt(0.5, 0)
	b.Cleanup(t.close)
	if err := t.iterate(l); err != nil {
		b.Fatal(err)
	}
	return t, l
}

// BenchmarkUpdate counts a sample once for each epoch.
func BenchmarkUpdate(b *testing.B) {
	t, l := benchTrainer(b, "pipers")
	examples := t.deal(0)
	for b.Loop() {
		if err := t.update(0, examples, examples, l); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N*examples*t.Epochs)/b.Elapsed().Seconds(), "samples/s")
}

func BenchmarkTraining(b *testing.B) {
	for _, entry := range builtin.Catalog {
		b.Run(entry.Game.Name, func(b *testing.B) {
			t, l := benchTrainer(b, entry.Game.Name)
			before := t.Done.Steps
			for b.Loop() {
				if err := t.iterate(l); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(t.Done.Steps-before)/b.Elapsed().Seconds(), "samples/s")
		})
	}
}
