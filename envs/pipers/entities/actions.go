package entities

import (
	"math"
	"slices"

	"hamelin/envs"
	"hamelin/envs/pipers"
	"hamelin/envs/pipers/internal/arith"
	"hamelin/internal/simd"
)

// Move 0 stays; the others go round from the gate frame's first axis.
const directions = 16

var compass = func() (moves [1 + directions]pipers.Vec) {
	const cos, sin, diagonal = 0.9238795325112867, 0.3826834323650898, math.Sqrt2 / 2
	copy(moves[1:], []pipers.Vec{{X: 1}, {X: cos, Y: sin}, {X: diagonal, Y: diagonal}, {X: sin, Y: cos}})
	for move := 1 + directions/4; move < len(moves); move++ {
		moves[move] = moves[move-directions/4].Turn(pipers.Vec{Y: 1})
	}
	return moves
}()

func discreteSpace(chosenHold bool) envs.ActionSpace {
	parts := []envs.Part{{Name: "move", Choices: len(compass)}, {Name: "music", Choices: 2}}
	if chosenHold {
		holds := []int{1, 2, 4, 8, 16, 32}
		parts = append(parts, envs.Part{Name: "hold", Choices: len(holds), Holds: holds})
	}
	return envs.ActionSpace{Parts: parts, Masked: true}
}

// discrete is the view whose actions are a move, music and perhaps a hold.
type discrete struct {
	*view
	parts int
}

// stepOf gives a move's step at full speed.
func stepOf(move int, play bool, axis pipers.Vec) pipers.Vec {
	return compass[move].Turn(axis).Scale(pipers.SafeSpeed(play))
}

// gateAxes returns the first axis of each piper's gate frame. The masks and the actions that
// follow them share these, and one loop overlaps their square roots and divisions.
func (v *view) gateAxes() []pipers.Vec {
	if v.axesRevision != v.known.Revision() {
		v.axesRevision = v.known.Revision()
		for id := range v.axes {
			v.axes[id], _ = v.Field.GateFrame(v.known.Piper(id))
		}
	}
	return v.axes
}

func (v discrete) Decode(actions, native []float64) {
	for id, axis := range v.gateAxes() {
		move, play := int(actions[id*v.parts]), actions[id*v.parts+1] != 0
		pipers.Action{Step: stepOf(move, play, axis), Play: play}.Write(native, id)
	}
}

// Encode keeps the music, picks the legal move that is most like the step, and holds
// it for one tick.
func (v discrete) Encode(native, actions []float64) {
	clear(actions)
	for id, axis := range v.gateAxes() {
		from, wanted := v.known.Piper(id), pipers.ReadAction(native, id)
		best, least := 0, wanted.Step.Length()
		for move := 1; move < len(compass); move++ {
			step := stepOf(move, wanted.Play, axis)
			if miss := step.Distance(wanted.Step); miss < least && v.Field.Allows(from, step) {
				best, least = move, miss
			}
		}
		actions[id*v.parts], actions[id*v.parts+1] = float64(best), arith.Bit[float64](wanted.Play)
	}
}

var allOpen = slices.Repeat([]bool{true}, 256)

// maskMoves closes the moves that are refused at walking speed, and so at any.
func (v *view) maskMoves(first, count int, mask []bool) {
	for rest := mask; len(rest) > 0; {
		rest = rest[copy(rest, allOpen):]
	}
	const reach = 2 * pipers.WalkSpeed // with room for the rounding of an observer's place
	inner, observers := float32(v.Field.Half-reach), v.observers[first:][:count]
	for i := range observers {
		o := &observers[i]
		if x2, y2 := o.x*o.x, o.y*o.y; x2 < reach*reach || x2 > inner*inner || y2 > inner*inner {
			v.closeRefused(first+i, mask[i*len(mask)/count:])
		}
	}
}

// piperFrame is a piper as the kernel that masks its moves needs it.
type piperFrame struct {
	field    pipers.Field
	at, axis pipers.Vec
	speed    float64
}

func (v *view) closeRefused(id int, mask []bool) {
	at, axis := v.known.Piper(id), v.gateAxes()[id]
	if simd.AVX2 {
		place := piperFrame{v.Field, at, axis, pipers.SafeSpeed(true)}
		allowMovesAVX2(&place, (*[directions]pipers.Vec)(compass[1:]), (*[directions]bool)(mask[1:]))
		return
	}
	for move := 1; move < len(compass); move++ {
		mask[move] = v.Field.Allows(at, stepOf(move, true, axis))
	}
}

// A continuous step is in the gate frame, as a share of the top speed.
var continuousSpace = envs.ActionSpace{Parts: []envs.Part{
	{Name: "along", Low: -1, High: 1},
	{Name: "across", Low: -1, High: 1},
	{Name: "music", Choices: 2},
}}

// continuous is the view whose actions are a step and music. They have the same
// layout as native ones.
type continuous struct{ *view }

func (v continuous) Decode(actions, native []float64) {
	for id, axis := range v.gateAxes() {
		a := pipers.ReadAction(actions, id)
		a.Step = a.Step.Clip(1).Turn(axis).Scale(pipers.SafeSpeed(a.Play))
		a.Write(native, id)
	}
}

func (v continuous) Encode(native, actions []float64) {
	for id, axis := range v.gateAxes() {
		a := pipers.ReadAction(native, id)
		share := a.Step.Turn(pipers.Vec{X: axis.X, Y: -axis.Y}).Scale(1 / pipers.SafeSpeed(a.Play)).Clip(1)
		a.Step = pipers.Vec{X: max(-1, min(share.X, 1)), Y: max(-1, min(share.Y, 1))} // Clip can round past one
		a.Write(actions, id)
	}
}
