package pipers

import (
	"math"

	"hamelin/envs/pipers/internal/arith"
	"hamelin/internal/simd"
)

// playingPiper is a playing piper's place in float32. Its label is its id plus one.
type playingPiper struct {
	x, y  float32
	label int32
}

// playMusic gives each rat its leader for this tick. It returns false only if no
// rat has one.
func (e *env) playMusic() bool {
	playing, count := e.playing[:len(e.pipers)], 0
	for id := range e.pipers {
		p := &e.pipers[id]
		plays := arith.Bit[int](p.Play)
		if id > 0 && p.At == e.places[id] && e.pipers[id-1].Play {
			plays = 0 // it would lose every tie with that piper, and ties are slow
		}
		e.places[id+1] = p.At
		playing[count] = playingPiper{float32(p.At.X), float32(p.At.Y), int32(id + 1)}
		count += plays
	}
	e.playing = playing[:count]
	switch {
	case count == 0:
		for i := range e.rats.leader {
			e.rats.leader[i] = Nobody
		}
		return false
	case simd.AVX2:
		heard, deferred := listenAVX2(&e.rats, e.playing, e.tieMargin)
		if deferred {
			e.rats.runDeferred(e.listen)
		}
		return heard || deferred
	}
	for i := range e.rats.x {
		e.listen(i)
	}
	return true
}

// listen makes the nearest playing piper in earshot a rat's leader, the lowest id on a tie.
func (e *env) listen(rat int) {
	at, nearest, leader := e.rats.at(rat), Earshot, int32(Nobody)
	for _, p := range e.playing {
		way := e.places[p.label].Sub(at)
		if square := way.Dot(way); square < Earshot*Earshot && math.Sqrt(square) < nearest {
			nearest, leader = math.Sqrt(square), p.label-1
		}
	}
	e.rats.leader[rat] = leader
}

// tieMargin bounds the error in the difference of two squared distances within
// earshot, when places are rounded to float32 and the squares carry a label. A
// coordinate is off by up to Side/2^24, which costs that difference 80√2 times as much.
func tieMargin(f Field) float32 { return float32(0.02 + f.Side/140_000) }
