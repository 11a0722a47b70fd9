package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"hamelin/envs"
	"hamelin/envs/vector"
)

// Task is a game with its parameters, its view and its training budget frozen under a versioned id.
type Task struct {
	// ID has the form "game/name-v1".
	ID string
	// Tests says what a policy must be able to do.
	Tests string
	// Params holds what the two splits share, and Train and Test the rest. Any value may be
	// an envs.List. The splits also play different seeds.
	Params, Train, Test envs.Params
	// Steps is the budget of a training run, in agent-steps.
	Steps int
	// Role, if set, is one that makes sense among greedy team-mates. The task then has a Gymnasium id.
	Role string
}

// params returns all the parameters of a split, as they were declared.
func (t *Task) params(split vector.Split) envs.Params {
	params, own := envs.Params{}, t.Train
	if split == vector.Test {
		own = t.Test
	}
	maps.Copy(params, t.Params)
	maps.Copy(params, own)
	return params
}

// ErrUnknownTask is wrapped by the error for a task's id that the catalog lacks.
var ErrUnknownTask = errors.New("unknown task")

// Selection is what a game's name or a task's id stands for.
type Selection struct {
	Entry
	// Task is nil for a game's name, and Split is then empty.
	Task  *Task
	Split vector.Split
	// frozen holds the split's parameters, with their Go types.
	frozen envs.Params
}

// Select looks up a game's name or a task's id. A task's split defaults to vector.Train,
// and a game has none.
func (c Catalog) Select(name string, split vector.Split) (Selection, error) {
	if !slices.Contains([]vector.Split{"", vector.Train, vector.Test}, split) {
		return Selection{}, fmt.Errorf("split is %.80q; allowed: %s, %s", split, vector.Train, vector.Test)
	}
	for _, entry := range c {
		if i := slices.IndexFunc(entry.Tasks, func(t Task) bool { return t.ID == name }); i >= 0 {
			return Selection{Entry: entry, Task: &entry.Tasks[i]}.In(cmp.Or(split, vector.Train))
		}
	}
	entry, err := c.Find(name)
	if err != nil {
		return Selection{}, c.unknownName(name, err)
	}
	if split != "" {
		return Selection{}, fmt.Errorf("split %w: %s is a game, and only a task has splits", envs.ErrUnusedParam, name)
	}
	return Selection{Entry: entry}, nil
}

// SelectFor is Select for one episode. A task's split defaults to that of the seed, so that
// a seed which an evaluation reported gives the same episode.
func (c Catalog) SelectFor(name string, split vector.Split, seed uint64) (Selection, error) {
	s, err := c.Select(name, split)
	if err != nil || split != "" {
		return s, err
	}
	return s.In(vector.SplitOf(seed))
}

// TaskIDs lists the tasks of all the games.
func (c Catalog) TaskIDs() (ids []string) {
	for _, entry := range c {
		for _, task := range entry.Tasks {
			ids = append(ids, task.ID)
		}
	}
	return ids
}

// unknownName names the tasks that may have been meant: those with the same short
// name, or else those of the same game, or else all.
func (c Catalog) unknownName(name string, noGame error) error {
	game, short := splitID(strings.ToLower(name))
	var sameName, sameGame []string
	for _, id := range c.TaskIDs() {
		itsGame, itsShort := splitID(id)
		if itsShort == short {
			sameName = append(sameName, id)
		}
		if itsGame == game {
			sameGame = append(sameGame, id)
		}
	}
	switch {
	case sameName != nil:
		return fmt.Errorf("%w %.80q; try %s", ErrUnknownTask, name, strings.Join(sameName, " or "))
	case sameGame != nil:
		return fmt.Errorf("%w %.80q; %s has: %s", ErrUnknownTask, name, game, strings.Join(sameGame, ", "))
	case game != "" && c.TaskIDs() != nil:
		return fmt.Errorf("%w %.80q; allowed: %s", ErrUnknownTask, name, strings.Join(c.TaskIDs(), ", "))
	}
	return noGame
}

// splitID gives the game, if the id has one, and the task's name without its version.
func splitID(id string) (game, name string) {
	game, name, found := strings.Cut(id, "/")
	if !found {
		game, name = "", id
	}
	name, _, _ = strings.Cut(name, "-")
	return game, name
}

// In selects a split of the same task. It leaves a game as it is.
func (s Selection) In(split vector.Split) (_ Selection, err error) {
	if s.Task == nil {
		return s, nil
	}
	s.Split = split
	s.frozen, err = (&envs.ParamGrid{Game: s.Game}).Changed(s.Task.params(split))
	return s, err
}

// Name is the task's id, or else the game's name.
func (s Selection) Name() string {
	if s.Task == nil {
		return s.Game.Name
	}
	return s.Task.ID
}

// Params returns the parameters that the task freezes in this split. A game has none.
func (s Selection) Params() envs.Params { return maps.Clone(s.frozen) }

// Open is envs.Game.OpenGrid with the task's parameters in place of the defaults. One of
// those that an override leaves without effect is dropped.
func (s Selection) Open(overrides envs.Params, progress envs.Progress) (*envs.ParamGrid, error) {
	return (&envs.ParamGrid{Game: s.Game, Params: s.frozen}).With(overrides, progress)
}

// Draw is the episode that a seed names in a selection.
type Draw struct {
	Setup *envs.Setup
	// Seed lies in the split.
	Seed uint64
	// Task is the selection's Label.
	Task string
}

// Draw opens the episode that a batch of this selection plays after a reset with the seed.
func (s Selection) Draw(overrides envs.Params, seed uint64) (Draw, error) {
	grid, err := s.Open(overrides, nil)
	if err != nil {
		return Draw{}, err
	}
	seed = s.Split.Seed(seed)
	return Draw{grid.Setups[vector.DrawSetup(grid, seed)], seed, s.Label(grid)}, nil
}

// Label is the task's id if the grid is this split's own. It is empty for a game, and if a
// parameter was overridden.
func (s Selection) Label(grid *envs.ParamGrid) string {
	if s.Task == nil {
		return ""
	}
	for name, value := range s.frozen {
		if !reflect.DeepEqual(value, grid.Params[name]) {
			return ""
		}
	}
	for name := range grid.Params {
		if !s.frozen.Has(name) && !s.isDefault(name, grid.Params[name]) {
			return ""
		}
	}
	return s.Task.ID
}

// isDefault allows for a parameter that the game gained after the task was frozen.
func (s Selection) isDefault(name string, value any) bool {
	param, _ := s.Game.Param(name)
	return param.Default != nil && fmt.Sprint(value) == fmt.Sprint(param.Default)
}
