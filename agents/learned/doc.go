// Package learned plays trained networks.
//
// A [Checkpoint] holds a network for each of some roles, and names the game and the
// view that they were trained in. [Decode] reads one from a safetensors file, and
// [Checkpoint.PolicyFactory] makes it a policy. [Shipped] holds a game's own.
package learned

import "errors"

// The errors of this package wrap these, for errors.Is.
var (
	ErrUnreadable = errors.New("cannot read it")
	ErrDoesNotFit = errors.New("the checkpoint does not fit")
)
