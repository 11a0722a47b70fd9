package vector

import (
	"fmt"
	"slices"

	"hamelin/envs"
)

// Autoreset says what follows the end of an episode. The modes are Gymnasium's.
type Autoreset string

const (
	// SameStep starts the next episode at once. The last observation of the old
	// one is in its Episode.
	SameStep Autoreset = "same_step"
	// NextStep spends the next step on the reset, and ignores its actions.
	NextStep Autoreset = "next_step"
	// Disabled refuses to step until the ended envs have been reset.
	Disabled Autoreset = "disabled"
	// Wait leaves an ended env idle, with no active slot, until it is reset. It is
	// for playing a fixed list of seeds, and Gymnasium has no such mode.
	Wait Autoreset = "wait"
)

// Config describes a batch.
type Config struct {
	Envs int
	// Roles names the roles that the caller plays. Nil is all that have slots.
	Roles []string
	// Others plays the remaining roles.
	Others envs.JointPolicy
	// Partners, if set, is a pool from which each episode draws its Others.
	Partners []envs.JointPolicy
	// ChooseSetup, if set, takes the place of DrawSetup for an env that starts an episode.
	// It is called from the batch's threads.
	ChooseSetup func(env int) int
	// Split, if set, keeps every episode to its seeds.
	Split Split
	// Autoreset defaults to SameStep.
	Autoreset Autoreset
	// Packed gives observations, masks and actions a row for each active slot,
	// instead of one for every slot.
	Packed bool
	// Sparse, with Packed, also leaves unused slots out of the results of a role with
	// an open roster. Time and memory then follow the living agents. See RoleFrame.
	Sparse bool
	// State adds the whole game to each frame, for a central critic.
	State bool
	// EpisodeInfo adds each episode's seed, length and score to each frame, and
	// FinalMask to each Episode.
	EpisodeInfo bool
	// MaxSteps, if positive, truncates an episode after that many steps.
	MaxSteps int
	// RosterFactor multiplies the slots of roles with an open roster.
	RosterFactor int
	// Threads defaults to every core.
	Threads int
	// Admit, if set, may refuse memory before it is taken. Each call states the
	// needs of the whole batch.
	Admit func(Needs) error
	// Interrupted, if set, is called often and from every thread, and may block to
	// pause the work. To stop a call, it gives true until that returns ErrInterrupted.
	// After an interrupted Reset or Step, all envs must be reset or restored.
	Interrupted func() bool
}

// AllOthers lists the Partners or, without any, Others.
func (c *Config) AllOthers() []envs.JointPolicy {
	if len(c.Partners) > 0 {
		return c.Partners
	}
	return []envs.JointPolicy{c.Others}
}

func (c *Config) check(setup *envs.Setup) error {
	switch {
	case c.Envs < 1:
		return fmt.Errorf("num_envs is %d; allowed: 1 or more", c.Envs)
	case c.Threads < 0:
		return fmt.Errorf("threads is %d; allowed: 1 or more, or 0 for every core", c.Threads)
	case c.MaxSteps < 0:
		return fmt.Errorf("max_steps is %d; allowed: 1 or more", c.MaxSteps)
	case !slices.Contains([]Autoreset{SameStep, NextStep, Disabled, Wait}, c.Autoreset):
		return fmt.Errorf("autoreset is %.80q; allowed: %s, %s, %s, %s", c.Autoreset, SameStep, NextStep, Disabled, Wait)
	case !slices.Contains([]Split{"", Train, Test}, c.Split):
		return fmt.Errorf("split is %.80q; allowed: %s, %s", c.Split, Train, Test)
	case c.Sparse && !c.Packed:
		return fmt.Errorf("sparse %w without packed", envs.ErrUnusedParam)
	case c.State && len(setup.Spec.State) == 0:
		return fmt.Errorf("%s has no state for a central critic", setup.Game.Name)
	case len(setup.Views) == 0:
		return fmt.Errorf("%s has no view", setup.Game.Name)
	}
	return nil
}
