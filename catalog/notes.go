package catalog

import (
	"slices"
	"sync"

	"hamelin/envs"
)

// WithNotes returns a copy of the catalog that passes on each envs.Spec.Note the
// first time that opening a game gives it. Calls to tell do not overlap.
func (c Catalog) WithNotes(tell func(note string)) Catalog {
	var mutex sync.Mutex
	told := map[string]bool{"": true}
	c = slices.Clone(c)
	for i := range c {
		game := *c[i].Game
		open := game.Open
		game.Open = func(params envs.Params) (envs.Rules, error) {
			rules, err := open(params)
			if err != nil {
				return nil, err
			}
			mutex.Lock()
			defer mutex.Unlock()
			if note := rules.Spec().Note; !told[note] {
				told[note] = true
				tell(note)
			}
			return rules, nil
		}
		c[i].Game = &game
	}
	return c
}
