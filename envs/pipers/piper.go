package pipers

import (
	"hamelin/envs/pipers/internal/arith"
	"hamelin/internal/simd"
)

// piper is a piper with its standing action. The fields are exported for Codec.
type piper struct {
	At Vec
	Action
	// Playing and Refusal describe the last tick.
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
func Speed(playing bool) float64 { return speeds[arith.Bit[int](playing)] }

// speeds is a table, because a learner's music defeats branch prediction.
var speeds = [2]float64{RunSpeed, WalkSpeed}

// SafeSpeed is just under Speed, so that rounding never makes a step too long.
func SafeSpeed(playing bool) float64 { return float64(Speed(playing) * (1 - 1e-9)) }

func (e *env) movePipers() {
	if simd.AVX2 && !e.Strict {
		movePipersAVX2(e.pipers, &e.Field)
		return
	}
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
