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
	batch    *vector.Batch
	balancer *balancer
	frame    *vector.Frame
	// These are indexed by trained role, and teams also by env.
	samplers        []*sampler
	teams           [][]team
	actions, advice [][]float64

	batchSteps int
	// restartAt is the step of the batch at which each env's episode is stopped. These
	// differ at first, so that the envs are not all at the same point of the game.
	restartAt []int
	restart   []bool

	ctx   context.Context // of this rollout
	steps int             // the agents' decisions in this rollout
	err   error
	_     padding
}

// team holds the trajectories of one role in one env, by slot. It grows as slots come into use.
type team []*ppo.Trajectory

// open makes the envs, and balances them by the agents of one role.
func (w *worker) open(count, role int, first *stage) (err error) {
	w.balancer = newBalancer(w.job.grid, role, count, rand.New(&w.source))
	w.balancer.restrict(first)
	w.batch, err = vector.NewVariedBatch(w.job.grid, vector.Config{
		Envs: count, Roles: w.job.Roles, Others: w.job.others, Packed: true, Sparse: true, State: w.job.Critic, Threads: 1,
		ChooseSetup: w.balancer.choose,
		Interrupted: func() bool { return w.ctx != nil && w.ctx.Err() != nil },
	})
	if err != nil {
		return err
	}
	roles := len(w.batch.Played())
	w.frame, w.restart = w.batch.NewFrame(nil), make([]bool, count)
	w.actions, w.advice = make([][]float64, roles), make([][]float64, roles)
	for range roles {
		w.teams = append(w.teams, make([]team, count))
	}
	for range count {
		w.restartAt = append(w.restartAt, rand.New(&w.source).IntN(w.job.Stagger+1))
	}
	return w.batch.Reset(vector.Restart{Seed: new(vector.TrainingSeed(w.source.Uint64(), 0))}, w.frame)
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
	if err := w.batch.Step(w.actions, w.frame); err != nil {
		return err
	}
	for role, s := range w.samplers {
		w.record(role, s)
	}
	return w.restartEarly()
}

// act fills in the actions of all the envs, with one pass through each role's network.
func (w *worker) act(now schedule) error {
	for role, s := range w.samplers {
		w.advice[role] = w.advice[role][:0]
		if now.Imitation > 0 {
			size := w.batch.ActionRows(role) * s.Shape.Action
			w.advice[role] = slices.Grow(w.advice[role], size)[:size]
		}
	}
	if now.Imitation > 0 {
		if err := w.batch.Advise(w.job.teacher, w.advice); err != nil {
			return err
		}
	}
	for role, s := range w.samplers {
		w.steps += w.observe(role, s)
		w.actions[role] = s.act(w.actions[role][:0], &w.source, w.advice[role], now.beta)
	}
	return nil
}

// observe starts a transition for each of a role's agents that is due, and returns their number.
func (w *worker) observe(role int, s *sampler) int {
	r := &w.frame.Roles[role]
	observations := r.Obs.Float32s()
	var state []float32
	for i, env := range r.Env {
		team := &w.teams[role][env]
		for len(*team) <= int(r.Slot[i]) {
			*team = append(*team, new(ppo.Trajectory))
		}
		trajectory := (*team)[r.Slot[i]]
		trajectory.Group = int32(w.batch.Variant(int(env)).SetupIndex)
		w.balancer.samples[trajectory.Group]++
		if w.job.Critic && (i == 0 || env != r.Env[i-1]) {
			state = s.AddState(row(w.frame.State, int(env), len(w.frame.State)/len(w.restart)))
		}
		s.Add(trajectory, row(observations, i, s.Shape.Observation), state, row(r.Mask, i, s.Shape.Mask))
	}
	return len(r.Env)
}

// record enters a step's rewards and endings for one role.
func (w *worker) record(role int, s *sampler) {
	openRoster := w.batch.Played()[role].OpenRoster
	for env, team := range w.teams[role] {
		rewards, done := w.frame.Roles[role].Results(env)
		var ticks int32
		if w.frame.Ticks != nil {
			ticks = w.frame.Ticks[env]
		}
		for slot, trajectory := range team[:min(len(team), len(rewards))] {
			s.Reward(trajectory, rewards[slot], ticks)
			switch {
			case !done[slot]:
			case openRoster:
				s.Terminate(trajectory)
			default:
				trajectory.Die()
			}
		}
	}
	for _, episode := range w.frame.Episodes {
		s.endEpisode(w.teams[role][episode.Env], episode, role)
	}
	s.bootstrap()
}

// endEpisode ends a team's trajectories. A limit is no end of the game, so the value of
// the last observation stands for the rest, even for an agent in the middle of a hold.
func (s *sampler) endEpisode(team team, episode *vector.Episode, role int) {
	var state []float32
	if s.critic != nil && !episode.Terminated {
		state = s.AddState(episode.FinalState)
	}
	for slot, trajectory := range team {
		if episode.Terminated {
			s.Terminate(trajectory)
		} else if trajectory.Alive() {
			s.Add(trajectory, row(episode.FinalObs[role].Float32s(), slot, s.Shape.Observation), state, nil)
		}
	}
	s.Truncate(team)
}

func (w *worker) restartAfterNextStep() {
	for env := range w.restartAt {
		w.restartAt[env] = w.batchSteps + 1
	}
}

// restartEarly restarts the episodes that --stagger or --patience stops.
func (w *worker) restartEarly() error {
	w.batchSteps++
	for env := range w.restart {
		w.restart[env] = w.batchSteps == w.restartAt[env] || w.batchSteps%patienceInterval == 0 && overdue(w.batch.Match(env), w.job.Patience)
		if w.restart[env] {
			for role, s := range w.samplers {
				s.Truncate(w.teams[role][env])
			}
		}
	}
	if !slices.Contains(w.restart, true) {
		return nil
	}
	return w.batch.Reset(vector.Restart{Mask: w.restart}, w.frame)
}

// overdue reports whether a race has lasted more than patience times its lower bound.
func overdue(m *vector.Match, patience float64) bool {
	if patience == 0 || m.Setup.Game.Scoring.HigherIsBetter {
		return false
	}
	outcome := m.Env.Outcome()
	return float64(outcome.Clock) > patience*max(outcome.Bound, 1)
}
