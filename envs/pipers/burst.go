package pipers

import (
	"math/bits"

	"hamelin/envs/pipers/internal/arith"
	"hamelin/internal/aligned"
	"hamelin/internal/simd"
)

// While the actions stand, most rats can neither hear music nor meet a wall for several
// ticks. So a burst of ticks plays the rules on the few active rats alone, and then lets
// the others drift: one addition a tick, which gives the same bits.

const (
	// A longer burst has more active rats, and a shorter one does not repay finding them.
	shortestBurst, longestBurst = 4, 12
	// fewestRats is the least number that leaves enough of them drifting.
	fewestRats = 2*lanes + 1
)

func (e *env) Ticks(most int) (played int, ended bool) {
	if most < shortestBurst || e.Rats < fewestRats || e.Wander {
		return 1, e.Tick()
	}
	if most > longestBurst {
		most = min(longestBurst, most/2)
	}
	e.markActive(most)
	all := e.rats
	e.rats = e.gatherActive()
	for ; played < most && !ended; played++ {
		ended = e.Tick()
	}
	active := e.rats
	e.rats = all
	e.rats.drift(played)
	e.scatterActive(&active)
	return played, ended
}

// markActive marks at least the rats that could hear music, or meet a wall or the fence.
// Each rat and playing piper stays within reach of the middle of its straight way.
func (e *env) markActive(ticks int) {
	halfway := float64(ticks) / 2
	e.playing = e.playing[:0]
	for id := range e.pipers {
		if p := &e.pipers[id]; p.Play {
			x, y := e.fromGate(p.At.Add(p.Step.Clip(WalkSpeed).Scale(halfway)))
			e.playing = append(e.playing, playingPiper{x: x, y: y})
		}
	}
	margin := 0.01 + e.Field.Side/1e6 // for the rounding to float32
	reach := float32(halfway*WalkSpeed + margin)
	earshot, inner := Earshot+2*reach, float32(e.Field.Half)-reach
	if simd.AVX2 {
		markActiveAVX2(e, halfway, reach, inner, earshot*earshot)
		return
	}
	clear(e.active)
	for rat := range e.Rats {
		x, y := e.fromGate(e.rats.at(rat).Add(strides[e.rats.heading[rat]].Scale(halfway)))
		active := arith.Abs(x) < reach || arith.Abs(x) > inner || arith.Abs(y) > inner
		for _, p := range e.playing {
			active = active || arith.Square(p.x-x, p.y-y) < earshot*earshot
		}
		e.active[rat/lanes] |= uint8(arith.Bit[int](active)) << (rat % lanes)
	}
}

// gatherActive copies the marked rats into the spare columns, of which it returns the part in use.
func (e *env) gatherActive() ratColumns {
	from, to, n := &e.rats, &e.spare, 0
	for word, marks := range e.activeWords() {
		for ; marks != 0; marks &= marks - 1 {
			rat := 64*word + bits.TrailingZeros64(marks)
			to.x[n], to.y[n], to.heading[n], to.id[n] = from.x[rat], from.y[rat], from.heading[rat], int32(rat)
			n++
		}
	}
	e.activeCount = n
	end := padded(max(n, 1))
	for ; n < end; n++ {
		to.place(n, nowhere)
	}
	return to.first(end)
}

func (e *env) activeWords() []uint64 { return aligned.As[uint64](e.active) }

func (e *env) scatterActive(from *ratColumns) {
	to := &e.rats
	for i, rat := range from.id[:e.activeCount] {
		to.x[rat], to.y[rat], to.heading[rat], to.leader[rat] = from.x[i], from.y[i], from.heading[i], from.leader[i]
	}
}

// drift moves every rat as if it were free, on a field without walls.
func (r *ratColumns) drift(ticks int) {
	if simd.AVX2 {
		driftAVX2(r, ticks)
		return
	}
	for i := range r.x {
		at := r.at(i)
		for range ticks {
			at = at.Add(strides[r.heading[i]])
		}
		r.place(i, at)
		r.leader[i] = Nobody
	}
}
