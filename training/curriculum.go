package training

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hamelin/catalog"
	"hamelin/envs"
)

// The held-out results on which a stage of a curriculum may advance.
const (
	byNormalised = "normalised"
	byFinished   = "finished"
)

// byShare names the share of the run after which a stage ends whatever its result.
const byShare = "share"

// stage is one of the grids that a run trains on in turn. The last is the run's own.
type stage struct {
	grid *envs.ParamGrid
	// first is the place of the grid's first setup among all that the run plays.
	first int
	// measure names the held-out result that must reach the threshold. The last stage has none.
	measure   string
	threshold float64
	// lastShare is zero unless the stage has such an end.
	lastShare float64
	heldOut
}

// openStages opens the curriculum, and then joins its grids into the one that the envs play.
func (j *Job) openStages(own *envs.ParamGrid) error {
	if j.defaultCurriculum {
		j.Curriculum = j.fitDefaultStages(own)
	}
	j.grid = new(*own)
	j.grid.Params = envs.Params{}
	for _, text := range j.Curriculum {
		s, err := j.openStage(own, text)
		if err != nil && j.given != nil && !j.named("--curriculum") {
			return fmt.Errorf("the saved run has the stage %.200q: %w; give --curriculum '' to train without stages", text, err)
		}
		if err != nil {
			return fmt.Errorf("--curriculum %.200q: %w", text, err)
		}
		s.first = len(j.grid.Setups)
		j.grid.Setups = slices.Concat(j.grid.Setups, s.grid.Setups)
		j.stages = append(j.stages, s)
		maps.Copy(j.grid.Params, s.grid.Params) // so that a batch can name one that does not fit
	}
	maps.Copy(j.grid.Params, own.Params)
	j.stages = append(j.stages, &stage{grid: own})
	return nil
}

// stageWord finds where each word of a stage starts. A map's path may hold spaces.
var stageWord = regexp.MustCompile(`(?:^|\s)\w+\s*>?=`)

// openStage reads a text such as "rats=5 field=40,50 finished>=0.9".
func (j *Job) openStage(own *envs.ParamGrid, text string) (*stage, error) {
	s := &stage{}
	var words []string
	for _, word := range splitStage(text) {
		name, value, found := strings.Cut(word, "=")
		if !found {
			return nil, fmt.Errorf("%.80q is not of the form name=value", word)
		}
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		measure, isThreshold := strings.CutSuffix(name, ">")
		if !isThreshold {
			words = append(words, name+"="+value)
			continue
		}
		if err := s.setThreshold(strings.TrimSpace(measure), value); err != nil {
			return nil, err
		}
	}
	if s.measure == "" && s.lastShare == 0 || words == nil {
		return nil, errors.New("a stage has parameters and then a threshold, as in 'rats=5 finished>=0.9', 'rats=5 normalised>=0.3' or 'rats=5 share>=0.2'")
	}
	if s.measure == byFinished && own.Game.Scoring.HigherIsBetter {
		return nil, fmt.Errorf("%s is not a race, so finishing shows nothing; use %s>=", own.Game.Name, byNormalised)
	}
	lists, err := catalog.ParseLists(own.Game, words)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		if err := j.checkKeepsSplit(own, name, lists[name].(envs.List)); err != nil {
			return nil, err
		}
		for _, value := range lists[name].(envs.List) {
			if source, ok := value.(envs.Source); ok && !source.Generated() {
				j.noteInput("--curriculum", source.Name, source.Files)
			}
		}
	}
	s.grid, err = own.With(lists, nil)
	return s, err
}

// checkKeepsSplit keeps a stage from training on the test of the task that the run is named for.
func (j *Job) checkKeepsSplit(own *envs.ParamGrid, name string, values envs.List) error {
	if j.selection.Label(own) == "" || !j.selection.Task.Test.Has(name) {
		return nil
	}
	trained, isList := own.Params[name].(envs.List)
	if !isList {
		trained = envs.List{own.Params[name]}
	}
	for _, value := range values {
		if !slices.ContainsFunc(trained, func(v any) bool { return reflect.DeepEqual(v, value) }) {
			return fmt.Errorf("%s=%.80s is outside the training split of %s; a stage keeps to that in each parameter that sets the test apart",
				name, fmt.Sprint(value), j.Task)
		}
	}
	return nil
}

func splitStage(text string) (words []string) {
	from := 0
	for _, found := range append(stageWord.FindAllStringIndex(text, -1), []int{len(text)}) {
		if word := strings.Trim(text[from:found[0]], ", \t\r\n"); word != "" {
			words = append(words, word)
		}
		from = found[0]
	}
	return words
}

func (s *stage) setThreshold(measure, value string) error {
	threshold, err := strconv.ParseFloat(value, 64)
	switch {
	case measure == byShare && s.lastShare == 0:
		if err != nil || !(threshold > 0 && threshold < 1) {
			return fmt.Errorf("the share is %.80q; allowed: more than 0, and less than 1", value)
		}
		s.lastShare = threshold
	case s.measure != "" || measure != byNormalised && measure != byFinished:
		return fmt.Errorf("a stage has one threshold, on %s or on %s, and may have one on %s", byNormalised, byFinished, byShare)
	case err != nil || !(threshold >= 0 && threshold <= 1):
		return fmt.Errorf("the threshold is %.80q; allowed: 0 to 1", value)
	default:
		s.measure, s.threshold = measure, threshold
	}
	return nil
}

// advance scores the policy on the present stage and, if it passes, has each env play the next
// from its next episode on. It returns the result, or nil if the stage has no threshold on one.
func (r *run) advance(ctx context.Context) (*float64, error) {
	present := r.stages[r.stage]
	if present.measure == "" {
		return nil, nil
	}
	result, err := r.score(ctx, present, r.policy())
	if err != nil {
		return nil, err
	}
	measured := result.Finished
	if present.measure == byNormalised {
		measured = *result.Normalised
	}
	if measured >= present.threshold && r.share() < 1 {
		r.enterStage(r.stage + 1)
	}
	return &measured, nil
}

// unspentStage returns the first stage, from an index on, that a share of the run does not end.
func (j *Job) unspentStage(index int, share float64) int {
	for j.stages[index].lastShare > 0 && share >= j.stages[index].lastShare {
		index++
	}
	return index
}

// leaveSpentStages takes the share of the run that will be done after the next rollout. If that
// rollout is the last chance to train on the run's own parameters, it restarts the envs for them.
func (r *run) leaveSpentStages(share float64) {
	if index := r.unspentStage(r.stage, share); index != r.stage {
		r.enterStage(index)
	}
	if share == 1 && r.stages[r.stage] == r.own() && !r.playedOwnParams() {
		for _, w := range r.workers {
			w.restartAfterNextStep()
		}
	}
}

func (r *run) enterStage(index int) {
	r.stage = index
	for _, w := range r.workers {
		w.balancer.restrict(r.stages[index])
	}
}

// playedOwnParams is false until an episode of the last stage has begun.
func (r *run) playedOwnParams() bool {
	return r.stages[r.firstStage] == r.own() || slices.ContainsFunc(r.workers, func(w *worker) bool {
		return slices.Max(w.balancer.samples[:len(r.own().grid.Setups)]) > 0
	})
}

func (r *run) notifyOfUnfinishedCurriculum() {
	if r.playedOwnParams() {
		return
	}
	advice := "train longer"
	if present := r.stages[r.stage]; present.measure != "" && present.lastShare == 0 {
		advice = "lower that threshold, or train longer"
	}
	r.notify("the run ended in stage %d of its curriculum, so it is scored on its own parameters but never trained on them; %s",
		min(r.stageNumber(), len(r.Curriculum)), advice)
}

// stageNumber counts from 1, and is 0 without a curriculum.
func (t *trainer) stageNumber() int {
	if len(t.stages) == 1 {
		return 0
	}
	return t.stage + 1
}

// resumedStage keeps a resumed run at its stage, unless an earlier one has been changed.
func resumedStage(saved *runState, curriculum []string) (index int) {
	for index < min(saved.Stage, len(saved.Settings.Curriculum), len(curriculum)) && curriculum[index] == saved.Settings.Curriculum[index] {
		index++
	}
	return index
}
