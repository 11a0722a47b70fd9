package ppo

// What can follow a transition, besides the index of the same agent's next one.
const (
	// pending: nothing yet. The transition is kept for the next rollout.
	pending = -1 - iota
	// terminated: no more reward can come.
	terminated
	// truncated: the episode was stopped here. Only the transition's value is used, by the one before.
	truncated
)

// Transition is one agent's decision. The caller sets its Action, Advice, LogProb and Value.
type Transition struct {
	Sample
	Value, reward float32
	// span is the discounted number of ticks that the advantage covers. Only chosen holds need it.
	span float32
	// ticks is the time that the rewards so far cover. With fixed holds, a step is one tick.
	ticks, next int32
	// follows says that the buffer holds the same agent's transition before this one.
	follows    bool
	trajectory *Trajectory
}

func (t *Transition) complete() bool { return t.next != pending && t.next != truncated }

// Remember gives the agent the memory with which it makes its next decision.
func (t *Transition) Remember(memory []float32) {
	t.trajectory.memory = append(t.trajectory.memory[:0], memory...)
}

// Trajectory follows the agent in one slot of one env. Once ended, it serves the slot's next agent.
type Trajectory struct {
	// Group names the transitions whose advantages are standardised together. It may change between episodes.
	Group      int32
	open, dead bool
	last       int32 // its latest transition
	// discountedSum is the running return by which rewards are scaled.
	discountedSum float32
	memory        []float32
}

// Alive reports whether the trajectory's agent will act again.
func (t *Trajectory) Alive() bool { return t.open && !t.dead }

// Die says that the agent acts no more, but is still paid. Its later rewards go
// to its last transition, discounted as if it had lived, so dying escapes nothing.
func (t *Trajectory) Die() { t.dead = t.open }

// Buffer is the rollout buffer of one role, with transitions in the order of their making.
type Buffer struct {
	Shape Shape
	Discount
	Transitions []Transition

	storage
}

// AddState keeps a copy of the whole game, for all the transitions of one env's step to share.
func (b *Buffer) AddState(state []float32) []float32 {
	kept := b.nextState(len(state))
	copy(kept, state)
	return kept
}

// Add starts a trajectory's next transition. The state is nil, or what AddState last returned.
func (b *Buffer) Add(t *Trajectory, observation, state []float32, mask []bool) {
	i, follows := int32(len(b.Transitions)), t.Alive()
	b.Transitions = b.extend(b.Transitions, b.Shape)
	added := &b.Transitions[i]
	if follows {
		b.end(t, i)
		copy(added.Memory, t.memory)
	} else {
		b.Terminate(t)
		clear(added.Memory)
	}
	t.open, t.last = true, i
	copy(added.Observation, observation)
	copy(added.Mask, mask)
	added.State, added.Group, added.Advantage = state, t.Group, 0
	added.reward, added.ticks, added.next, added.follows, added.trajectory = 0, 0, pending, follows, t
}

// Reward credits one step's reward to a trajectory's latest transition. The ticks that
// the step took count only with chosen holds, where an agent is paid as its hold ends.
func (b *Buffer) Reward(t *Trajectory, reward float32, ticks int32) {
	if !t.open {
		return
	}
	last := &b.Transitions[t.last]
	if b.MeanHold == 0 {
		ticks = 1
	}
	switch {
	case t.dead:
		last.reward += reward * b.over(b.Gamma, last.ticks) * b.mean(ticks)
		last.ticks += ticks
	case b.MeanHold == 0:
		last.reward += reward
		last.ticks = 1 // An agent that waits for its turn is not discounted meanwhile.
	default:
		last.ticks += ticks
		if reward != 0 {
			last.reward += reward * b.mean(last.ticks)
		}
	}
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
	var oldState, newState []float32
	b.usedStates = 0
	for i := range b.Transitions {
		t := &b.Transitions[i]
		if t.next != pending {
			continue
		}
		if len(t.State) > 0 && (oldState == nil || &oldState[0] != &t.State[0]) {
			oldState, newState = t.State, b.AddState(t.State)
		}
		t.State, t.follows, t.trajectory.last = newState, false, int32(kept)
		b.Transitions[kept].copyFrom(t)
		kept++
	}
	b.Transitions = b.Transitions[:kept]
}
