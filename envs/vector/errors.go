package vector

import "errors"

// The errors of this package wrap these, for errors.Is.
var (
	ErrNotReset     = errors.New("the envs have not been reset yet")
	ErrEpisodeEnded = errors.New("autoreset is disabled")
	ErrBadActions   = errors.New("bad actions")
	// ErrIncompatible is for parameters or a snapshot that need other arrays than the batch has.
	ErrIncompatible = errors.New("this batch cannot take them")
	ErrInterrupted  = errors.New("the call was interrupted")
)
