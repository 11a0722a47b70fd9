package pipers

// Knowledge is a read-only window on a running game. Every piper sees the whole
// field, but neither the random generator nor the others' actions for this tick.
type Knowledge struct{ e *env }

func (e *env) Knowledge(int) any { return Knowledge{e} }

// Revision is positive, and changes whenever anything else here may have. A view
// can key a cache by it.
func (k Knowledge) Revision() uint64 { return k.e.revision }

// Settings returns the game's parameters.
func (k Knowledge) Settings() Settings { return k.e.Settings }

// Tick returns the number of ticks played.
func (k Knowledge) Tick() int { return k.e.tick }

// Piper returns a piper's place.
func (k Knowledge) Piper(id int) Vec { return k.e.pipers[id].At }

// Playing reports whether a piper played in the last tick.
func (k Knowledge) Playing(id int) bool { return k.e.pipers[id].Playing }

// Refused reports whether a piper's step was refused in the last tick.
func (k Knowledge) Refused(id int) bool { return k.e.pipers[id].Refusal != accepted }

// Remaining counts the rats in the right half.
func (k Knowledge) Remaining() int { return k.e.remaining }

// Rat returns a rat's place. A removed rat is shown in the middle of the gate.
func (k Knowledge) Rat(i int) Vec {
	if k.e.rats.removed(i) {
		return k.e.Field.Gate()
	}
	return k.e.rats.at(i)
}

// Alive is false for a rat that the "remove" rule has taken.
func (k Knowledge) Alive(i int) bool { return !k.e.rats.removed(i) }

// Remains reports whether a rat is in the right half.
func (k Knowledge) Remains(i int) bool { return k.e.rats.x[i] > k.e.Field.Half }

// Heading returns the way that a rat will go if it hears nothing in this tick.
func (k Knowledge) Heading(i int) int { return int(k.e.rats.heading[i]) }

// Leader returns the piper whom a rat heard in the last tick, or Nobody.
func (k Knowledge) Leader(i int) int { return int(k.e.rats.leader[i]) }
