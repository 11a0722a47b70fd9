// Package catalog lists games by name, each with its policies and defaults. It
// also parses what users type: name=value parameters and policy specs.
//
// It imports no game. Package builtin lists those that Hamelin ships.
package catalog

import (
	"errors"
	"fmt"
	"strings"

	"hamelin/envs"
)

// Catalog is a list of games.
type Catalog []Entry

// Entry is a game together with all that the commands need to know about it.
type Entry struct {
	Game *envs.Game
	// Policies are the hand-coded ones, of which "greedy" is required.
	Policies map[string]envs.PolicyFactory
	// ClassTable, if the game has one, holds the best results of the original
	// course as tab-separated text with a header. Its columns are parameter
	// names, then "best" and "bound". A map is a path inside the course's folder.
	ClassTable string
}

// ErrUnknownGame is wrapped by the error for a name that the catalog lacks.
var ErrUnknownGame = errors.New("unknown game")

// Find looks an entry up by its game's name.
func (c Catalog) Find(name string) (Entry, error) {
	names := make([]string, len(c))
	for i, entry := range c {
		if entry.Game.Name == name {
			return entry, nil
		}
		names[i] = entry.Game.Name
	}
	return Entry{}, fmt.Errorf("%w %.80q; allowed: %s", ErrUnknownGame, name, strings.Join(names, ", "))
}

// Game looks a game up by its name.
func (c Catalog) Game(name string) (*envs.Game, error) {
	entry, err := c.Find(name)
	return entry.Game, err
}
