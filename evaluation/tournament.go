package evaluation

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"hamelin/agents/learned"
	"hamelin/catalog"
	"hamelin/envs"
)

const (
	// DefaultEpisodes is how often a policy plays a configuration, unless told.
	DefaultEpisodes = 100
	// MaxPolicies bounds the policies of a tournament, since every pair is compared.
	MaxPolicies = 32
	// MaxRuns bounds the training runs of all methods on one task.
	MaxRuns = 256
	// MaxGames bounds configurations x policies x episodes.
	MaxGames = 10_000_000
	// MaxComparisons bounds the results and pairs of a Comparison.
	MaxComparisons = 200_000

	// rounds is how often the policies take turns in a configuration, so that an
	// interrupted tournament has games of each.
	rounds = 8
)

// Tournament has every policy play every configuration on the same seeds.
type Tournament struct {
	Game *envs.Game
	// Base, if set, is a task's split, whose parameters take the place of the game's defaults.
	Base     *catalog.Selection
	Configs  []Config
	Policies []Policy
	// Episodes and Seed are the arguments of Seeds.
	Episodes int
	Seed     uint64
	// Idle is what Compare needs if NeedsIdle says so. Run plays it.
	Idle IdleScores
}

// Config is one setting of a game.
type Config struct {
	// Params holds the values that were given, as envs.Param.Convert returns them.
	Params envs.Params
	// Class is set for a row of a class table.
	Class *Class
}

// Series is what one policy played in one configuration. Lists of them go by
// configuration, and then by policy.
type Series struct {
	// Episodes are in the order of the seeds. Some are missing after an interruption.
	Episodes []Episode
	// Limit is what an unfinished race scores, or zero if that is not known.
	Limit float64
	// Overrides holds the parameters that the policy set for itself, and nil for
	// those of the configuration that have no effect on it.
	Overrides envs.Params
}

// NewSeries describes a job that has yet to be played, whose setup was configured
// with the given parameters.
func NewSeries(given envs.Params, job Job) Series {
	s := Series{Overrides: envs.Params{}}
	for _, name := range job.UnusedParams(given) {
		s.Overrides[name] = nil
	}
	if !job.Setup.Game.Scoring.HigherIsBetter {
		env := job.Setup.Rules.NewEnv()
		env.Reset(0)
		s.Limit = env.Outcome().Score
	}
	return s
}

// Games counts the episodes of the whole tournament.
func (t Tournament) Games() int { return len(t.Configs) * len(t.Policies) * t.Episodes }

// Comparisons counts the results and pairs that the tournament will have.
func (t Tournament) Comparisons() int {
	fixed := len(t.Policies) - t.runs()
	return len(t.Configs) * (len(t.Policies) + fixed*(fixed-1)/2)
}

// runs counts the policies that are training runs.
func (t Tournament) runs() (count int) {
	for _, p := range t.Policies {
		if p.Run != "" {
			count++
		}
	}
	return count
}

// Check reports why the tournament is empty or too large.
func (t Tournament) Check() error {
	oddClass := func(c Config) bool {
		return (c.Class == nil) != (t.Configs[0].Class == nil) || c.Class != nil && !c.Class.valid()
	}
	if t.runs() > MaxRuns {
		return fmt.Errorf("%w: there are %d training runs; the limit is %d", ErrTooLarge, t.runs(), MaxRuns)
	}
	policies := len(t.Policies)
	if t.runs() > 0 && policies-t.runs() <= MaxPolicies {
		policies = len(t.Methods())
	}
	switch {
	case t.runs() > 0 && t.Task() == "":
		return ErrNeedsTask
	case t.Episodes < 1 || t.Episodes > MaxGames:
		return fmt.Errorf("episodes is %d; allowed: 1 to %d", t.Episodes, MaxGames)
	case len(t.Configs) == 0:
		return errors.New("there is no configuration to play")
	case policies < 1 || policies > MaxPolicies:
		return fmt.Errorf("there are %d policies; allowed: 1 to %d", policies, MaxPolicies)
	case slices.ContainsFunc(t.Configs, oddClass):
		return errors.New("either no configuration has a class, or each has one with a positive best and bound")
	case t.Games() > MaxGames:
		return fmt.Errorf("%w: %d configurations, %d policies and %d episodes make %d games; the limit is %d",
			ErrTooLarge, len(t.Configs), len(t.Policies), t.Episodes, t.Games(), MaxGames)
	case t.Comparisons() > MaxComparisons:
		return fmt.Errorf("%w: %d configurations and %d policies make %d results and pairs; the limit is %d",
			ErrTooLarge, len(t.Configs), len(t.Policies), t.Comparisons(), MaxComparisons)
	}
	return nil
}

// CheckSeries makes sure that there is a series for each configuration and policy,
// and that each given parameter has an effect on one of the policies.
func (t Tournament) CheckSeries(all []Series) error {
	if want := len(t.Configs) * len(t.Policies); len(all) != want {
		return fmt.Errorf("%w: there are %d series, and %d configurations and policies", ErrBadEpisodes, len(all), want)
	}
	for p := 0; p < len(all) && t.Task() != ""; p++ {
		if err := t.checkKeepsTask(t.Policies[p], all[p]); err != nil {
			return err
		}
	}
	for c, config := range t.Configs {
		for _, name := range slices.Sorted(maps.Keys(config.Params)) {
			uses := func(s Series) bool {
				own, overridden := s.Overrides[name]
				return !overridden || fmt.Sprint(own) == fmt.Sprint(config.Params[name])
			}
			if slices.ContainsFunc(all[c*len(t.Policies):][:len(t.Policies)], uses) {
				continue
			}
			if err := refuseUnlessDefault(t.Game, name, config.Params); err != nil {
				return err
			}
		}
	}
	return nil
}

// Run plays the tournament with what Policy.Load gave for each of its policies.
// Everything is checked before the first game. If the play is interrupted, Run
// returns the error, and a partial Comparison if any game had ended.
func (t Tournament) Run(ctx context.Context, runner Runner, policies ...envs.JointPolicy) (*Comparison, error) {
	all, err := t.plan(ctx, policies)
	if err != nil {
		return nil, err
	}
	return t.play(ctx, runner, policies, all)
}

// play fills in the episodes of the series that plan gave, and compares them.
func (t Tournament) play(ctx context.Context, runner Runner, policies []envs.JointPolicy, all []Series) (_ *Comparison, err error) {
	if t.NeedsIdle() {
		t.Idle, err = t.playIdle(ctx, runner)
		if err != nil {
			return nil, err
		}
	}
	playing, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	seeds := Seeds(t.Seed, t.Episodes)
	var owners []*Series // of each job
	runner.Timed = true
	played, playErr := runner.play(playing, func(yield func(Job) bool) {
		// Each configuration is opened again, since a large grid's maps would fill the memory.
		for c, config := range t.Configs {
			byPolicy, err := t.open(config, policies)
			if err != nil {
				fail(err)
				return
			}
			for round := range slices.Chunk(seeds, max(len(seeds)/rounds, 1)) {
				for p, ready := range byPolicy {
					for _, job := range ready.Jobs(round) {
						owners = append(owners, &all[c*len(byPolicy)+p])
						if !yield(job) {
							return
						}
					}
				}
			}
		}
	})
	if !slices.ContainsFunc(played, func(episodes []Episode) bool { return len(episodes) > 0 }) {
		return nil, playErr
	}
	for i, episodes := range played {
		owners[i].Episodes = append(owners[i].Episodes, episodes...)
	}
	comparison, err := t.Compare(context.WithoutCancel(ctx), all)
	return comparison, errors.Join(playErr, err)
}

// plan checks everything, and returns the series without their episodes.
func (t Tournament) plan(ctx context.Context, policies []envs.JointPolicy) (all []Series, err error) {
	if err := t.Check(); err != nil {
		return nil, err
	}
	for _, config := range t.Configs {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		jobs, err := t.open(config, policies)
		if err != nil {
			return nil, err
		}
		for _, job := range jobs {
			all = append(all, NewSeries(config.Params, job.First()))
		}
	}
	return all, t.CheckSeries(all)
}

// open readies each policy for a configuration.
func (t Tournament) open(config Config, policies []envs.JointPolicy) ([]GridJob, error) {
	grid, err := t.Open(config.Params)
	if err != nil {
		return nil, err
	}
	jobs := make([]GridJob, len(policies))
	for p, policy := range policies {
		jobs[p], err = NewGridJob(grid, policy)
		if errors.Is(err, learned.ErrDoesNotFit) {
			err = fmt.Errorf("policy %.200q: %w", policy.Name, err)
		}
		if err != nil {
			return nil, err
		}
	}
	return jobs, nil
}
