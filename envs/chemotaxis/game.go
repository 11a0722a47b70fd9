// Package chemotaxis is the game in which a controller drops diffusing chemicals
// to lead a stream of nearly blind agents across a grid. docs/chemotaxis.md is
// its manual.
package chemotaxis

import (
	"fmt"

	"hamelin/envs"
	"hamelin/internal/diffusion"
)

// The roles, as indices into the spec.
const (
	controllerRole = iota
	agentRole
)

const (
	maxSize   = 100
	maxGoal   = 100_000
	maxPeriod = 1000
	maxBudget = 100_000_000
	maxLimit  = 200_000_000
)

// Game is Chemotaxis.
var Game = &envs.Game{
	Name:    "chemotaxis",
	Help:    "a controller drops diffusing chemicals to lead a stream of agents to a target",
	Version: 1,
	Params: []envs.Param{
		{Name: "map", Kind: envs.Map, Default: mix, Choices: generatorNames(),
			Help: "a file in the course's format, or a generator that makes a new map each episode"},
		{Name: "size", Kind: envs.Int, Default: 20, Min: 2, Max: maxSize,
			Help: "side of a generated map; a file has its own"},
		{Name: "goal", Kind: envs.Int, Default: 10, Min: 1, Max: maxGoal, Help: "agents to deliver (n)"},
		{Name: "period", Kind: envs.Int, Default: 5, Min: 1, Max: maxPeriod, Help: "turns between spawns (r)"},
		{Name: "budget", Kind: envs.Int, Default: 100, Min: 0, Max: maxBudget, Help: "chemicals that may be placed (b)"},
		{Name: "limit", Kind: envs.Int, Min: 1, Max: maxLimit,
			Help: "turns before the game is cut off; by default period*goal + 5*size*size"},
		{Name: "slots", Kind: envs.Int, Min: 1, Max: maxSize * maxSize,
			Help: "most agents that a client plays at once; by default enough for a stream that does not jam"},
		{Name: "paths", Kind: envs.Bool, Default: true,
			Help: "give the controller's compact view its shortest-path features"},
	},
	Scoring: envs.Scoring{Name: "turns", Progress: "agents delivered"},
	Open:    open,
}

// Settings are the numbers of a game that its controller is told.
type Settings struct {
	Goal, Period, Budget, Limit int
}

type rules struct {
	Settings
	size int
	// fixed is a file's map, which all envs share. Without one, each env
	// generates its own.
	fixed     *Board
	generator string
	paths     bool
	shaping   float32
	spec      envs.Spec
}

func open(p envs.Params) (envs.Rules, error) {
	r := &rules{
		Settings: Settings{Goal: p.Int("goal"), Period: p.Int("period"), Budget: p.Int("budget")},
		size:     p.Int("size"),
		paths:    p.Bool("paths"),
		shaping:  float32(p.Float("shaping")),
	}
	source := p.Source("map")
	if source.Generated() {
		r.generator = source.Name
	} else if err := r.load(source); err != nil {
		return nil, fmt.Errorf("map %s: %w", source.Name, err)
	}
	r.Limit = r.Period*r.Goal + 5*r.size*r.size
	if p.Has("limit") {
		r.Limit = p.Int("limit")
	}
	slots := r.streamSlots()
	if p.Has("slots") {
		slots = p.Int("slots")
	}
	r.spec = envs.Spec{
		Roles: []envs.Role{
			controllerRole: {
				Name: "controller", Slots: 1,
				Action: controllerFullActions(r.size),
			},
			agentRole: {
				Name: "agent", Slots: slots, OpenRoster: true,
				Action: agentFullActions,
			},
		},
		State:    stateSpace(r.size),
		EnvBytes: 2048 + 48*diffusion.Cells(r.size),
	}
	return r, nil
}

func (r *rules) load(source envs.Source) (err error) {
	if len(source.Files) != 1 {
		return fmt.Errorf("a map is one file, not %d", len(source.Files))
	}
	for _, text := range source.Files {
		if r.fixed, err = parseMap(text); err != nil {
			return err
		}
	}
	r.size = r.fixed.size
	return nil
}

// streamSlots is the length of a stream that walks the longest generated path,
// or a file's path twice over, with some agents to spare.
func (r *rules) streamSlots() int {
	const spare = 8
	way := longestPath(r.size)
	if r.fixed != nil {
		way = max(way, 2*r.fixed.Distance(r.fixed.start))
	}
	return min(way/r.Period+spare, r.size*r.size)
}

func (r *rules) Spec() *envs.Spec { return &r.spec }

func (r *rules) NewEnv() envs.Env { return r.newEnv() }

func (r *rules) newEnv() *env {
	e := &env{rules: r, board: r.fixed, occupied: make([]bool, diffusion.Cells(r.size))}
	if r.fixed == nil {
		e.board = newBoard(r.size)
	}
	e.field = e.board.NewField()
	return e
}

// MapFiles writes out the map of the episode with this seed.
func (r *rules) MapFiles(seed uint64) (map[string][]byte, error) {
	e := r.newEnv()
	e.Reset(seed)
	return map[string][]byte{"map": formatMap(e.board)}, nil
}
