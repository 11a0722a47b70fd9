package envs

// AgentObserver is an EnvView that can observe one agent alone. A view whose action
// has Part.Holds must be one, so that the agents who are holding cost nothing.
type AgentObserver interface {
	// ObserveAgent overwrites one row of obs and of mask. The agent is an index
	// into Env.Agents.
	ObserveAgent(agent int, obs Observations, mask []bool)
}

// DueView is what RolePolicy.New gets if the view's action has Part.Holds. Its Observe,
// and the policy's Decide, have rows only for the agents that are due.
type DueView interface {
	EnvView
	// Due lists those agents' slots. The slice is valid until the next Tick.
	Due() []int32
}

// HoldParam names the parameter, in a game that has it, that fixes how long each action stands.
const HoldParam = "hold"
