package compact

import (
	"math"

	"hamelin/envs/pipers"
	"hamelin/envs/pipers/internal/arith"
	"hamelin/internal/simd"
)

// A piper's scan passes over the rats that follow no other piper. Those in
// earshot are near. The rest, if in the right half, are loose, and fall into
// one sector for each direction that the piper can move in.

// nearRats sums up a piper's near rats. Every field but left covers only the right half.
type nearRats struct {
	right, left uint16
	cutOff      uint32
	// sumX and sumY add up the offsets, in steps of the grid.
	sumX, sumY int32
	// farthest packs the farthest rat's squared distance above its x and y on the grid.
	farthest uint32
	// closest is the closest rat's rankKey, labelled with its heading. Its bits are
	// inverted, so that zero means no rat.
	closest uint32
}

// Offsets within earshot are rounded to a grid, so that x, y and a squared distance
// fit 32 bits together.
const (
	gridBits            = 9
	gridMask            = 1<<gridBits - 1
	gridMiddle          = 1 << (gridBits - 1)
	gridPerMetre        = 25.0
	stepsPerSquareMetre = 128
	headingMask         = 1<<9 - 1
)

// sector sums up some loose rats. The counts stop at 255.
type sector struct {
	rats, mine uint32
	// closest is as in nearRats, and farthest is the greatest gateKey.
	closest, farthest uint32
}

// octants finds a sector from three bits: y < 0, x < 0 and |x| < |y|.
var octants = [directions]int{0, 1, 3, 2, 7, 6, 4, 5}

// The cosine and sine of half a sector.
const halfSectorCos, halfSectorSin = 0.9238795325112867, 0.3826834323650898

// scanWithKernels is scan for all pipers. AVX-512 takes them two at a time.
func (v *view) scanWithKernels(obs []float32) {
	paired, paddedRats := 0, lanes*len(v.rats)
	if simd.AVX512 && v.piperCount > 1 {
		paired = v.piperCount &^ 1
		scanAVX512(v, v.observers, obs, 0, paired, v.ratCount, paddedRats)
	}
	if paired < v.piperCount {
		scanAVX2(v, v.observers[paired:], obs[paired*width:], paired, v.piperCount, v.ratCount, paddedRats)
	}
}

// scan counts the rats around a piper, and writes its sectors' features.
func (v *view) scan(id int, obs []float32) {
	o, me := &v.observers[id], int32(id)
	// Sector 0 begins at this edge.
	edgeX, edgeY := arith.Dot(halfSectorCos, halfSectorSin, o.axisX, o.axisY), arith.Cross(halfSectorCos, halfSectorSin, o.axisX, o.axisY)
	var sectors [directions]sector
	o.near = nearRats{}
	for i := range v.ratCount {
		b, lane := &v.rats[i/lanes], i%lanes
		if b.assignee[lane] >= 0 && b.assignee[lane] != me {
			continue
		}
		x, y := b.x[lane]-o.x, b.y[lane]-o.y
		distance2, remains := arith.Square(x, y), b.x[lane] > 0
		key := ^rankKey(distance2, headingMask, uint32(v.known.Heading(i)))
		switch near := distance2 < pipers.Earshot*pipers.Earshot; {
		case near && remains:
			o.near.add(x, y, key, arith.CutOff(o.x, o.y, b.x[lane], b.y[lane]))
		case near:
			o.near.left++
		case remains:
			along, across := arith.Dot(edgeX, edgeY, x, y), arith.Cross(edgeX, edgeY, x, y)
			c := &sectors[octants[signBit(across)<<2|signBit(along)<<1|arith.Bit[uint32](arith.Abs(along) < arith.Abs(across))]]
			c.rats, c.mine = min(c.rats+1, 255), min(c.mine+arith.Bit[uint32](b.assignee[lane]&idMask == me), 255)
			c.closest, c.farthest = max(c.closest, key), max(c.farthest, b.gateKey[lane])
		}
	}
	o.nearRight, o.loose, o.looseMine = o.near.right, 0, 0
	for k, c := range sectors {
		o.loose += uint16(c.rats)
		o.looseMine += uint16(c.mine)
		for feature, value := range o.describe(c, compass[1+k]) {
			obs[feature*directions+k] = value
		}
	}
}

func (n *nearRats) add(x, y float32, key uint32, cutOff bool) {
	gridX, gridY := int32(float32(x*gridPerMetre)+(gridMiddle+0.5)), int32(float32(y*gridPerMetre)+(gridMiddle+0.5))
	n.right++
	n.cutOff += arith.Bit[uint32](cutOff)
	n.sumX += gridX
	n.sumY += gridY
	n.farthest = max(n.farthest, (uint32(arith.Square(x, y)*stepsPerSquareMetre)<<gridBits|uint32(gridX))<<gridBits|uint32(gridY))
	n.closest = max(n.closest, key)
}

// describe returns the features of a sector with the given middle.
func (o *observer) describe(c sector, middle pipers.Vec) [6]float32 {
	if c.rats == 0 {
		return [6]float32{}
	}
	x, y := o.inFrame(direction(^c.closest))
	middleX, middleY := float32(middle.X), float32(middle.Y)
	return [6]float32{softCount(c.rats), softCount(c.mine), pipers.Earshot / keyDistance(^c.closest),
		arith.Dot(middleX, middleY, x, y), arith.Cross(middleX, middleY, x, y), float32(c.farthest>>16) * (1.0 / gateUnits)}
}

// keyDistance returns the distance in a rankKey that is labelled with a heading.
func keyDistance(key uint32) float32 { return arith.Sqrt(math.Float32frombits(key &^ headingMask)) }

// direction returns the unit vector of the heading in a rankKey, to within 0.03.
func direction(key uint32) (x, y float32) {
	sine := func(t float32) float32 { return t * (1.5 - float32(float32(t*t)*0.5)) }
	quarters := 2 - float32(float32(key&headingMask)*(1.0/90))
	t := arith.Abs(quarters) - 1
	x = sine(1 - arith.Abs(t))
	return math.Float32frombits(math.Float32bits(x) ^ signBit(quarters)<<31), sine(t)
}

func signBit(x float32) uint32 { return math.Float32bits(x) >> 31 }
