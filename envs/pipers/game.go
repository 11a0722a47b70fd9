// Package pipers is Parallel Pied Pipers: a team of pipers lures every rat from
// the right half of a square field through a narrow gate into the left half.
// docs/pipers.md is the manual.
package pipers

import "hamelin/envs"

// The vector kernels pack a piper's number into idBits, and count rats in 16 bits.
const (
	idBits    = 10
	maxPipers = 1000
	maxRats   = 50_000
)

// Game declares Pied Pipers.
var Game = &envs.Game{
	Name:    "pipers",
	Help:    "pipers lure every rat through the gate in a fence",
	Version: 1,
	Params: []envs.Param{
		{Name: "field", Kind: envs.Int, Default: 100, Min: 6, Max: 100_000, Help: "side of the square field, in metres"},
		{Name: "rats", Kind: envs.Int, Default: 50, Min: 1, Max: maxRats, Help: "number of rats"},
		{Name: "pipers", Kind: envs.Int, Default: 4, Min: 1, Max: maxPipers, Help: "number of pipers"},
		{Name: "limit", Kind: envs.Int, Default: 100_000, Min: 1, Max: 1e9, Help: "ticks of 0.1 s after which the game is cut short"},
		{Name: "hold", Kind: envs.Int, Min: 1, Max: 1000, Help: "ticks per decision; by default 10 in the compact view and 1 in the full view"},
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

// rules is what all envs with the same parameters share.
type rules struct {
	Settings
	scales  scales
	payment payment
	slots   []int32
	spec    envs.Spec
}

func open(p envs.Params) (envs.Rules, error) {
	side := float64(p.Int("field"))
	s := Settings{
		Field: Field{Side: side, Half: side / 2},
		Rats:  p.Int("rats"), Pipers: p.Int("pipers"), Limit: p.Int("limit"),
		Strict: p.Bool("strict"), Wander: p.Bool("wander"), Remove: p.Bool("remove"),
	}
	r := &rules{Settings: s, scales: newScales(s), payment: newPayment(s, p.Float("shaping"))}
	for slot := range int32(s.Pipers) {
		r.slots = append(r.slots, slot)
	}
	r.spec = envs.Spec{
		Roles: []envs.Role{{
			Name:   "piper",
			Slots:  s.Pipers,
			Action: fullActions,
		}},
		State:    stateSpace(s),
		Refusals: refusalNames,
		EnvBytes: 1024 + 56*s.Rats + 200*s.Pipers,
	}
	return r, nil
}

func (r *rules) Spec() *envs.Spec { return &r.spec }
