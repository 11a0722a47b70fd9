package training

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"hamelin/catalog/builtin"
	"hamelin/training/ppo"
)

// python/benchmarks/training.py sets these, and gives its peers what is exported.
var (
	benchSettings = flag.String("settings", `{"game": "pipers"}`, "JSON as train --show prints it, for the benchmarks")
	benchExport   = flag.String("export", "", "a folder for BenchmarkUpdate's network, samples and loss")
)

// benchTrainer has played one rollout and learned from it.
func benchTrainer(b *testing.B) (*trainer, schedule) {
	var s Settings
	if err := json.Unmarshal([]byte(*benchSettings), &s); err != nil {
		b.Fatal(err)
	}
	entry := must(builtin.Catalog.Find(s.Game))
	s = must(Defaults(entry))
	if err := json.Unmarshal([]byte(*benchSettings), &s); err != nil {
		b.Fatal(err)
	}
	t, now := must(newTrainer(must(NewJob(entry, s, "")), nil, Tally{}, 0)), s.scheduleAt(0.5)
	b.Cleanup(t.close)
	if err := t.iterate(b.Context(), t.Rollout, now); err != nil {
		b.Fatal(err)
	}
	return t, now
}

// BenchmarkUpdate counts a sample once for each epoch. It keeps only whole minibatches of
// sequences that have their full length, since a library of dense tensors can take no others.
func BenchmarkUpdate(b *testing.B) {
	t, now := benchTrainer(b)
	t.prepare(0)
	var samples []*ppo.Sample
	for _, sh := range t.shards {
		short := func(sequence []*ppo.Sample) bool { return len(sequence) < t.learners[0].sequence }
		samples = append(samples, slices.Concat(slices.DeleteFunc(sh.sequences, short)...)...)
	}
	samples = samples[:len(samples)/t.Minibatch*t.Minibatch]
	for i, sh := range t.shards {
		sh.take(portion(samples, i, len(t.shards)))
	}
	if *benchExport != "" {
		if err := export(*benchExport, t, samples, now); err != nil {
			b.Fatal(err)
		}
	}
	// Any larger rate would overfit the one rollout, until most ratios are clipped and have no gradient.
	now.rate = 1e-7
	for b.Loop() {
		if err := t.update(b.Context(), 0, len(samples), len(samples), now); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N*len(samples)*t.Epochs)/b.Elapsed().Seconds(), "samples/s")
}

// export writes the policy, each field of the samples as float32, and the first minibatch's loss.
func export(folder string, t *trainer, samples []*ppo.Sample, now schedule) error {
	fields := map[string][]float32{}
	add := func(name string, values ...float32) { fields[name] = append(fields[name], values...) }
	for _, s := range samples {
		add("obs", s.Observation...)
		add("memory", s.Memory...)
		add("log_prob", s.LogProb)
		add("advantage", s.Advantage)
		add("target", s.Return)
		for _, part := range s.Action {
			add("action", float32(part))
		}
		add("mask")
		for _, allowed := range s.Mask {
			add("mask", map[bool]float32{true: 1}[allowed])
		}
	}
	graph, size := t.learners[0].policy.graphs[0], float64(t.Minibatch)
	loss, squares := graph.Differentiate(&ppo.Loss{Objective: now.Objective, Samples: samples[:t.Minibatch]}), 0.0
	for _, g := range graph.Gradient {
		squares += float64(g * g)
	}
	files := map[string][]byte{
		"policy.safetensors": t.policy().Encode(),
		"loss.json": must(json.Marshal(map[string]any{
			"loss": loss / size, "gradient_norm": math.Sqrt(squares) / size, "entropy": now.Entropy, "sequence": t.learners[0].sequence,
		})),
	}
	for name, values := range fields {
		files[name] = must(binary.Append(nil, binary.NativeEndian, values))
	}
	var err error
	for name, data := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), data, 0o600))
	}
	return err
}

// BenchmarkTraining times rollouts and updates, without evaluations.
func BenchmarkTraining(b *testing.B) {
	t, now := benchTrainer(b)
	before := t.done.Steps
	for b.Loop() {
		if err := t.iterate(b.Context(), t.Rollout, now); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(t.done.Steps-before)/b.Elapsed().Seconds(), "samples/s")
}
