package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"hamelin/agents"
	"hamelin/envs/vector"
)

// Steps is the speed of Batch.Step, with observations and autoreset.
type Steps struct {
	// Seconds is the time of one step of the whole batch.
	Seconds float64 `json:"seconds"`
	// The rates are per second. AgentRate counts the slots that act.
	EnvRate   float64 `json:"env_steps_per_second"`
	AgentRate float64 `json:"agent_steps_per_second"`
}

// harness is a batch with all that it takes to step it.
type harness struct {
	*vector.Batch
	frame   *vector.Frame
	restart vector.Restart
	draw    *rand.Rand
}

// chooser gives the actions of a harness's next step.
type chooser func(*harness) ([][]float64, error)

func (c *Case) newHarness() (*harness, error) {
	config := c.Batch
	config.Others, config.Sparse = c.Policy, config.Packed
	batch, err := vector.NewBatch(c.Setup, config)
	if err != nil {
		return nil, err
	}
	r := &harness{batch, batch.NewFrame(nil), vector.Restart{Seed: new(uint64(0))}, rand.New(rand.NewPCG(0, 0))}
	r.rewind()
	return r, nil
}

func (r *harness) rewind() { must(r.Reset(r.restart, r.frame)) }

// newActions makes room for the next step's actions.
func (r *harness) newActions() [][]float64 {
	actions := make([][]float64, len(r.Played()))
	for i, p := range r.Played() {
		actions[i] = make([]float64, r.ActionRows(i)*len(p.Action.Parts))
	}
	return actions
}

func (r *harness) randomActions() ([][]float64, error) {
	actions := r.newActions()
	for i, p := range r.Played() {
		agents.Sample(r.draw, p.Action, r.frame.Roles[i].Mask, actions[i])
	}
	return actions, nil
}

func (r *harness) stepAtRandom(steps int) {
	for range steps {
		actions, _ := r.randomActions()
		must(r.Step(actions, r.frame))
	}
}

// RandomSteps measures a batch whose actions are drawn evenly from its spaces.
func (c *Case) RandomSteps(ctx context.Context) (Steps, error) {
	return c.steps(ctx, (*harness).randomActions)
}

// PolicySteps measures a batch that is given the policy's actions: in the compact
// view, the nearest choices.
func (c *Case) PolicySteps(ctx context.Context) (Steps, error) {
	return c.steps(ctx, func(r *harness) ([][]float64, error) {
		actions := r.newActions()
		return actions, r.Advise(c.Policy, actions)
	})
}

func (c *Case) steps(ctx context.Context, choose chooser) (Steps, error) {
	const pieces = 64
	r, err := c.newHarness()
	if err != nil {
		return Steps{}, err
	}
	defer r.Close()
	recorded, agentSteps, err := c.recordSteps(ctx, r, choose)
	if err != nil {
		return Steps{}, err
	}
	runs := slices.Collect(slices.Chunk(recorded, (len(recorded)+pieces-1)/pieces))
	seconds, err := timePasses(ctx, c.Duration, len(runs), func(run int) {
		if run == 0 {
			r.rewind()
		}
	}, func(run int) {
		for _, actions := range runs[run] {
			must(r.Step(actions, r.frame))
		}
	})
	steps := float64(len(recorded))
	return Steps{seconds / steps, steps * float64(c.Batch.Envs) / seconds, float64(agentSteps) / seconds}, err
}

// recordSteps plays c.Steps or else until the envs have had a few episodes, or
// time runs out. It always stops when room does.
func (c *Case) recordSteps(ctx context.Context, r *harness, choose chooser) (recorded [][][]float64, agentSteps int, err error) {
	const stepOverhead = 32 // in values, so that tiny steps fill the room too
	room, episodes := recordedValues, 2*max(c.Batch.Envs, 4)
	timeout := c.Duration
	if c.Batch.Envs == 1 {
		timeout = c.episodeTimeout()
	}
	start := time.Now()
	wantsMore := func() bool {
		if c.Steps > 0 {
			return len(recorded) < c.Steps
		}
		loneEpisodeEnded := c.Batch.Envs == 1 && len(r.frame.Episodes) > 0 && time.Since(start) > c.Duration/2
		return episodes > 0 && time.Since(start) < timeout && !loneEpisodeEnded
	}
	for len(recorded) == 0 || room > 0 && ctx.Err() == nil && wantsMore() {
		actions, err := choose(r)
		if err != nil {
			return nil, 0, err
		}
		for i, role := range r.frame.Roles {
			room -= len(actions[i]) + stepOverhead
			if c.Batch.Packed {
				agentSteps += len(role.Env)
				continue
			}
			for _, active := range role.Active {
				if active {
					agentSteps++
				}
			}
		}
		if err := r.Step(actions, r.frame); err != nil {
			return nil, 0, err
		}
		recorded, episodes = append(recorded, actions), episodes-len(r.frame.Episodes)
	}
	if len(recorded) < c.Steps && room <= 0 {
		return nil, 0, fmt.Errorf("--steps is %d, but only %d steps of this batch fit the recording", c.Steps, len(recorded))
	}
	return recorded, agentSteps, nil
}
