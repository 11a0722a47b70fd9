package rescue

import (
	"math"

	"hamelin/envs/codec"
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/city"
)

// This file is traffic=jams. A standing car blocks a direction of a road that has one
// lane, and moving cars take turns at crossings and doors. Civilians neither block nor wait.

// carGap is the room that a car leaves behind a standing one.
const carGap = 8_000

// A headway is the least time between two cars, as the distance driven in it: 5 s for
// cars that set off together, and 9 s where each must halt.
const (
	startHeadway = 27_444
	haltHeadway  = 50_000
)

// gate is a place that cars pass one at a time: the start of a lane, or the doors at a node.
// It remembers the last run of cars to pass, by the budget that the first and the last had left.
type gate struct {
	// number is the lane, or the node after all lanes.
	number      int32
	first, last int32
}

// pass returns what is left of a car's budget once it has had its turn at a gate.
func (t *traffic) pass(number, budget, headway int32) int32 {
	i := int(t.gateOf[number])
	if i >= len(t.gates) || t.gates[i].number != number {
		t.gateOf[number], t.gates = uint16(len(t.gates)), append(t.gates, gate{number, budget, budget})
		return budget
	}
	g := &t.gates[i]
	if budget < g.first+headway && budget > g.last-headway {
		g.last -= headway
	} else {
		g.first, g.last = budget, budget
	}
	return g.last
}

// lane is one direction of a road: twice the road, plus the end that it leads to.
type lane int32

// noLane is the lane of a car that is indoors, or at a node that no road leaves.
const noLane lane = -1

func laneOf(road int16, toward city.End) lane { return 2*lane(road) + lane(toward) }

func (l lane) road() int16      { return int16(l >> 1) }
func (l lane) toward() city.End { return city.End(l & 1) }

// along turns an offset on a road into the distance from the start of a lane, and back.
func (l lane) along(road *city.Road, offset int32) int32 {
	if l.toward() == city.Tail {
		return offset
	}
	return road.Length - offset
}

// car is a platoon's part in the traffic.
type car struct {
	// Lane is the one that it is on. A car at a node is at one end of its lane.
	Lane lane
	// Held says that its last move was stopped, and Behind by which car, if by any.
	Held   bool
	Behind int16
	// Delay comes off its next move: the cost of setting off, or the rest of a halt that
	// the end of the cycle cut short.
	Delay int32
}

// traffic knows where the cars stand. All but cars is worked out afresh in every cycle.
type traffic struct {
	cars []car
	// first and next chain the standing cars of each lane, each as its number plus one.
	first, next []int16
	// occupied lists the lanes that have a chain.
	occupied []lane
	// position is how far along its lane each standing car is.
	position []int32
	// gates lists those that were passed in this cycle. gateOf gives the place in it of each that was.
	gates  []gate
	gateOf []uint16
	// movers lists the cars with a move in the order in which they drive, and unlisted
	// marks those that are still to be put there.
	movers   []int16
	unlisted []bool
}

func newTraffic(c *city.City, cars int) traffic {
	return traffic{
		cars: make([]car, cars), first: make([]int16, 2*len(c.Roads)), next: make([]int16, cars),
		occupied: make([]lane, 0, cars), position: make([]int32, cars),
		gates: make([]gate, 0, cars*(driveBudget/haltCost+2)), gateOf: make([]uint16, 2*len(c.Roads)+len(c.Nodes)),
		movers: make([]int16, 0, cars), unlisted: make([]bool, cars),
	}
}

func (t *traffic) emptyLanes() {
	for _, l := range t.occupied {
		t.first[l] = 0
	}
	t.occupied = t.occupied[:0]
}

// parkCars puts each car on a lane at the start of a game.
func (e *env) parkCars() {
	t := &e.traffic
	t.emptyLanes()
	for i := range t.cars {
		t.cars[i] = car{Lane: noLane, Behind: city.None, Delay: startCost}
		switch place := e.humans[i].Spot.Place; place.Sort {
		case city.AtNode:
			t.cars[i].Lane = e.parkingLane(place.Index, noLane)
		case city.OnRoad:
			t.cars[i].Lane = laneOf(place.Index, city.Tail)
		}
		e.stand(int16(i))
	}
}

// parkingLane returns the first lane out of a node with room at its start. Failing that
// a car keeps the lane that it has, or takes the first.
func (e *env) parkingLane(node int16, present lane) lane {
	fallback := present
	for _, link := range e.City.Links(node) {
		if e.City.Roads[link.Road].Lanes[link.Toward] == 0 {
			continue
		}
		l := laneOf(link.Road, link.Toward)
		if _, at := e.traffic.nextCar(l, 0); at >= carGap {
			return l
		}
		if fallback == noLane {
			fallback = l
		}
	}
	return fallback
}

// stand makes a car an obstacle, unless it is indoors or carried.
func (e *env) stand(i int16) {
	t, h := &e.traffic, &e.humans[i]
	l := t.cars[i].Lane
	if l == noLane || h.Carrier != city.None {
		return
	}
	road, offset := &e.City.Roads[l.road()], h.Spot.Offset
	if h.Spot.Place.Sort == city.AtNode {
		offset = road.OffsetOf(road.EndAt(h.Spot.Place.Index))
	}
	t.position[i] = l.along(road, offset)
	t.next[i], t.first[l] = t.first[l], i+1
	t.occupied = append(t.occupied, l)
}

// nextCar returns the first standing car on a lane from a position on, and where it is.
func (t *traffic) nextCar(l lane, from int32) (nearest int16, at int32) {
	nearest, at = city.None, math.MaxInt32
	for link := t.first[l]; link != 0; link = t.next[link-1] {
		if position := t.position[link-1]; position >= from && position < at {
			nearest, at = link-1, position
		}
	}
	return nearest, at
}

// carAhead is nextCar for a mover. It finds nobody where there is a second lane to
// pass on, or beyond a blockade that will stop the mover first.
func (e *env) carAhead(l lane, from int32) (nearest int16, at int32) {
	nearest, at = e.traffic.nextCar(l, from)
	if nearest == city.None {
		return nearest, at
	}
	road, near := &e.City.Roads[l.road()], l.toward().Other()
	behindBlockade := e.closures[l.road()].Toward(l.toward()) && road.Side(l.along(road, from)) == near && road.Side(l.along(road, at)) != near
	if road.Lanes[l.toward()] > 1 || behindBlockade {
		return city.None, math.MaxInt32
	}
	return nearest, at
}

// startMoves leaves only the cars without a move standing, and returns the others in the
// order in which they drive. Queues go first, front to back, so that they are in place
// again before anyone else arrives. The rest follow by slot.
func (e *env) startMoves() []int16 {
	t := &e.traffic
	t.emptyLanes()
	t.movers, t.gates = t.movers[:0], t.gates[:0]
	for i := range t.cars {
		t.unlisted[i] = e.humans[i].Action.Command == act.Move
		if !t.unlisted[i] {
			t.cars[i] = car{Lane: t.cars[i].Lane, Behind: city.None, Delay: startCost}
			e.stand(int16(i))
		}
	}
	for i := range t.cars {
		if h := &e.humans[i]; t.cars[i].Held || h.Action.Target == h.Spot.Place {
			t.listMover(int16(i))
		}
	}
	for i := range t.cars {
		t.listMover(int16(i))
	}
	return t.movers
}

// listMover adds a car to the movers, after the one that it waits behind.
func (t *traffic) listMover(i int16) {
	if i != city.None && t.unlisted[i] {
		t.unlisted[i] = false
		t.listMover(t.cars[i].Behind)
		t.movers = append(t.movers, i)
	}
}

// endMove notes where a car's move has left it.
func (e *env) endMove(i int16, move *trip, arrived bool) {
	c, place := &e.traffic.cars[i], move.spot.Place
	switch {
	case place.Sort == city.InBuilding:
		c.Lane = noLane
	case arrived && place.Sort == city.AtNode && !e.parksOnArrival(move):
		c.Lane = e.parkingLane(place.Index, move.lane)
	default:
		c.Lane = move.lane
	}
	c.Held, c.Behind, c.Delay = move.stopped != act.Accepted, move.behind, startCost
	if underWay := !arrived && !c.Held && c.Lane != noLane; underWay {
		c.Delay = min(-move.budget, haltHeadway)
	} else {
		e.stand(i)
	}
}

// parksOnArrival reports whether a car that has reached a node stays on its lane. At a
// crossing it makes way, and parks on a lane that leads out.
func (e *env) parksOnArrival(move *trip) bool {
	if move.cameBy == city.None {
		return move.lane != noLane
	}
	return e.City.Roads[move.cameBy].Onward[move.lane.toward()] != city.None
}

// setDown gives a platoon that leaves an ambulance the ambulance's lane.
func (e *env) setDown(passenger, ambulance int16) {
	if t := &e.traffic; int(passenger) < len(t.cars) {
		t.cars[passenger].Lane = t.cars[ambulance].Lane
	}
}

// trafficCodec saves or loads the cars, after the humans.
func (e *env) trafficCodec(c *codec.Codec) {
	t := &e.traffic
	c.Values(t.cars)
	if c.Decoding() {
		for i := range t.cars {
			c.Require(e.validCar(&t.cars[i], &e.humans[i]), "the traffic is impossible")
		}
	}
}

func (e *env) validCar(c *car, h *human) bool {
	if c.Delay < 0 || c.Delay > haltHeadway || c.Behind < city.None || int(c.Behind) >= len(e.traffic.cars) ||
		c.Lane < noLane || int(c.Lane) >= len(e.traffic.first) {
		return false
	}
	return c.Lane == noLane || h.Carrier != city.None || e.City.Beside(h.Spot.Place, c.Lane.road())
}
