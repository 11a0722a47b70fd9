package training

import (
	"fmt"

	"hamelin/agents/learned"
	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/evaluation"
)

// firstCheckpoint reads what --from names: a path, or the shipped weights for these roles.
func firstCheckpoint(entry catalog.Entry, from string, roles []string) (*learned.Checkpoint, error) {
	switch {
	case from != catalog.LearnedPolicy:
		return readCheckpoint(from)
	case entry.Learned == nil:
		return nil, fmt.Errorf("no learned policy is shipped for %s", entry.Game.Name)
	case len(roles) == 1:
		return entry.Learned.Checkpoint(roles[0])
	}
	return entry.Learned.Checkpoint("")
}

// defaultsFrom is defaultsFor with the view and the hold of a first checkpoint, if there is one.
// A task has its own.
func defaultsFrom(entry catalog.Entry, from string, given Settings, imitation bool) (Settings, error) {
	if from == "" || given.Task != "" {
		return defaultsFor(entry, given, imitation)
	}
	first, err := firstCheckpoint(entry, from, given.Roles)
	if err != nil {
		return given, err
	}
	inherited := viewAndHold(first, entry.Game)
	given.Params = withParams(inherited, given.Params)
	s, err := defaultsFor(entry, given, imitation)
	s.Params = withParams(s.Params, inherited)
	return s, err
}

// viewAndHold returns, as parameters, what a checkpoint of the game needs beyond the defaults.
func viewAndHold(c *learned.Checkpoint, game *envs.Game) (params []string) {
	if c.Game != game.Name || len(game.Views) == 0 {
		return nil // The job is refused later, with the reason.
	}
	if c.View != game.Views[0].Name {
		params = append(params, "view="+c.View)
	}
	if _, err := game.Param(envs.HoldParam); err == nil && !choosesHolds(c, game) {
		params = append(params, fmt.Sprint(envs.HoldParam, "=", c.Hold))
	}
	return params
}

// choosesHolds reports whether one of a checkpoint's networks has a part for the hold.
func choosesHolds(c *learned.Checkpoint, game *envs.Game) bool {
	setup, err := game.Configure(nil)
	if err != nil {
		return false
	}
	for role := range setup.Spec.Roles {
		if _, view, err := c.Network(setup, role); err == nil && view.Action.HoldPart() >= 0 {
			return true
		}
	}
	return false
}

func (j *Job) startFrom(from string) (err error) {
	if j.from, err = firstCheckpoint(j.entry, from, j.Roles); err != nil {
		return err
	}
	adopted := j.withNetworksOf(j.from)
	if kept, changed := j.changedNetworkSetting(&adopted); changed {
		return fmt.Errorf("%s %w: --from brings its own, %v", kept.flag, ErrUnusedSetting, kept.value)
	}
	j.Settings = adopted.withEmptyLists()
	j.earlierSteps = max(evaluation.TotalSteps(j.from), 0)
	return nil
}

// originNotesAfter names any teacher and any training on another task, whether this
// job adds them or the checkpoint that it goes on with, which may be nil, has them.
func (j *Job) originNotesAfter(start *learned.Checkpoint) map[string]string {
	notes := map[string]string{}
	for _, key := range []string{evaluation.TeacherNote, evaluation.PretrainedNote} {
		if start != nil && start.Notes[key] != "" {
			notes[key] = start.Notes[key]
		}
	}
	if j.Imitate+j.Anchor > 0 {
		notes[evaluation.TeacherNote] = j.Teacher
	}
	if j.from != nil && j.from.Notes[evaluation.TaskNote] != j.label {
		notes[evaluation.PretrainedNote] = evaluation.Origin{Task: j.from.Notes[evaluation.TaskNote]}.TrainedOn()
	}
	return notes
}

func readCheckpoint(path string) (*learned.Checkpoint, error) {
	data, err := catalog.OnDisk(path)
	if err != nil {
		return nil, err
	}
	c, err := learned.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("checkpoint %s: %w", path, err)
	}
	return c, nil
}
