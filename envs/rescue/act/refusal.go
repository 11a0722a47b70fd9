package act

// Refusal says why a command did not do what it asked.
type Refusal uint8

// The refusals. Clients see these numbers, so new ones go last.
const (
	Accepted Refusal = iota
	TooEarly
	IsBuried
	IsCarried
	WrongKind
	WrongTarget
	NoRoute
	Blocked
	OutOfRange
	TankEmpty
	NotAtRoad
	NotBlocked
	NotAtHuman
	NotBuried
	StillBuried
	CannotBeLoaded
	AlreadyCarrying
	NotCarrying
	MalformedSentence
	ReservedSentence
	MessagesOff
	Jammed
	Refusals
)

// RefusalTexts gives each refusal in words.
var RefusalTexts = [Refusals]string{
	TooEarly:          "commands and sentences count from cycle 4",
	IsBuried:          "a buried agent can only talk",
	IsCarried:         "an agent inside an ambulance can only talk",
	WrongKind:         "this kind of agent does not have that command",
	WrongTarget:       "the target or a waypoint is not the id of something that the command takes",
	NoRoute:           "no roads lead to the target",
	Blocked:           "a blockade stopped the move",
	OutOfRange:        "the building's centre is more than 30 m away",
	TankEmpty:         "the tank is empty",
	NotAtRoad:         "the agent is neither on the road nor at one of its ends",
	NotBlocked:        "the road is not blocked",
	NotAtHuman:        "the human is not here",
	NotBuried:         "the human is not buried",
	StillBuried:       "the human is still buried",
	CannotBeLoaded:    "the human is moving, carried or carrying someone",
	AlreadyCarrying:   "the ambulance already carries someone",
	NotCarrying:       "the ambulance carries nobody",
	MalformedSentence: "a sentence was dropped: kind 14 takes no id, and the other kinds up to 40 need one",
	ReservedSentence:  "a sentence was dropped: kinds 41 to 49 are reserved",
	MessagesOff:       "a sentence was dropped: messages are off",
	Jammed:            "a standing car stopped the move",
}
