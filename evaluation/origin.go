package evaluation

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"hamelin/agents/learned"
	"hamelin/catalog"
	"hamelin/envs"
)

// The notes by which a checkpoint gives its Origin.
const (
	TaskNote = "task"
	// StepsNote counts the steps of the checkpoint's own run, and TotalStepsNote adds those of the runs that it started from.
	StepsNote      = "steps"
	TotalStepsNote = "total_steps"
	// A checkpoint has UnfinishedNote until its run ends, and then RunStepsNote.
	UnfinishedNote = "unfinished"
	RunStepsNote   = "run_steps"
	// TeacherNote and PretrainedNote pass from a checkpoint to every run that starts from it.
	TeacherNote    = "teacher"
	PretrainedNote = "pretrained_on"
)

// Origin is what a checkpoint says of its training.
type Origin struct {
	// Path is "learned" for the shipped weights.
	Path string `json:"path"`
	// Task is empty unless it was trained on a task with no parameter overridden.
	Task string `json:"task"`
	// Steps is how many it had been trained for, or -1 if it does not say.
	Steps int `json:"steps"`
	// RunSteps is the total at which its run ended, or 0 if it does not say. A run's best policy may come before its end.
	RunSteps int `json:"run_steps"`
	// Unfinished says that its run was stopped partway, or is still going.
	Unfinished bool `json:"unfinished"`
	// Teacher is the policy that it imitated, in its own run or in one that it started from.
	Teacher string `json:"teacher,omitempty"`
	// PretrainedOn is the TrainedOn of the checkpoint that it started from, if that was not its own Task.
	PretrainedOn string `json:"pretrained_on,omitempty"`
	// Roles are those that it plays.
	Roles []string `json:"roles"`
	// Digest is the same for two files that differ only in their notes.
	Digest string `json:"digest"`
}

// Origins describes each checkpoint that a policy spec names, the shipped one last.
func Origins(entry catalog.Entry, spec string, checkpoints catalog.Checkpoints) (origins []Origin, err error) {
	add := func(path string, file []byte) {
		// ParsePolicy reports a file that is no checkpoint.
		if checkpoint, err := learned.Decode(file); err == nil {
			origins = append(origins, originOf(path, checkpoint))
		}
	}
	_, err = catalog.ParsePolicy(entry, spec, func(path string) ([]byte, error) {
		file, err := checkpoints(path)
		if err == nil && !slices.ContainsFunc(origins, func(o Origin) bool { return o.Path == path }) {
			add(path, file)
		}
		return file, err
	})
	if err != nil {
		return nil, err
	}
	shipped, err := catalog.ShippedCheckpoint(entry, spec, checkpoints)
	if shipped != nil {
		add(catalog.LearnedPolicy, shipped.Encode()) // a copy, since originOf changes it
	}
	return origins, err
}

// NoteOrigins gives the policies of a task's tournament their Origins. A run that
// trained only some roles then plays those, among the default policy.
func (t Tournament) NoteOrigins(checkpoints catalog.Checkpoints) error {
	openGrid := sync.OnceValues(func() (*envs.ParamGrid, error) { return t.Open(nil) })
	for i := range t.Policies {
		p := &t.Policies[i]
		origins, err := Origins(t.Base.Entry, p.Spec, checkpoints)
		if err != nil {
			return err
		}
		p.Origins = origins
		if p.Run == "" || len(origins) != 1 {
			continue
		}
		grid, err := openGrid()
		if err != nil {
			return err
		}
		untrained := func(r envs.Role) bool { return r.Slots > 0 && !slices.Contains(origins[0].Roles, r.Name) }
		if slices.ContainsFunc(grid.Setups[0].Spec.Roles, untrained) {
			p.Roles, p.Others = origins[0].Roles, catalog.DefaultPolicy
		}
	}
	return nil
}

func originOf(path string, checkpoint *learned.Checkpoint) Origin {
	notes := checkpoint.Notes
	origin := Origin{
		Path: path, Task: notes[TaskNote], Steps: TotalSteps(checkpoint), Unfinished: notes[UnfinishedNote] != "",
		Teacher: notes[TeacherNote], PretrainedOn: notes[PretrainedNote], Roles: checkpoint.Roles(),
	}
	origin.RunSteps, _ = strconv.Atoi(notes[RunStepsNote]) // The note is optional.
	checkpoint.Notes, checkpoint.Extras = nil, nil
	origin.Digest = fmt.Sprintf("%.8x", sha256.Sum256(checkpoint.Encode()))
	return origin
}

// TotalSteps counts all that a checkpoint was trained for. It is -1 if the notes do not say.
func TotalSteps(checkpoint *learned.Checkpoint) int {
	steps, err := strconv.Atoi(cmp.Or(checkpoint.Notes[TotalStepsNote], checkpoint.Notes[StepsNote]))
	if err != nil {
		return -1
	}
	return steps
}

// TrainedOn names the task, or says that there was none.
func (o Origin) TrainedOn() string {
	if o.Task == "" {
		return "no task, or one with overridden parameters"
	}
	return o.Task
}
