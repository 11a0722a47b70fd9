package training

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"hamelin/agents/nn"
	"hamelin/catalog"
	"hamelin/envs"
)

const defaultSequence = 16

// Defaults returns the settings of a game's run for which the user names nothing.
func Defaults(entry catalog.Entry) (Settings, error) { return defaultsFor(entry, Settings{}, false) }

// defaultsFor starts from the settings that suit most games. Over them go the game's, then those
// of the view and the task that the given settings choose, and then those for imitation, if wanted.
func defaultsFor(entry catalog.Entry, given Settings, imitation bool) (Settings, error) {
	s := Settings{
		Game: entry.Game.Name, Task: given.Task, Others: catalog.DefaultPolicy, Steps: 10_000_000,
		Hidden: []int{64, 64}, Core: nn.NoCore,
		Envs: 64, Rollout: 8192, Stagger: 100,
		Minibatch: 512, Sequence: defaultSequence, Epochs: 2, Optimiser: Adam, Rate: 2e-3, Gamma: []float64{0.99}, Lambda: 0.95,
		Clip: 0.2, Entropy: 0.01, ValueWeight: 0.5, MaxNorm: 0.5,
		ImitationRate: 3e-3, Evaluations: 20, Episodes: 32,
	}
	selection, err := given.selection(entry)
	if err != nil {
		return s, err
	}
	game := entry.Training
	view, task := game.Views[given.viewName(selection)], game.Tasks[given.Task]
	layers := []catalog.Flags{game.Flags, view.Flags, task.Flags}
	if imitation {
		layers = append(layers, catalog.Flags{"teacher": catalog.DefaultPolicy, "imitate": 0.1}, game.Imitation, view.Imitation, task.Imitation)
	}
	for _, layer := range layers {
		earlier := s.Params
		s.Params = nil
		if err := recode(layer, &s); err != nil {
			return s, fmt.Errorf("the training defaults of %s: %w", entry.Game.Name, err)
		}
		s.Params = withParams(earlier, s.Params)
	}
	s.defaultCurriculum = len(s.Curriculum) > 0
	if selection.Task != nil {
		s.Params, s.Steps = nil, selection.Task.Steps
	}
	return s, nil
}

// selection is the game, or the training split of the task.
func (s *Settings) selection(entry catalog.Entry) (catalog.Selection, error) {
	return catalog.Catalog{entry}.Select(cmp.Or(s.Task, entry.Game.Name), "")
}

// viewName names the view of the first trained role. It does not check it.
func (s *Settings) viewName(selection catalog.Selection) string {
	choice, _ := selection.Params()["view"].(string)
	for _, word := range s.Params {
		if given, isView := strings.CutPrefix(word, "view="); isView {
			choice = given
		}
	}
	name := strings.TrimSpace(choice[strings.LastIndex(choice, "=")+1:])
	if len(s.Roles) > 0 {
		name = envs.Params{"view": choice}.ViewOf(s.Roles[0])
	}
	if views := selection.Game.Views; name == "" && len(views) > 0 {
		return views[0].Name
	}
	return name
}

// asksForTeacher reports whether the named settings call for any imitation.
func (s *Settings) asksForTeacher(named func(flag string) bool) bool {
	return named("teacher") && s.Teacher != "" || named("imitate") && s.Imitate > 0 || named("anchor") && s.Anchor > 0
}

// withParams returns the name=value words, with each change in place of its namesake.
func withParams(words, changes []string) []string {
	kept := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return slices.ContainsFunc(changes, func(change string) bool { return paramName(change) == paramName(word) })
	})
	return append(kept, changes...)
}

func paramName(word string) string {
	name, _, _ := strings.Cut(word, "=")
	return name
}
