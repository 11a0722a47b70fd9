// Package envs holds the contracts that every game and policy meets, and the
// two drivers built on them: Match plays one game, Batch plays many.
package envs

import (
	"hamelin/envs/codec"
	"hamelin/envs/scene"
)

// Game names a game and declares its parameters.
type Game struct {
	Name string
	Help string
	// Version rises with any change to the rules, views or rewards.
	Version int
	// Params are the game's own; every game also has "view" and "shaping".
	Params  []Param
	Scoring Scoring
	// Open does the work that all envs with these parameters share, such as
	// loading a map. Each value has already passed its Param's checks.
	Open func(Params) (Rules, error)
}

// Scoring says how to read an Outcome.
type Scoring struct {
	Name           string `json:"name"`
	HigherIsBetter bool   `json:"higher_is_better"`
	// Progress names Outcome.Progress, such as "rats moved".
	Progress string `json:"progress"`
}

// Rules is a game with its parameters fixed. It is safe for concurrent use.
type Rules interface {
	Spec() *Spec
	NewEnv() Env
}

// Env is one running game. Time passes in ticks; where roles act in turn, each
// role's move is a tick of its own.
//
// A role is an index into Spec.Roles. Arrays passed to an Env are dense: one
// row for each agent of the role, in the order of Agents. They are the caller's:
// an Env keeps none of them, and leaves actions unchanged.
//
// Only Reset, Act, Tick, Collect and loading an Codec may change what happens
// later. Once warm, nothing that a step calls allocates.
type Env interface {
	// Reset starts an episode that depends on the seed alone.
	Reset(seed uint64)
	// Agents lists the slots of the role's living agents, in any order. The
	// slice is valid until the next Tick. A newcomer takes the lowest free slot.
	Agents(role int) []int32
	// Due reports whether the role acts in the coming tick.
	Due(role int) bool
	// Act gives a due role its orders, which lie inside the view's action
	// space. They stand until replaced, which is how an action is held. Either
	// view may be used at any time, whatever the "view" parameter says.
	Act(role int, view View, actions []float64)
	// Tick advances the game and reports whether the episode has ended.
	Tick() (ended bool)

	// ObserveCompact overwrites every element of obs and mask. The mask is
	// empty if the action space has none.
	ObserveCompact(role int, obs []float32, mask []bool)
	// ObserveFull overwrites every element of obs.
	ObserveFull(role int, obs []float64)
	// Collect hands over what the role's agents have earned since the last
	// Collect or Reset. It is never called for a role that a built-in policy
	// plays, so what waits for it must not pile up.
	CollectRewards(role int, into *Rewards)
	// Nearest translates full actions into the closest compact ones.
	Nearest(role int, full, compact []float64)
	// Expand translates compact actions into the full ones that have exactly the
	// same effect, also when they are held for several ticks.
	Expand(role int, compact, full []float64)
	// State overwrites state with the whole game, for a central critic.
	State(state []float32)
	// Outcome scores the episode as if it stopped now.
	Outcome() Outcome

	// Draw adds the game to an empty scene.
	Draw(s *scene.Scene, from Viewpoint)
	// Codec saves or loads everything that changes during an episode,
	// generators included. It loads into an env that need not have been Reset,
	// and fails the archive on values that no game could reach.
	Codec(c *codec.Codec)
}

// Rewards receives a role's rewards. Its arrays start zeroed, and are indexed
// by slot rather than by row because an agent that left has no row. With an
// open roster a slot can lie beyond them; Add and MarkDone allow for that.
type Rewards struct {
	// Last says that the episode has ended or is being cut short.
	Last bool
	// Reward is paid to the agents that are due or have left, and to all of
	// them if Last is set. A waiting agent's reward keeps.
	Reward []float32
	// Done marks the slots whose agent was delivered or died. If a newcomer
	// already holds the slot, Reward and Done still speak of the one that left.
	Done []bool
	// Refusal says why an agent's last command was refused, as an index into
	// Spec.Refusals. It is empty in games that give no reasons.
	Refusal []uint8
}

// Add adds to a slot's reward.
func (e *Rewards) Add(slot int32, reward float32) {
	if int(slot) < len(e.Reward) {
		e.Reward[slot] += reward
	}
}

// MarkDone marks a slot whose agent has left.
func (e *Rewards) MarkDone(slot int32) {
	if int(slot) < len(e.Done) {
		e.Done[slot] = true
	}
}

// Outcome is how an episode stands.
type Outcome struct {
	// Terminated is the rules' own end; Truncated is a limit. Never both.
	Terminated, Truncated bool
	// Score is the game's own. A race that is not finished scores its limit.
	Score float64
	// Progress measures the way to the goal and breaks ties; higher is better.
	Progress float64
	// Bound is a score that no policy can beat in this episode.
	Bound float64
	// Clock is the time on the game's own clock: ticks, turns or cycles.
	Clock int
}

// Viewpoint chooses whose knowledge a drawing shows. The zero value shows the
// truth, as does a game in which that agent sees everything.
type Viewpoint struct {
	OneAgent   bool
	Role, Slot int
}
