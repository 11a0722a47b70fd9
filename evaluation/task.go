package evaluation

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"hamelin/catalog"
	"hamelin/envs"
	"hamelin/envs/vector"
)

// NewTournament starts a tournament, yet without configurations or policies, of a game
// or of a task's test split.
func NewTournament(games catalog.Catalog, name string) (Tournament, catalog.Entry, error) {
	selection, err := games.Select(name, "")
	if err != nil {
		return Tournament{}, catalog.Entry{}, err
	}
	t := Tournament{Game: selection.Game, Episodes: DefaultEpisodes}
	if selection.Task != nil {
		selection, err = selection.In(vector.Test)
		t.Base = &selection
	}
	return t, selection.Entry, err
}

// Task is the id of the task that the tournament plays. It is empty for a game, and if
// a parameter is overridden.
func (t Tournament) Task() string {
	if t.Base == nil || len(t.Configs) != 1 || len(t.Configs[0].Params) > 0 {
		return ""
	}
	return t.Base.Task.ID
}

// Open opens the game with the given parameters. Only a task gives more than one setup.
func (t Tournament) Open(given envs.Params) (*envs.ParamGrid, error) {
	if t.Base != nil {
		return t.Base.Open(given, nil)
	}
	setup, err := t.Game.Configure(given)
	if err != nil {
		return nil, err
	}
	return setup.Grid(), nil
}

// changesTask reports whether any of the given values differs from the task's own.
func (t Tournament) changesTask(given envs.Params) bool {
	params, err := (&envs.ParamGrid{Game: t.Game, Params: t.Base.Params()}).Changed(given)
	return err != nil || t.Base.Label(&envs.ParamGrid{Params: params}) == ""
}

// checkKeepsTask lets a policy choose its view, as the built-in ones do, and nothing else.
func (t Tournament) checkKeepsTask(policy Policy, series Series) error {
	for _, name := range slices.Sorted(maps.Keys(series.Overrides)) {
		if value := series.Overrides[name]; name != "view" && value != nil && t.changesTask(envs.Params{name: value}) {
			return fmt.Errorf("policy %.200q has its own %s=%v, which changes the task %s; give it to all, and lose the normalised score",
				policy.Name, name, value, t.Task())
		}
	}
	return nil
}

// NeedsIdle reports whether Compare needs the tournament's Idle.
func (t Tournament) NeedsIdle() bool { return t.Task() != "" && t.Game.Scoring.HigherIsBetter }

func (t Tournament) playIdle(ctx context.Context, runner Runner) (IdleScores, error) {
	jobs, err := t.open(t.Configs[0], []envs.JointPolicy{idlePolicy})
	if err != nil {
		return nil, err
	}
	runner.OnEpisode = nil
	return runner.IdleScores(ctx, jobs[0].Jobs(Seeds(t.Seed, t.Episodes))...)
}

// normalise gives each episode of a task its normalised score.
func (t Tournament) normalise(all []Series) error {
	for _, series := range all {
		for i, e := range series.Episodes {
			idle, played := t.Idle[e.Seed]
			score := Normalised(t.Game.Scoring, e, idle)
			if t.NeedsIdle() && !played || !(math.Abs(score) < 1e50) {
				return fmt.Errorf("%w: idle has no finite score on seed %d", ErrBadEpisodes, e.Seed)
			}
			series.Episodes[i].Normalised = &score
		}
	}
	return nil
}

// normalisedScores takes an unseen episode to lie between 0, or the lowest score seen, and 1.
func normalisedScores(episodes []Episode) sample {
	scores := sample{low: 0, high: 1}
	for _, e := range episodes {
		scores.values = append(scores.values, *e.Normalised)
		scores.low = min(scores.low, *e.Normalised)
	}
	return scores
}
