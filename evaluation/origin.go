package evaluation

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"hamelin/agents/learned"
	"hamelin/catalog"
)

// Origin is what a checkpoint says of its training.
type Origin struct {
	Path string `json:"path"`
	// Task is empty unless it was trained on a task with no parameter overridden.
	Task string `json:"task"`
	// Steps is how many it had been trained for, or -1 if it does not say.
	Steps int `json:"steps"`
	// Digest is the same for two files that differ only in their notes.
	Digest string `json:"digest"`
}

// Origins describes each checkpoint that a policy spec names.
func Origins(entry catalog.Entry, spec string, checkpoints catalog.Checkpoints) (origins []Origin, err error) {
	_, err = catalog.ParsePolicy(entry, spec, func(path string) ([]byte, error) {
		file, err := checkpoints(path)
		if err != nil || slices.ContainsFunc(origins, func(o Origin) bool { return o.Path == path }) {
			return file, err
		}
		// ParsePolicy reports a file that is no checkpoint.
		if checkpoint, err := learned.Decode(file); err == nil {
			origins = append(origins, originOf(path, checkpoint))
		}
		return file, nil
	})
	return origins, err
}

func originOf(path string, checkpoint *learned.Checkpoint) Origin {
	origin := Origin{Path: path, Task: checkpoint.Notes["task"], Steps: -1}
	for _, note := range []string{"steps", "total_steps"} {
		if steps, err := strconv.Atoi(checkpoint.Notes[note]); err == nil {
			origin.Steps = max(origin.Steps, steps)
		}
	}
	checkpoint.Notes, checkpoint.Extras = nil, nil
	origin.Digest = fmt.Sprintf("%.8x", sha256.Sum256(checkpoint.Encode()))
	return origin
}

// TrainedOn names the task, or says that there was none.
func (o Origin) TrainedOn() string {
	if o.Task == "" {
		return "no task, or one with overridden parameters"
	}
	return o.Task
}
