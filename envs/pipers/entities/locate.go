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

// locate brings the tables up to date.
func (v *view) locate() {
	if v.revision == v.known.Revision() {
		return
	}
	v.revision = v.known.Revision()
	for id := range v.Pipers {
		b, lane := v.mates.at(id)
		b.place(lane, v.known.Piper(id), v.Field)
		b.vectorX[lane], b.vectorY[lane] = b.x[lane]*(-2*v.perDiagonal), b.y[lane]*(-2*v.perDiagonal)
		b.flag[lane], b.id[lane] = arith.Bit[float32](v.known.Playing(id)), float32(id+1)*v.perPiper
	}
	if simd.AVX2 {
		locateRatsAVX2(v, &headingVectors)
		return
	}
	for rat := range v.Rats {
		b, lane := v.rats.at(rat)
		b.place(lane, v.known.Rat(rat), v.Field)
		if !v.known.Alive(rat) {
			b.x[lane] = nowhere
		}
		heading, leader := &headingVectors[v.known.Heading(rat)], v.known.Leader(rat)
		b.vectorX[lane], b.vectorY[lane] = heading[0], heading[1]
		b.flag[lane], b.id[lane] = float32(-min(leader+1, 1)), float32(leader+1)*v.perPiper
	}
}

func (b *block) place(lane uint, at pipers.Vec, f pipers.Field) {
	x := float32(at.X - f.Half)
	b.x[lane], b.y[lane], b.side[lane] = x, float32(at.Y-f.Half), float32(2*arith.Bit[int](x > 0)-1)
}
