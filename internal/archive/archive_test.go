package archive

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

type sample struct {
	count  int
	name   string
	source rand.PCG
	values []float64
	names  []string
}

func (s *sample) archive(a *Archive) {
	a.Values(&s.count, &s.name, &s.source)
	Slice(a, &s.values)
	Each(a, &s.names, func(name *string) { a.Values(name) })
}

var saved = sample{-3, "rat", *rand.NewPCG(1, 2), []float64{0.1, 2}, []string{"a", ""}}

func TestWhatIsSavedLoads(t *testing.T) {
	file, err := Format{"sample", 1}.Save(saved.archive)
	var loaded sample
	if err != nil || (Format{"sample", 1}).Load(file, loaded.archive) != nil || !reflect.DeepEqual(loaded, saved) {
		t.Fatalf("loaded %+v, %v", loaded, err)
	}
	for want, format := range map[string]Format{"version 1; this Hamelin reads version 2": {"sample", 2}, "not a Hamelin other": {"other", 1}} {
		if err := format.Load(file, loaded.archive); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestShortOrLongDataFails(t *testing.T) {
	saver := Saver(nil)
	saved.archive(saver)
	data, _ := saver.Close()
	for size := range len(data) + 2 {
		loader := Loader(append(data, 0)[:size])
		new(sample).archive(loader)
		if _, err := loader.Close(); (err == nil) != (size == len(data)) {
			t.Errorf("%d of %d bytes: %v", size, len(data), err)
		}
	}
}
