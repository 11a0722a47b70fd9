// Package catalog is the one list of games and their policies. It also parses
// what users type: name=value parameters and policy specs.
package catalog

import (
	"fmt"
	"strings"

	"hamelin/agents"
	"hamelin/agents/chemotaxis"
	"hamelin/agents/pipers"
	"hamelin/agents/rescue"
)

// Catalog is a list of games with their policies.
type Catalog []agents.Kit

// Builtin lists the games that Hamelin ships. A new game is one more line.
var Builtin = Catalog{
	pipers.Kit,
	chemotaxis.Kit,
	rescue.Kit,
}

// Find looks a game up by its name.
func (c Catalog) Find(name string) (agents.Kit, error) {
	names := make([]string, len(c))
	for i, kit := range c {
		if kit.Game.Name == name {
			return kit, nil
		}
		names[i] = kit.Game.Name
	}
	return agents.Kit{}, fmt.Errorf("unknown game %.80q; allowed: %s", name, strings.Join(names, ", "))
}
