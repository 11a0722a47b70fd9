package city

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// config holds the keys of the league's .cfg files, in lower case.
type config struct {
	files   folder
	entries map[string]entry
	// missing lists the included files that are not there.
	missing  []string
	includes int
	// err is the first value that could not be read.
	err error
}

type entry struct {
	value, file string
	line        int
}

// configRoots are read in this order, and a later value replaces an earlier one.
var configRoots = []string{"common.cfg", "gis.cfg", "collapse.cfg", "resq-fire.cfg", "ignition.cfg", "score.cfg", "kernel.cfg"}

// maxIncludes also ends files that include each other.
const maxIncludes = 200

var errIncludes = fmt.Errorf("config/: its files include each other, or more than %d files", maxIncludes)

func readConfig(files folder) (*config, error) {
	c := &config{files: files, entries: map[string]entry{}}
	for _, name := range configRoots {
		err := c.read(name)
		if errors.Is(err, errIncludes) {
			return nil, errIncludes // without the long chain of files
		}
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *config) read(name string) error {
	err := eachNumberedLine(c.files[name], func(number int, line string) error {
		if included, ok := strings.CutPrefix(line, "!include"); ok {
			return c.include(path.Join(path.Dir(name), strings.ToLower(strings.TrimSpace(included))))
		}
		key, value := splitSetting(line)
		key, appended := strings.CutSuffix(strings.ToLower(strings.TrimSpace(key)), "+")
		key = strings.TrimSpace(key)
		if appended && len(c.entries[key].value) < 1<<16 {
			value = c.entries[key].value + " " + value
		}
		c.entries[key] = entry{strings.Trim(value, " \t\"'"), name, number}
		return nil
	})
	if err != nil {
		return fmt.Errorf("config/%s: %w", name, err)
	}
	return nil
}

// splitSetting cuts a line at its first : or =, or else at its first space. A key alone is true.
func splitSetting(line string) (key, value string) {
	if at := strings.IndexAny(line, ":="); at >= 0 {
		return line[:at], strings.TrimSpace(line[at+1:])
	}
	if at := strings.IndexFunc(line, unicode.IsSpace); at >= 0 {
		return line[:at], strings.TrimSpace(line[at:])
	}
	return line, "true"
}

func (c *config) include(name string) error {
	c.includes++
	if c.includes > maxIncludes {
		return errIncludes
	}
	if _, present := c.files[name]; !present && !slices.Contains(c.missing, name) {
		c.missing = append(c.missing, name)
	}
	return c.read(name)
}

func (c *config) has(key string) bool {
	_, present := c.entries[key]
	return present
}

// text returns a key's value, in which ${key} stands for another's.
func (c *config) text(key, byDefault string) string {
	const longest = 1000
	if !c.has(key) {
		return byDefault
	}
	clipped := func(key string) string { return fmt.Sprintf("%.*s", longest, c.entries[strings.ToLower(key)].value) }
	return os.Expand(clipped(key), clipped)
}

func (c *config) refuse(key, allowed string) {
	if c.err == nil {
		e := c.entries[key]
		c.err = fmt.Errorf("config/%s: line %d: %s is %.40q; allowed: %s", e.file, e.line, key, e.value, allowed)
	}
}

func (c *config) number(key string, byDefault, low, high float64) float64 {
	if !c.has(key) {
		return byDefault
	}
	value, err := strconv.ParseFloat(c.text(key, ""), 64)
	if err != nil || !(value >= low && value <= high) {
		c.refuse(key, fmt.Sprintf("a number from %.12g to %.12g", low, high))
		return byDefault
	}
	return value
}

func (c *config) integer(key string, byDefault, low, high int) int {
	value := c.number(key, float64(byDefault), float64(low), float64(high))
	if value != float64(int(value)) {
		c.refuse(key, "a whole number")
	}
	return int(value)
}

func (c *config) boolean(key string, byDefault bool) bool {
	switch strings.ToLower(c.text(key, strconv.FormatBool(byDefault))) {
	case "true", "t", "yes", "y", "1":
		return true
	case "false", "f", "no", "n", "0":
		return false
	default:
		c.refuse(key, "true or false")
		return byDefault
	}
}
