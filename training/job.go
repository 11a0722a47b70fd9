package training

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"hamelin/agents/learned"
	"hamelin/agents/nn"
	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
)

// Job is a run's settings, with the things that they name made ready.
type Job struct {
	Settings
	// Command is recorded in the checkpoints.
	Command string
	// Watch, if set, is called after every rollout.
	Watch func(Status)
	// Notify, if set, gets what the user should know and is not an error.
	Notify func(message string)

	entry     catalog.Entry
	selection catalog.Selection
	// label is the task's id, unless a parameter has been overridden.
	label  string
	stages []*stage
	// grid holds the setups of all the stages, as the learners see them.
	grid *envs.ParamGrid
	// envelope has the largest teams and state of the grid.
	envelope        *envs.Setup
	others, teacher envs.JointPolicy
	from            *learned.Checkpoint
	// earlierSteps counts those that went into the first networks.
	earlierSteps int
	// inputs holds a digest of each file that was read, by its setting and its path.
	inputs map[string]map[string]string
}

// NewJob reads the parameters and policies that the settings name. From, unless
// it is empty, gives the first networks: a checkpoint's path, or "learned".
func NewJob(entry catalog.Entry, s Settings, from string) (*Job, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	j := &Job{Settings: s, entry: entry, inputs: map[string]map[string]string{}}
	j.Curriculum = slices.DeleteFunc(slices.Clone(s.Curriculum), func(stage string) bool { return stage == "" })
	if from != "" {
		if err := j.startFrom(from); err != nil {
			return nil, err
		}
	}
	err := j.openGrid()
	if err == nil {
		j.others, err = j.parsePolicy("--others", s.Others)
	}
	if err == nil {
		err = j.openTeacher()
	}
	return j, err
}

// openGrid refuses a parameter that has no effect in any setup, unless a resumed run brought it.
func (j *Job) openGrid() (err error) {
	if j.selection, err = j.Settings.selection(j.entry); err != nil {
		return err
	}
	game := j.entry.Game
	lists, err := catalog.ParseLists(game, j.Params)
	if errors.Is(err, envs.ErrUnknownParam) {
		return fmt.Errorf("%w; the trainer's own settings are flags, which hamelin train --help lists", err)
	}
	if err != nil {
		return err
	}
	for name, list := range lists {
		j.adoptMaps(name, list.(envs.List))
	}
	params := envs.Params{}
	maps.Copy(params, j.selection.Params())
	maps.Copy(params, lists)
	own, err := game.ReopenGrid(game.Version, params)
	if err != nil {
		return err
	}
	maps.DeleteFunc(lists, func(name string, _ any) bool { return j.given != nil && !j.named(name+"=") })
	if err := own.CheckUsed(lists); err != nil {
		return err
	}
	if err := j.openStages(own); err != nil {
		return err
	}
	if j.Blind {
		j.grid.Setups = blinded(j.grid.Setups)
	}
	j.label, j.envelope = j.selection.Label(own), vector.Envelope(j.grid)
	return nil
}

// blinded returns copies of the setups in which the caller's agents see only the clock.
func blinded(setups []*envs.Setup) (copies []*envs.Setup) {
	for _, setup := range setups {
		blind := &envs.Setup{Game: setup.Game, Params: setup.Params, Rules: setup.Rules, Spec: setup.Spec}
		for _, view := range setup.Views {
			blind.Views = append(blind.Views, learned.BlindView(view))
		}
		copies = append(copies, blind)
	}
	return copies
}

// own is the last stage, which has the run's own parameters.
func (j *Job) own() *stage { return j.stages[len(j.stages)-1] }

// adoptMaps notes the map files among a parameter's values. Until the user names
// them again, a resumed run reads them as its own rules did.
func (j *Job) adoptMaps(name string, values envs.List) {
	game := j.entry.Game
	for i, value := range values {
		source, ok := value.(envs.Source)
		if !ok || source.Generated() {
			continue
		}
		j.noteInput(name+"=", source.Name, source.Files)
		if j.named(name + "=") {
			j.mapsVersion = 0
		}
		if j.mapsVersion > 0 && j.mapsVersion < game.Version && game.Upgrade != nil {
			upgraded := envs.Params{name: source}
			game.Upgrade(j.mapsVersion, upgraded)
			values[i] = upgraded[name]
		}
	}
}

// openTeacher takes the game's usual one for a run that imitates and names none.
func (j *Job) openTeacher() (err error) {
	if j.Teacher == "" && j.Imitate+j.Anchor > 0 {
		usual, err := defaultsFor(j.entry, j.Settings, true)
		if err != nil {
			return err
		}
		j.Teacher = usual.Teacher
	}
	if j.Teacher != "" {
		j.teacher, err = j.parsePolicy("--teacher", j.Teacher)
	}
	return err
}

func (j *Job) parsePolicy(flag, spec string) (envs.JointPolicy, error) {
	return catalog.ParsePolicy(j.entry, spec, func(path string) ([]byte, error) {
		file, err := catalog.OnDisk(path)
		if err == nil {
			j.noteInput(flag, path, file)
		}
		return file, err
	})
}

func (j *Job) noteInput(setting, path string, contents any) {
	if j.inputs[setting] == nil {
		j.inputs[setting] = map[string]string{}
	}
	if j.inputs[setting][path] == "" {
		text, _ := json.Marshal(contents) // Bytes always encode.
		j.inputs[setting][path] = fmt.Sprintf("%x", sha256.Sum256(text))
	}
}

func (j *Job) notify(format string, args ...any) {
	if j.Notify != nil {
		j.Notify(fmt.Sprintf(format, args...))
	}
}

// selectRoles returns the roles to train, in the game's order, and sets Roles to their names.
func (j *Job) selectRoles() (roles []int, err error) {
	spec := j.envelope.Spec
	if len(j.Gamma) != 1 && len(j.Gamma) != len(spec.Roles) {
		return nil, fmt.Errorf("--gamma has %d values; allowed: one, or one for each of the game's %d roles", len(j.Gamma), len(spec.Roles))
	}
	for _, name := range j.Roles {
		if _, err := spec.RoleIndex(name); err != nil {
			return nil, err
		}
	}
	var names []string
	for role, r := range spec.Roles {
		if slices.Contains(j.Roles, r.Name) || len(j.Roles) == 0 && r.Slots > 0 {
			roles, names = append(roles, role), append(names, r.Name)
		}
	}
	if len(roles) == 0 {
		return nil, errors.New("no role has agents with these parameters")
	}
	j.Roles = names
	return roles, nil
}

// sharedView returns the one view, with its hold, in which all these roles are trained.
func (j *Job) sharedView(roles []int) (*envs.RoleView, error) {
	first := j.grid.Setups[0]
	if len(first.Views) == 0 {
		return nil, fmt.Errorf("%s has no view to train in", j.Game)
	}
	if j.Critic && len(first.Spec.State) == 0 {
		return nil, fmt.Errorf("--critic needs a state, and %s has none", j.Game)
	}
	shared := first.Views[roles[0]]
	for _, setup := range j.grid.Setups {
		for _, role := range roles {
			view := setup.Views[role]
			switch err := nn.LayoutFor(view.Observation, view.Action, nn.Architecture{}).Fits(view); {
			case err != nil:
				return nil, fmt.Errorf("cannot train with view=%s: %w, such as view=%s", view.Name, err, first.Game.Views[0].Name)
			case view.Name != shared.Name || view.Hold != shared.Hold:
				return nil, errors.New("a policy is trained with one view and one hold, for all its roles and configurations")
			}
		}
	}
	return shared, nil
}

// viewParams returns the parameters of the trained roles' view, but for those that vary over the grid.
func (j *Job) viewParams() envs.Params {
	first, params := j.own().grid.Setups[0], envs.Params{}
	for role, r := range first.Spec.Roles {
		if slices.Contains(j.Roles, r.Name) {
			maps.Copy(params, first.ViewParams(role))
		}
	}
	for _, name := range j.own().grid.Params.Listed() {
		delete(params, name)
	}
	return params
}
