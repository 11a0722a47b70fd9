package catalog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hamelin/agents/learned"
	"hamelin/envs"
)

// Catalog is a list of games.
type Catalog []Entry

// Entry is a game together with all that the commands need to know about it.
type Entry struct {
	// Game has its views.
	Game *envs.Game
	// Policies are the hand-coded ones, of which "greedy" is required.
	Policies map[string]envs.PolicyFactory
	// Learned, if set, is the policy "learned".
	Learned *learned.Shipped
	// Training holds the trainer's defaults for this game.
	Training Training
	// Tasks are the game's part of the benchmark.
	Tasks []Task
	// Gymnasium lists the ids that the Python package registers.
	Gymnasium []GymnasiumID
	// ClassTable, if the game has one, holds the best results of the original
	// course as tab-separated text with a header. Its columns are parameter
	// names, then "best" and "bound". A map is a path inside the course's folder.
	ClassTable string
}

// GymnasiumID names one role of a game, with some parameters fixed.
type GymnasiumID struct {
	// ID is registered as "hamelin/" + ID.
	ID     string      `json:"id"`
	Role   string      `json:"role"`
	Params envs.Params `json:"params"`
}

// The error for a name that the catalog lacks wraps one of these.
var (
	ErrUnknownGame   = errors.New("unknown game")
	ErrUnknownPolicy = errors.New("unknown policy")
)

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

// With returns a copy of the catalog that has more games.
func (c Catalog) With(entries ...Entry) Catalog { return slices.Concat(c, entries) }

// WithView returns a copy of the catalog in which a game has one more view. It
// panics if there is no such game.
func (c Catalog) WithView(game string, view *envs.View) Catalog {
	return c.edited(game, func(e *Entry) { e.Game = e.Game.WithViews(view) })
}

// WithPolicy returns a copy of the catalog in which a game has one more policy. It
// panics if there is no such game.
func (c Catalog) WithPolicy(game, name string, policy envs.PolicyFactory) Catalog {
	return c.edited(game, func(e *Entry) {
		e.Policies = maps.Clone(e.Policies)
		e.Policies[name] = policy
	})
}

func (c Catalog) edited(game string, edit func(*Entry)) Catalog {
	if _, err := c.Find(game); err != nil {
		panic(err)
	}
	c = slices.Clone(c)
	edit(&c[slices.IndexFunc(c, func(e Entry) bool { return e.Game.Name == game })])
	return c
}
