package mind

import (
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/radio"
)

// Command is what a platoon does in a cycle.
type Command uint8

// The commands.
const (
	Rest Command = iota
	Move
	Extinguish
	Clear
	Rescue
	Load
	Unload
	Commands
)

// Deed is a command with its target.
type Deed struct {
	Command Command
	Target  city.Ref
}

// Channel is how a sentence is sent.
type Channel uint8

// The channels.
const (
	Silence Channel = iota
	Say
	Tell
	Channels
)

// Speech is a sentence to send. Its Subject is zero in the short format.
type Speech struct {
	Channel Channel
	Kind    radio.Kind
	Subject city.Ref
}

// The lengths of an Order's lists.
const (
	MaxWaypoints  = 8
	MaxPriorities = 8
)

// Order is all that an agent can do in a cycle. The zero Order rests in silence.
type Order struct {
	Deed
	// Via lists places that a move passes first, up to the first zero Ref.
	Via    [MaxWaypoints]city.Ref
	Speech [MaxSentences]Speech
	// HearFirst ranks kinds of sentence above the usual order of hearing, up to
	// the first zero.
	HearFirst [MaxPriorities]Priority
}

// Strategy decides for one agent. It has nothing to go by but that agent's mind.
type Strategy func(*Mind) Order

// Priority stands for a kind of sentence, or for none if it is zero.
type Priority uint8

// Prefer returns the Priority that stands for a kind.
func Prefer(kind radio.Kind) Priority { return Priority(kind + 1) }
