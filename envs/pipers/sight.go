package pipers

import (
	"fmt"

	"hamelin/envs"
	"hamelin/envs/codec"
)

// Sight is a read-only window on a running game. It shows what the full view
// does, and so neither the generator nor the other pipers' orders.
type Sight struct{ e *env }

// Settings returns the game's parameters.
func (s Sight) Settings() Settings { return s.e.Settings }

// Tick returns the number of ticks played.
func (s Sight) Tick() int { return s.e.tick }

// Piper returns a piper's place.
func (s Sight) Piper(id int) Vec { return s.e.pipers[id].At }

// Playing reports whether a piper played in the last tick.
func (s Sight) Playing(id int) bool { return s.e.pipers[id].Playing }

// Rat returns a rat's place. A removed rat is shown in the middle of the gate.
func (s Sight) Rat(i int) Vec {
	if s.e.rats.gone(i) {
		return s.e.Field.Gate()
	}
	return s.e.rats.at(i)
}

// Alive is false for a rat that the "remove" rule has taken.
func (s Sight) Alive(i int) bool { return !s.e.rats.gone(i) }

// Remains reports whether a rat is in the right half.
func (s Sight) Remains(i int) bool { return s.e.rats.x[i] > s.e.Field.Half }

// Heading returns the way that a rat will go if it hears nothing in this tick.
func (s Sight) Heading(i int) int { return int(s.e.rats.heading[i]) }

// Leader returns the piper whom a rat heard in the last tick, or Nobody.
func (s Sight) Leader(i int) int { return int(s.e.rats.leader[i]) }

// Strategy is a hand-coded envs.Policy for the whole team.
type Strategy interface {
	// Start forgets the last episode.
	Start()
	// Decide overwrites every piper's order.
	Decide(orders []Order)
	// Codec saves or loads all that the strategy remembers.
	Codec(c *codec.Codec)
}

// Recruit makes a policy of a strategy, which gets a Sight and never the env.
// bytes estimates the memory that the strategy keeps during an episode.
func Recruit(newStrategy func(Sight) Strategy, bytes func(Settings) int) envs.PolicyFactory {
	return func(setup *envs.Setup, _ int) (envs.RolePolicy, error) {
		r, ok := setup.Rules.(*rules)
		if !ok {
			return envs.RolePolicy{}, fmt.Errorf("a strategy for pipers cannot play %s", setup.Game.Name)
		}
		return envs.RolePolicy{Bytes: bytes(r.Settings) + 24*r.Pipers, New: func(game any) envs.Policy {
			return &adapter{newStrategy(Sight{game.(*env)}), make([]Order, r.Pipers)}
		}}, nil
	}
}

// adapter writes a strategy's orders as full actions.
type adapter struct {
	Strategy
	orders []Order
}

func (a *adapter) Start(uint64) { a.Strategy.Start() }

func (a *adapter) Decide(actions []float64) {
	a.Strategy.Decide(a.orders)
	for id, o := range a.orders {
		o.write(actions, id)
	}
}
