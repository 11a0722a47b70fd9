package codec_test

import (
	"fmt"
	"strings"
	"testing"

	"hamelin/envs/codec"
)

// A later release adds a field, and still reads what the first one saved.
func ExampleCodec_Section() {
	encoder := codec.NewEncoder(nil)
	encoder.Section("boat", 1, func(c *codec.Codec) { c.Values(new(12)) })
	saved, _ := encoder.Close()

	length, masts := 0, 1
	decoder := codec.NewDecoder(saved)
	decoder.Section("boat", 2, func(c *codec.Codec) {
		c.Values(&length)
		if c.Version() >= 2 {
			c.Values(&masts)
		}
	})
	_, err := decoder.Close()
	fmt.Println(length, masts, err)
	// Output: 12 1 <nil>
}

func planThenClock() *codec.Codec {
	c := codec.NewEncoder(nil)
	c.Section("plan", 2, func(c *codec.Codec) { c.Values(new("north")) })
	c.Values(new(7))
	saved, _ := c.Close()
	return codec.NewDecoder(saved)
}

func TestAnOptionalSectionOfAnotherVersionIsSkipped(t *testing.T) {
	for version, want := range map[int]string{1: "", 2: "north", 3: ""} {
		c, plan, clock := planThenClock(), "", 0
		visited := c.OptionalSection("plan", version, func(c *codec.Codec) { c.Values(&plan) })
		c.Values(&clock)
		if _, err := c.Close(); err != nil || plan != want || visited != (want != "") || clock != 7 {
			t.Errorf("version %d reads %q and %d, %v", version, plan, clock, err)
		}
	}
}

func TestASectionThatDoesNotFitFails(t *testing.T) {
	for want, read := range map[string]func(*codec.Codec){
		"reads up to 1": func(c *codec.Codec) { c.Section("plan", 1, func(*codec.Codec) {}) },
		"in place of":   func(c *codec.Codec) { c.Section("rules", 2, func(*codec.Codec) {}) },
		"of a section":  func(c *codec.Codec) { c.Section("plan", 2, func(*codec.Codec) {}) },
		"ends early":    func(c *codec.Codec) { c.Section("plan", 2, func(c *codec.Codec) { c.Values(new(""), new(0)) }) },
	} {
		c := planThenClock()
		read(c)
		if _, err := c.Close(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
