package codec

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"hamelin/internal/workers"
)

type sample struct {
	count  int
	name   string
	source rand.PCG
	values []float64
	names  []string
}

func (s *sample) archive(c *Codec) {
	c.Values(&s.count, &s.name, &s.source)
	Slice(c, &s.values)
	Each(c, &s.names, func(name *string) { c.Values(name) })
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
	saver := NewEncoder(nil)
	saved.archive(saver)
	data, _ := saver.Close()
	for size := range len(data) + 2 {
		loader := NewDecoder(append(data, 0)[:size])
		new(sample).archive(loader)
		if _, err := loader.Close(); (err == nil) != (size == len(data)) {
			t.Errorf("%d of %d bytes: %v", size, len(data), err)
		}
	}
}

func TestPartsLoadOrReportTheFirstFault(t *testing.T) {
	pool := workers.New(2, 3)
	defer pool.Close()
	names := []string{"rat", "", "piper"}
	saver := NewEncoder(nil)
	Parts(saver, pool, func(part *Codec, i int) { part.Values(&names[i]) })
	data, _ := saver.Close()
	for size := range len(data) + 1 {
		loader, loaded := NewDecoder(data[:size]), make([]string, len(names))
		Parts(loader, pool, func(part *Codec, i int) { part.Values(&loaded[i]) })
		if _, err := loader.Close(); (err == nil) != (size == len(data)) || err == nil && !reflect.DeepEqual(loaded, names) {
			t.Errorf("%d of %d bytes: %q, %v", size, len(data), loaded, err)
		}
	}
	loader := NewDecoder(data)
	Parts(loader, pool, func(part *Codec, i int) { part.Require(false, names[i]) })
	if _, err := loader.Close(); err == nil || err.Error() != "rat" {
		t.Errorf("got %v; want the fault of part 0", err)
	}
}
