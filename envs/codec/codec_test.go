package codec

import (
	"errors"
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

func (s *sample) codec(c *Codec) {
	c.Values(&s.count, &s.name, &s.source)
	Slice(c, &s.values)
	Each(c, &s.names, func(name *string) { c.Values(name) })
}

var saved = sample{-3, "rat", *rand.NewPCG(1, 2), []float64{0.1, 2}, []string{"a", ""}}

func TestWhatIsSavedLoads(t *testing.T) {
	file, err := Format{"sample", 2}.Save(saved.codec)
	var loaded sample
	if err != nil || (Format{"sample", 3}).Load(file, loaded.codec) != nil || !reflect.DeepEqual(loaded, saved) {
		t.Fatalf("loaded %+v, %v", loaded, err)
	}
	for want, format := range map[string]Format{"version 2; this Hamelin reads up to version 1": {"sample", 1}, "not a Hamelin other": {"other", 1}} {
		if err := format.Load(file, loaded.codec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAFileThatCannotBeLoadedSaysWhy(t *testing.T) {
	format := Format{"sample", 1}
	newer, _ := Format{"sample", 2}.Save(saved.codec)
	newerSection, _ := format.Save(func(c *Codec) { c.Section("part", 2, saved.codec) })
	for _, c := range []struct {
		file []byte
		want error
	}{{[]byte("GIF89a"), ErrWrongFormat}, {newer[:len(newer)-1], ErrDamaged}, {newer, ErrNewerVersion}, {newerSection, ErrNewerVersion}} {
		err := format.Load(c.file, func(c *Codec) { c.Section("part", 1, new(sample).codec) })
		if !errors.Is(err, c.want) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
}

func TestShortOrLongDataFails(t *testing.T) {
	encoder := NewEncoder(nil)
	saved.codec(encoder)
	data, _ := encoder.Close()
	for size := range len(data) + 2 {
		decoder := NewDecoder(append(data, 0)[:size])
		new(sample).codec(decoder)
		if _, err := decoder.Close(); (err == nil) != (size == len(data)) {
			t.Errorf("%d of %d bytes: %v", size, len(data), err)
		}
	}
}

func TestAPartHasItsSectionsVersion(t *testing.T) {
	pool := workers.New(1, 1)
	defer pool.Close()
	versionInPart := func(c *Codec, newest int) (version int) {
		c.Section("fleet", newest, func(c *Codec) {
			Parts(c, pool, func(part *Codec, _ int) { version = part.Version() })
		})
		return version
	}
	encoder := NewEncoder(nil)
	saving := versionInPart(encoder, 2)
	data, _ := encoder.Close()
	if loading := versionInPart(NewDecoder(data), 3); saving != 2 || loading != 2 {
		t.Errorf("a part is saved as version %d and loaded as %d; want 2", saving, loading)
	}
}

func TestPartsLoadOrReportTheFirstFault(t *testing.T) {
	pool := workers.New(2, 3)
	defer pool.Close()
	names := []string{"rat", "", "piper"}
	encoder := NewEncoder(nil)
	Parts(encoder, pool, func(part *Codec, i int) { part.Values(&names[i]) })
	data, _ := encoder.Close()
	for size := range len(data) + 1 {
		decoder, loaded := NewDecoder(data[:size]), make([]string, len(names))
		Parts(decoder, pool, func(part *Codec, i int) { part.Values(&loaded[i]) })
		if _, err := decoder.Close(); (err == nil) != (size == len(data)) || err == nil && !reflect.DeepEqual(loaded, names) {
			t.Errorf("%d of %d bytes: %q, %v", size, len(data), loaded, err)
		}
	}
	decoder := NewDecoder(data)
	Parts(decoder, pool, func(part *Codec, i int) { part.Require(false, names[i]) })
	if _, err := decoder.Close(); err == nil || err.Error() != "rat" {
		t.Errorf("got %v; want the fault of part 0", err)
	}
}
