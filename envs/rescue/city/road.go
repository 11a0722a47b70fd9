package city

// End is one end of a road.
type End uint8

// The ends.
const (
	Head End = iota
	Tail
)

// Other returns the opposite end.
func (e End) Other() End { return e ^ 1 }

// Closure says toward which ends a road cannot be crossed.
type Closure uint8

// The closures.
const (
	Open         Closure = 0
	ClosedToHead Closure = 1 << Head
	ClosedToTail Closure = 1 << Tail
	Closed               = ClosedToHead | ClosedToTail
)

// Toward reports whether the way to an end is closed.
func (c Closure) Toward(end End) bool { return c>>(end&1)&1 != 0 }

// ClearRate is the area, in mm², that one police force clears in a cycle.
const ClearRate = 20_000_000

// Road joins two nodes. A blockade on it is a point at its middle.
type Road struct {
	ID            int64
	Middle        Point
	Length, Width int32
	// Ends holds the nodes, and Lanes the lanes that lead toward each.
	Ends  [2]int16
	Lanes [2]int32
	// Onward is, for each end, the road that a car can take without halting.
	Onward [2]int16
	// Cost is the length, rounded for the search of routes.
	Cost uint16
}

// Closure says what a blockade of some width does to the road.
func (r *Road) Closure(block int32) Closure {
	lanes, width := int64(r.Lanes[Head]+r.Lanes[Tail]), int64(r.Width)
	closure := Open
	for end, n := range r.Lanes {
		if int64(block)*lanes+width >= 2*width*int64(n) {
			closure |= 1 << end
		}
	}
	return closure
}

// Cleared returns the blocked width left after one police force's cycle.
func (r *Road) Cleared(block int32) int32 {
	return int32(max(0, int64(block)*int64(r.Length)-ClearRate) / int64(r.Length))
}

// RepairCost is the number of police cycles that remove the blockade wholly.
func (r *Road) RepairCost(block int32) int32 {
	return int32((int64(block)*int64(r.Length) + ClearRate - 1) / ClearRate)
}

// OpeningCost is about the number of police cycles that make a closed road passable.
func (r *Road) OpeningCost(block int32) int32 {
	return max(1, r.RepairCost(block-r.passableBlock()))
}

// passableBlock is the blocked width at which the road closes.
func (r *Road) passableBlock() int32 {
	lanes := int64(r.Lanes[Head] + r.Lanes[Tail])
	return int32(int64(r.Width) * int64(2*min(r.Lanes[Head], r.Lanes[Tail])-1) / lanes)
}

// EndAt returns the end of the road at which a node lies.
func (r *Road) EndAt(node int16) End {
	if r.Ends[Head] == node {
		return Head
	}
	return Tail
}

// OffsetOf returns the offset of an end.
func (r *Road) OffsetOf(end End) int32 { return int32(end) * r.Length }

// Side returns the end on whose side of the middle an offset lies.
func (r *Road) Side(offset int32) End {
	if offset <= r.Length/2 {
		return Head
	}
	return Tail
}

// ShortOfMiddle returns the offset at which a blockade stops a mover from a side.
func (r *Road) ShortOfMiddle(side End) int32 { return r.Length/2 + 2*int32(side) - 1 }
