package training

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"hamelin/envs"
	"hamelin/envs/vector"
	"hamelin/evaluation"
)

// validationRoot names the held-out seeds. They are never trained on, and are
// not those of `hamelin eval`, which choosing the best policy would flatter.
const validationRoot = 0x76616c6964617465

// Result is how a policy did on the held-out seeds.
type Result struct {
	// Score is the mean. Over several setups it is the geometric mean of their
	// means or, unless all of those are positive, the arithmetic one.
	Score    float64 `json:"score"`
	Progress float64 `json:"progress"`
	// Finished is the share of episodes that came to the rules' own end.
	Finished float64 `json:"finished"`
	// Normalised is the mean normalised score, if the run is of a task.
	Normalised *float64 `json:"normalised,omitempty"`
	// Episodes counts those that were played.
	Episodes int `json:"episodes,omitempty"`

	arithmetic float64
	geometric  bool
	// unfinishedSteps counts the decisions in races that were not finished.
	unfinishedSteps int
	// played holds the episodes of each setup.
	played [][]evaluation.Episode
}

// replaces reports whether a policy is to be kept in place of the best so far. The first games
// may be easy ones, so a result that was cut short must also be the better on those alone.
func (r Result) replaces(best Result, scoring envs.Scoring) bool {
	overall := r.beats(best, scoring)
	each := min(len(r.played[0]), len(best.played[0]))
	onTheSameGames := r.ofFirst(each).beats(best.ofFirst(each), scoring)
	if r.Episodes < best.Episodes {
		return overall && onTheSameGames
	}
	return overall || onTheSameGames
}

// ofFirst is the result of so many episodes of each setup.
func (r Result) ofFirst(each int) Result {
	played := slices.Clone(r.played)
	for i := range played {
		played[i] = played[i][:each]
	}
	return summarise(played)
}

func (r Result) beats(other Result, scoring envs.Scoring) bool {
	if r.Normalised != nil && other.Normalised != nil && *r.Normalised != *other.Normalised {
		return *r.Normalised > *other.Normalised
	}
	ours, theirs := r.Score, other.Score
	if r.geometric != other.geometric {
		ours, theirs = r.arithmetic, other.arithmetic
	}
	if ours == theirs {
		return r.Progress >= other.Progress
	}
	return ours > theirs == scoring.HigherIsBetter
}

// heldOut is the games on which a stage scores policies. It is filled in on first use.
type heldOut struct {
	games []evaluation.Job
	idle  evaluation.IdleScores
}

// HeldOutGames lists the games on which a run scores its policies. They are shared out over a
// grid or, if it has more setups than there are episodes, over a fixed sample of them.
func HeldOutGames(grid *envs.ParamGrid, split vector.Split, episodes int) (games []evaluation.Job) {
	setups := slices.Clone(grid.Setups)
	if len(setups) > episodes {
		rand.New(rand.NewPCG(validationRoot, 0)).Shuffle(len(setups), func(a, b int) { setups[a], setups[b] = setups[b], setups[a] })
		setups = setups[:episodes]
	}
	each := (episodes + len(setups) - 1) / len(setups)
	seeds := evaluation.Seeds(validationRoot, each*len(setups))
	for i := range seeds {
		seeds[i] = split.Seed(seeds[i]) // A task's other seeds are its test.
	}
	for i, setup := range setups {
		games = append(games, evaluation.Job{Setup: setup, Seeds: row(seeds, i, each)})
	}
	return games
}

// validate has a policy play the trained roles on the same seeds every time, each game to its end.
// It starts no more games once the unfinished races have taken more steps than the allowance.
func (t *trainer) validate(ctx context.Context, s *stage, policy envs.PolicyFactory, allowance int) (_ Result, err error) {
	if s.games == nil {
		s.games = HeldOutGames(s.grid, t.selection.Split, t.Episodes)
	}
	team := envs.JointPolicy{ForRole: func(setup *envs.Setup, role int) (envs.RolePolicy, error) {
		if slices.Contains(t.Roles, setup.Spec.Roles[role].Name) {
			return policy(setup, role)
		}
		return t.others.ForRole(setup, role)
	}}
	games := slices.Clone(s.games)
	for i := range games {
		if games[i].Policies, err = team.ForRoles(games[i].Setup); err != nil {
			return Result{}, err
		}
	}
	played, unfinishedSteps, err := t.playInRounds(ctx, games, allowance)
	if err != nil {
		return Result{}, err
	}
	if s.measure == byNormalised || s.measure == "" && t.label != "" {
		if err := t.normalise(ctx, s, played); err != nil {
			return Result{}, err
		}
	}
	result := summarise(played)
	result.unfinishedSteps = unfinishedSteps
	return result, nil
}

// playInRounds takes as many seeds of every game in each round, so that stopping favours none.
func (t *trainer) playInRounds(ctx context.Context, games []evaluation.Job, allowance int) (played [][]evaluation.Episode, unfinishedSteps int, err error) {
	race, each := !t.entry.Game.Scoring.HigherIsBetter, len(games[0].Seeds)
	size := each
	if race {
		size = 1 // With one for each thread, many threads would spend the whole run's allowance at once.
	}
	played = make([][]evaluation.Episode, len(games))
	for from := 0; from == 0 || from < each && unfinishedSteps <= allowance; from = len(played[0]) {
		round := slices.Clone(games)
		for i := range round {
			round[i].Seeds = round[i].Seeds[from:min(from+size, each)]
		}
		episodes, err := evaluation.Runner{Threads: t.Threads}.Play(ctx, round...)
		if err != nil {
			return nil, 0, err
		}
		for i := range played {
			played[i] = append(played[i], episodes[i]...)
		}
		for _, e := range slices.Concat(episodes...) {
			if race && !e.Finished {
				unfinishedSteps += e.Decisions
			}
		}
		if unfinishedSteps < allowance/4 {
			size *= 2
		}
	}
	return played, unfinishedSteps, nil
}

// normalise gives each episode its normalised score.
func (t *trainer) normalise(ctx context.Context, s *stage, played [][]evaluation.Episode) (err error) {
	if s.idle == nil {
		if s.idle, err = (evaluation.Runner{Threads: t.Threads}).IdleScores(ctx, s.games...); err != nil {
			return err
		}
	}
	for _, episodes := range played {
		for i, e := range episodes {
			episodes[i].Normalised = new(evaluation.Normalised(t.entry.Game.Scoring, e, s.idle[e.Seed]))
		}
	}
	return nil
}

// summarise takes equally many episodes of each setup.
func summarise(played [][]evaluation.Episode) (r Result) {
	means := make([]float64, len(played))
	var normalised []float64
	for i, episodes := range played {
		for _, e := range episodes {
			means[i] += e.Score
			r.Progress += e.Progress
			if e.Finished {
				r.Finished++
			}
			if e.Normalised != nil {
				normalised = append(normalised, *e.Normalised)
			}
		}
		means[i] /= float64(len(episodes))
	}
	if normalised != nil {
		r.Normalised = new(stat.Mean(normalised, nil))
	}
	r.played, r.Episodes = played, len(played)*len(played[0])
	r.Progress, r.Finished = r.Progress/float64(r.Episodes), r.Finished/float64(r.Episodes)
	r.arithmetic = stat.Mean(means, nil)
	r.Score, r.geometric = r.arithmetic, len(means) > 1 && slices.Min(means) > 0
	if r.geometric {
		r.Score = stat.GeometricMean(means, nil)
	}
	return r
}
