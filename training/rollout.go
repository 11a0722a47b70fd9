package training

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"hamelin/envs/vector"
	"hamelin/training/ppo"
)

// patienceInterval is the number of steps between looks for races that have gone on too long.
const patienceInterval = 16

// worker plays its own envs through a whole rollout, without waiting for any other.
type worker struct {
	job      *Job
	source   rand.PCG
	envs     []*vectorEnv
	samplers []*sampler  // by trained role
	actions  [][]float64 // by trained role, for all the envs
	advice   []float64
	ctx      context.Context // of this rollout
	steps    int             // in this rollout
	err      error
	_        padding
}

// vectorEnv is a worker's envs of one setup.
type vectorEnv struct {
	*vector.Batch
	group           int32 // the index of its setup
	frame           *vector.Frame
	teams           [][]team // by trained role, then env
	actions, advice [][]float64
	steps           int
	// firstRestart is the step at which each env's first episode is stopped, so
	// that the envs are not all at the same stage of the game.
	firstRestart []int
	restart      []bool
}

// team holds the trajectories of one role in one env, by slot. It grows as slots come into use.
type team []*ppo.Trajectory

func (w *worker) open(setup, count int) error {
	batch, err := vector.NewBatch(w.job.setups[setup], vector.Config{
		Envs: count, Roles: w.job.Roles, Others: w.job.others, Packed: true, Sparse: true, State: w.job.Critic, Threads: 1,
		Interrupted: func() bool { return w.ctx != nil && w.ctx.Err() != nil },
	})
	if err != nil {
		return err
	}
	roles := len(batch.Played())
	v := &vectorEnv{
		Batch: batch, frame: batch.NewFrame(nil), restart: make([]bool, count),
		actions: make([][]float64, roles), advice: make([][]float64, roles), group: int32(setup),
	}
	w.envs = append(w.envs, v)
	for range roles {
		v.teams = append(v.teams, make([]team, count))
	}
	for range count {
		v.firstRestart = append(v.firstRestart, rand.New(&w.source).IntN(w.job.Stagger+1))
	}
	return batch.Reset(vector.Restart{Seed: new(vector.TrainingSeed(w.source.Uint64(), 0))}, v.frame)
}

// collect plays until the worker has made its quota of steps, or the context ends.
// The envs are then left in mid-step, so that rollout must be the last.
func (w *worker) collect(ctx context.Context, quota int, now schedule) (err error) {
	w.ctx, w.steps = ctx, 0
	for _, s := range w.samplers {
		s.Reset()
		s.evaluated = len(s.Transitions)
	}
	for w.steps < quota && err == nil && ctx.Err() == nil {
		err = w.step(now)
	}
	for _, s := range w.samplers {
		s.rewards, s.returns = s.Measure()
	}
	if errors.Is(err, vector.ErrInterrupted) {
		return nil
	}
	return err
}

func (w *worker) step(now schedule) error {
	if err := w.act(now); err != nil {
		return err
	}
	for _, v := range w.envs {
		if err := v.Step(v.actions, v.frame); err != nil {
			return err
		}
		for role, s := range w.samplers {
			v.record(role, s)
		}
		if err := w.restartEarly(v); err != nil {
			return err
		}
	}
	return nil
}

// act fills in the actions of all the envs, with one pass through each role's network.
func (w *worker) act(now schedule) error {
	advised := now.Imitation > 0
	if advised {
		for _, v := range w.envs {
			for role, s := range w.samplers {
				size := v.ActionRows(role) * s.Shape.Action
				v.advice[role] = slices.Grow(v.advice[role][:0], size)[:size]
			}
			if err := v.Advise(w.job.teacher, v.advice); err != nil {
				return err
			}
		}
	}
	for role, s := range w.samplers {
		w.advice = w.advice[:0]
		for _, v := range w.envs {
			w.steps += v.observe(role, s)
			if advised {
				w.advice = append(w.advice, v.advice[role]...)
			}
		}
		w.actions[role] = s.act(w.actions[role][:0], &w.source, w.advice, now.beta)
		actions := w.actions[role]
		for _, v := range w.envs {
			size := v.ActionRows(role) * s.Shape.Action
			v.actions[role], actions = actions[:size], actions[size:]
		}
	}
	return nil
}

// observe starts a transition for each of a role's agents that is due, and returns their number.
func (v *vectorEnv) observe(role int, s *sampler) int {
	r, inputs := &v.frame.Roles[role], s.layout.Inputs
	observations := r.Obs.Float32s()
	for i, env := range r.Env {
		team := &v.teams[role][env]
		for len(*team) <= int(r.Slot[i]) {
			*team = append(*team, &ppo.Trajectory{Group: v.group})
		}
		state := row(v.frame.State, int(env), s.Shape.Input-inputs)
		s.Add((*team)[r.Slot[i]], row(observations, i, inputs), state, row(r.Mask, i, s.Shape.Mask))
	}
	return len(r.Env)
}

// record enters a step's rewards and endings for one role.
func (v *vectorEnv) record(role int, s *sampler) {
	openRoster := v.Played()[role].OpenRoster
	for env, team := range v.teams[role] {
		rewards, done := v.frame.Roles[role].Results(env)
		for slot, trajectory := range team[:min(len(team), len(rewards))] {
			s.Reward(trajectory, rewards[slot])
			switch {
			case !done[slot]:
			case openRoster:
				s.Terminate(trajectory)
			default:
				trajectory.Die()
			}
		}
	}
	for _, episode := range v.frame.Episodes {
		team := v.teams[role][episode.Env]
		for slot, trajectory := range team {
			if episode.Terminated {
				s.Terminate(trajectory)
			} else if trajectory.Alive() {
				// A limit is no end: the value of the last observation stands for the rest.
				s.Add(trajectory, row(episode.FinalObs[role].Float32s(), slot, s.layout.Inputs), episode.FinalState, nil)
			}
		}
		s.Truncate(team)
	}
	s.evaluate()
}

// restartEarly restarts the episodes that --stagger or --patience stops.
func (w *worker) restartEarly(v *vectorEnv) error {
	v.steps++
	for env := range v.restart {
		v.restart[env] = v.steps == v.firstRestart[env] || v.steps%patienceInterval == 0 && overdue(v.Match(env), w.job.Patience)
		if v.restart[env] {
			for role, s := range w.samplers {
				s.Truncate(v.teams[role][env])
			}
		}
	}
	if !slices.Contains(v.restart, true) {
		return nil
	}
	return v.Reset(vector.Restart{Mask: v.restart}, v.frame)
}

// overdue reports whether a race has lasted more than patience times its lower bound.
func overdue(m *vector.Match, patience float64) bool {
	if patience == 0 || m.Setup.Game.Scoring.HigherIsBetter {
		return false
	}
	outcome := m.Env.Outcome()
	return float64(outcome.Clock) > patience*max(outcome.Bound, 1)
}
