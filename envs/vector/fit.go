package vector

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"hamelin/envs"
)

// Envelope describes arrays that hold any setup of a grid: it has the largest of each
// team and each field of the state, and the widest bounds. It is not for playing.
func Envelope(grid *envs.ParamGrid) *envs.Setup {
	first := grid.Setups[0]
	spec := *first.Spec
	spec.Roles = slices.Clone(spec.Roles)
	e := &envs.Setup{Game: first.Game, Params: grid.Params, Rules: first.Rules, Spec: &spec}
	for _, view := range first.Views {
		e.Views = append(e.Views, new(*view))
	}
	for _, setup := range grid.Setups[1:] {
		spec.State = widened(spec.State, setup.Spec.State, true)
		for role, r := range setup.Spec.Roles {
			own := &spec.Roles[role]
			own.Slots, own.MaxAgents = max(own.Slots, r.Slots), max(own.MaxAgents, r.MaxAgents)
		}
		for role, view := range e.Views {
			view.Observation = widened(view.Observation, setup.Views[role].Observation, false)
		}
	}
	return e
}

// widened stretches a space's bounds, and if asked its shapes, over those of another
// with the same fields.
func widened(space, other envs.Space, shapes bool) envs.Space {
	if !sameFields(space, other) {
		return space
	}
	space = slices.Clone(space)
	for i, f := range other {
		own := &space[i]
		own.Low, own.High = min(own.Low, f.Low), max(own.High, f.High)
		if shapes {
			own.Shape = slices.Clone(own.Shape)
			for axis, size := range f.Shape {
				own.Shape[axis] = max(own.Shape[axis], size)
			}
		}
	}
	return space
}

func sameFields(a, b envs.Space) bool {
	return slices.EqualFunc(a, b, func(f, g envs.Field) bool { return f.Name == g.Name && len(f.Shape) == len(g.Shape) })
}

// covers reports whether every value of the inner space is one of the outer.
func covers(outer, inner envs.Space) bool {
	return slices.EqualFunc(outer, inner, func(f, g envs.Field) bool {
		within := f.Low <= g.Low && g.High <= f.High
		g.Low, g.High = f.Low, f.High
		return within && reflect.DeepEqual(f, g)
	})
}

// checkFit says why a setup of the game cannot use this batch's arrays, if it cannot.
func (b *Batch) checkFit(setup *envs.Setup) error {
	if state := b.setup.Spec.State; !sameFields(state, setup.Spec.State) || b.config.State && !b.holdsState(setup) {
		return errors.New("the state would change")
	}
	for role, r := range setup.Spec.Roles {
		// A caller who plays every role must not be given a built-in partner unawares.
		if b.config.Roles == nil && r.Slots > 0 && b.setup.Spec.Roles[role].Slots == 0 {
			return fmt.Errorf("the slots of role %s would change from 0 to %d", r.Name, r.Slots)
		}
	}
	agents := 0
	for i := range b.played {
		if err := b.checkRoleFit(&b.played[i], setup); err != nil {
			return err
		}
		agents += setup.Spec.Roles[b.played[i].Role].Slots
	}
	if agents == 0 {
		return errors.New("your roles would have no agents")
	}
	return nil
}

func (b *Batch) checkRoleFit(p *Played, setup *envs.Setup) error {
	r, view, own := setup.Spec.Roles[p.Role], setup.Views[p.Role], b.setup.Views[p.Role]
	switch {
	case view.Name != own.Name:
		return fmt.Errorf("the view would change from %s to %s", own.Name, view.Name)
	case !r.OpenRoster && r.Slots > p.Slots:
		return fmt.Errorf("the slots of role %s would change from %d to %d; list the largest team when you make the batch", p.Name, p.Slots, r.Slots)
	case r.OpenRoster && setup.Params.Has(envs.SlotsParam) && (b.config.slots(r) > p.Slots || b.config.slots(r) < p.Slots && !b.slotsVary()):
		return fmt.Errorf("the slots of role %s would change from %d to %d", p.Name, p.Slots, b.config.slots(r))
	case !covers(p.Observation, view.Observation) || !reflect.DeepEqual(view.Action, p.Action):
		return fmt.Errorf("the spaces of role %s would change in view=%s", p.Name, view.Name)
	case p.defaultRoster && r.MaxAgents > p.Slots:
		return fmt.Errorf("role %s could outgrow its %d slots; make the batch with %s=%d", p.Name, p.Slots, envs.SlotsParam, r.MaxAgents)
	}
	return nil
}

// slotsVary reports whether the batch was made with a list of slots. Each episode is
// then cut at its own.
func (b *Batch) slotsVary() bool { return slices.Contains(b.setup.Params.Listed(), envs.SlotsParam) }

// blame adds the parameters at fault to the reason why a setup of a grid does not fit.
// They are those that alone spoil a setup that does fit or, if none does, all that differ.
func (b *Batch) blame(grid *envs.ParamGrid, setup *envs.Setup, reason error) error {
	fitting := setup
	if i := slices.IndexFunc(grid.Setups, func(s *envs.Setup) bool { return b.checkFit(s) == nil }); i >= 0 {
		fitting = grid.Setups[i]
	} else if b.games != nil {
		fitting = b.games[0].Setup
	}
	differing := slices.DeleteFunc(slices.Sorted(maps.Keys(grid.Params)), func(name string) bool {
		return reflect.DeepEqual(setup.Params[name], fitting.Params[name])
	})
	atFault := slices.DeleteFunc(slices.Clone(differing), func(name string) bool {
		alone, err := fitting.Grid().With(envs.Params{name: setup.Params[name]}, nil)
		return err != nil || b.checkFit(alone.Setups[0]) == nil
	})
	if len(atFault) == 0 {
		atFault = differing
	}
	if len(atFault) > 0 {
		reason = fmt.Errorf("with %s, %w", setup.Params.Describe(atFault), reason)
	}
	return fmt.Errorf("the parameters differ and %w: %w", ErrIncompatible, reason)
}
