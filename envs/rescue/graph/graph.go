// Package graph is the view of rescue for research on networks, memory and communication.
// It shows the places around an agent as a graph, with what the agent perceives there, and
// an action points at its rows. Nothing is ranked but by distance. docs/rescue-views.md is
// the manual.
package graph

import (
	"fmt"

	"hamelin/envs"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/radio"
)

const (
	maxRows    = 1024
	maxSymbols = int(radio.FirstPrognosis - radio.FirstTeamKind)
)

// View is the graph view.
var View = &envs.View{
	Name:    "graph",
	Help:    "the places around the agent as a graph, the humans in sight and an inbox; actions point at rows",
	Version: 1,
	Open:    open,
	Params: []envs.Param{
		{Name: "memory", Kind: envs.Bool, Default: true,
			Help: "rows keep what was last seen or heard; false shows this cycle's perception only"},
		{Name: "symbols", Kind: envs.Int, Default: 8, Max: float64(maxSymbols),
			Help: "free symbols that a sentence can carry; 0 leaves the sentence out of the action"},
		{Name: "place_rows", Kind: envs.Int, Default: 128, Min: 24, Max: maxRows,
			Help: "rows of places; the nearest ones take those that are not kept for another use"},
		{Name: "landmarks", Kind: envs.Int, Max: maxRows,
			Help: "fixed places, spread over the city, that always have a row (default: place_rows / 8)"},
		{Name: "midrange_rows", Kind: envs.Int, Max: maxRows,
			Help: "nodes spread around the agent, up to a cycle's drive away, that have a row (default: place_rows / 8)"},
		{Name: "fire_rows", Kind: envs.Int, Max: maxRows,
			Help: "the nearest fires that have a row however far they are (default: place_rows / 8)"},
		{Name: "target_rows", Kind: envs.Int, Min: 1, Max: maxRows,
			Help: "the same for each of refuges, victims and blockades (default: place_rows / 16)"},
		{Name: "edge_rows", Kind: envs.Int, Min: 1, Max: 4 * maxRows,
			Help: "rows of edges (default: place_rows)"},
		{Name: "human_rows", Kind: envs.Int, Default: 12, Min: 1, Max: maxRows,
			Help: "rows of humans"},
		{Name: "inbox_rows", Kind: envs.Int, Min: 1, Max: maxRows,
			Help: "rows of sentences (default: place_rows / 16, or / 8 for a centre, and at least 4)"},
	},
}

// settings holds the view's parameters for one role.
type settings struct {
	role    int
	memory  bool
	symbols int
	// The lengths of the tables.
	places, edges, humans, inbox int
	// The rows of places that are kept for each purpose.
	landmarks, midrange, fires, targets int
}

func newSettings(p envs.Params, role int) (settings, error) {
	or := func(name string, byDefault int) int {
		if p.Has(name) {
			return p.Int(name)
		}
		return byDefault
	}
	places := p.Int("place_rows")
	inbox := places / 16
	if role == rescue.CentreRole {
		inbox = places / 8
	}
	s := settings{
		role: role, memory: p.Bool("memory"), symbols: p.Int("symbols"),
		places: places, edges: or("edge_rows", places), humans: p.Int("human_rows"), inbox: or("inbox_rows", max(inbox, 4)),
		landmarks: or("landmarks", places/8), midrange: or("midrange_rows", places/8),
		fires: or("fire_rows", places/8), targets: or("target_rows", places/16),
	}
	// The agent's own place, those that usually adjoin it, and its destination.
	const own = 8
	if need := own + s.landmarks + s.midrange + s.fires + 3*s.targets + s.inbox; need > places {
		return s, fmt.Errorf("parameter place_rows is %d, but %d + landmarks + midrange_rows + fire_rows + 3 * target_rows + inbox_rows is %d", places, own, need)
	}
	return s, nil
}

func open(rules envs.Rules, params envs.Params, role int) (envs.RoleView, error) {
	s, err := newSettings(params, role)
	if err != nil {
		return envs.RoleView{}, err
	}
	layout, slots := newLayout(s), rules.Spec().Roles[role].Slots
	return envs.RoleView{
		Observation: layout.observation, Action: layout.action, Bytes: slots * (2*s.places + 32),
		SharedBytes: atlasBytes(rescue.StaticOf(rules).City, s.places),
		New: func(knowledge any) envs.EnvView {
			v := &view{layout: layout, team: knowledge.(*rescue.Team), shown: make([]shown, slots)}
			v.atlas = rescue.Shared(rules, s.atlasKey(), func() *atlas { return newAtlas(v.team.Static, s.atlasKey()) })
			for i := range v.shown {
				v.shown[i].places = make([]place, 0, s.places)
			}
			return v
		},
	}, nil
}

type view struct {
	*layout
	atlas *atlas
	team  *rescue.Team
	// shown holds each agent's rows, so that reading its action need not choose them again.
	shown []shown
}

// shown is an agent's rows of places at one Team.Revision.
type shown struct {
	revision uint64
	places   []place
}
