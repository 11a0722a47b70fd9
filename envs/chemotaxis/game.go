package chemotaxis

import (
	"fmt"
	"maps"
	"time"

	"hamelin/envs"
	"hamelin/internal/diffusion"
)

// The roles, as indices into the spec.
const (
	ControllerRole = iota
	AgentRole
)

// The largest values of the parameters.
const (
	MaxSize   = 100
	MaxGoal   = 100_000
	MaxPeriod = 1000
	MaxBudget = 100_000_000
	MaxLimit  = 200_000_000
)

// Game is Chemotaxis.
var Game = &envs.Game{
	Name:    "chemotaxis",
	Help:    "a controller drops diffusing chemicals to lead a stream of agents to a target",
	Version: 2,
	Params: []envs.Param{
		{Name: "map", Kind: envs.Map, Default: mix, Choices: generatorNames(),
			Help: "a file in the course's format, or a generator that makes a new map each episode"},
		{Name: "size", Kind: envs.Int, Default: 20, Min: 2, Max: MaxSize,
			Help: "side of a generated map", Unused: besideMapFile},
		{Name: "map_set", Kind: envs.Choice, Default: allMaps, Choices: []string{allMaps, trainMaps, testMaps},
			Help: "train and test divide the generated maps between them, four to one", Unused: withoutGenerator},
		{Name: "goal", Kind: envs.Int, Default: 10, Min: 1, Max: MaxGoal, Help: "agents to deliver (n)"},
		{Name: "period", Kind: envs.Int, Default: 5, Min: 1, Max: MaxPeriod, Help: "turns between spawns (r)"},
		{Name: "budget", Kind: envs.Int, Default: 100, Min: 0, Max: MaxBudget, Help: "chemicals that may be placed (b)"},
		{Name: "lateness", Kind: envs.Bool, RewardsOnly: true, Role: "controller", Unused: latenessWithoutShaping,
			Help: "the controller pays for each turn that a needed agent loses on the board, and earns nothing otherwise (default: false)"},
		{Name: "charge", Kind: envs.Float, Max: 100, RewardsOnly: true, Role: "controller", Unused: unusedCharge,
			Help: "turns that each chemical costs the controller, in its reward alone (default: 0)"},
		{Name: "limit", Kind: envs.Int, Min: 1, Max: MaxLimit,
			Help: "turns before the game is cut off; by default period*goal + 5*size*size"},
		{Name: "slots", Kind: envs.Int, Min: 1, Max: MaxSize * MaxSize,
			Help: "most agents that a client plays at once; an episode with more is cut short, and has no score"},
		{Name: "roster", Kind: envs.Choice, Default: "full", Choices: []string{"full", "stream"},
			Help: "the default of slots: full never cuts an episode; stream fits agents that do not jam"},
		{Name: "paths", Kind: envs.Bool, Default: true, Views: []string{"compact", "grid"}, Role: "controller",
			Help: "give the controller's compact and grid views their shortest-path features"},
	},
	Scoring: envs.Scoring{Name: "turns", Progress: "agents delivered", DecisionLimit: time.Second},
	Open:    open,
	Upgrade: upgrade,
}

func besideMapFile(p envs.Params) string {
	if p.Source("map").Generated() {
		return ""
	}
	return "a map file has its own size"
}

func withoutGenerator(p envs.Params) string {
	if p.Source("map").Generated() {
		return ""
	}
	return "it chooses among generated maps, and the map is a file"
}

func latenessWithoutShaping(p envs.Params) string { return withoutShaping(p, p["lateness"] == true) }

func unusedCharge(p envs.Params) string {
	charges := p.Has("charge") && p.Float("charge") > 0
	if charges && p.Int("budget") == 0 {
		return "budget=0 leaves no chemical to charge for"
	}
	return withoutShaping(p, charges)
}

func withoutShaping(p envs.Params, changesReward bool) string {
	if p.Float("shaping") > 0 || !changesReward {
		return ""
	}
	return "shaping=0 pays for the turns alone"
}

// upgrade keeps a stored map as version 1 read it: one cell on a line.
func upgrade(version int, stored envs.Params) {
	source, ok := stored["map"].(envs.Source)
	if !ok || version > 1 {
		return
	}
	source.Files = maps.Clone(source.Files)
	for name, text := range source.Files {
		source.Files[name] = keepFirstCells(text)
	}
	stored["map"] = source
}

// Settings are the numbers of a game that its controller is told.
type Settings struct {
	Size, Goal, Period, Budget, Limit int
}

// SettingsOf returns the settings of rules that Game has opened.
func SettingsOf(r envs.Rules) Settings { return r.(*rules).Settings }

type rules struct {
	Settings
	// fixed is a file's map, which all envs share. Without one, each env
	// generates its own.
	fixed     *Board
	generator string
	mapSet    string
	shaping   float32
	charge    float32
	lateness  bool
	spec      envs.Spec
}

func open(p envs.Params) (envs.Rules, error) {
	r := &rules{
		Settings: Settings{Goal: p.Int("goal"), Period: p.Int("period"), Budget: p.Int("budget")},
		shaping:  float32(p.Float("shaping")),
		lateness: p["lateness"] == true,
	}
	if p.Has("charge") {
		r.charge = float32(p.Float("charge"))
	}
	source := p.Source("map")
	if source.Generated() {
		r.generator, r.mapSet, r.Size = source.Name, p.Choice("map_set"), p.Int("size")
		if r.mapSet != allMaps && r.Size < leastDividedSize {
			return nil, fmt.Errorf("map_set=%s needs a size of %d or more, and size is %d", r.mapSet, leastDividedSize, r.Size)
		}
	} else if err := r.load(source); err != nil {
		return nil, fmt.Errorf("map %s: %w", source.Name, err)
	}
	r.Limit = r.Period*r.Goal + 5*r.Size*r.Size
	if p.Has("limit") {
		r.Limit = p.Int("limit")
	}
	slots := r.maxAgents()
	if p.Has("slots") {
		slots = p.Int("slots")
	} else if p.Choice("roster") == "stream" {
		slots = r.streamSlots()
	}
	r.spec = envs.Spec{
		Roles: []envs.Role{
			ControllerRole: {Name: "controller", Slots: 1, Action: controllerActions(r.Size)},
			AgentRole:      {Name: "agent", Slots: slots, OpenRoster: true, MaxAgents: r.maxAgents(), Memoryless: true, Action: agentActions},
		},
		State:    stateSpace(r.Size),
		EnvBytes: 2048 + 40*diffusion.Cells(r.Size),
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
	r.Size = r.fixed.size
	return nil
}

// maxAgents bounds the living agents: one on each open cell but the target, and no
// more than can spawn before the limit.
func (r *rules) maxAgents() int {
	cells := r.Size * r.Size
	if r.fixed != nil {
		cells = len(r.fixed.queue)
	}
	return min(cells-1, r.Limit/r.Period+1)
}

// streamSlots is the length of a stream that walks the longest generated path,
// or a file's path twice over, with some agents to spare.
func (r *rules) streamSlots() int {
	const spare = 8
	way := longestPath(r.Size)
	if r.fixed != nil {
		way = max(way, 2*r.fixed.Distance(r.fixed.start))
	}
	return min(way/r.Period+spare, r.Size*r.Size)
}

func (r *rules) Spec() *envs.Spec { return &r.spec }

func (r *rules) NewEnv() envs.Env { return r.newEnv() }

func (r *rules) newEnv() *env {
	e := &env{rules: r, board: r.fixed, occupied: make([]bool, diffusion.Cells(r.Size))}
	if r.fixed == nil {
		e.board = newBoard(r.Size)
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

// MapParams names the parameters that decide the map.
func (r *rules) MapParams() []string { return []string{"map", "size", "map_set"} }
