package server

import (
	"hamelin/envs/vector"
	"hamelin/evaluation"
)

// taskOf is the task's id if the episode is one of its split. A restored snapshot
// may have brought another split's seed.
func (c *session) taskOf(v *vector.Variant, seed uint64) string {
	if c.selection.Task == nil || c.selection.Split.Seed(seed) != seed {
		return ""
	}
	return c.selection.Label(v.Grid())
}

// addTaskResults labels the episodes that belong to the task, and gives their normalised
// scores. Those that need a game of idle are left out unless the client has asked.
func (c *session) addTaskResults(episodes []*vector.Episode, infos []episodeInfo) {
	scoring := c.selection.Game.Scoring
	var scored []int
	for i, e := range episodes {
		infos[i].Task = c.taskOf(e.Variant, e.Seed)
		if infos[i].Task != "" && e.Reason == "" && (c.normalise || !scoring.HigherIsBetter) {
			scored = append(scored, i)
		}
	}
	var idle evaluation.IdleScores
	if scoring.HigherIsBetter && scored != nil {
		idle = c.idleScores(episodes, scored)
		if idle == nil {
			return
		}
	}
	for _, i := range scored {
		e := episodes[i]
		result := evaluation.Episode{Score: e.Score, Finished: e.Terminated, Bound: e.Bound}
		infos[i].Normalised = new(evaluation.Normalised(scoring, result, idle[e.Seed]))
	}
}

// idleScores gives nil if the server is stopping. The step has been played by now, so
// a client's cancel cannot stop it.
func (c *session) idleScores(episodes []*vector.Episode, chosen []int) evaluation.IdleScores {
	jobs := make([]evaluation.Job, len(chosen))
	for k, i := range chosen {
		jobs[k] = evaluation.Job{Setup: episodes[i].Variant.Setup, Seeds: []uint64{episodes[i].Seed}}
	}
	idle, _ := evaluation.Runner{Threads: c.batch.Config().Threads}.IdleScores(c.stopped, jobs...)
	return idle
}
