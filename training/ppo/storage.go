package ppo

// blockLength is the number of values that storage allocates at a time.
const blockLength = 1 << 16

// Shape gives the lengths of a transition's rows.
type Shape struct{ Observation, Memory, Mask, Action int }

// storage holds a buffer's rows. It grows by blocks that never move, so it needs
// no more memory than its largest rollout, and growing copies no observation.
type storage struct {
	// made counts the transitions that have rows. They keep them from one rollout to the next.
	made          int
	floats        block[float32]
	masks         block[bool]
	actions       block[float64]
	states        [][]float32
	usedStates    int
	floatsOfState block[float32]
}

// block is what is left of the latest allocation.
type block[T any] []T

func (b *block[T]) take(n int) []T {
	if len(*b) < n {
		*b = make([]T, n*max(blockLength/n, 1))
	}
	row := (*b)[:n:n]
	*b = (*b)[n:]
	return row
}

// extend adds a transition, whose fields hold whatever they last did.
func (s *storage) extend(list []Transition, shape Shape) []Transition {
	if len(list) < s.made {
		return list[:len(list)+1]
	}
	s.made++
	floats, actions := s.floats.take(shape.Observation+shape.Memory), s.actions.take(2*shape.Action)
	return append(list, Transition{Sample: Sample{
		Observation: floats[:shape.Observation], Memory: floats[shape.Observation:], Mask: s.masks.take(shape.Mask),
		Action: actions[:shape.Action], Advice: actions[shape.Action:],
	}})
}

func (s *storage) nextState(length int) []float32 {
	if s.usedStates == len(s.states) {
		s.states = append(s.states, s.floatsOfState.take(length))
	}
	s.usedStates++
	return s.states[s.usedStates-1]
}

// copyFrom makes t equal to another transition, in rows of its own.
func (t *Transition) copyFrom(other *Transition) {
	own := t.Sample
	*t = *other
	t.Observation, t.Memory = append(own.Observation[:0], t.Observation...), append(own.Memory[:0], t.Memory...)
	t.Action, t.Advice = append(own.Action[:0], t.Action...), append(own.Advice[:0], t.Advice...)
	t.Mask = append(own.Mask[:0], t.Mask...)
}
