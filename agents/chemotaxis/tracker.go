package chemotaxis

import (
	game "hamelin/envs/chemotaxis"
	"hamelin/envs/chemotaxis/compact"
)

// prediction is the controller's prediction of an agent. Its fields are exported for the codec.
type prediction struct {
	Born  int32
	State state
	// Sure says that State is the agent's byte, provided that it is an expert agent.
	Sure bool
}

// deviation is how far the last turn was from the prediction.
type deviation uint8

const (
	asPredicted deviation = iota
	// strayed means that a needed agent, whose byte was a guess, went another way.
	strayed
	// foreign means that the agents are not the expert's.
	foreign
)

// tracker follows the living agents, oldest first, by running their program on
// what they sense.
type tracker struct {
	all, spare []prediction
	sense      game.Sense
}

// match pairs the predictions with the agents as they now stand. Obeyed says that the last
// turn's drop was the one that the predictions assumed.
func (t *tracker) match(known game.ControllerKnowledge, obeyed bool) deviation {
	// Hardly any uncued agent explores before this age.
	const uncuedAge = 120
	old, b, needed := t.all, known.Board(), known.Needed()
	t.all, t.spare = t.spare[:0], old
	worst := asPredicted
	for i := range known.Alive() {
		a := known.Agent(i)
		for len(old) > 0 && old[0].Born < a.Born {
			old = old[1:]
		}
		age := known.Turn() - 1 - int(a.Born)
		now := prediction{Born: a.Born, Sure: age == 0}
		if len(old) > 0 && old[0].Born == a.Born {
			now = old[0]
			now.Sure = now.Sure && obeyed && (now.State.mode().ttl == 0 || age < uncuedAge)
		} else if age > 0 {
			now.State = climber(game.Blue, max(a.Heading, game.North))
		}
		way := now.State.heading()
		turned := a.Moved && a.Heading != way
		halted := !a.Moved && age > 0 && !known.Occupied(b.Next(a.Cell, way))
		if turned && now.Sure {
			worst = foreign
		} else if (turned || halted) && i < needed {
			worst = max(worst, strayed)
		}
		if turned {
			now.State = max(now.State, 1).facing(a.Heading)
		}
		t.all = append(t.all, now)
	}
	return worst
}

// predict returns the i-th agent's next state, given this turn's drop.
func (t *tracker) predict(known game.ControllerKnowledge, i int, drop game.Drop) state {
	at := known.Agent(i).Cell
	known.SenseAt(at, &t.sense)
	for m := game.Stay; m <= game.West && drop.Cost() > 0; m++ {
		for colour, doses := range drop.Doses {
			if doses > 0 && known.Board().Next(at, m) == drop.Cell {
				t.sense.Levels[colour][m] = 1
			}
		}
	}
	t.sense.Random = noChance
	return nextState(&t.sense, t.all[i].State)
}

// advance moves the i-th prediction on by a turn. One that chance may have had a part
// in is no longer sure.
func (t *tracker) advance(known game.ControllerKnowledge, i int, drop game.Drop) {
	one := &t.all[i]
	one.State = t.predict(known, i, drop)
	if one.State >= ascending && one.Sure {
		blue := &t.sense.Levels[game.Blue]
		one.Sure = compact.Uphill(blue, game.Stay) != game.Stay && curvature(blue, t.sense.Exits) >= 0
	}
}

func (t *tracker) memories() []byte {
	bytes := make([]byte, len(t.all))
	for i, one := range t.all {
		bytes[i] = byte(one.State)
	}
	return bytes
}
