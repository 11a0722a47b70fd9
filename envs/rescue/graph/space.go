package graph

import (
	"fmt"
	"math"
	"math/bits"
	"slices"

	"hamelin/envs"
	"hamelin/envs/rescue"
	"hamelin/envs/rescue/act"
)

// The columns of a place. Those before placeEast never change.
const (
	placeNode = iota
	placeRoad
	placeBuilding
	placeRefuge
	placeWooden
	placeArea
	placeEast
	placeNorth
	placeDistance
	placeHere
	placeDestination
	placeSearched
	placeBurning
	placeBurnt
	placeRubble
	placeClosed
	placeVictims
	placeBuriedness
	placeDamage
	placeAge
	placeHeard
	// placeSymbol is the first of as many as a symbol has bits.
	placeSymbol
)

var (
	placeColumns = [placeSymbol]string{
		placeNode: "node", placeRoad: "road", placeBuilding: "building", placeRefuge: "refuge", placeWooden: "wooden", placeArea: "area",
		placeEast: "east", placeNorth: "north", placeDistance: "distance", placeHere: "here", placeDestination: "destination",
		placeSearched: "searched", placeBurning: "burning", placeBurnt: "burnt", placeRubble: "rubble", placeClosed: "closed",
		placeVictims: "victims", placeBuriedness: "buriedness", placeDamage: "damage", placeAge: "age", placeHeard: "heard",
	}
	selfColumns = [...]string{
		"fire", "police", "ambulance", "centre", "slot", "team_size", "time", "x", "y", "city_width", "city_height",
		"hp", "damage", "buriedness", "water", "carrying", "carried", "moved", "worked", "blocked", "jammed",
	}
	edgeColumns  = [...]string{"from", "to", "length", "lanes", "closed"}
	humanColumns = [...]string{
		"fire", "police", "ambulance", "civilian", "slot", "east", "north", "distance", "here",
		"hp", "damage", "buriedness", "water", "carrying", "carried", "age",
	}
	// A sentence's row goes on with the two digits of its kind, each one-hot.
	sentenceColumns = [...]string{"fire", "police", "ambulance", "civilian", "centre", "slot", "age", "place", "east", "north", "distance"}
)

const sentenceWidth = len(sentenceColumns) + 2*10

// layout is one role's spaces, and where things lie in them.
type layout struct {
	settings
	observation envs.Space
	action      envs.ActionSpace
	// size and maskSize are those of one agent.
	size, maskSize int
	placeWidth     int
	// pointers holds the value that stands for each row of places, after 0 for none.
	pointers []float32
	// A command is one of plainCommands that need no row, or else one of perPlace for some row.
	plainCommands, perPlace int
	// moves is the mask of the commands on rows that allows every move, and no work.
	moves []bool
	// work is the second of the commands on a row, if the role has one.
	work act.Command
	// sentence is the first part of the action's sentence.
	sentence int
}

func newLayout(s settings) *layout {
	l := &layout{settings: s, plainCommands: 1, perPlace: 2}
	switch s.role {
	case rescue.FireRole:
		l.work = act.Extinguish
	case rescue.PoliceRole:
		l.work = act.Clear
	case rescue.AmbulanceRole:
		l.plainCommands, l.perPlace = 2, 1
	}
	for row := range 1 + s.places {
		l.pointers = append(l.pointers, float32(row)/float32(s.places))
	}
	l.moves = slices.Repeat([]bool{true, false}[:l.perPlace], s.places)
	l.describeObservation()
	l.describeAction()
	l.size, l.maskSize = l.observation.Size(), l.action.MaskSize()
	return l
}

func numbered(prefix string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

func (l *layout) describeObservation() {
	table := func(name string, rows int, columns []string) envs.Field {
		return envs.Field{Name: name, Kind: envs.Entities, Shape: []int{rows, len(columns)}, Low: -1, High: 1, Columns: columns}
	}
	symbolBits := 0
	if l.symbols > 0 {
		symbolBits = max(bits.Len(uint(l.symbols-1)), 1)
	}
	l.placeWidth = placeSymbol + symbolBits
	edges := table("edges", l.edges, edgeColumns[:])
	edges.Kind, edges.Of = envs.Edges, "places"
	l.observation = envs.Space{
		{Name: "self", Shape: []int{len(selfColumns)}, Low: -1, High: 1, Columns: selfColumns[:]},
		table("places", l.places, slices.Concat(placeColumns[:], numbered("symbol_bit_", symbolBits))),
		edges,
		table("humans", l.humans, humanColumns[:]),
		table("inbox", l.inbox, slices.Concat(sentenceColumns[:], numbered("tens_", 10), numbered("units_", 10))),
	}
}

func (l *layout) describeAction() {
	var parts []envs.Part
	if l.role != rescue.CentreRole {
		parts = append(parts, envs.Part{Name: "command", Choices: l.plainCommands + l.perPlace*l.places, Candidates: "places", PerCandidate: l.perPlace})
	}
	if l.role == rescue.AmbulanceRole {
		parts = append(parts, envs.Part{Name: "patient", Choices: 1 + l.humans, Candidates: "humans", PerCandidate: 1})
	}
	l.sentence = len(parts)
	switch {
	case l.symbols > 0:
		parts = append(parts, envs.Part{Name: "channel", Choices: int(act.Channels)}, envs.Part{Name: "symbol", Choices: l.symbols},
			envs.Part{Name: "subject", Choices: 1 + l.places, Candidates: "places", PerCandidate: 1})
	case l.role == rescue.CentreRole:
		// An action cannot be empty.
		parts = append(parts, envs.Part{Name: "channel", Choices: 1})
	}
	l.action = envs.ActionSpace{Parts: parts, Masked: true}
}

// The values that read 0.5: millimetres, units of 0.01 m², cycles, and the game's own.
const (
	halfDistance   = 50_000
	halfCity       = 500_000
	halfArea       = 20_000
	halfAge        = 20
	halfSlot       = 4
	halfTeam       = 8
	halfDamage     = 30
	halfBuriedness = 30
)

// squash maps 0 to 0, half to 0.5 and infinity to 1.
func squash[T int | int16 | int32](x T, half float32) float32 {
	return float32(x) / (float32(x) + half)
}

// flag is 1 or 0. Choosing between integers compiles to no branch, unlike between floats.
func flag(set bool) float32 {
	const one = 0x3f800000
	var pattern uint32
	if set {
		pattern = one
	}
	return math.Float32frombits(pattern)
}
