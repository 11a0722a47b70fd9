package city

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Files has a pattern for each file that Load may read from a map's folder. The
// league keeps a city in map/, and its settings in config/.
var Files = func() []string {
	patterns := []string{"*.gml", "*.xml", "road.bin", "node.bin", "building.bin", "gisini.txt", "blockades.lst", "galpolydata.dat"}
	for _, pattern := range slices.Clone(patterns) {
		patterns = append(patterns, "map/"+pattern)
	}
	return append(patterns, "config/*.cfg", "config/*/*.cfg")
}()

// HasConfig reports whether a folder's files include the league's settings.
func HasConfig(files map[string][]byte) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(files)), IsConfig)
}

// IsConfig reports whether a file's path lies in config/.
func IsConfig(name string) bool { return strings.HasPrefix(strings.ToLower(name), "config/") }

// folder holds files by their names in lower case.
type folder map[string][]byte

// Load reads a version-0 folder or a modern one, given its files by their paths
// inside it, in any letter case.
func Load(files map[string][]byte) (*City, error) {
	all := folder{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if _, twice := all[strings.ToLower(name)]; twice {
			return nil, fmt.Errorf("the folder has %.80q twice, in different letter case", name)
		}
		all[strings.ToLower(name)] = files[name]
	}
	settings, err := readConfig(all.inside("config/"))
	if err != nil {
		return nil, err
	}
	own := all
	if inner := all.inside("map/"); all.format() <= withoutScenario && inner.format() != noCity {
		own = inner
	}
	switch own.format() {
	case modern, withoutScenario:
		return loadGML(own, settings)
	case legacy:
		return loadLegacy(own, settings)
	default:
		return nil, errors.New("the folder has neither map.gml nor road.bin")
	}
}

type format int

const (
	noCity          format = iota
	withoutScenario        // a .gml file alone, which may be a stray copy
	modern
	legacy
)

func (f folder) format() format {
	_, hasGML := f["map.gml"]
	_, hasRoads := f["road.bin"]
	hasScenario := len(f.matching("*.xml")) > 0
	switch {
	case hasRoads && (!hasGML || !hasScenario):
		return legacy
	case len(f.matching("*.gml")) == 0:
		return noCity
	case hasScenario:
		return modern
	default:
		return withoutScenario
	}
}

func (f folder) inside(prefix string) folder {
	inner := folder{}
	for name, data := range f {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			inner[rest] = data
		}
	}
	return inner
}

func (f folder) matching(pattern string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool {
		matches, _ := path.Match(pattern, name) // the patterns are valid
		return !matches
	})
}

// choose returns the usual name, unless the folder lacks it and has just one other
// file of its type. So it is when the user has named a file.
func (f folder) choose(usual string) string {
	usual = strings.ToLower(usual)
	if others := f.matching("*" + path.Ext(usual)); len(others) == 1 {
		return others[0]
	}
	return usual
}

// parser reads one file of a folder into the city.
type parser struct {
	file     string
	optional bool
	parse    func(data []byte) error
}

func (f folder) parseAll(parsers ...parser) error {
	for _, p := range parsers {
		data, present := f[p.file]
		if !present && !p.optional {
			return fmt.Errorf("%s is missing", p.file)
		}
		if present {
			if err := p.parse(data); err != nil {
				return fmt.Errorf("%s: %w", p.file, err)
			}
		}
	}
	return nil
}
