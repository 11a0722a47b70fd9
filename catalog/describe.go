package catalog

import (
	"strings"

	"hamelin/envs"
	"hamelin/envs/vector"
)

// GameInfo describes a game, for `hamelin list`, clients and the viewer.
type GameInfo struct {
	Name      string        `json:"name"`
	Help      string        `json:"help"`
	Version   int           `json:"version"`
	Scoring   envs.Scoring  `json:"scoring"`
	Params    []ParamInfo   `json:"params"`
	Policies  []string      `json:"policies"`
	Views     []ViewInfo    `json:"views"`
	Gymnasium []GymnasiumID `json:"gymnasium"`
	Tasks     []TaskInfo    `json:"tasks"`
}

// TaskInfo describes a task.
type TaskInfo struct {
	ID    string `json:"id"`
	Game  string `json:"game"`
	Tests string `json:"tests"`
	// Params are those of the training split.
	Params     envs.Params `json:"params"`
	TestParams envs.Params `json:"test_params"`
	Steps      int         `json:"steps"`
	// Gymnasium, if the task has such an id, plays Role.
	Gymnasium string `json:"gymnasium,omitempty"`
	Role      string `json:"role,omitempty"`
}

// ViewInfo describes a view.
type ViewInfo struct {
	Name    string `json:"name"`
	Help    string `json:"help"`
	Version int    `json:"version"`
}

// ParamInfo describes a parameter.
type ParamInfo struct {
	Name    string    `json:"name"`
	Kind    envs.Kind `json:"kind"`
	Default any       `json:"default"`
	Allowed string    `json:"allowed"`
	Choices []string  `json:"choices,omitempty"`
	Files   []string  `json:"files,omitempty"`
	Help    string    `json:"help"`
}

// Describe tells what is known of a game without opening it.
func Describe(entry Entry) GameInfo {
	g := entry.Game
	info := GameInfo{Name: g.Name, Help: g.Help, Version: g.Version, Scoring: g.Scoring, Policies: PolicyNames(entry)}
	for _, v := range g.Views {
		info.Views = append(info.Views, ViewInfo{v.Name, v.Help, v.Version})
	}
	info.Gymnasium = make([]GymnasiumID, len(entry.Gymnasium))
	for i, id := range entry.Gymnasium {
		info.Gymnasium[i] = GymnasiumID{id.ID, id.Role, id.Params.Printable()}
	}
	info.Tasks = make([]TaskInfo, len(entry.Tasks))
	for i, t := range entry.Tasks {
		info.Tasks[i] = TaskInfo{t.ID, g.Name, t.Tests, t.params(vector.Train).Printable(), t.params(vector.Test).Printable(), t.Steps, t.gymnasiumID(), t.Role}
	}
	for _, p := range g.AllParams() {
		byDefault := envs.Params{p.Name: p.Default}.Printable()[p.Name]
		info.Params = append(info.Params, ParamInfo{p.Name, p.Kind, byDefault, p.Allowed(), p.Choices, p.Files, p.Help})
	}
	return info
}

// gymnasiumID turns pipers/solo-v1 into hamelin/PipersSolo-v1.
func (t *Task) gymnasiumID() string {
	if t.Role == "" {
		return ""
	}
	id := "hamelin/"
	for word := range strings.SplitSeq(t.ID, "/") {
		id += strings.ToUpper(word[:1]) + word[1:]
	}
	return id
}
