package training

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"hamelin/agents/learned"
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

	setups          []*envs.Setup
	others, teacher envs.JointPolicy
	from            *learned.Checkpoint
}

// NewJob reads the parameters and policies that the settings name. From, unless
// it is empty, gives the first networks: a checkpoint's path, or "learned".
func NewJob(entry catalog.Entry, s Settings, from string) (*Job, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	grid, err := catalog.ParseGrid(entry.Game, s.Params)
	if err != nil {
		return nil, err
	}
	job := &Job{Settings: s, from: &learned.Checkpoint{}}
	for _, params := range grid {
		setup, err := entry.Game.Configure(params)
		if err != nil {
			return nil, err
		}
		job.setups = append(job.setups, setup)
	}
	if job.others, err = catalog.ParsePolicy(entry, s.Others, catalog.OnDisk); err != nil {
		return nil, err
	}
	if job.teacher, err = catalog.ParsePolicy(entry, s.Teacher, catalog.OnDisk); err != nil {
		return nil, err
	}
	switch {
	case from == "learned" && entry.Learned == nil:
		err = fmt.Errorf("no learned policy is shipped for %s", entry.Game.Name)
	case from == "learned" && len(s.Roles) == 1:
		job.from, err = entry.Learned.Checkpoint(s.Roles[0])
	case from == "learned":
		job.from, err = entry.Learned.Checkpoint("")
	case from != "":
		job.from, err = readCheckpoint(from)
	}
	return job, err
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

func hold(setup *envs.Setup) int { return setup.Views[0].Hold }

// cast checks the job, and returns the roles to train in the game's order.
func (j *Job) cast() (roles []int, err error) {
	first := j.setups[0]
	for _, setup := range j.setups {
		switch {
		case setup.Params.Choice("view") != setup.Game.Views[0].Name:
			return nil, fmt.Errorf("training needs view=%s", setup.Game.Views[0].Name)
		case hold(setup) != hold(first):
			return nil, errors.New("a policy is trained with one hold, not a list")
		case j.Critic && setup.Spec.State.Size() != first.Spec.State.Size():
			return nil, errors.New("--critic needs a state of one size, and its size varies over these parameters")
		}
	}
	if len(j.Gamma) != 1 && len(j.Gamma) != len(first.Spec.Roles) {
		return nil, fmt.Errorf("--gamma has %d values; allowed: one, or one for each of the game's %d roles", len(j.Gamma), len(first.Spec.Roles))
	}
	for _, name := range j.Roles {
		if _, err := first.Spec.RoleIndex(name); err != nil {
			return nil, err
		}
	}
	var names []string
	for role, r := range first.Spec.Roles {
		manned := func(setup *envs.Setup) bool { return setup.Spec.Roles[role].Slots > 0 }
		if !slices.Contains(j.Roles, r.Name) && (len(j.Roles) > 0 || !slices.ContainsFunc(j.setups, manned)) {
			continue
		}
		if slices.ContainsFunc(j.setups, func(setup *envs.Setup) bool { return !manned(setup) }) {
			return nil, fmt.Errorf("role %s has no agents in one of these configurations; name other roles with --role", r.Name)
		}
		roles, names = append(roles, role), append(names, r.Name)
	}
	if j.Roles = names; len(roles) == 0 {
		return nil, errors.New("no role has agents with these parameters")
	}
	return roles, nil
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
