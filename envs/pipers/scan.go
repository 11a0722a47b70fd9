package pipers

import "math"

// A piper's scan passes over the rats that follow no other piper. Those in
// earshot are near. The rest, if in the right half, are loose, and fall into
// one sector for each direction that the piper can move in.

// nearRats sums up a piper's near rats. All but left speak of the right half.
type nearRats struct {
	right, left uint16
	cutOff      uint32
	// sumX and sumY add up the offsets, in steps of the grid.
	sumX, sumY int32
	// farthest is the greatest of: squared distance, then x and y on the grid.
	farthest uint32
	// closest is the greatest complement of a rankKey that carries a heading.
	closest uint32
}

// Offsets within earshot are put on a grid, so that two fit beside a distance.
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
	// closest is as in nearRats, and farthest is the greatest tag.
	closest, farthest uint32
}

// octants finds a sector from three bits: y < 0, x < 0 and |x| < |y|.
var octants = [directions]int{0, 1, 3, 2, 7, 6, 4, 5}

// The cosine and sine of half a sector.
const halfSectorCos, halfSectorSin = 0.9238795325112867, 0.3826834323650898

// scan fills in a piper's seat, and writes its sectors.
func (e *env) scan(id int, obs []float32) {
	s, me := &e.survey.seats[id], int32(id)
	// Sector 0 begins at this edge.
	edgeX, edgeY := dot(halfSectorCos, halfSectorSin, s.axisX, s.axisY), cross(halfSectorCos, halfSectorSin, s.axisX, s.axisY)
	var sectors [directions]sector
	s.near = nearRats{}
	for i, heading := range e.rats.heading[:e.Rats] {
		b, lane := &e.survey.rats[i/lanes], i%lanes
		if leader := b.leader[lane]; leader != Nobody && leader != me {
			continue
		}
		x, y := b.x[lane]-s.x, b.y[lane]-s.y
		distance2, remains := square(x, y), b.x[lane] > 0
		key := ^rankKey(distance2, headingMask, uint32(heading))
		switch near := distance2 < Earshot*Earshot; {
		case near && remains:
			s.near.add(x, y, key, s.cutOff(b.x[lane], b.y[lane]))
		case near:
			s.near.left++
		case remains:
			u, v := dot(edgeX, edgeY, x, y), cross(edgeX, edgeY, x, y)
			c := &sectors[octants[signBit(v)<<2|signBit(u)<<1|bit[uint32](abs(u) < abs(v))]]
			c.rats, c.mine = min(c.rats+1, 255), min(c.mine+bit[uint32](b.keeper[lane] == me), 255)
			c.closest, c.farthest = max(c.closest, key), max(c.farthest, b.tag[lane])
		}
	}
	s.flock, s.loose, s.nearestTo = s.near.right, 0, 0
	for k, c := range sectors {
		s.loose += uint16(c.rats)
		s.nearestTo += uint16(c.mine)
		for feature, value := range s.describe(c, compass[1+k]) {
			obs[feature*directions+k] = value
		}
	}
}

func (n *nearRats) add(x, y float32, key uint32, cutOff bool) {
	gridX, gridY := int32(float32(x*gridPerMetre)+(gridMiddle+0.5)), int32(float32(y*gridPerMetre)+(gridMiddle+0.5))
	n.right++
	n.cutOff += bit[uint32](cutOff)
	n.sumX += gridX
	n.sumY += gridY
	n.farthest = max(n.farthest, (uint32(square(x, y)*stepsPerSquareMetre)<<gridBits|uint32(gridX))<<gridBits|uint32(gridY))
	n.closest = max(n.closest, key)
}

// describe returns the features of a sector with the given middle.
func (s *seat) describe(c sector, middle Vec) [6]float32 {
	if c.rats == 0 {
		return [6]float32{}
	}
	x, y := s.inFrame(direction(^c.closest))
	middleX, middleY := float32(middle.X), float32(middle.Y)
	return [6]float32{softCount(c.rats), softCount(c.mine), Earshot / keyDistance(^c.closest),
		dot(middleX, middleY, x, y), cross(middleX, middleY, x, y), float32(c.farthest>>16) * (1.0 / tagUnits)}
}

// keyDistance returns the distance in a rankKey that carries a heading.
func keyDistance(key uint32) float32 { return root(math.Float32frombits(key &^ headingMask)) }

// direction returns the unit vector of the heading in a rankKey, to within 0.03.
func direction(key uint32) (x, y float32) {
	wave := func(t float32) float32 { return t * (1.5 - float32(float32(t*t)*0.5)) }
	quarters := 2 - float32(float32(key&headingMask)*(1.0/90))
	t := abs(quarters) - 1
	x = wave(1 - abs(t))
	return math.Float32frombits(math.Float32bits(x) ^ signBit(quarters)<<31), wave(t)
}

func signBit(x float32) uint32 { return math.Float32bits(x) >> 31 }
