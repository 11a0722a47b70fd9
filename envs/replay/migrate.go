package replay

import (
	"context"
	"errors"
	"fmt"

	"hamelin/envs"
	"hamelin/envs/codec"
	"hamelin/envs/vector"
)

// viewsOfFormat1 are those whose actions a replay of format 1 holds. Its header
// for a role's actions is 1 + 2*role + the view's index here.
var viewsOfFormat1 = []string{"compact", "full"}

// migrate turns what a file of format 1 held into today's form. A view's actions
// mean something only in their place, so it plays the episode.
func (r *Replay) migrate(ctx context.Context) error {
	match := vector.NewMatch(r.Setup, nil)
	if err := r.migrateStart(match.Env); err != nil {
		return fmt.Errorf("its starting state: %w", err)
	}
	var (
		reader = actionReader{log: &r.log}
		roles  = r.Setup.Spec.Roles
		log    actionLog
		buffer []float64
	)
	act := func(header int) error {
		role := header / len(viewsOfFormat1)
		view, err := r.Setup.View(viewsOfFormat1[header%len(viewsOfFormat1)], role)
		if err != nil {
			return err
		}
		actions, err := reader.readActions(match.Env, role, roles[role].Name, view.Action)
		if err != nil {
			return err
		}
		bound := match.View(view, role)
		native := bound.Decode(actions, &buffer)
		log = log.withActions(role, native)
		match.Act(role, native)
		return nil
	}
	for !reader.ended() {
		if o := match.Env.Outcome(); o.Terminated || o.Truncated {
			return errPastTheEnd
		}
		if err := errors.Join(context.Cause(ctx), reader.readTick(len(viewsOfFormat1)*len(roles), len(roles), act)); err != nil {
			return err
		}
		log = append(log, endOfTick)
		match.Tick()
	}
	r.log = log
	return nil
}

// migrateStart brings an env to the replay's start, and stores that in a section.
func (r *Replay) migrateStart(env envs.Env) (err error) {
	if len(r.start) == 0 {
		env.Reset(r.Seed)
		return nil
	}
	c := codec.NewDecoder(r.start)
	c.Flatten()
	r.Setup.Codec(c, env)
	if _, err := c.Close(); err != nil {
		return err
	}
	r.start, err = save(r.Setup, env)
	return err
}
