package training

import (
	"slices"
	"strings"

	"hamelin/envs"
	"hamelin/envs/vector"
)

// maxWarmUp is the share of a run for which a default stage may replace a parameter that the user gave.
const maxWarmUp = 0.5

// fitDefaultStages returns those of a game's stages that go with the user's settings.
func (j *Job) fitDefaultStages(own *envs.ParamGrid) []string {
	kept := []string{}
	if j.from != nil { // They get new networks started, and would only set trained ones back.
		return kept
	}
	for _, text := range j.Curriculum {
		words := slices.DeleteFunc(splitStage(text), j.setsGivenReward)
		text = strings.Join(words, " ")
		s, err := j.openStage(own, text)
		if err != nil || stateSize(s.grid) > stateSize(own) { // A larger game is no easier.
			continue
		}
		isWarmUp := s.lastShare > 0 && s.lastShare <= maxWarmUp
		if isWarmUp || !slices.ContainsFunc(words, j.setsGivenParam) {
			kept = append(kept, text)
		}
	}
	return kept
}

func stateSize(grid *envs.ParamGrid) int { return vector.Envelope(grid).Spec.State.Size() }

func (j *Job) setsGivenParam(word string) bool { return j.given[paramName(word)+"="] }

// setsGivenReward is true of the words that would let a run learn from a reward that the user has turned down.
func (j *Job) setsGivenReward(word string) bool {
	param, err := j.entry.Game.Param(paramName(word))
	return err == nil && param.RewardsOnly && j.named(param.Name+"=")
}
