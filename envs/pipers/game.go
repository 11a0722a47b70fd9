package pipers

import "hamelin/envs"

// IDLimit is a power of two above every piper's id plus one, for packing ids into bits.
const IDLimit = 1 << 10

// The largest game. A count of rats fits 16 bits.
const (
	MaxPipers = 1000
	MaxRats   = 50_000
)

// Game declares Pied Pipers.
var Game = &envs.Game{
	Name:    "pipers",
	Help:    "pipers lure every rat through the gate in a fence",
	Version: 2,
	Params: []envs.Param{
		{Name: "field", Kind: envs.Int, Default: 100, Min: 6, Max: 100_000, Help: "side of the square field, in metres"},
		{Name: "rats", Kind: envs.Int, Default: 50, Min: 1, Max: MaxRats, Help: "number of rats"},
		{Name: "pipers", Kind: envs.Int, Default: 4, Min: 1, Max: MaxPipers, Help: "number of pipers"},
		{Name: "limit", Kind: envs.Int, Default: 100_000, Min: 1, Max: 1e9, Help: "ticks of 0.1 s after which the game is cut short"},
		{Name: "hold", Kind: envs.Int, Min: 1, Max: 1000, Help: "ticks per decision; by default 10 in the compact view, chosen with each discrete action in the entities view, and otherwise 1"},
		{Name: "strict", Kind: envs.Bool, Default: false, Help: "refuse a move that is too long, instead of shortening it"},
		{Name: "wander", Kind: envs.Bool, Default: false, Help: "free rats change heading at random, about once a second"},
		{Name: "remove", Kind: envs.Bool, Default: false, Help: "rats die once they are past the gate"},
	},
	Scoring: envs.Scoring{Name: "ticks", Progress: "rats moved"},
	Open:    open,
}

// Settings are a game's parameters, which every piper knows.
type Settings struct {
	Field                  Field
	Rats, Pipers, Limit    int
	Strict, Wander, Remove bool
}

// SettingsOf returns the parameters of rules that Game opened.
func SettingsOf(r envs.Rules) Settings { return r.(*rules).Settings }

// Hold returns the "hold" parameter, or else a view's own default.
func Hold(p envs.Params, byDefault int) int {
	if p.Has(envs.HoldParam) {
		return p.Int(envs.HoldParam)
	}
	return byDefault
}

// rules is what all envs with the same parameters share.
type rules struct {
	Settings
	rewardScales rewardScales
	tieMargin    float32
	// ratIDs is padded.
	slots, ratIDs []int32
	spec          envs.Spec
}

func open(p envs.Params) (envs.Rules, error) {
	side := float64(p.Int("field"))
	s := Settings{
		Field: Field{Side: side, Half: side / 2},
		Rats:  p.Int("rats"), Pipers: p.Int("pipers"), Limit: p.Int("limit"),
		Strict: p.Bool("strict"), Wander: p.Bool("wander"), Remove: p.Bool("remove"),
	}
	r := &rules{Settings: s, rewardScales: newRewardScales(s, p.Float("shaping")), tieMargin: tieMargin(s.Field)}
	for slot := range int32(s.Pipers) {
		r.slots = append(r.slots, slot)
	}
	for id := range int32(padded(s.Rats)) {
		r.ratIDs = append(r.ratIDs, id)
	}
	r.spec = envs.Spec{
		Roles: []envs.Role{{
			Name:   "piper",
			Slots:  s.Pipers,
			Action: actionSpace,
		}},
		State:    stateSpace(s),
		Refusals: refusalNames,
		EnvBytes: 1100 + 62*s.Rats + 90*s.Pipers,
	}
	return r, nil
}

func (r *rules) Spec() *envs.Spec { return &r.spec }
