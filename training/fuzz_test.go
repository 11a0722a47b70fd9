package training

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hamelin/agents/learned"
)

// FuzzConfig covers a settings file, with its parameters, stages and preferences.
func FuzzConfig(f *testing.F) {
	f.Add(string(must(json.Marshal(small(nil)))))
	f.Add(`{"params": ["goal=4,6"], "curriculum": ["goal=1 finished>=0.5", "goal=2,3 share>=0.4"], "seed": [1, 2], "steps": 1e4}`)
	f.Add(`{"prefer": "move=last", "core": "gru", "value_weight": 2, "hidden": 16}`)
	f.Fuzz(func(t *testing.T, text string) {
		config, err := decodeConfig(strings.NewReader(text))
		if err != nil {
			return
		}
		s, err := config.Settings(NewFolder(""), relay, Settings{}, func(string) bool { return false })
		if err != nil {
			return
		}
		s.Others, s.Teacher = "greedy", "greedy" // They may name any file.
		job, err := NewJob(relay, s, "")
		if err != nil {
			return
		}
		if len(job.stages) != len(job.Curriculum)+1 {
			t.Fatalf("%q gives %d stages", job.Curriculum, len(job.stages))
		}
		_, _ = job.preferences(job.envelope.Views[0].Action.Parts)
	})
}

// FuzzRunState covers what a run's folder holds beside its networks, in every version.
func FuzzRunState(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/run-v*/" + LatestFile)) {
		f.Add(must(learned.Decode(must(os.ReadFile(path)))).Notes[stateNote])
	}
	f.Fuzz(func(t *testing.T, text string) {
		state, err := decodeState(text)
		if err != nil {
			return
		}
		if state.Version < 1 || state.Version > stateVersion {
			t.Fatalf("version %d opens", state.Version)
		}
		if s, err := state.settingsFor(relay.Game); err == nil {
			_ = s.check()
		}
	})
}
