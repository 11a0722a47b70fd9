package chemotaxis

import game "hamelin/envs/chemotaxis"

// shadow is the controller's copy of an agent. Its fields are exported for the archive.
type shadow struct {
	Born int32
	Mind mind
	// Sure says that Mind is the agent's byte, provided that it is an expert agent.
	Sure bool
}

// surprise is how far the last turn was from what the shadows foretold.
type surprise uint8

const (
	asForetold surprise = iota
	// strayed means that a needed agent, whose byte was a guess, went another way.
	strayed
	// foreign means that the agents are not the expert's.
	foreign
)

// shadows follows the living agents, oldest first, by running their program on
// what they sense.
type shadows struct {
	all, spare []shadow
	sense      game.Sense
}

// meet matches the shadows with the agents as they now stand. Unless obeyed, the
// last turn's drop was not the one that they were shown.
func (s *shadows) meet(sight game.Sight, obeyed bool) surprise {
	// Hardly any uncued agent explores before this age.
	const patientAge = 120
	old, b, needed := s.all, sight.Board(), sight.Settings().Goal-sight.Delivered()
	s.all, s.spare = s.spare[:0], old
	worst := asForetold
	for i := range sight.Alive() {
		a := sight.Agent(i)
		for len(old) > 0 && old[0].Born < a.Born {
			old = old[1:]
		}
		age := sight.Turn() - 1 - int(a.Born)
		now := shadow{Born: a.Born, Sure: age == 0}
		if len(old) > 0 && old[0].Born == a.Born {
			now = old[0]
			now.Sure = now.Sure && obeyed && (now.Mind.gait().patience == 0 || age < patientAge)
		} else if age > 0 {
			now.Mind = climber(game.Blue, max(a.Heading, game.North))
		}
		way := now.Mind.heading()
		turned := a.Moved && a.Heading != way
		halted := !a.Moved && age > 0 && !sight.Occupied(b.Next(a.Cell, way))
		if turned && now.Sure {
			worst = foreign
		} else if (turned || halted) && i < needed {
			worst = max(worst, strayed)
		}
		if turned {
			now.Mind = max(now.Mind, 1).facing(a.Heading)
		}
		s.all = append(s.all, now)
	}
	return worst
}

// foretell returns the i-th agent's next mind, given this turn's drop.
func (s *shadows) foretell(sight game.Sight, i int, drop game.Drop) mind {
	at := sight.Agent(i).Cell
	sight.Smell(at, &s.sense)
	for m := game.Stay; m <= game.West && drop.Cost() > 0; m++ {
		for colour, doses := range drop.Doses {
			if doses > 0 && sight.Board().Next(at, m) == drop.Cell {
				s.sense.Levels[colour][m] = 1
			}
		}
	}
	s.sense.Random = unlucky
	return think(&s.sense, s.all[i].Mind)
}

// advance moves the i-th shadow on to its next mind.
func (s *shadows) advance(sight game.Sight, i int, drop game.Drop) {
	one := &s.all[i]
	one.Mind = s.foretell(sight, i, drop)
	if one.Mind >= ascending && one.Sure {
		blue := &s.sense.Levels[game.Blue]
		one.Sure = game.Uphill(blue, game.Stay) != game.Stay && curvature(blue, s.sense.Exits) >= 0
	}
}

func (s *shadows) memories() []byte {
	bytes := make([]byte, len(s.all))
	for i, one := range s.all {
		bytes[i] = byte(one.Mind)
	}
	return bytes
}
