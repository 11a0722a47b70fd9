package evaluation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hamelin/envs"
)

// Benchmark compares methods over tasks, with a Tournament for each task. A method is
// one fixed policy, or several training runs: Policies that share a Name.
type Benchmark []Tournament

// Games counts the episodes of the whole benchmark.
func (b Benchmark) Games() (games int) {
	for _, t := range b {
		games += t.Games()
	}
	return games
}

// Check makes sure that every task has the same methods, each with equally many runs,
// and that every run is what it claims to be.
func (b Benchmark) Check() error {
	if len(b) == 0 {
		return errors.New("there is no task to play")
	}
	for i, t := range b {
		if t.Task() == "" {
			return ErrNeedsTask
		}
		if slices.ContainsFunc(b[:i], func(earlier Tournament) bool { return earlier.Task() == t.Task() }) {
			return fmt.Errorf("the task %s is named twice", t.Task())
		}
		if err := t.Check(); err != nil {
			return err
		}
		if err := t.checkRuns(); err != nil {
			return fmt.Errorf("%s: %w", t.Task(), err)
		}
		if err := t.checkSameMethods(b[0]); err != nil {
			return err
		}
	}
	if b.Games() > MaxGames {
		return fmt.Errorf("%w: the tasks have %d games; the limit is %d", ErrTooLarge, b.Games(), MaxGames)
	}
	return nil
}

// Methods lists the policies' names, each once.
func (t Tournament) Methods() (names []string) {
	for _, p := range t.Policies {
		if !slices.Contains(names, p.Name) {
			names = append(names, p.Name)
		}
	}
	return names
}

// runsOf names a method's training runs.
func (t Tournament) runsOf(method string) (runs []string) {
	for _, p := range t.Policies {
		if p.Name == method && p.Run != "" {
			runs = append(runs, p.Run)
		}
	}
	return runs
}

func (t Tournament) checkSameMethods(other Tournament) error {
	if t.Episodes != other.Episodes || t.Seed != other.Seed || !slices.Equal(t.Methods(), other.Methods()) {
		return fmt.Errorf("%s and %s differ in their methods or their seeds", other.Task(), t.Task())
	}
	for _, method := range t.Methods() {
		fewer, more := t, other
		if len(t.runsOf(method)) > len(other.runsOf(method)) {
			fewer, more = other, t
		}
		has, wanted := fewer.runsOf(method), more.runsOf(method)
		if len(has) < len(wanted) {
			missing := slices.DeleteFunc(wanted, func(run string) bool { return slices.Contains(has, run) })
			return fmt.Errorf("%w: %.200q lacks %.200s on %s, and has it on %s", ErrMissingRun, method, strings.Join(missing, ", "), fewer.Task(), more.Task())
		}
	}
	return nil
}

func (t Tournament) checkRuns() error {
	for i, p := range t.Policies {
		for _, earlier := range t.Policies[:i] {
			if earlier.Name == p.Name && (earlier.Run == p.Run || earlier.Run == "" || p.Run == "") {
				return fmt.Errorf("two policies have the name %.200q", p.Label())
			}
			// A run that counted twice would make the intervals too narrow.
			if earlier.Name == p.Name && p.playsLike(earlier) {
				return fmt.Errorf("%.200q and %.200q are the same policy; train each run with its own seed", earlier.Label(), p.Label())
			}
		}
		for _, origin := range p.Origins {
			switch {
			case p.Run == "":
			case origin.Task != t.Task() && !p.Transfer:
				return fmt.Errorf("%w: %s was trained on %.200s; if that is meant, give --transfer, or transfer=True in Python",
					ErrOtherTask, origin.Path, origin.TrainedOn())
			case origin.Steps == 0:
				return fmt.Errorf("%w: %s has not been trained yet; go on with hamelin train --resume", ErrMissingRun, origin.Path)
			}
		}
	}
	return nil
}

// Run plays the tasks in turn, with what Policy.Load gave for each policy of each.
// Everything is checked before the first game. If the play is interrupted, Run returns
// the error, and a partial result if any game had ended.
func (b Benchmark) Run(ctx context.Context, runner Runner, policies [][]envs.JointPolicy) (*BenchmarkResult, error) {
	if err := b.Check(); err != nil {
		return nil, err
	}
	plans := make([][]Series, len(b))
	for i, t := range b {
		plan, err := t.plan(ctx, policies[i])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.Task(), err)
		}
		plans[i] = plan
	}
	var (
		played  []*Comparison
		playErr error
	)
	for i := 0; i < len(b) && playErr == nil; i++ {
		var comparison *Comparison
		comparison, playErr = b[i].play(ctx, runner, policies[i], plans[i])
		if comparison != nil {
			played = append(played, comparison)
		}
	}
	if len(played) == 0 {
		return nil, playErr
	}
	result, err := b.Compare(context.WithoutCancel(ctx), played)
	return result, errors.Join(playErr, err)
}
