package ppo

import "slices"

// What can follow a transition, besides the index of the same agent's next one.
const (
	// pending: nothing yet. The transition is kept for the next rollout.
	pending = -1 - iota
	// terminated: no more reward can come.
	terminated
	// truncated: the episode was stopped here. Only the transition's value is used, by the one before.
	truncated
)

// Transition is one agent's decision. The caller sets its exported fields.
type Transition struct {
	LogProb, Value    float32
	reward, advantage float32
	// discount is the weight of whatever follows the rewards so far.
	discount    float32
	next, group int32
	trajectory  *Trajectory
}

func (t *Transition) complete() bool { return t.next != pending && t.next != truncated }

// Trajectory follows the agent in one slot of one env. Once ended, it serves the slot's next agent.
type Trajectory struct {
	// Group names the transitions whose advantages are standardised together. It may change between episodes.
	Group      int32
	open, dead bool
	last       int32 // its latest transition
	// discountedSum is the running return by which rewards are scaled.
	discountedSum float32
}

// Open reports whether the trajectory has begun and not ended.
func (t *Trajectory) Open() bool { return t.open }

// Alive reports whether its agent will act again.
func (t *Trajectory) Alive() bool { return t.open && !t.dead }

// Die says that the agent acts no more, but is still paid. Its later rewards go
// to its last transition, discounted as if it had lived, so dying escapes nothing.
func (t *Trajectory) Die() { t.dead = t.open }

// Shape gives the lengths of a transition's rows.
type Shape struct{ Input, Mask, Action int }

// Buffer is the rollout buffer of one role, with transitions in the order of their making.
type Buffer struct {
	Shape       Shape
	Gamma       float32
	Transitions []Transition

	inputs          []float32
	masks           []bool
	actions, advice []float64
}

// Input is what the networks read for transition i.
func (b *Buffer) Input(i int) []float32 { return row(b.inputs, i, b.Shape.Input) }

// Mask is transition i's action mask.
func (b *Buffer) Mask(i int) []bool { return row(b.masks, i, b.Shape.Mask) }

// Action is where the caller writes transition i's action.
func (b *Buffer) Action(i int) []float64 { return row(b.actions, i, b.Shape.Action) }

// Advice is where the caller writes the teacher's action for transition i.
func (b *Buffer) Advice(i int) []float64 { return row(b.advice, i, b.Shape.Action) }

// Add starts a trajectory's next transition. Its input is the observation, then the state.
func (b *Buffer) Add(t *Trajectory, observation, state []float32, mask []bool) {
	i := len(b.Transitions)
	if t.Alive() {
		b.end(t, int32(i))
	} else {
		b.Terminate(t)
	}
	t.open, t.last = true, int32(i)
	b.Transitions = append(b.Transitions, Transition{discount: b.Gamma, next: pending, group: t.Group, trajectory: t})
	b.resizeRows()
	copy(b.Input(i), observation)
	copy(b.Input(i)[len(observation):], state)
	copy(b.Mask(i), mask)
}

// Reward credits one step's reward to a trajectory's latest transition.
func (b *Buffer) Reward(t *Trajectory, reward float32) {
	if !t.open {
		return
	}
	last := &b.Transitions[t.last]
	if t.dead {
		reward *= last.discount
		last.discount *= b.Gamma
	}
	last.reward += reward
}

// Terminate ends a trajectory after which no reward can come.
func (b *Buffer) Terminate(t *Trajectory) { b.end(t, terminated) }

// Truncate ends the trajectories of an episode that could have gone on. For each
// living agent, the value of its latest transition stands for the rest. The dead
// share a living team-mate's; without one, their last transitions are left out.
func (b *Buffer) Truncate(team []*Trajectory) {
	survivor := int32(truncated)
	for _, t := range team {
		if t.Alive() {
			survivor = t.last
			b.end(t, truncated)
		}
	}
	for _, t := range team {
		b.end(t, survivor)
	}
}

func (b *Buffer) end(t *Trajectory, next int32) {
	if t.open {
		b.Transitions[t.last].next = next
	}
	t.open, t.dead = false, false
}

// Reset starts a rollout. It keeps only the transitions that are still pending.
func (b *Buffer) Reset() {
	kept := 0
	for i, t := range b.Transitions {
		if t.next == pending {
			b.Transitions[kept], t.trajectory.last = t, int32(kept)
			copy(b.Input(kept), b.Input(i))
			copy(b.Mask(kept), b.Mask(i))
			copy(b.Action(kept), b.Action(i))
			copy(b.Advice(kept), b.Advice(i))
			kept++
		}
	}
	b.Transitions = b.Transitions[:kept]
	b.resizeRows()
}

func (b *Buffer) resizeRows() {
	n := len(b.Transitions)
	b.inputs, b.masks = resized(b.inputs, n*b.Shape.Input), resized(b.masks, n*b.Shape.Mask)
	b.actions, b.advice = resized(b.actions, n*b.Shape.Action), resized(b.advice, n*b.Shape.Action)
}

func row[T any](rows []T, i, width int) []T { return rows[i*width : (i+1)*width] }

// resized keeps the contents of s.
func resized[T any](s []T, n int) []T { return slices.Grow(s, max(n-len(s), 0))[:n] }
