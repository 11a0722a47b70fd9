package envs

import (
	"hamelin/envs/codec"
	"hamelin/envs/scene"
)

// Env is one running game. Time passes in ticks. An Env may also be TurnBased, a
// StateWriter, an AgentNumberer, a Drawer, an UnderwayCounter, a MultiTicker or a Prefetcher.
//
// A role is an index into Spec.Roles. Arrays passed to an Env are dense: one
// row for each agent of the role, in the order of Agents. They are the caller's:
// an Env keeps none of them, and leaves actions unchanged.
//
// Only Reset, Act, Tick, CollectRewards and loading may change what happens
// later. Once warm, nothing that a step calls allocates.
type Env interface {
	// Reset starts an episode that depends on the seed alone.
	Reset(seed uint64)
	// Agents lists the slots of the role's living agents, in any order. The
	// slice is valid until the next Tick. A newcomer takes the lowest free slot.
	Agents(role int) []int32
	// Knowledge returns a read-only window on all that the rules let the role know,
	// of a type that the game exports. It follows the env for as long as that lives.
	Knowledge(role int) any
	// Act gives a role its native actions, which lie inside Role.Action. They
	// stand until replaced, which is how an action is held.
	Act(role int, actions []float64)
	// Tick advances the game and reports whether the episode has ended.
	Tick() (ended bool)
	// CollectRewards hands over what the role's agents have earned since the last
	// call or Reset. It is never called for a role that a built-in policy plays,
	// so what waits for it must not pile up.
	CollectRewards(role int, into *Rewards)
	// Outcome scores the episode as if it stopped now.
	Outcome() Outcome
	// Codec saves or loads everything that changes during an episode, generators
	// included. It loads into an env that need not have been Reset, reads the layout
	// of c.Version(), which may be any Game.Version so far, and fails on values
	// that no game could reach.
	Codec(c *codec.Codec)
}

// TurnBased is an Env whose roles act in turn, each move a tick of its own. In
// any other, every role acts in every tick.
type TurnBased interface {
	// Due reports whether the role acts in the coming tick.
	Due(role int) bool
}

// AgentNumberer is an Env that tells apart the agents who hold one slot in turn. A policy
// with memory needs that of an open roster.
type AgentNumberer interface {
	// AgentNumber differs between any two agents that hold this slot in one episode.
	AgentNumber(role int, slot int32) int32
}

// MultiTicker is an Env that plays standing actions faster for several ticks at once.
type MultiTicker interface {
	// Ticks gives exactly what so many calls of Tick would. It plays at least one, at most
	// the given number, and none after the end.
	Ticks(most int) (played int, ended bool)
}

// Prefetcher is an Env with so much state that a large batch falls out of the cache.
// Its views may be Prefetchers too.
type Prefetcher interface {
	// Prefetch starts to load what the coming step reads, while another env is at work.
	Prefetch()
}

// StateWriter is an Env that can show the whole game to a central critic.
type StateWriter interface {
	// State overwrites a vector of Spec.State.
	State(state []float32)
}

// Drawer is an Env that the viewer and pictures can show.
type Drawer interface {
	// Draw adds the game to an empty scene.
	Draw(s *scene.Scene, from Viewpoint)
}

// UnderwayCounter is an Env whose Outcome.Progress comes in bursts. The viewer adds
// the work that is under way when it says who leads.
type UnderwayCounter interface {
	// Underway counts in the units of the progress, and names what it counts, such as "being led".
	Underway() (count int, name string)
}

// Draw pictures any env. One that is no Drawer gives an empty scene that says so.
func Draw(env Env, from Viewpoint) *scene.Scene {
	drawer, ok := env.(Drawer)
	if !ok {
		return &scene.Scene{Width: 1, Height: 1, Status: "This game has no drawing."}
	}
	var s scene.Scene
	drawer.Draw(&s, from)
	return &s
}

// Rewards receives a role's rewards. Its arrays start zeroed, and are indexed
// by slot rather than by row because an agent that left has no row. With an
// open roster a slot can lie beyond them; Add and MarkDone allow for that.
type Rewards struct {
	// Last says that the episode has ended or is being cut short.
	Last bool
	// Reward is paid to the agents that are due or have left, and to all of
	// them if Last is set. A waiting agent's reward accrues until then.
	Reward []float32
	// Done marks the slots whose agent was delivered or died. If a newcomer
	// already holds the slot, Reward and Done still speak of the one that left.
	Done []bool
	// Refusal says why an agent's last command was refused, as an index into
	// Spec.Refusals. It is empty in games that give no reasons.
	Refusal []uint8
}

// Add adds to a slot's reward.
func (r *Rewards) Add(slot int32, reward float32) {
	if int(slot) < len(r.Reward) {
		r.Reward[slot] += reward
	}
}

// MarkDone marks a slot whose agent has left.
func (r *Rewards) MarkDone(slot int32) {
	if int(slot) < len(r.Done) {
		r.Done[slot] = true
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
