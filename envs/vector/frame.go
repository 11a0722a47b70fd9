package vector

import (
	"math"
	"slices"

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
	// Ticks counts the ticks that each env played in this step. It is there only if the
	// agents of a played role choose their holds.
	Ticks []int32
	// With Config.EpisodeInfo, these describe the episode that each env shows: its
	// seed, its steps so far, and its Episode.Score if it stopped now.
	Seed   []uint64
	Length []int64
	Score  []float64
	// Episodes lists those that ended on this step, by env. They are valid until
	// the batch's next step.
	Episodes []*Episode
	// Arrays says where each array lies in the block, of which Size is in use.
	Arrays []Array
	Size   int

	// Block holds the arrays. A frame of a sparse batch replaces a block that has
	// become smaller than FrameBytes by memory of its own.
	Block []byte
}

// RoleFrame holds one role's arrays.
type RoleFrame struct {
	// Obs and Mask have a row for each slot of each env or, when packed, for each
	// active slot. Slots that do not act are observed as zeros.
	Obs  envs.Observations
	Mask []bool
	// Env and Slot say whose each packed row is.
	Env, Slot []int32
	// The rest are [envs, slots], packed or not. See envs.Rewards.
	Reward           []float32
	Active, SlotDone []bool
	Refusal          []uint8
	// FirstResult is set only in a sparse role, which has no Active. The other three
	// then hold each env's slots up to the last one in use before or after the step,
	// from FirstResult[env] to FirstResult[env+1].
	FirstResult []int32

	slots int
}

// Results gives one env's Reward and SlotDone by slot, sparse or not. Any slots
// beyond them are unused.
func (r *RoleFrame) Results(env int) (reward []float32, slotDone []bool) {
	from, to := env*r.slots, (env+1)*r.slots
	if r.FirstResult != nil {
		from, to = int(r.FirstResult[env]), int(r.FirstResult[env+1])
	}
	return r.Reward[from:to], r.SlotDone[from:to]
}

// Episode is an episode that has ended. If it was cut because its agents outgrew
// their slots, it has no score, and Score is NaN.
type Episode struct {
	envs.Outcome
	Env  int
	Seed uint64
	// Variant is what the seed drew.
	Variant *Variant
	// Steps counts the caller's steps.
	Steps int
	// Reason says why the episode was truncated, unless by its limit.
	Reason string
	// Returns holds the reward of each played role, summed over its slots.
	Returns []float64
	// With SameStep, FinalObs holds each played role's last observation, as
	// [slots, features]. It covers every living agent, waiting or not. Unless there is
	// a FinalMask, a sparse role's stops at the last slot in use.
	FinalObs   []envs.Observations
	FinalMask  [][]bool
	FinalState []float32
}

// HasScore is false for an episode that was cut for want of slots.
func (e *Episode) HasScore() bool { return !math.IsNaN(e.Score) }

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

// FrameBytes is the size of the block that a frame needs. In a sparse batch it
// grows with the agents.
func (b *Batch) FrameBytes() int { return b.frameBytes }

// NewFrame makes a frame in an aligned block of FrameBytes or, given a smaller
// one or nil, in memory of its own.
func (b *Batch) NewFrame(block []byte) *Frame {
	f := &Frame{Block: block, Episodes: make([]*Episode, 0, len(b.games))}
	f.grow(b.frameBytes)
	b.layOut(f, b.setup.Spec, true)
	return f
}

func (f *Frame) grow(size int) {
	if old := f.Block; len(old) < size {
		f.Block = aligned.Bytes(size)
		copy(f.Block, old)
	}
}

func (b *Batch) measureFrame(spec *envs.Spec) int {
	var f Frame
	b.layOut(&f, spec, true)
	return f.Size
}

// layOut places the arrays. Those whose length varies come last, sized for each
// role's Capacity or else for the present agents, so the others never move.
func (b *Batch) layOut(f *Frame, spec *envs.Spec, atCapacity bool) {
	n := b.config.Envs
	f.Arrays, f.Size, f.Roles = f.Arrays[:0], 0, resized(f.Roles, len(b.played))
	f.Terminated = aligned.As[bool](f.place("terminated", "", envs.Bools, n))
	f.Truncated = aligned.As[bool](f.place("truncated", "", envs.Bools, n))
	if slices.ContainsFunc(b.played, func(p Played) bool { return p.Action.HoldPart() >= 0 }) {
		f.Ticks = aligned.As[int32](f.place("ticks", "", envs.Int32s, n))
	}
	if b.config.State {
		f.State = aligned.As[float32](f.place("state", "", envs.Float32s, n, spec.State.Size()))
	}
	if b.config.EpisodeInfo {
		f.Seed = aligned.As[uint64](f.place("seed", "", envs.Uint64s, n))
		f.Length = aligned.As[int64](f.place("length", "", envs.Int64s, n))
		f.Score = aligned.As[float64](f.place("score", "", envs.Float64s, n))
	}
	for i := range b.played {
		p, r := &b.played[i], &f.Roles[i]
		r.slots = p.Slots
		if p.sparse {
			r.FirstResult = aligned.As[int32](f.place("first_result", p.Name, envs.Int32s, n+1))
		} else {
			r.Active = aligned.As[bool](f.place("active", p.Name, envs.Bools, n, p.Slots))
			f.placeResults(r, p.Name, spec, n, p.Slots)
		}
	}
	for i := range b.played {
		p, r := &b.played[i], &f.Roles[i]
		rows, results := p.Capacity, p.Capacity
		if !atCapacity {
			rows, results = int(p.firstRow[n]), int(p.firstResult[n])
		}
		if p.sparse {
			f.placeResults(r, p.Name, spec, results)
		}
		shape := append(make([]int, 0, 3), n, p.Slots)
		if b.config.Packed {
			shape = append(shape[:0], rows)
			r.Env = aligned.As[int32](f.place("env", p.Name, envs.Int32s, rows))
			r.Slot = aligned.As[int32](f.place("slot", p.Name, envs.Int32s, rows))
		}
		r.Obs = f.place("obs", p.Name, p.DType, append(shape, p.rowBytes/p.DType.Size())...)
		if p.maskSize > 0 {
			r.Mask = aligned.As[bool](f.place("action_mask", p.Name, envs.Bools, append(shape, p.maskSize)...))
		}
	}
}

func (f *Frame) placeResults(r *RoleFrame, role string, spec *envs.Spec, shape ...int) {
	r.Reward = aligned.As[float32](f.place("reward", role, envs.Float32s, shape...))
	r.SlotDone = aligned.As[bool](f.place("slot_done", role, envs.Bools, shape...))
	if len(spec.Refusals) > 0 {
		r.Refusal = f.place("refused", role, envs.Bytes, shape...)
	}
}

// place adds an array. A frame without a block is only being measured.
func (f *Frame) place(name, role string, dtype envs.DType, shape ...int) []byte {
	a := NewArray(name, role, dtype, f.Size, shape...)
	f.Arrays, f.Size = append(f.Arrays, a), aligned.Up(a.End())
	if f.Block == nil {
		return nil
	}
	return f.Block[a.Offset:a.End()]
}
