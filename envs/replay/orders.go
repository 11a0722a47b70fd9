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

// orders is an episode's actions, as unsigned varints. A role's orders are
// 1 + 2*role + view and then its agents' values; a zero ends the tick.
//
// A value is a float64 with its bytes reversed, which makes round numbers short.
type orders []byte

const endOfTick = 0

func (o orders) withActions(role int, view envs.View, actions []float64) orders {
	o = binary.AppendUvarint(o, uint64(1+2*role+int(view)))
	for _, value := range actions {
		o = binary.AppendUvarint(o, bits.ReverseBytes64(math.Float64bits(value)))
	}
	return o
}

// orderReader gives recorded orders to an env. A file may hold anything, and an
// env trusts its orders, so the reader checks them as a batch would.
type orderReader struct {
	offset  int
	actions []float64
}

var errCutShort = errors.New("its actions stop in mid-tick")

// give hands over one tick's orders.
func (r *orderReader) give(o orders, spec *envs.Spec, env envs.Env) error {
	for given := 0; ; given++ {
		header, ok := r.next(o)
		if !ok {
			return errCutShort
		}
		if header == endOfTick {
			return nil
		}
		if header > uint64(2*len(spec.Roles)) || given == len(spec.Roles) {
			return errors.New("it has orders for more roles than the game has")
		}
		if err := r.giveRole(o, spec, env, int(header-1)/2, envs.View((header-1)%2)); err != nil {
			return err
		}
	}
}

func (r *orderReader) giveRole(o orders, spec *envs.Spec, env envs.Env, role int, view envs.View) error {
	name, space := spec.Roles[role].Name, spec.Roles[role].Action[view]
	if !env.Due(role) || len(env.Agents(role)) == 0 {
		return fmt.Errorf("role %s acts out of turn", name)
	}
	r.actions = r.actions[:0]
	for range len(env.Agents(role)) * len(space.Parts) {
		value, ok := r.next(o)
		if !ok {
			return errCutShort
		}
		r.actions = append(r.actions, math.Float64frombits(bits.ReverseBytes64(value)))
	}
	for action := range slices.Chunk(r.actions, len(space.Parts)) {
		if err := space.Check(action); err != nil {
			return fmt.Errorf("action of role %s: %w", name, err)
		}
	}
	env.Act(role, view, r.actions)
	return nil
}

func (r *orderReader) next(o orders) (value uint64, ok bool) {
	value, n := binary.Uvarint(o[r.offset:])
	r.offset += max(n, 0)
	return value, n > 0
}
