package chemotaxis

import game "hamelin/envs/chemotaxis"

// margin keeps rounding from breaking a tie between two concentrations.
const margin = 1 + 1e-9

// noChance is a random number for which no random choice is made.
const noChance = -1

// explorerBits are those of an offset from explorer that give a heading and a hand.
const explorerBits = 0b1011

// uncued is the state of a newborn that senses nothing. The explorers' states begin
// at explorer, and the last four, from ascending, are those on a ramp.
var (
	uncued    = stateOf(mode{ttl: fullTTL}, game.North)
	explorer  = stateOf(mode{exploring: true}, game.North)
	ascending = stateOf(mode{style: onRamp}, game.North)
	lastState = state(4 * len(modes))
)

func expertAgent(s *game.Sense) game.AgentAction {
	next := nextState(s, state(s.Memory))
	return game.AgentAction{Move: next.heading(), Memory: byte(next)}
}

// nextState is the expert agent. It returns the next state, whose heading is the move.
func nextState(s *game.Sense, self state) state {
	if self == newborn || self > lastState {
		if sensesRampFlag(s) {
			return ascend(s)
		}
		return initialState(s)
	}
	if self >= ascending {
		return ascend(s)
	}
	next := proceed(s, self)
	if nudged, ok := nudge(s, self.heading()); ok && self.heeds(nudged, next) {
		return nudged
	}
	return next
}

// heeds reports whether an agent that would go on to next follows a nudge instead.
// In a stream without gaps some agent is always about to enter a signpost that is
// being renewed, so red and green do not nudge an agent on a route the way it goes.
func (s state) heeds(nudged, next state) bool {
	m := s.mode()
	onRoute := m.style != climbing && m.ttl == 0 && !m.exploring
	return !onRoute || nudged.mode().colour == game.Blue || nudged.heading() != next.heading()
}

// proceed is the step that an agent takes if nothing nudges it.
func proceed(s *game.Sense, self state) state {
	m := self.mode()
	if m.style == climbing {
		return climb(s, m.colour, self.heading())
	}
	if !m.exploring {
		for colour := range s.Levels {
			if isPeak(&s.Levels[colour], s.Exits) && (m.ttl == 0 || game.Colour(colour) != game.Blue) {
				return self.obey(game.Colour(colour), s.Exits)
			}
		}
	}
	if m.exploring || m.ttl > 0 {
		return wander(s, self)
	}
	return self.walk(s.Exits)
}

// nudge finds a fresh drop next to the agent. One colour behind it is meant for
// those that follow; it takes two to call it back.
func nudge(s *game.Sense, heading game.Move) (next state, ok bool) {
	// On most turns the neighbours together hold less than one fresh drop.
	sum := func(l *[5]float64) float64 { return l[game.North] + l[game.East] + (l[game.South] + l[game.West]) }
	if sum(&s.Levels[game.Red])+sum(&s.Levels[game.Green])+sum(&s.Levels[game.Blue]) < 1 {
		return newborn, false
	}
	for _, way := range game.Directions {
		fresh := way != heading.Back()
		for colour := range s.Levels {
			if s.Levels[colour][way] != 1 {
				continue
			}
			if fresh {
				return climber(game.Colour(colour), way), true
			}
			fresh = true
		}
	}
	return newborn, false
}

func climber(colour game.Colour, heading game.Move) state {
	return 4*state(game.Blue-colour) + state(heading)
}

// following is the next colour of a chain: blue, green, red, blue.
func following(c game.Colour) game.Colour { return (c + 2) % 3 }

// climb goes up one colour, and takes up the next as soon as that agrees with it
// or it has run out.
func climb(s *game.Sense, colour game.Colour, heading game.Move) state {
	current, next := &s.Levels[colour], following(colour)
	up := ascent(current, heading)
	if onward := ascent(&s.Levels[next], heading); onward != game.Stay && (up == game.Stay || current[onward] > current[game.Stay]*margin) {
		return climber(next, onward)
	}
	if up != game.Stay {
		return climber(colour, up)
	}
	if current[game.Stay] == 1 {
		// The drop under its feet hides the slope that it was on.
		around := *current
		around[game.Stay], around[heading.Back()] = 0, 0
		up = ascent(&around, heading)
		if up != game.Stay {
			return climber(colour, up)
		}
	}
	return climber(colour, heading).walk(s.Exits)
}

// ascent is the way to the highest neighbour above the agent. There is none if the
// highest lies behind, unless that is a fresh drop for another agent, or the level
// rises straight ahead too.
func ascent(levels *[5]float64, heading game.Move) game.Move {
	best := game.Stay
	for _, m := range [...]game.Move{heading, heading.Right(), heading.Left()} {
		if levels[m] > levels[best]*margin {
			best = m
		}
	}
	if back := levels[heading.Back()]; back > levels[best]*margin && back < 1 && levels[heading] <= levels[game.Stay]*margin {
		return game.Stay
	}
	return best
}

// curvature is positive where the level is about to rise, and negative near a source.
func curvature(levels *[5]float64, exits game.Exits) float64 {
	return levels[game.North] + levels[game.East] + levels[game.South] + levels[game.West] - float64(float64(exits.Count())*levels[game.Stay])
}

// isPeak reports whether the agent stands on a signpost: a fresh drop, or the top
// of an old one. A field that has levelled out has none.
func isPeak(levels *[5]float64, exits game.Exits) bool {
	const prominence = 1.0002
	here := levels[game.Stay]
	if here == 0 {
		return false
	}
	low, high := here, 0.0
	for _, m := range game.Directions {
		if levels[m] > here*margin {
			return false
		}
		if exits.Has(m) {
			low, high = min(low, levels[m]), max(high, levels[m])
		}
	}
	// A drop one turn old is a plateau of five cells, and its rim is no signpost.
	rim := here-low > 0.17*(1-low) && here-high < 0.4*(here-low)
	return here > low*prominence && !rim
}

// wander moves an agent that has had no cue. Blue draws it, so that a drop on the
// target is a beacon, and green beyond the blue makes that a chain.
func wander(s *game.Sense, self state) state {
	// The chances on each step, in 1024ths, that its time to live falls, and that an
	// explorer picks a new way.
	const ageing, redrawing = 24, 160
	if chance := s.Random & 1023; self < explorer && chance < ageing {
		self = transitionsOf[self].aged
	} else if self >= explorer && chance < redrawing {
		return (explorer + state(s.Random>>10)&explorerBits).walk(s.Exits)
	}
	blue, back := &s.Levels[game.Blue], self.heading().Back()
	if *blue == [5]float64{} {
		return self.walk(s.Exits)
	}
	switch next := climb(s, game.Blue, self.heading()); {
	case next.mode().colour != game.Blue && self < explorer:
		return next
	case blue[next.heading()] > blue[game.Stay]*margin && blue[next.heading()]*margin >= blue[back]:
		return transitionsOf[self].detached.facing(next.heading())
	case blue[back] > blue[game.Stay]*margin && curvature(blue, s.Exits) > 0:
		// Where blue is still rising, its source is far enough off to turn back for.
		return transitionsOf[self].detached.facing(back)
	}
	return self.walk(s.Exits)
}
