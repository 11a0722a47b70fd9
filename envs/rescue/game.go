package rescue

import (
	"cmp"
	"math"

	"hamelin/envs"
	"hamelin/envs/rescue/city"
)

// The roles. Each platoon's is the number of its city.Kind.
const (
	FireRole = iota
	PoliceRole
	AmbulanceRole
	CentreRole
	roles
)

var roleNames = [roles]string{"fire", "police", "ambulance", "centre"}

// teamParams names the parameter that counts each kind of human.
var teamParams = [city.Kinds]string{"brigades", "police", "ambulances", "civilians"}

const maxHearing = 1000

// Game is RoboCup Rescue.
var Game = &envs.Game{
	Name:    "rescue",
	Help:    "Fire brigades, police and ambulances save a city after an earthquake.",
	Version: 2,
	Scoring: envs.Scoring{Name: "V", HigherIsBetter: true, Progress: "humans alive"},
	Open:    open,
	Upgrade: upgrade,
	Params: []envs.Param{
		{Name: "map", Kind: envs.Map, Default: "city", Choices: []string{"city", "town"}, Files: city.Files,
			Help: "a map's folder, or a generator: city has Kobe's statistics, town is under a third of that"},
		{Name: "map_seed", Kind: envs.Int, Default: 0, Max: math.MaxInt32, Unused: withAFolder,
			Help: "which city or town is generated"},
		{Name: "config", Kind: envs.Bool, Default: true, Unused: withoutConfig,
			Help: "read a league folder's config/ for floors, materials, collapses, blockades, tanks and the game's length"},
		{Name: "hydrants", Kind: envs.Bool, Default: true, Unused: withoutHydrants,
			Help: "brigades refill at a folder's hydrants"},
		{Name: "scenario", Kind: envs.Choice, Default: "own", Choices: []string{"own", "drawn"}, Unused: withoutOwnScenario,
			Help: "own plays a folder's fires, humans and blockades; drawn places as many afresh in each episode, as generators always do"},
		{Name: "fires", Kind: envs.Int, Max: 1000,
			Help: "fires to draw (default: the folder's own; city 12, town 5)"},
		{Name: "blockades", Kind: envs.Float, Max: 1,
			Help: "share of the roads on which to draw a blockade (default: the folder's own, or 0.3)"},
		{Name: "brigades", Kind: envs.Int, Max: city.MaxPlatoons,
			Help: "fire brigades to draw (default: the folder's own; city 8, town 4)"},
		{Name: "police", Kind: envs.Int, Max: city.MaxPlatoons,
			Help: "police forces to draw (default: the folder's own; city 7, town 3)"},
		{Name: "ambulances", Kind: envs.Int, Max: city.MaxPlatoons,
			Help: "ambulance teams to draw (default: the folder's own; city 7, town 3)"},
		{Name: "civilians", Kind: envs.Int, Max: city.MaxCivilians,
			Help: "civilians to draw (default: the folder's own; city 79, town 30)"},
		{Name: "centres", Kind: envs.Bool,
			Help: "true adds the centres that a map lacks, false leaves all of them empty (default: the map's own)"},
		{Name: "traffic", Kind: envs.Choice, Default: "jams", Choices: []string{"jams", "free"},
			Help: "with jams a standing car blocks a road's only lane; free lets cars pass through each other, and makes halts cheaper"},
		{Name: "fire_sight", Kind: envs.Float, Default: 10.0, Max: math.Inf(1),
			Help: "K: a fire shows from K metres for each cycle of its age; inf is the 2002 rule"},
		{Name: "tank", Kind: envs.Float, Max: math.Inf(1), Unused: withoutBrigades,
			Help: "a brigade's tank in cubic metres (default: the folder's own, or 15); inf is the 2002 rule"},
		{Name: "refill", Kind: envs.Float, Max: 1000, Unused: withoutRefills,
			Help: "cubic metres that a brigade takes in for each cycle of rest in a refuge (default: the folder's own, or 1)"},
		{Name: "messages", Kind: envs.Bool, Default: true,
			Help: "false stops agents from sending sentences; civilians still cry out"},
		{Name: "hearing", Kind: envs.Int, Default: 4, Max: maxHearing,
			Help: "sentences that a platoon hears in a cycle"},
		{Name: "centre_hearing", Kind: envs.Int, Max: maxHearing, Unused: withoutCentres,
			Help: "sentences that a centre hears in a cycle (default: twice its platoons); 4 is the 2002 rule"},
		{Name: "hear_by", Kind: envs.Choice, Default: "kind", Choices: []string{"kind", "sender"}, Views: []string{"full"},
			Help: "what an action of the full view may rank when more is said than it can hear; sender keeps to the proposal"},
		{Name: "rounding", Kind: envs.Bool, Default: false,
			Help: "others' hp is seen to the nearest 1000 and their damage to the nearest 10, as in later kernels"},
		{Name: "strict_end", Kind: envs.Bool, Default: false,
			Help: "whoever is still buried or hurt after the last cycle counts as dead, as in the 2009 viewer"},
		{Name: "credit", Kind: envs.Float, Max: 100, RewardsOnly: true, Unused: withoutShaping,
			Help: "weight of what an agent is paid for its own work and news, beside the team's reward (default: 1 in the graph view, else 0)"},
		{Name: "limit", Kind: envs.Int, Min: 1, Max: city.MaxCycles,
			Help: "cycles to play (default: the folder's own, or 300); fewer truncates the game"},
	},
}

// upgrade turns off what version 1 lacked.
func upgrade(version int, stored envs.Params) {
	if version > 1 {
		return
	}
	stored["traffic"], stored["config"], stored["hydrants"] = "free", false, false
	upgradeMap(stored)
}

// The rest say why a parameter has no effect, if it has none.

func because(unused bool, why string) string {
	if unused {
		return why
	}
	return ""
}

func withAFolder(p envs.Params) string {
	return because(!p.Source("map").Generated(), "it picks a generated city, and the map is a folder")
}

func withoutConfig(p envs.Params) string {
	return because(!city.HasConfig(p.Source("map").Files), "the map has no config/")
}

func withoutHydrants(p envs.Params) string {
	if p.Source("map").Generated() {
		return "a generated city has no hydrants"
	}
	t, err := loadTerrain(p) // opening the game reports the error
	return because(err == nil && len(t.city.Hydrants) == 0, "the map has no hydrants")
}

func withoutOwnScenario(p envs.Params) string {
	return because(p.Source("map").Generated() && p.Choice("scenario") == "own", "a generated city has no scenario of its own")
}

func withoutBrigades(p envs.Params) string {
	return because(p.Has("brigades") && p.Int("brigades") == 0, "brigades=0 leaves nobody with a tank")
}

func withoutRefills(p envs.Params) string {
	endless := p.Has("tank") && math.IsInf(p.Float("tank"), 1)
	return cmp.Or(withoutBrigades(p), because(endless, "an endless tank is never refilled"))
}

func withoutShaping(p envs.Params) string {
	return because(p.Float("shaping") == 0 && p.Float("credit") > 0, "shaping=0 pays the change in V alone")
}

func withoutCentres(p envs.Params) string {
	if p.Has("centres") {
		return because(!p.Bool("centres"), "centres=false leaves the centres empty")
	}
	if p.Source("map").Generated() {
		return ""
	}
	t, err := loadTerrain(p) // opening the game reports the error
	return because(err == nil && len(t.city.Centres) == 0, "the map has no centres; centres=true adds them")
}
