package catalog

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"hamelin/envs"
)

// MaxGrid bounds the configurations of one grid.
const MaxGrid = 10_000

// ParseGrid reads name=value arguments, and the maps that they name. A comma
// list gives one configuration for each value, with the last name varying
// fastest. Only the given parameters are set.
func ParseGrid(game *envs.Game, args []string) ([]envs.Params, error) {
	grid := []envs.Params{{}}
	for _, arg := range args {
		name, list, ok := strings.Cut(arg, "=")
		if !ok {
			return nil, fmt.Errorf("%q is not of the form name=value", arg)
		}
		param, err := game.Param(name)
		if err != nil {
			return nil, err
		}
		if grid[0].Has(name) {
			return nil, fmt.Errorf("parameter %s is given twice; list its values as %[1]s=a,b", name)
		}
		values, err := parseList(param, list)
		if err != nil {
			return nil, err
		}
		if len(grid)*len(values) > MaxGrid {
			return nil, fmt.Errorf("the grid has more than %d configurations", MaxGrid)
		}
		var wider []envs.Params
		for _, params := range grid {
			for _, value := range values {
				next := maps.Clone(params)
				next[name] = value
				wider = append(wider, next)
			}
		}
		grid = wider
	}
	return grid, nil
}

func parseList(param envs.Param, list string) ([]any, error) {
	texts := strings.Split(list, ",")
	if _, err := os.Stat(list); err == nil && param.Kind == envs.Map || param.PerRole && strings.Contains(list, "=") {
		texts = []string{list}
	}
	values := make([]any, len(texts))
	for i, text := range texts {
		value, err := ParseValue(param, text)
		if err != nil {
			return nil, err
		}
		values[i] = value
	}
	return values, nil
}

// ParseValue reads one typed value. A map that is not a generator's name is
// read from the disk, so a server must not call this for a client.
func ParseValue(param envs.Param, text string) (any, error) {
	if param.Kind != envs.Map || slices.Contains(param.Choices, text) {
		return param.Convert(text)
	}
	return readMap(param, text)
}
