package pipers

// Order is what a piper does in one tick.
type Order struct {
	Step Vec
	Play bool
}

// piper is a piper with its standing order. The fields are exported for Codec.
type piper struct {
	At Vec
	Order
	// Playing and Refusal speak of the last tick.
	Playing bool
	Refusal uint8
}

// Why a move was refused.
const (
	accepted = iota
	tooLong
	outsideField
	intoFence
)

var refusalNames = []string{accepted: "", tooLong: "too long", outsideField: "outside the field", intoFence: "into the fence"}

// Speed returns the length of a piper's longest legal step.
func Speed(playing bool) float64 {
	if playing {
		return WalkSpeed
	}
	return RunSpeed
}

// SafeSpeed is just under Speed, so that rounding never makes a step too long.
func SafeSpeed(playing bool) float64 { return float64(Speed(playing) * (1 - 1e-9)) }

func (e *env) movePipers() {
	field := e.Field
	for id := range e.pipers {
		p := &e.pipers[id]
		p.Playing = p.Play
		switch to := p.At.Add(p.Step); {
		case e.Strict && p.At.Distance(to) > Speed(p.Play):
			p.Refusal = tooLong
		case !field.Contains(to):
			p.Refusal = outsideField
		case field.Blocks(p.At, to):
			p.Refusal = intoFence
		default:
			p.At, p.Refusal = to, accepted
		}
	}
}

// bit is 1 for true and 0 for false.
func bit[T int | uint16 | uint32 | float32 | float64](b bool) T {
	var n uint8
	if b {
		n = 1
	}
	return T(n)
}
