package training

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"hamelin/agents/nn"
	"hamelin/envs"
)

const (
	stateVersion = 2
	stateNote    = "run"
)

// runState is kept, as JSON, in the metadata of LatestFile.
type runState struct {
	Version  int      `json:"version"`
	Settings Settings `json:"settings"`
	// RulesVersion is the game's Version for which the settings' parameters are meant.
	RulesVersion int                          `json:"rules_version"`
	MapsVersion  int                          `json:"maps_version,omitempty"`
	Inputs       map[string]map[string]string `json:"inputs"`
	Done         Tally                        `json:"done"`
	// Label is the task's id if no parameter of the run has ever been overridden.
	Label string `json:"label,omitempty"`
	// EarlierSteps counts those of the checkpoint that the run started from.
	EarlierSteps int `json:"earlier_steps,omitempty"`
	// Stage counts the stages of the curriculum that have been passed.
	Stage     int  `json:"stage,omitempty"`
	Imitating bool `json:"imitating"`
	// Finished says that the last evaluation is over too.
	Finished bool                    `json:"finished"`
	Learners map[string]learnerState `json:"students"`
	History  []Row                   `json:"history"`
}

func decodeState(text string) (s runState, err error) {
	s.Settings.Core, s.Settings.Sequence, s.Settings.Optimiser = nn.NoCore, defaultSequence, Adam // Earlier runs lack these.
	if err := json.Unmarshal([]byte(text), &s); err != nil {
		return s, fmt.Errorf("it holds a policy, but no trainer's state: %w", err)
	}
	switch s.Version {
	case 1:
		s.RulesVersion = 1
		for i, word := range s.Settings.Params {
			s.Settings.Params[i] = slotsOfVersion1(word)
		}
		s.Finished = s.Settings.share(s.Done) == 1 && evaluatedAt(s.History, s.Done)
	case stateVersion:
	default:
		return s, fmt.Errorf("its run has version %d, and this Hamelin reads 1 to %d", s.Version, stateVersion)
	}
	return s, nil
}

// slotsOfVersion1 rewrites a slots= parameter, of which those runs played with four times as many.
func slotsOfVersion1(word string) string {
	const factor, most = 4, 10_000
	list, ok := strings.CutPrefix(word, envs.SlotsParam+"=")
	if !ok {
		return word
	}
	values := strings.Split(list, ",")
	for i, value := range values {
		slots, _ := strconv.ParseFloat(strings.TrimSpace(value), 64) // The run checked it.
		values[i] = fmt.Sprint(min(factor*slots, most))
	}
	return envs.SlotsParam + "=" + strings.Join(values, ",")
}

// settingsFor returns the saved settings, with parameters that name the same game in today's rules.
func (s *runState) settingsFor(game *envs.Game) (Settings, error) {
	settings := s.Settings
	settings.mapsVersion = cmp.Or(s.MapsVersion, s.RulesVersion)
	switch {
	case settings.Game != game.Name:
		return settings, fmt.Errorf("it is of %.80q, not %s", settings.Game, game.Name)
	case s.RulesVersion > game.Version:
		return settings, fmt.Errorf("%w: it holds %s version %d, and this is version %d", envs.ErrNewerVersion, game.Name, s.RulesVersion, game.Version)
	case s.RulesVersion == game.Version || game.Upgrade == nil:
		return settings, nil
	}
	params := envs.Params{}
	var names []string // in the user's order
	for _, word := range settings.Params {
		name, values, _ := strings.Cut(word, "=")
		params[name], names = values, append(names, name)
	}
	game.Upgrade(s.RulesVersion, params)
	settings.Params = nil
	for _, name := range slices.Concat(names, slices.Sorted(maps.Keys(params))) {
		if params.Has(name) {
			settings.Params = append(settings.Params, fmt.Sprint(name, "=", params[name]))
			delete(params, name)
		}
	}
	return settings, nil
}

// checkInputs refuses a map or a policy whose file has changed, unless the user names it again.
func (s *runState) checkInputs(job *Job) error {
	for setting, digests := range job.inputs {
		for path, digest := range digests {
			if saved, known := s.Inputs[setting][path]; !known || saved == digest {
				continue
			}
			if !job.named(setting) {
				return fmt.Errorf("%s %w; put it back, or give %s again to go on with it as it is now", path, ErrInputChanged, setting)
			}
			job.notify("%s %v; going on with it as it is now", path, ErrInputChanged)
		}
	}
	return nil
}

// share is the part of a run that is done.
func (s *Settings) share(done Tally) float64 {
	if s.Minutes > 0 {
		return min(done.Seconds/(60*s.Minutes), 1)
	}
	return min(float64(done.Steps)/float64(s.Steps), 1)
}

func evaluatedAt(history []Row, done Tally) bool {
	return len(history) > 0 && history[len(history)-1].Steps == done.Steps
}
