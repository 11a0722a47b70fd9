package envs

import (
	"slices"
	"time"
)

// Game names a game and declares its parameters.
type Game struct {
	Name string
	Help string
	// Version is that of the rules and of an env's saved state. Files from every
	// earlier version must go on opening: see Upgrade and Env.Codec.
	Version int
	// Params are the game's own; every game also has "view" and "shaping".
	Params  []Param
	Scoring Scoring
	// Open does the work that all envs with these parameters share, such as
	// loading a map. Each value has already passed its Param's checks.
	Open func(Params) (Rules, error)
	// Upgrade, if set, edits the parameters of a file from an earlier version so
	// that they name the game that was played then. Values may still be text.
	Upgrade func(version int, stored Params)
	// Views lists the ways to observe and play the game, the default first. The
	// rules know no view, so a catalog adds them through WithViews.
	Views []*View
}

// WithViews returns a copy of the game that has more views.
func (g *Game) WithViews(views ...*View) *Game {
	extended := *g
	extended.Views = slices.Concat(g.Views, views)
	return &extended
}

// Scoring says how to read an Outcome.
type Scoring struct {
	Name           string `json:"name"`
	HigherIsBetter bool   `json:"higher_is_better"`
	// Progress names Outcome.Progress, such as "rats moved".
	Progress string `json:"progress"`
	// DecisionLimit is the time that the game's statement allows for one decision,
	// or zero. Evaluation reports a policy that takes longer.
	DecisionLimit time.Duration `json:"-"`
}

// Rules is a game with its parameters fixed. It is safe for concurrent use. It
// may also be a MapWriter or an AtlasProvider.
type Rules interface {
	Spec() *Spec
	NewEnv() Env
}

// MapWriter is Rules whose maps have a file format.
type MapWriter interface {
	// MapFiles writes out the map of the episode with this seed, as the Files of a Source.
	MapFiles(seed uint64) (map[string][]byte, error)
	// MapParams names the parameters that decide those files.
	MapParams() []string
}

// AtlasProvider is Rules with facts that every agent knows before the game starts.
type AtlasProvider interface {
	// Atlas holds named columns of numbers or text, such as a city's roads.
	Atlas() map[string]any
}

// Spec describes a game with fixed parameters.
type Spec struct {
	Roles []Role
	// State is the space of a StateWriter, and may depend on the parameters.
	State Space
	// Refusals names the codes in Rewards.Refusal. Code 0 is no refusal.
	Refusals []string
	// EnvBytes is roughly the memory of one env, for a server's limits.
	EnvBytes int
	// Shared is a large thing that all the envs use, such as a city, and SharedBytes its
	// memory. Rules with equal values of Shared have one between them.
	Shared      any
	SharedBytes int
	// Note, if set, is one line that the user should see, such as what a map holds
	// that the game leaves out.
	Note string
}

// Role is a kind of agent.
type Role struct {
	Name string
	// Slots bounds the agents that a caller plays. It may be zero.
	Slots int
	// OpenRoster says that agents come and go, and that at most MaxAgents live at once.
	// Slots is then MaxAgents, unless the parameters ask for another number. Outgrowing
	// it cuts an episode that a caller plays; built-in policies have no such bound.
	OpenRoster bool
	MaxAgents  int
	// Memoryless says that the rules let an agent remember nothing but what it
	// observes, so a network that plays it has no core.
	Memoryless bool
	// Action is the space of one agent's native actions, which Env.Act takes and
	// a replay stores. It has no mask.
	Action ActionSpace
}

// A game may have these parameters for an open roster's Slots. They concern only a
// caller who plays that role, and a batch keeps those that it was made with.
const (
	SlotsParam  = "slots"
	RosterParam = "roster" // the rule that gives the Slots if SlotsParam does not
)

// RoleIndex finds a role by its name.
func (s *Spec) RoleIndex(name string) (int, error) {
	return find(s.Roles, name, ErrUnknownRole, func(r Role) string { return r.Name })
}
