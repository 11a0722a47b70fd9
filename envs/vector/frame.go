package vector

import (
	"hamelin/envs"
	"hamelin/internal/aligned"
)

// Frame is what a reset or a step gives the caller. Its arrays lie in one block
// of the caller's memory, and each step overwrites all of them.
type Frame struct {
	// Roles follows Batch.Played.
	Roles                 []RoleFrame
	Terminated, Truncated []bool    // [envs]
	State                 []float32 // [envs, size], with Config.State
	// Episodes lists those that ended on this step, by env. They are valid until
	// the batch's next step.
	Episodes []*Episode
	// Arrays says where each array lies in the block, of which Size is in use.
	Arrays []Array
	Size   int

	block []byte
}

// RoleFrame holds one role's arrays.
type RoleFrame struct {
	// Obs and Mask have a row for each slot of each env or, when packed, for each
	// active slot. Slots that do not act are observed as zeros.
	Obs  envs.Observations
	Mask []bool
	// Env and Slot say whose each packed row is.
	Env, Slot []int32
	// The rest are [envs, slots], packed or not. See Rewards.
	Reward           []float32
	Active, SlotDone []bool
	Refusal          []uint8
}

// Episode is an episode that has ended.
type Episode struct {
	envs.Outcome
	Env  int
	Seed uint64
	// Steps counts the caller's steps.
	Steps int
	// Reason says why the episode was truncated, unless by its limit.
	Reason string
	// Returns holds the reward of each played role, summed over its slots.
	Returns []float64
	// With SameStep, FinalObs holds each played role's last observation, as
	// [slots, features]. It covers every living agent, waiting or not.
	FinalObs   []envs.Observations
	FinalState []float32
}

// Array places a row-major array in a block of bytes.
type Array struct {
	Name, Role string
	DType      envs.DType
	// Shape has Rank dimensions.
	Shape  [4]int
	Rank   int
	Offset int
}

// NewArray describes an array that starts at offset.
func NewArray(name, role string, dtype envs.DType, offset int, shape ...int) Array {
	a := Array{Name: name, Role: role, DType: dtype, Offset: offset}
	a.Rank = copy(a.Shape[:], shape)
	return a
}

// End is the offset just past the array.
func (a Array) End() int {
	size := a.DType.Size()
	for _, n := range a.Shape[:a.Rank] {
		size *= n
	}
	return a.Offset + size
}

// FrameBytes is the size of the block that a frame needs.
func (b *Batch) FrameBytes() int { return b.layOut(&Frame{}, b.setup.Spec, true) }

// NewFrame makes a frame in an aligned block of FrameBytes or, given nil, in
// memory of its own.
func (b *Batch) NewFrame(block []byte) *Frame {
	if block == nil {
		block = aligned.Bytes(b.FrameBytes())
	}
	f := &Frame{block: block, Episodes: make([]*Episode, 0, len(b.games))}
	b.layOut(f, b.setup.Spec, true)
	return f
}

// layOut places the arrays and returns the bytes used. Packed arrays come last,
// sized for the rows now active or for the most that there can be.
func (b *Batch) layOut(f *Frame, spec *envs.Spec, mostRows bool) int {
	n := b.config.Envs
	f.Arrays, f.Size, f.Roles = f.Arrays[:0], 0, resized(f.Roles, len(b.played))
	f.Terminated = aligned.As[bool](f.place("terminated", "", envs.Bools, n))
	f.Truncated = aligned.As[bool](f.place("truncated", "", envs.Bools, n))
	if b.config.State {
		f.State = aligned.As[float32](f.place("state", "", envs.Float32s, n, spec.State.Size()))
	}
	for i := range b.played {
		p, r := &b.played[i], &f.Roles[i]
		r.Reward = aligned.As[float32](f.place("reward", p.Name, envs.Float32s, n, p.Slots))
		r.Active = aligned.As[bool](f.place("active", p.Name, envs.Bools, n, p.Slots))
		r.SlotDone = aligned.As[bool](f.place("slot_done", p.Name, envs.Bools, n, p.Slots))
		if len(spec.Refusals) > 0 {
			r.Refusal = f.place("refused", p.Name, envs.Bytes, n, p.Slots)
		}
	}
	for i := range b.played {
		p, r := &b.played[i], &f.Roles[i]
		shape := append(make([]int, 0, 3), n, p.Slots)
		if b.config.Packed {
			rows := n * p.Slots
			if !mostRows {
				rows = int(p.firstRow[n])
			}
			shape = append(shape[:0], rows)
			r.Env = aligned.As[int32](f.place("env", p.Name, envs.Int32s, rows))
			r.Slot = aligned.As[int32](f.place("slot", p.Name, envs.Int32s, rows))
		}
		r.Obs = f.place("obs", p.Name, p.DType, append(shape, p.rowBytes/p.DType.Size())...)
		if p.maskSize > 0 {
			r.Mask = aligned.As[bool](f.place("action_mask", p.Name, envs.Bools, append(shape, p.maskSize)...))
		}
	}
	return f.Size
}

// place adds an array. A frame without a block is only being measured.
func (f *Frame) place(name, role string, dtype envs.DType, shape ...int) []byte {
	a := NewArray(name, role, dtype, f.Size, shape...)
	f.Arrays, f.Size = append(f.Arrays, a), aligned.Up(a.End())
	if f.block == nil {
		return nil
	}
	return f.block[a.Offset:a.End()]
}
