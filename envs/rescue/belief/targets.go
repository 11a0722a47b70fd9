package belief

import "hamelin/envs/rescue/city"

// Target is a known fire, victim or closed road. Its times are cycles; 0 is never.
type Target struct {
	// Index is the building or the road.
	Index int16
	// Since is when it began, as far as the agent can tell.
	Since int16
	// Seen is when it was last in close sight, and Reported when a sentence last
	// told of it or asked for it.
	Seen, Reported int16
	// Work is a victim's buriedness, or the police cycles that open a road.
	Work int16
	// Deadline is when a victim will die, if known, or a blockade be forgotten.
	Deadline int16
	// Human is the victim, if seen. Of several it is the one to dig out first.
	Human int16
	// Crew counts the team-mates who are at it or on their way, and Seniors those
	// of them with a lower slot.
	Crew, Seniors uint8
	// Worth is the floor area that a fire threatens, or the number of victims.
	Worth int32
}

// Targets is a set of targets.
type Targets struct {
	// All lists them in no particular order.
	All []Target
	// position is, for each building or road, 1 + its place in All, or 0.
	position []int16
}

// Jobs returns the targets that the agent's own kind works on.
func (b *Belief) Jobs() *Targets {
	switch b.Self.Kind {
	case city.FireBrigade:
		return &b.Fires
	case city.PoliceForce:
		return &b.Blockades
	default:
		return &b.Victims
	}
}

// Find returns the target at a building or road, or nil.
func (t *Targets) Find(index int16) *Target {
	if at := t.position[index]; at > 0 {
		return &t.All[at-1]
	}
	return nil
}

// Position returns the place in All of the target at a building or road, or city.None.
func (t *Targets) Position(index int16) int { return int(t.position[index]) - 1 }

func (t *Targets) add(index, since int16) *Target {
	t.All = append(t.All, Target{Index: index, Since: since, Human: city.None})
	t.position[index] = int16(len(t.All))
	return &t.All[len(t.All)-1]
}

func (t *Targets) remove(index int16) {
	at, last := t.position[index], t.All[len(t.All)-1]
	t.All[at-1], t.position[last.Index] = last, at
	t.All, t.position[index] = t.All[:len(t.All)-1], 0
}
