// Package act holds what a rescue agent can do in one cycle: a command, some
// sentences, and a choice of what to listen to.
package act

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

// Action is a command with its target.
type Action struct {
	Command Command
	Target  city.Ref
}

// On returns the action that applies a command to a target.
func (c Command) On(target city.Ref) Action { return Action{c, target} }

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
	MaxSentences  = 4
	MaxPriorities = 8
)

// Order is all that an agent can do in a cycle. The zero Order rests in silence.
type Order struct {
	Action
	// Via lists places that a move passes first, up to the first zero Ref.
	Via    [MaxWaypoints]city.Ref
	Speech [MaxSentences]Speech
	// HearFirst ranks kinds of sentence above the usual order of hearing, up to
	// the first zero. With hear_by=sender, HearFrom ranks senders in its place; a strategy
	// that fills it in names "hear_by" in envs.Strategy.Uses.
	HearFirst [MaxPriorities]Priority
	HearFrom  [MaxPriorities]city.Ref
}

// Priority stands for a kind of sentence, or for none if it is zero.
type Priority uint8

// Prefer returns the Priority that stands for a kind.
func Prefer(kind radio.Kind) Priority { return Priority(kind + 1) }
