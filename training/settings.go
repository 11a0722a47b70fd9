package training

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"hamelin/agents/nn"
)

// Optimiser names an optimiser of package nn.
type Optimiser string

// The optimisers.
const (
	Adam Optimiser = "adam"
	SOAP Optimiser = "soap"
)

// Settings is all that can be chosen about a run. Each JSON name is that of a
// flag of `hamelin train`, where the field is explained.
type Settings struct {
	Game string `json:"game"`
	// Task is the id of the task that gives the parameters their defaults, if there is one.
	Task string `json:"task,omitempty"`
	// Params are the name=value words that the run's setups were made from.
	Params     []string `json:"params"`
	Curriculum []string `json:"curriculum"`
	Roles      []string `json:"role"`
	Others     string   `json:"others"`
	Teacher    string   `json:"teacher"`

	// The run ends after Minutes if that is set, or else after Steps.
	Steps   int     `json:"steps"`
	Minutes float64 `json:"minutes"`
	Seed    uint64  `json:"seed"`
	Threads int     `json:"threads"`

	Hidden       []int      `json:"hidden"`
	Layers       []string   `json:"layers"`
	Core         nn.Core    `json:"core"`
	Scorer       int        `json:"scorer"`
	RowLayers    int        `json:"row-layers"`
	Pooling      nn.Pooling `json:"pooling"`
	Heads        int        `json:"heads"`
	Slopes       bool       `json:"slopes"`
	Convolutions int        `json:"convolutions"`
	Rounds       int        `json:"rounds"`
	Critic       bool       `json:"critic"`
	Blind        bool       `json:"blind"`

	Envs     int     `json:"envs"`
	Rollout  int     `json:"rollout"`
	Patience float64 `json:"patience"`
	Stagger  int     `json:"stagger"`

	Minibatch   int       `json:"minibatch"`
	Sequence    int       `json:"sequence"`
	Epochs      int       `json:"epochs"`
	Optimiser   Optimiser `json:"optimiser"`
	Rate        float64   `json:"rate"`
	Gamma       []float64 `json:"gamma"`
	Lambda      float64   `json:"lambda"`
	Clip        float64   `json:"clip"`
	Entropy     float64   `json:"entropy"`
	HoldBonus   float64   `json:"hold-bonus"`
	Prefer      []string  `json:"prefer"`
	ValueWeight float64   `json:"value-weight"`
	MaxNorm     float64   `json:"max-norm"`

	Imitate       float64 `json:"imitate"`
	ImitationRate float64 `json:"imitation-rate"`
	Anchor        float64 `json:"anchor"`

	Evaluations int `json:"evaluations"`
	Episodes    int `json:"episodes"`

	// given has an entry such as "--rate" or "map=" for all that the user named in
	// this command. It is false for a setting that only repeats the resumed run's.
	given map[string]bool
	// defaultCurriculum says that the stages of a new run are the game's, and not the user's.
	defaultCurriculum bool
	// mapsVersion, in a resumed run, is the version of the rules by which it has read its map files.
	mapsVersion int
}

// merge returns s with the named settings of given, and with its parameters. A
// parameter with no value, as in "size=", goes back to its default.
func (s Settings) merge(given Settings, named func(flag string) bool, resuming bool) (Settings, error) {
	var fields, changes map[string]json.RawMessage
	if err := cmp.Or(recode(s, &fields), recode(given, &changes)); err != nil {
		return s, fmt.Errorf("a setting is not a finite number: %w", err)
	}
	merged := Settings{given: map[string]bool{}, mapsVersion: s.mapsVersion, defaultCurriculum: s.defaultCurriculum && !named("curriculum")}
	for flag, value := range changes {
		if named(flag) {
			merged.given["--"+flag] = !resuming || !bytes.Equal(value, fields[flag])
			fields[flag] = value
		}
	}
	if named("steps") {
		delete(fields, "minutes")
	}
	if err := recode(fields, &merged); err != nil {
		return s, err
	}
	for _, word := range given.Params {
		merged.given[paramName(word)+"="] = !slices.Contains(s.Params, word)
	}
	merged.Params = withParams(merged.Params, given.Params)
	if resuming {
		merged.Params = slices.DeleteFunc(merged.Params, func(word string) bool { return word == paramName(word)+"=" })
	}
	return merged, nil
}

// withEmptyLists replaces each nil list. It would be printed as null, which a Config takes for the game's default.
func (s Settings) withEmptyLists() Settings {
	for _, list := range []*[]string{&s.Params, &s.Curriculum, &s.Roles, &s.Layers, &s.Prefer} {
		if *list == nil {
			*list = []string{}
		}
	}
	return s
}

func (s *Settings) named(setting string) bool {
	_, ok := s.given[setting]
	return ok
}

func recode(from, to any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(to)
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
		{"minibatch", float64(s.Minibatch), 1, 1 << 24}, {"sequence", float64(s.Sequence), 1, 1024}, {"epochs", float64(s.Epochs), 1, 1000},
		{"rate", s.Rate, 0, 1}, {"lambda", s.Lambda, 0, 1}, {"clip", s.Clip, 0, 1}, {"entropy", s.Entropy, 0, 10},
		{"hold-bonus", s.HoldBonus, 0, 10}, {"value-weight", s.ValueWeight, 0, 100}, {"max-norm", s.MaxNorm, 1e-6, 1e6},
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
	if err := s.checkArchitecture(); err != nil {
		return err
	}
	if s.Optimiser != Adam && s.Optimiser != SOAP {
		return fmt.Errorf("--optimiser is %.80q; allowed: %s, %s", s.Optimiser, Adam, SOAP)
	}
	if s.Patience > 0 && s.Patience < 1 {
		return errors.New("--patience is below 1, so no game could finish; allowed: 1 or more, or 0 for no restarts")
	}
	return nil
}

func (s *Settings) threads() int { return cmp.Or(s.Threads, runtime.GOMAXPROCS(0)) }
