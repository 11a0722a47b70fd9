package envs

// Interruptible is a Policy whose Start or Decide can take long.
type Interruptible interface {
	// SetInterrupt is called once, before Start. The policy calls interrupted
	// several times a second while it plans; that is cheap, but may block. Once it
	// gives true the policy returns as soon as it can. Its actions are then ignored,
	// and it is started again before its next decision.
	SetInterrupt(interrupted func() bool)
}
