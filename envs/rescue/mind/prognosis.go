package mind

import "hamelin/envs/rescue/radio"

// The common language says how deep a victim lies but not how long they have, and
// that decides whom to dig out first. So the built-in team gives the last of its
// own kinds a meaning: firstPrognosis + 3*deadline + depth, by these tables.
var (
	depths    = [...]int16{radio.BuriedDeeply: 60, radio.Buried: 30, radio.BuriedLightly: 20}
	deadlines = [...]int16{74, 172, 189, 210, 239, 286}
)

const firstPrognosis = radio.Kind(radio.Kinds - len(depths)*len(deadlines))

// victimKind is the common sentence for a victim.
func victimKind(buriedness int16) radio.Kind {
	switch {
	case buriedness == 0:
		return radio.LoadAt
	case buriedness > 45:
		return radio.BuriedDeeply
	case buriedness > 25:
		return radio.Buried
	default:
		return radio.BuriedLightly
	}
}

// withPrognosis adds a deadline, if there is one, to a common sentence about a victim.
func withPrognosis(kind radio.Kind, deadline int16) radio.Kind {
	if kind > radio.BuriedLightly || deadline == 0 || deadline > Cycles {
		return kind
	}
	class := len(deadlines) - 1
	for class > 0 && deadlines[class] > deadline {
		class--
	}
	return firstPrognosis + radio.Kind(class*len(depths)) + kind
}

// Prognosis is the inverse: it returns the common sentence and the deadline, or
// any other kind as it is and 0.
func Prognosis(kind radio.Kind) (common radio.Kind, deadline int16) {
	if kind < firstPrognosis {
		return kind, 0
	}
	code := int(kind - firstPrognosis)
	return radio.Kind(code % len(depths)), deadlines[code/len(depths)]
}
