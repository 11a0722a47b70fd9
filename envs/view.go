package envs

// View is one way to observe and play a game.
type View struct {
	Name string
	Help string
	// Version rises when an observation or the meaning of an action changes. A
	// checkpoint plays only in the version that it was trained in.
	Version int
	// Params are the view's own. They are refused unless a role uses the view.
	Params []Param
	// Open readies the view for one role.
	Open func(rules Rules, params Params, role int) (RoleView, error)
}

// RoleView is a view made ready for one role under fixed rules.
type RoleView struct {
	// View is filled in by the Setup.
	*View
	// Observation is one agent's space. DType is Float32s, the default, or Float64s.
	Observation Space
	DType       DType
	// Action is one agent's space. It defaults to the native one, and if its
	// actions mean something else, New returns an ActionTranslator.
	Action ActionSpace
	// Hold is the number of ticks for which an action stands. The default is one, which a
	// TurnBased game must keep.
	Hold int
	// Sizes holds the values that the view chose for those of its Int parameters that
	// size a table and were not given. A batch that varies takes the largest of each.
	Sizes Params
	// Bytes is about what New allocates, for memory limits.
	Bytes int
	// SharedBytes is about what the view keeps once for all envs and roles of the Setup.
	SharedBytes int
	// New makes the view of one env from the role's Env.Knowledge. It is safe for
	// concurrent use.
	New func(knowledge any) EnvView

	// values holds all that the view was opened with, and fixed those that a policy brought.
	values, fixed Params
}

// EnvView is a view of one role in one env. Its arrays are the caller's, with a
// row for each of Env.Agents.
//
// It is a function of the role's knowledge, and is not saved. It may keep a cache,
// but is not told when the env ticks, is reset or is loaded.
type EnvView interface {
	// Observe overwrites every element of obs and mask. The mask is empty if the
	// action space has none.
	Observe(obs Observations, mask []bool)
}

// ClockView is an EnvView that reads the match's clock, which a role's knowledge may lack.
type ClockView interface {
	// SetClock is called once, with the episode's ticks so far and the role's Env.Agents.
	SetClock(ticks func() int, agents func() []int32)
}

// ActionTranslator is an EnvView with actions of its own. Both methods overwrite
// every element of their second argument.
type ActionTranslator interface {
	// Decode gives the native actions that the view's stand for.
	Decode(actions, native []float64)
	// Encode gives the view's actions that are closest to native ones.
	Encode(native, actions []float64)
}
