package training

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"hamelin/agents/learned"
	"hamelin/agents/nn"
	"hamelin/catalog"
	"hamelin/envs"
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

	entry           catalog.Entry
	setups          []*envs.Setup
	others, teacher envs.JointPolicy
	from            *learned.Checkpoint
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
	err := j.openSetups()
	if err == nil {
		j.others, err = j.parsePolicy("--others", s.Others)
	}
	if err == nil {
		j.teacher, err = j.parsePolicy("--teacher", s.Teacher)
	}
	if err == nil && from != "" {
		err = j.startFrom(from)
	}
	return j, err
}

// openSetups refuses a parameter that has no effect in any setup, unless a resumed run brought it.
func (j *Job) openSetups() error {
	game := j.entry.Game
	grid, err := catalog.ParseGrid(game, j.Params)
	if err != nil {
		return err
	}
	for _, params := range grid {
		j.adoptMaps(params)
		setup, err := game.Reopen(game.Version, params)
		if err != nil {
			return err
		}
		j.setups = append(j.setups, setup)
	}
	for _, name := range slices.Sorted(maps.Keys(grid[0])) {
		used := slices.ContainsFunc(j.setups, func(setup *envs.Setup) bool { return setup.Params.Has(name) })
		if !used && (j.given == nil || j.named(name+"=")) {
			_, err := j.setups[0].With(envs.Params{name: grid[0][name]})
			return err
		}
	}
	return nil
}

// adoptMaps notes the map files among the parameters. Until the user names one
// again, a resumed run reads it as its own rules did.
func (j *Job) adoptMaps(params envs.Params) {
	game := j.entry.Game
	for name, value := range params {
		source, ok := value.(envs.Source)
		if !ok || source.Generated() {
			continue
		}
		j.noteInput(name+"=", source.Name, source.Files)
		if j.named(name + "=") {
			j.mapsVersion = 0
		}
		if j.mapsVersion > 0 && j.mapsVersion < game.Version && game.Upgrade != nil {
			upgraded := maps.Clone(params)
			game.Upgrade(j.mapsVersion, upgraded)
			params[name] = upgraded[name]
		}
	}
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

func (j *Job) startFrom(from string) (err error) {
	switch {
	case from != "learned":
		j.from, err = readCheckpoint(from)
	case j.entry.Learned == nil:
		err = fmt.Errorf("no learned policy is shipped for %s", j.Game)
	case len(j.Roles) == 1:
		j.from, err = j.entry.Learned.Checkpoint(j.Roles[0])
	default:
		j.from, err = j.entry.Learned.Checkpoint("")
	}
	if err == nil {
		network := j.from.Networks[j.from.Roles()[0]]
		j.Hidden, j.Scorer = network.Hidden, network.Scorer
	}
	return err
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

func (j *Job) notify(format string, args ...any) {
	if j.Notify != nil {
		j.Notify(fmt.Sprintf(format, args...))
	}
}

// setupsWith counts the setups in which a role has agents.
func (j *Job) setupsWith(role int) (count int) {
	for _, setup := range j.setups {
		count += min(setup.Spec.Roles[role].Slots, 1)
	}
	return count
}

// selectRoles returns the roles to train, in the game's order, and sets Roles to their names.
func (j *Job) selectRoles() (roles []int, err error) {
	spec := j.setups[0].Spec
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
		if slices.Contains(j.Roles, r.Name) || len(j.Roles) == 0 && j.setupsWith(role) > 0 {
			if j.setupsWith(role) < len(j.setups) {
				return nil, fmt.Errorf("role %s has no agents in one of these configurations; name other roles with --role", r.Name)
			}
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
	first := j.setups[0]
	if len(first.Views) == 0 {
		return nil, fmt.Errorf("%s has no view to train in", j.Game)
	}
	shared := first.Views[roles[0]]
	for _, setup := range j.setups {
		for _, role := range roles {
			view := setup.Views[role]
			switch err := nn.LayoutFor(view, nil, 0).Fits(view); {
			case err != nil:
				return nil, fmt.Errorf("cannot train with view=%s: %w, such as view=%s", view.Name, err, first.Game.Views[0].Name)
			case view.Name != shared.Name || view.Hold != shared.Hold:
				return nil, errors.New("a policy is trained with one view and one hold, not a list")
			case j.Critic && (setup.Spec.State.Size() != first.Spec.State.Size() || first.Spec.State.Size() == 0):
				return nil, errors.New("--critic needs a state of one size, and these parameters give none or several")
			}
		}
	}
	return shared, nil
}

// envCounts shares the envs out so that each setup has one or more, and about as many agents as any other.
func (j *Job) envCounts(role int) (counts []int, total int) {
	weight := func(setup *envs.Setup) float64 {
		if r := setup.Spec.Roles[role]; !r.OpenRoster {
			return 1 / float64(max(r.Slots, 1))
		}
		return 1
	}
	sum := 0.0
	for _, setup := range j.setups {
		sum += weight(setup)
	}
	for i, setup := range j.setups {
		counts = append(counts, max(int(math.Round(float64(j.Envs)*weight(setup)/sum)), 1))
		total += counts[i]
	}
	return counts, total
}
