// Package radio is the proposal's language: the kinds of sentence, and the 2kk
// and 12kkID formats.
package radio

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// Kind is a sentence's two digits.
type Kind uint8

// The common language, in the proposal's order.
const (
	BuriedDeeply Kind = iota
	Buried
	BuriedLightly
	NobodyBuried
	StartsBurning
	Burns
	BurnsHard
	NotBurning
	Blocked
	BlockedToHead
	BlockedToTail
	Passable
	PassableToHead
	PassableToTail
	HelpMe
	GoTo
	GetAway
	RescueAt
	RescueHuman
	LoadAt
	LoadHuman
	Extinguish
	Clear
	WeAreAt
	RescuingAt
	RescuingHuman
	LoadingAt
	LoadingHuman
	Extinguishing
	Clearing
	WillGoTo
	WillRescueAt
	WillRescueHuman
	WillLoadAt
	WillLoadHuman
	WillExtinguish
	WillClear
	RescuedAt
	RescuedHuman
	LoadedAt
	LoadedHuman

	// FirstReserved starts the kinds that are kept for the common language.
	FirstReserved
	// FirstTeamKind starts the kinds that mean whatever a team likes.
	FirstTeamKind Kind = 50
	// Kinds is the number of kinds.
	Kinds = 100
)

// Meanings gives the common language in plain words, with @ for the object.
var Meanings = [FirstReserved]string{
	"someone is buried deeply at @", "someone is buried at @", "someone is buried lightly at @", "nobody is buried at @",
	"@ has just caught fire", "@ is burning", "@ is burning hard", "@ is not burning",
	"@ is blocked both ways", "@ is blocked toward its head", "@ is blocked toward its tail",
	"@ is open both ways", "@ is open toward its head", "@ is open toward its tail",
	"help me", "go to @", "get away from @",
	"rescue someone at @", "rescue @", "load someone at @", "load @", "extinguish @", "clear @",
	"we are at @", "we are rescuing someone at @", "we are rescuing @", "we are loading someone at @", "we are loading @",
	"we are extinguishing @", "we are clearing @",
	"we will go to @", "we will rescue someone at @", "we will rescue @", "we will load someone at @", "we will load @",
	"we will extinguish @", "we will clear @",
	"we have rescued someone at @", "we have rescued @", "we have loaded someone at @", "we have loaded @",
}

// The ids that a sentence can carry.
const (
	NoID  = -1
	MaxID = 9_999_999_999
)

// Sentence is a kind and, in the long format, an id. Nothing checks that the id
// belongs to anything.
type Sentence struct {
	Kind Kind
	ID   int64
}

// Reserved reports whether the kind has no meaning yet, and is not the team's.
func (k Kind) Reserved() bool { return k >= FirstReserved && k < FirstTeamKind }

// WellFormed reports whether the sentence fits a format. In the common language,
// HelpMe is short and all the rest are long.
func (s Sentence) WellFormed() bool {
	return s.Kind < Kinds && s.ID >= NoID && s.ID <= MaxID &&
		(s.Kind >= FirstReserved || (s.Kind == HelpMe) == (s.ID == NoID))
}

// Words gives the sentence in plain words, with a name for its object.
func (s Sentence) Words(object string) string {
	switch {
	case s.Kind < FirstReserved:
		return strings.Replace(Meanings[s.Kind], "@", object, 1)
	case s.ID == NoID:
		return fmt.Sprintf("team sentence %d", s.Kind)
	default:
		return fmt.Sprintf("team sentence %d about %s", s.Kind, object)
	}
}

// Message is a sentence with the id of its sender.
type Message struct {
	Sender int32
	Sentence
}

const headerSize, shortSize, longSize = 8, 2, 12

// AppendBinary appends the sender and the size, as big-endian 32-bit integers
// like all of the original's protocol, and then the ASCII digits.
func (m Message) AppendBinary(data []byte) ([]byte, error) {
	if !m.WellFormed() {
		return nil, fmt.Errorf("kind %d with id %d fits neither 2kk nor 12kkID", m.Kind, m.ID)
	}
	data = binary.BigEndian.AppendUint32(data, uint32(m.Sender))
	if m.ID == NoID {
		return fmt.Appendf(binary.BigEndian.AppendUint32(data, shortSize), "%02d", m.Kind), nil
	}
	return fmt.Appendf(binary.BigEndian.AppendUint32(data, longSize), "%02d%010d", m.Kind, m.ID), nil
}

// UnmarshalBinary reads what AppendBinary wrote.
func (m *Message) UnmarshalBinary(data []byte) error {
	size := len(data) - headerSize
	if size != shortSize && size != longSize || binary.BigEndian.Uint32(data[4:]) != uint32(size) {
		return fmt.Errorf("a message of %d bytes is neither 2kk nor 12kkID", len(data))
	}
	digits, err := strconv.ParseUint(string(data[headerSize:]), 10, 64)
	if err != nil {
		return fmt.Errorf("the message %q is not all digits", data[headerSize:])
	}
	sentence := Sentence{Kind(digits), NoID}
	if size == longSize {
		sentence = Sentence{Kind(digits / (MaxID + 1)), int64(digits % (MaxID + 1))}
	}
	if !sentence.WellFormed() {
		return fmt.Errorf("kind %d does not come in a message of size %d", sentence.Kind, size)
	}
	*m = Message{int32(binary.BigEndian.Uint32(data)), sentence}
	return nil
}
