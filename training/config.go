package training

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hamelin/catalog"
)

const maxConfigBytes = 1 << 20

// Config is a JSON file with some or all of the Settings.
type Config struct {
	// Seeds holds the file's "seed", which may be a list.
	Seeds []uint64

	fields map[string]json.RawMessage
}

// ReadConfig reads a file, and checks its names and types.
func ReadConfig(path string) (*Config, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	c, err := decodeConfig(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, fmt.Errorf("%s does not hold settings as --show prints them: %w", path, err)
	}
	return c, nil
}

func decodeConfig(r io.Reader) (*Config, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxConfigBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxConfigBytes {
		return nil, errors.New("it is larger than 1 MB")
	}
	c := &Config{}
	if err := json.Unmarshal(text, &c.fields); err != nil {
		return nil, err
	}
	if seed, ok := c.fields["seed"]; ok {
		if !bytes.HasPrefix(seed, []byte("[")) {
			seed = slices.Concat([]byte("["), seed, []byte("]"))
		}
		if json.Unmarshal(seed, &c.Seeds) != nil || len(c.Seeds) == 0 {
			return nil, errors.New("its seed is neither a whole number from 0 up nor a list of them")
		}
		delete(c.fields, "seed")
	}
	return c, recode(c.fields, &Settings{})
}

// Settings is Folder.Settings with the file beneath the given settings. The file lists
// even those that its run does not use, so only what it changes counts as named.
func (c *Config) Settings(folder *Folder, entry catalog.Entry, given Settings, named func(flag string) bool) (Settings, error) {
	base, err := c.baseSettings(folder, entry, given, named)
	if err != nil {
		return given, err
	}
	var file Settings
	var before, after map[string]json.RawMessage
	if err := cmp.Or(recode(base, &file), recode(c.fields, &file), recode(base, &before), recode(file, &after)); err != nil {
		return given, err
	}
	if file.Game != base.Game || file.Task != base.Task {
		return given, fmt.Errorf("the settings in --config are for %.80q, not %s", cmp.Or(file.Task, file.Game), cmp.Or(base.Task, base.Game))
	}
	changed := map[string]bool{}
	for flag := range after {
		changed[flag] = !bytes.Equal(before[flag], after[flag])
	}
	if changed["minutes"] && file.Minutes == 0 { // The file ends a timed run by its steps.
		changed["steps"], changed["minutes"] = true, false
	}
	if named("steps") || named("minutes") {
		changed["steps"], changed["minutes"] = false, false
	}
	if changed["steps"] && changed["minutes"] {
		return given, errors.New("the settings in --config end the run by both steps and minutes; remove one")
	}
	changed["params"] = false // They are merged word by word.
	file.Params = slices.DeleteFunc(file.Params, func(word string) bool { return slices.Contains(base.Params, word) })

	both, err := file.merge(given, named, false)
	if err != nil {
		return given, err
	}
	return folder.override(base, both, func(flag string) bool { return changed[flag] || named(flag) })
}

// baseSettings allows for the view and the teacher that the file may choose.
func (c *Config) baseSettings(folder *Folder, entry catalog.Entry, given Settings, named func(flag string) bool) (Settings, error) {
	var file Settings
	if err := recode(c.fields, &file); err != nil {
		return given, err
	}
	both, err := file.merge(given, named, false)
	if err != nil {
		return given, err
	}
	both.Task = given.Task
	return folder.baseSettings(entry, both, func(flag string) bool { return c.fields[flag] != nil || named(flag) })
}
