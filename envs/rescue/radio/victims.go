package radio

// The common language says how deep a victim lies but not how long they have left.
// The last of the team kinds add that: FirstPrognosis + 3*deadline + depth, where
// depth is BuriedDeeply, Buried or BuriedLightly and deadline indexes this table.
var deadlines = [...]int16{74, 172, 189, 210, 239, 286}

const depths = int(NobodyBuried)

// FirstPrognosis starts the team kinds that tell when a victim will die.
const FirstPrognosis = Kind(Kinds - depths*len(deadlines))

// WithDeadline adds the cycle of death, rounded down, to a sentence about a buried
// victim. It leaves other kinds as they are.
func (k Kind) WithDeadline(deadline int16) Kind {
	if k > BuriedLightly {
		return k
	}
	class := len(deadlines) - 1
	for class > 0 && deadlines[class] > deadline {
		class--
	}
	return FirstPrognosis + Kind(class*depths) + k
}

// Prognosis undoes WithDeadline. It returns any other kind as it is, and 0.
func (k Kind) Prognosis() (common Kind, deadline int16) {
	if k < FirstPrognosis {
		return k, 0
	}
	code := int(k - FirstPrognosis)
	return Kind(code % depths), deadlines[code/depths]
}

// BurialKind returns the common sentence about a victim with some buriedness.
func BurialKind(buriedness int16) Kind {
	switch {
	case buriedness == 0:
		return LoadAt
	case buriedness > 45:
		return BuriedDeeply
	case buriedness > 25:
		return Buried
	default:
		return BuriedLightly
	}
}

// Buriedness returns the usual buriedness of the victim that a common sentence is about.
func (k Kind) Buriedness() int16 {
	switch k {
	case BuriedDeeply:
		return 60
	case Buried:
		return 30
	case BuriedLightly:
		return 20
	case LoadAt, LoadingAt:
		return 0
	default:
		return 45
	}
}
