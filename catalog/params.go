package catalog

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"hamelin/envs"
)

// ParseLists reads name=value arguments, and the maps that they name. Each value
// is split at its commas into an envs.List. Only the given parameters are set.
func ParseLists(game *envs.Game, args []string) (envs.Params, error) {
	lists := envs.Params{}
	for _, arg := range args {
		name, list, ok := strings.Cut(arg, "=")
		if !ok {
			return nil, fmt.Errorf("%q is not of the form name=value", arg)
		}
		param, err := game.Param(name)
		if err != nil {
			return nil, err
		}
		if lists.Has(name) {
			return nil, fmt.Errorf("parameter %s is given twice; list its values as %[1]s=a,b", name)
		}
		lists[name], err = parseList(param, list)
		if err != nil {
			return nil, err
		}
	}
	return lists, nil
}

// ParseGrid is ParseLists with one configuration for each combination of the values.
// The last name varies fastest.
func ParseGrid(game *envs.Game, args []string) ([]envs.Params, error) {
	lists, err := ParseLists(game, args)
	if err != nil {
		return nil, err
	}
	grid := []envs.Params{{}}
	for _, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		values := lists[name].(envs.List)
		if len(grid)*len(values) > envs.MaxGrid {
			return nil, fmt.Errorf("the grid has more than %d configurations", envs.MaxGrid)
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

func parseList(param envs.Param, list string) (envs.List, error) {
	texts := strings.Split(list, ",")
	_, err := os.Stat(list)
	isPath, isByRole := param.Kind == envs.Map && err == nil, param.PerRole && strings.Contains(list, "=")
	if isPath || isByRole { // Its commas are part of one value.
		texts = []string{list}
	}
	values := make(envs.List, len(texts))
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
