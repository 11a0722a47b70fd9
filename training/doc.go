// Package training learns policies by PPO and by imitation, and keeps each run in a folder.
//
// [Settings] say what to learn and how. [NewJob] opens the games and policies that
// they name, and [Train] runs the job in a [Folder], from which it can be resumed.
//
// A job has a stage for each step of its curriculum, and a last one with its own parameters.
//
// Each trained role has a learner: its networks and their optimisers. In every
// iteration, each thread's worker plays its own envs through a rollout, and then
// the threads share out each minibatch. Package ppo holds the arithmetic.
package training

import "errors"

// The errors of this package wrap these, for errors.Is.
var (
	ErrRunExists     = errors.New("already holds a run")
	ErrNoRun         = errors.New("there is no run to resume")
	ErrFolderInUse   = errors.New("another process is training")
	ErrFinished      = errors.New("is finished")
	ErrInputChanged  = errors.New("has changed since the run was saved")
	ErrUnusedSetting = errors.New("has no effect")
	ErrTooLarge      = errors.New("the run is too large")
	ErrDiverged      = errors.New("training diverged")
)
