package training

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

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
	var values map[string]json.RawMessage
	if err := json.Unmarshal(text, &values); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return nil, fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n")), err)
		}
		return nil, errors.New(`it is no JSON object, such as {"rate": 0.001}`)
	}
	c, types := &Config{fields: map[string]json.RawMessage{}}, settingTypes()
	for _, key := range slices.Sorted(maps.Keys(values)) {
		name := strings.ReplaceAll(strings.ToLower(key), "_", "-") // as Python's keywords have it
		switch {
		case types[name] == nil:
			return nil, fmt.Errorf(`it has the unknown setting %.80q; a game's parameter goes in "params", as in ["name=5"]; allowed: %s`,
				key, strings.Join(slices.Sorted(maps.Keys(types)), ", "))
		case c.fields[name] != nil:
			return nil, fmt.Errorf("it gives %s twice", name)
		case string(values[key]) == "null":
			continue
		}
		if c.fields[name], err = conform(values[key], types[name]); err != nil {
			return nil, fmt.Errorf("%s is %.80s; %w", key, values[key], err)
		}
	}
	if seeds := c.fields["seed"]; seeds != nil {
		delete(c.fields, "seed")
		if json.Unmarshal(seeds, &c.Seeds) != nil || len(c.Seeds) == 0 {
			return nil, errors.New("its list of seeds is empty")
		}
	}
	return c, nil
}

// settingTypes gives the type of each setting of a file, by its name.
func settingTypes() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for field := range reflect.TypeFor[Settings]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			types[name] = field.Type
		}
	}
	types["seed"] = reflect.TypeFor[[]uint64]()
	return types
}

var kindNames = map[reflect.Kind]string{
	reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Uint64: "a whole number from 0 up",
	reflect.Float64: "a number", reflect.String: "a text in quotes",
}

// conform rewrites a value so that it decodes as a type. A single item stands
// for a list of one, and a whole number may be written as 1e6 or 2.0.
func conform(value json.RawMessage, want reflect.Type) (_ json.RawMessage, err error) {
	if want.Kind() == reflect.Slice {
		var items []json.RawMessage
		if json.Unmarshal(value, &items) != nil {
			items = []json.RawMessage{value}
		}
		for i := range items {
			if items[i], err = conform(items[i], want.Elem()); err != nil {
				return nil, fmt.Errorf("%w, or a list of those", err)
			}
		}
		return json.Marshal(items)
	}
	if number, err := strconv.ParseFloat(string(value), 64); err == nil && bytes.ContainsAny(value, ".eE") {
		value = strconv.AppendFloat(nil, number, 'f', -1, 64)
	}
	if string(value) == "null" || json.Unmarshal(value, reflect.New(want).Interface()) != nil {
		return nil, fmt.Errorf("allowed: %s", kindNames[want.Kind()])
	}
	return value, nil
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
		return given, fmt.Errorf("the settings in --config are for %.80q, not %s; to use them anyway, take out their game and task", cmp.Or(file.Task, file.Game), cmp.Or(base.Task, base.Game))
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
