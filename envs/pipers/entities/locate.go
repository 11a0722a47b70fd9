package entities

import (
	"hamelin/envs/pipers"
	"hamelin/envs/pipers/internal/arith"
	"hamelin/internal/simd"
)

// headingVectors holds each heading's direction, in rows of 16 bytes for the kernel.
var headingVectors = func() (vectors [pipers.Headings][4]float32) {
	for heading := range vectors {
		way := pipers.Stride(heading).Scale(almostOne / pipers.WalkSpeed)
		vectors[heading] = [4]float32{float32(way.X), float32(way.Y)}
	}
	return vectors
}()

// observer is a piper for whom the tables are written.
type observer struct {
	self [selfWidth]float32
	// x and y are measured from the gate, and the axis is the gate frame's first.
	x, y, axisX, axisY float32
}

const (
	// idColumn is the place of "id" in selfColumns.
	idColumn = 10
	// fineScale is the distance in metres that the finest features resolve.
	fineScale = 2
)

// locate brings the observers and the tables up to date.
func (v *view) locate() {
	known, half, refused := v.known, v.Field.Half, v.refused[:v.Pipers]
	if v.revision == known.Revision() {
		return
	}
	v.revision = known.Revision()
	if v.Remove {
		v.rats.filled = min(v.ratRows, known.Remaining())
	}
	for id := range refused {
		at := known.Piper(id)
		b, lane := v.mates.at(id)
		b.x[lane], b.y[lane] = float32(at.X-half), float32(at.Y-half)
		b.flag[lane], refused[id] = arith.Bit[float32](known.Playing(id)), arith.Bit[float32](known.Refused(id))
	}
	shareLeft, time := float32(known.Remaining())*v.perRat, float32(known.Tick())*v.perTick
	if simd.AVX2 {
		describePipersAVX2(v, shareLeft, time)
		locateRatsAVX2(v, &headingVectors)
		return
	}
	for id := range v.Pipers {
		v.describePiper(id, shareLeft, time)
	}
	for rat := range v.Rats {
		v.locateRat(rat)
	}
}

// describePiper works out all that follows from a piper's place.
func (v *view) describePiper(id int, shareLeft, time float32) {
	b, lane := v.mates.at(id)
	x, y, perHalfDiagonal := b.x[lane], b.y[lane], 2*v.perDiagonal
	side, length := sideOf(x), arith.Sqrt(arith.Square(x, y))
	b.side[lane], b.vectorX[lane], b.vectorY[lane] = side, -(x * perHalfDiagonal), -(y * perHalfDiagonal)
	// This is Field.GateFrame, in float32.
	gate, axisX, axisY := float32(length*side), float32(1), float32(0)
	if length > pipers.GateEpsilon {
		axisX, axisY = x/gate, y/gate
	}
	v.observers[id] = observer{x: x, y: y, axisX: axisX, axisY: axisY, self: [selfWidth]float32{
		x * v.perHalf, y * v.perHalf, side, arith.Squash(x, fineScale),
		gate * perHalfDiagonal, arith.Squash(gate, pipers.Earshot), axisX, axisY,
		b.flag[lane], v.refused[id], b.id[lane], v.perPiper,
		v.size, v.crowd, shareLeft, time,
	}}
}

func (v *view) locateRat(rat int) {
	b, lane := v.rats.at(rat)
	at := v.known.Rat(rat).Sub(v.Field.Gate())
	b.x[lane], b.y[lane], b.side[lane] = float32(at.X), float32(at.Y), sideOf(float32(at.X))
	if !v.known.Alive(rat) {
		b.x[lane] = nowhere
	}
	heading, leader := &headingVectors[v.known.Heading(rat)], v.known.Leader(rat)
	b.vectorX[lane], b.vectorY[lane] = heading[0], heading[1]
	b.flag[lane], b.id[lane] = float32(-min(leader+1, 1)), float32(leader+1)*v.perPiper
}

func sideOf(x float32) float32 { return float32(2*arith.Bit[int](x > 0) - 1) }
