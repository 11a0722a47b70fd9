package catalog

import (
	"hamelin/envs"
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
	for _, p := range g.AllParams() {
		byDefault := envs.Params{p.Name: p.Default}.Printable()[p.Name]
		info.Params = append(info.Params, ParamInfo{p.Name, p.Kind, byDefault, p.Allowed(), p.Choices, p.Files, p.Help})
	}
	return info
}
