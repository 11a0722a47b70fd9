package pipers

import (
	"math"

	"hamelin/internal/simd"
)

// flute is a playing piper, roughly placed. Its label is its id plus one.
type flute struct {
	x, y  float32
	label int32
}

// playMusic gives each rat its leader for this tick. It returns false only if no
// rat has one.
func (e *env) playMusic() bool {
	flutes, count := e.flutes[:len(e.pipers)], 0
	for id := range e.pipers {
		p := &e.pipers[id]
		plays := bit[int](p.Play)
		if id > 0 && p.At == e.places[id] && e.pipers[id-1].Play {
			plays = 0 // it would lose every tie, and each would be a close call
		}
		e.places[id+1] = p.At
		flutes[count] = flute{float32(p.At.X), float32(p.At.Y), int32(id + 1)}
		count += plays
	}
	e.flutes = flutes[:count]
	switch {
	case count == 0:
		for i := range e.rats.leader {
			e.rats.leader[i] = Nobody
		}
		return false
	case simd.AVX2:
		heard, left := listenAVX2(&e.rats, e.flutes, e.scales.closeCall)
		if left {
			e.rats.finish(e.listen)
		}
		return heard || left
	}
	for i := range e.Rats {
		e.listen(i)
	}
	return true
}

// listen makes the nearest flute in earshot a rat's leader, the lowest id on a tie.
func (e *env) listen(rat int) {
	at, nearest, leader := e.rats.at(rat), Earshot, int32(Nobody)
	for _, f := range e.flutes {
		way := e.places[f.label].Sub(at)
		if square := way.Dot(way); square < Earshot*Earshot && math.Sqrt(square) < nearest {
			nearest, leader = math.Sqrt(square), f.label-1
		}
	}
	e.rats.leader[rat] = leader
}

// closeCall bounds the error in the difference of two squared distances within
// earshot, when places are rounded to float32 and the squares carry a label. A
// coordinate is off by up to Side/2^24, which costs that difference 80√2 times as much.
func closeCall(f Field) float32 { return float32(0.02 + f.Side/140_000) }
