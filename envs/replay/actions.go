package replay

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"hamelin/envs"
)

// actionLog is an episode's native actions, as unsigned varints. A role's actions
// are 1 + role and then its agents' values; a zero ends the tick.
//
// A value is a float64 with its bytes reversed, which makes round numbers short.
type actionLog []byte

const endOfTick = 0

func (log actionLog) withActions(role int, actions []float64) actionLog {
	log = binary.AppendUvarint(log, uint64(1+role))
	for _, value := range actions {
		log = binary.AppendUvarint(log, bits.ReverseBytes64(math.Float64bits(value)))
	}
	return log
}

// actionReader reads a log. A file may hold anything, and an env trusts its
// actions, so the reader checks them as a batch would.
type actionReader struct {
	log     *actionLog // which may still be growing
	offset  int
	actions []float64
}

var errCutShort = errors.New("its actions stop in mid-tick")

func (r *actionReader) ended() bool { return r.offset >= len(*r.log) }

// readTick calls act with each header of one tick, counted from 0. It refuses a header past
// the given number of them, and a tick with more headers than there are roles.
func (r *actionReader) readTick(headers, roles int, act func(header int) error) error {
	for given := 0; ; given++ {
		header, ok := r.next()
		if !ok {
			return errCutShort
		}
		if header == endOfTick {
			return nil
		}
		if header > uint64(headers) || given == roles {
			return errors.New("it has actions for more roles than the game has")
		}
		if err := act(int(header - 1)); err != nil {
			return err
		}
	}
}

// readActions reads a row for each of the role's agents. The result is reused.
func (r *actionReader) readActions(env envs.Env, role int, name string, space envs.ActionSpace) ([]float64, error) {
	if turns, ok := env.(envs.TurnBased); ok && !turns.Due(role) || len(env.Agents(role)) == 0 {
		return nil, fmt.Errorf("role %s acts out of turn", name)
	}
	r.actions = r.actions[:0]
	for range len(env.Agents(role)) * len(space.Parts) {
		value, ok := r.next()
		if !ok {
			return nil, errCutShort
		}
		r.actions = append(r.actions, math.Float64frombits(bits.ReverseBytes64(value)))
	}
	for action := range slices.Chunk(r.actions, len(space.Parts)) {
		if err := space.Check(action); err != nil {
			return nil, fmt.Errorf("action of role %s: %w", name, err)
		}
	}
	return r.actions, nil
}

func (r *actionReader) next() (value uint64, ok bool) {
	value, n := binary.Uvarint((*r.log)[r.offset:])
	r.offset += max(n, 0)
	return value, n > 0
}
