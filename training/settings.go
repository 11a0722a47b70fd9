// Package training learns policies by PPO and by imitation, and keeps the run in a folder.
package training

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
)

// Settings is all that can be chosen about a run. Each JSON name is that of a
// flag of `hamelin train`, where the field is explained.
type Settings struct {
	Game string `json:"game"`
	// Params are the name=value words that the run's setups were made from.
	Params  []string `json:"params"`
	Roles   []string `json:"role"`
	Others  string   `json:"others"`
	Teacher string   `json:"teacher"`

	// The run ends after Minutes if that is set, or else after Steps.
	Steps   int     `json:"steps"`
	Minutes float64 `json:"minutes"`
	Seed    uint64  `json:"seed"`
	Threads int     `json:"threads"`

	Hidden []int `json:"hidden"`
	Scorer int   `json:"scorer"`
	Critic bool  `json:"critic"`

	Envs     int     `json:"envs"`
	Rollout  int     `json:"rollout"`
	Patience float64 `json:"patience"`
	Stagger  int     `json:"stagger"`

	Minibatch   int       `json:"minibatch"`
	Epochs      int       `json:"epochs"`
	Rate        float64   `json:"rate"`
	Gamma       []float64 `json:"gamma"`
	Lambda      float64   `json:"lambda"`
	Clip        float64   `json:"clip"`
	Entropy     float64   `json:"entropy"`
	ValueWeight float64   `json:"value-weight"`
	MaxNorm     float64   `json:"max-norm"`

	Imitate       float64 `json:"imitate"`
	ImitationRate float64 `json:"imitation-rate"`
	Anchor        float64 `json:"anchor"`

	Evaluations int `json:"evaluations"`
	Episodes    int `json:"episodes"`
}

// override replaces the settings that are named by their values in given.
func (s *Settings) override(given Settings, named func(name string) bool) error {
	var fields, changes map[string]json.RawMessage
	if err := cmp.Or(recode(s, &fields), recode(given, &changes)); err != nil {
		return fmt.Errorf("a setting is not a finite number: %w", err)
	}
	maps.DeleteFunc(changes, func(name string, _ json.RawMessage) bool { return !named(name) })
	if maps.Copy(fields, changes); named("steps") {
		delete(fields, "minutes")
	}
	*s = Settings{} // or decoding would write into slices that it shares
	return recode(fields, s)
}

func recode(from, to any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, to)
}

func (s *Settings) check() error {
	type limit struct {
		name             string
		value, low, high float64
	}
	limits := []limit{
		{"steps", float64(s.Steps), 1, 1e15}, {"minutes", s.Minutes, 0, 1e7}, {"threads", float64(s.Threads), 0, 1024},
		{"envs", float64(s.Envs), 1, 1 << 16}, {"rollout", float64(s.Rollout), 1, 1 << 24},
		{"patience", s.Patience, 0, 1e6}, {"stagger", float64(s.Stagger), 0, 1e9},
		{"minibatch", float64(s.Minibatch), 1, 1 << 24}, {"epochs", float64(s.Epochs), 1, 1000},
		{"rate", s.Rate, 0, 1}, {"lambda", s.Lambda, 0, 1}, {"clip", s.Clip, 0, 1}, {"entropy", s.Entropy, 0, 10},
		{"value-weight", s.ValueWeight, 0, 100}, {"max-norm", s.MaxNorm, 1e-6, 1e6},
		{"imitate", s.Imitate, 0, 1}, {"imitation-rate", s.ImitationRate, 0, 1}, {"anchor", s.Anchor, 0, 100},
		{"evaluations", float64(s.Evaluations), 1, 1000}, {"episodes", float64(s.Episodes), 1, 1e6},
	}
	for _, gamma := range s.Gamma {
		limits = append(limits, limit{"gamma", gamma, 0, 1})
	}
	for _, l := range limits {
		if math.IsNaN(l.value) || l.value < l.low || l.value > l.high {
			return fmt.Errorf("--%s is %.10g; allowed: %.10g to %.10g", l.name, l.value, l.low, l.high)
		}
	}
	if s.Patience > 0 && s.Patience < 1 {
		return errors.New("--patience is below 1, so no game could finish; allowed: 1 or more, or 0 for no cut")
	}
	return nil
}

func (s *Settings) threads() int {
	if s.Threads > 0 {
		return s.Threads
	}
	return runtime.GOMAXPROCS(0)
}
