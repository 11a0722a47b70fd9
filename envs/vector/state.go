package vector

import (
	"slices"

	"hamelin/envs"
)

// State writes each env's whole game into a row of state. The rows always have the
// fields of Setup. Along each axis a smaller game's field is padded with zeros, and
// a larger one's is cut.
func (b *Batch) State(state []float32) error {
	if err := b.Ready(); err != nil {
		return err
	}
	size := b.setup.Spec.State.Size()
	b.pool.Run(func(worker, env int) { b.writeState(&b.games[env], row(state, env, size), &b.scratch[worker]) })
	return nil
}

// CutsState reports whether some env's state is now larger than State has room for.
func (b *Batch) CutsState() bool {
	for i := range b.games {
		if g := &b.games[i]; !g.variant.usualState && !b.holdsState(g.Setup) {
			return true
		}
	}
	return false
}

func (b *Batch) holdsState(setup *envs.Setup) bool {
	return slices.EqualFunc(b.setup.Spec.State, setup.Spec.State, func(room, f envs.Field) bool {
		return slices.EqualFunc(room.Shape, f.Shape, func(has, needs int) bool { return has >= needs })
	})
}

// writeState does nothing in a game that has no state.
func (b *Batch) writeState(g *game, state []float32, s *scratch) {
	writer, ok := g.Env.(envs.StateWriter)
	if !ok {
		return
	}
	if g.variant.usualState {
		writer.State(state)
		return
	}
	s.state = resized(s.state, g.Setup.Spec.State.Size())
	writer.State(s.state)
	clear(state)
	own := s.state
	for i, f := range g.Setup.Spec.State {
		room := b.setup.Spec.State[i]
		copyCorner(state[:room.Size()], room.Shape, own[:f.Size()], f.Shape)
		state, own = state[room.Size():], own[f.Size():]
	}
}

func sameShapes(a, b envs.Space) bool {
	return slices.EqualFunc(a, b, func(f, g envs.Field) bool { return slices.Equal(f.Shape, g.Shape) })
}

// copyCorner copies the indices that two row-major arrays of one rank both have.
func copyCorner(to []float32, toShape []int, from []float32, fromShape []int) {
	if len(toShape) == 0 || slices.Equal(toShape[1:], fromShape[1:]) {
		copy(to, from)
		return
	}
	for i := range min(toShape[0], fromShape[0]) {
		copyCorner(row(to, i, len(to)/toShape[0]), toShape[1:], row(from, i, len(from)/fromShape[0]), fromShape[1:])
	}
}
