package training

import (
	"math/rand/v2"
	"slices"

	"hamelin/envs/vector"
)

// cutEvery is the number of steps between looks for episodes that have gone on too long.
const cutEvery = 16

// worker plays its own envs through a whole rollout, without waiting for any other.
type worker struct {
	job    *Job
	source rand.PCG
	arenas []*arena
	trails []*trail // by played role
	advice []float64
	made   int // decisions in this rollout
	err    error
	_      cacheLines
}

// arena is a worker's envs of one setup.
type arena struct {
	*vector.Batch
	frame           *vector.Frame
	seats           [][]seat // by played role, then env and slot
	actions, advice [][]float64
	steps           int
	// firstCut is the step at which each env's first episode is stopped, so
	// that the envs are not all at the same stage of the game.
	firstCut []int
	cut      []bool
}

func (w *worker) open(setup, count int) error {
	batch, err := vector.NewBatch(w.job.setups[setup], vector.Config{
		Envs: count, Roles: w.job.Roles, Others: w.job.others, Packed: true, State: w.job.Critic, Threads: 1,
		RosterFactor: 4, // A young policy causes jams.
	})
	if err != nil {
		return err
	}
	a := &arena{Batch: batch, frame: batch.NewFrame(nil), cut: make([]bool, count)}
	w.arenas = append(w.arenas, a)
	for _, p := range batch.Played() {
		a.seats, a.actions, a.advice = append(a.seats, slices.Repeat([]seat{{setup: setup}}, count*p.Slots)), append(a.actions, nil), append(a.advice, nil)
	}
	seeds := make([]*uint64, count)
	for env := range seeds {
		seeds[env] = new(vector.TrainingSeed(w.source.Uint64(), 0))
		a.firstCut = append(a.firstCut, rand.New(&w.source).IntN(w.job.Stagger/cutEvery+1)*cutEvery)
	}
	return batch.Reset(vector.Restart{Seeds: seeds}, a.frame)
}

// collect plays until the worker has made its quota of decisions.
func (w *worker) collect(quota int, l lesson) error {
	for _, t := range w.trails {
		t.begin()
	}
	for w.made = 0; w.made < quota; {
		if err := w.decide(l); err != nil {
			return err
		}
		for _, a := range w.arenas {
			if err := a.Step(a.actions, a.frame); err != nil {
				return err
			}
			for role, t := range w.trails {
				a.settle(role, t)
			}
			if a.steps++; a.steps%cutEvery == 0 {
				if err := w.cutShort(a); err != nil {
					return err
				}
			}
		}
	}
	for _, t := range w.trails {
		t.measure()
	}
	return nil
}

// decide fills every arena's actions, with one pass through each role's network.
func (w *worker) decide(l lesson) error {
	if l.Imitation > 0 {
		for _, a := range w.arenas {
			for role, t := range w.trails {
				a.advice[role] = extend(a.advice[role][:0], a.ActionRows(role)*t.parts)
			}
			if err := a.Advise(w.job.teacher, a.advice); err != nil {
				return err
			}
		}
	}
	for role, t := range w.trails {
		w.advice = w.advice[:0]
		for _, a := range w.arenas {
			r, slots := &a.frame.Roles[role], a.Played()[role].Slots
			observations := r.Obs.Float32s()
			for i, env := range r.Env {
				t.add(&a.seats[role][int(env)*slots+int(r.Slot[i])], row(observations, i, t.policy.Inputs),
					row(a.frame.State, int(env), t.width-t.policy.Inputs), row(r.Mask, i, t.maskSize))
			}
			if w.made += len(r.Env); l.Imitation > 0 {
				w.advice = append(w.advice, a.advice[role]...)
			}
		}
		actions := t.choose(&w.source, w.advice, l.obedience)
		for _, a := range w.arenas {
			n := a.ActionRows(role) * t.parts
			a.actions[role], actions = actions[:n], actions[n:]
		}
	}
	return nil
}

// settle books a step's rewards and endings for one role.
func (a *arena) settle(role int, t *trail) {
	r, seats, slots := &a.frame.Roles[role], a.seats[role], a.Played()[role].Slots
	for i := range seats {
		if t.pay(&seats[i], r.Reward[i]); r.SlotDone[i] {
			t.vacate(&seats[i], nothing)
		}
	}
	for _, episode := range a.frame.Episodes {
		for slot := range slots {
			switch s := &seats[episode.Env*slots+slot]; {
			case episode.Terminated:
				t.vacate(s, nothing)
			case s.occupied:
				// A limit is no end: the value of the last observation stands for the rest.
				t.add(s, row(episode.FinalObs[role].Float32s(), slot, t.policy.Inputs), episode.FinalState, nil)
				t.vacate(s, unknown)
			}
		}
	}
	t.evaluate()
}

// cutShort restarts the episodes that have outrun the trainer's patience.
func (w *worker) cutShort(a *arena) error {
	for env := range a.cut {
		if a.cut[env] = a.steps == a.firstCut[env] || overdue(a.Match(env), w.job.Patience); !a.cut[env] {
			continue
		}
		for role, t := range w.trails {
			seats := row(a.seats[role], env, a.Played()[role].Slots)
			for i := range seats {
				t.vacate(&seats[i], unknown)
			}
		}
	}
	if !slices.Contains(a.cut, true) {
		return nil
	}
	return a.Reset(vector.Restart{Mask: a.cut}, a.frame)
}

// overdue reports whether a race has lasted more than patience times its lower bound.
func overdue(m *vector.Match, patience float64) bool {
	if patience == 0 || m.Setup.Game.Scoring.HigherIsBetter {
		return false
	}
	outcome := m.Env.Outcome()
	return float64(outcome.Clock) > patience*max(outcome.Bound, 1)
}
