package city

import (
	"math"
)

// Rubble says how far collapsed buildings spill onto the roads. The zero value
// blocks nothing.
type Rubble struct {
	// A wall falls by the building's height, times its brokenness/100, times an
	// extent between least and most.
	floorHeight, least, most float64
	// frontages lists, for each road, the buildings whose rubble can reach it.
	frontages [][]frontage
}

type frontage struct {
	building int16
	side     uint8
	// gap is the distance from the wall to the kerb.
	gap int32
}

// Reach returns how far a building's rubble lies from its walls, given a uniform
// number from [0, 1).
func (r *Rubble) Reach(b *Building, brokenness uint8, uniform float64) int32 {
	const farthest = 200_000
	extent := r.least + float64(uniform*(r.most-r.least))
	return int32(min(r.floorHeight*float64(b.Floors)*float64(brokenness)/100*extent, farthest))
}

// Block returns a road's blocked width, given each building's Reach.
//
// A version-0 road closes well before all its width is blocked, where a modern one
// is open as long as a car fits. So the rubble's width is scaled to close the road
// just when no car fits.
func (r *Rubble) Block(c *City, road int, reach []int32) int32 {
	const carWidth = 1000
	var covered [2]int32
	for _, f := range r.frontages[road] {
		covered[f.side] = max(covered[f.side], reach[f.building]-f.gap)
	}
	width := c.Roads[road].Width
	room := max(width-carWidth, width/2, 1)
	return int32(min(int64(covered[0]+covered[1])*int64(max(c.Roads[road].passableBlock(), 0))/int64(room), int64(width)))
}

func (r *Rubble) findFrontages(c *City) error {
	r.frontages = make([][]frontage, len(c.Roads))
	sightings := 0
	for i := range c.Buildings {
		b := &c.Buildings[i]
		reach := max(r.Reach(b, 100, 0), r.Reach(b, 100, 1))
		low, high := Bounds(b.Outline...)
		for j := 0; reach > 0 && j < len(c.Roads); j++ {
			road := &c.Roads[j]
			head, tail := c.Nodes[road.Ends[Head]].At, c.Nodes[road.Ends[Tail]].At
			near := reach + road.Width/2
			if min(head.X, tail.X) > high.X+near || max(head.X, tail.X) < low.X-near ||
				min(head.Y, tail.Y) > high.Y+near || max(head.Y, tail.Y) < low.Y-near {
				continue
			}
			sightings += len(b.Outline)
			if sightings > maxSightings {
				return errCrowded
			}
			if gap := max(ringToSegment(b.Outline, head, tail)-road.Width/2, 0); gap < reach {
				r.frontages[j] = append(r.frontages[j], frontage{int16(i), sideOf(b.At, head, tail), gap})
			}
		}
	}
	return nil
}

func sideOf(p, from, to Point) uint8 {
	along, off := to.minus(from), p.minus(from)
	if int64(along.X)*int64(off.Y) > int64(along.Y)*int64(off.X) {
		return 1
	}
	return 0
}

// ringToSegment is the distance between a ring and a segment that does not cross it.
func ringToSegment(ring []Point, from, to Point) int32 {
	nearest := int64(math.MaxInt64)
	for i, p := range ring {
		next := ring[(i+1)%len(ring)]
		nearest = min(nearest, p.squaredToSegment(from, to), from.squaredToSegment(p, next), to.squaredToSegment(p, next))
	}
	return int32(math.Sqrt(float64(nearest)))
}

func (p Point) squaredToSegment(from, to Point) int64 {
	along, off := to.minus(from), p.minus(from)
	length := from.SquaredDistance(to)
	projected := min(max(int64(along.X)*int64(off.X)+int64(along.Y)*int64(off.Y), 0), length)
	const steps = 1 << 14
	return p.SquaredDistance(from.Toward(to, int32(projected*steps/max(length, 1)), steps))
}
