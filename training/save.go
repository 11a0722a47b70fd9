package training

import (
	"errors"
	"io/fs"
	"strconv"
	"time"

	"hamelin/agents/learned"
	"hamelin/evaluation"
)

// saveInterval bounds the work that a killed run loses.
const saveInterval = 5 * time.Second

// finish notes the run's end in the kept policy, so that a comparison can tell it from that of a run which was stopped.
func (r *run) finish() error {
	r.finished = true
	kept, err := readCheckpoint(r.folder.Path(PolicyFile))
	if errors.Is(err, fs.ErrNotExist) { // The user has moved it.
		return nil
	}
	if err != nil {
		return err
	}
	return r.folder.write(PolicyFile, r.withProgress(kept).Encode())
}

// withProgress notes in a checkpoint that the run has ended, if it has.
func (r *run) withProgress(c *learned.Checkpoint) *learned.Checkpoint {
	if r.finished {
		delete(c.Notes, evaluation.UnfinishedNote)
		c.Notes[evaluation.RunStepsNote] = strconv.Itoa(r.totalSteps())
	}
	return c
}

func (r *run) savePolicy() error {
	r.kept = r.done.Steps
	return r.folder.write(PolicyFile, r.withProgress(r.policy()).Encode())
}

// save writes all that a resumed run needs into one file, and then what is derived from it.
func (r *run) save() error {
	latest := r.withProgress(r.policy())
	state := runState{
		Version: stateVersion, Settings: r.Settings, RulesVersion: r.entry.Game.Version, MapsVersion: r.mapsVersion, Inputs: r.inputs,
		Label: r.label, EarlierSteps: r.earlierSteps, Stage: r.stage,
		Done: r.done, Imitating: r.status().Imitating, Finished: r.finished, Learners: map[string]learnerState{}, History: r.history,
	}
	for _, l := range r.learners {
		state.Learners[l.name] = l.save(latest.Extras)
	}
	err := r.folder.writeLatest(latest, state)
	if err == nil && r.best == nil && r.oldBest == nil {
		err = r.savePolicy()
	}
	if err == nil {
		err = r.folder.write(MetricsFile, metrics(r.history, r.label != "", len(r.stages) > 1))
	}
	if err == nil {
		err = r.folder.write(CurveFile, r.curve())
	}
	r.saved, r.savedSteps = time.Now(), r.done.Steps
	return err
}
