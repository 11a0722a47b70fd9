package expert

import (
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
)

// What is at stake in a fire, in percent of some floor areas.
const (
	ownWeight = 100
	// These are for a neighbour that is intact, burns, or has been put out.
	intactWeight  = 100
	burningWeight = 10
	singedWeight  = 120
	// onwardWeight is for what an intact neighbour would threaten in its turn.
	onwardWeight = 45
)

const (
	// anyFire is the m² that even the least fire is worth.
	anyFire = 22
	// A fire's worth is halved by halvingFires others around it, since a small cluster can be
	// ended for good, and by a way of halvingMetres to a refuge.
	halvingFires  = 6
	halvingMetres = 690
	// It is halved again if the fires within clusterRange millimetres need halvingLitres together.
	halvingLitres = 200_000
	clusterRange  = 72_000
	// expectedWeight is the percent of its worth that a fire has before it has been seen.
	expectedWeight = 30
	// A fire with under lastFuel percent of its fuel has done most of its harm.
	lastFuel = 12
	// rekindlingCost is the litres that are wasted beside a fire at its height.
	rekindlingCost = 1800
)

// blaze is a burning building, as a brigade weighs it in one cycle.
type blaze struct {
	building int16
	at       city.Point
	// litres would put it out now, and growth is what a cycle adds to them.
	litres, growth int
	worth          int
	// expected says that it has not been seen to burn.
	expected bool
	// rekindling is the cost of the fires around that would set it alight again.
	rekindling int
	// cycles and travel are the length and the cost of the agent's way there.
	cycles, travel int
	// hoses counts the mates who will pour on it in this cycle, and coming those on their way.
	hoses, coming int
}

// findAlight fills the set of known fires.
func (p *planner) findAlight() {
	clear(p.alight)
	for i := range p.Fires.All {
		p.alight.Add(p.Fires.All[i].Index)
	}
}

// firesAround counts the known fires within two hoses' lengths.
func (p *planner) firesAround(building int16) int {
	if len(p.Fires.All) == 0 {
		return 0
	}
	return p.alight.CountShared(p.City.Vicinity(building))
}

// listBlazes lists the known fires, and the expected ones that are worth a drive.
func (p *planner) listBlazes() {
	p.blazes = p.blazes[:0]
	for b := range p.warm.All {
		h, at := &p.heats[b], p.City.Sites[b]
		// Water on a building that does not burn after all would ruin a third of it.
		if !h.Burning && (h.Hidden == 0 || p.At.Within(at, city.HoseRange)) {
			continue
		}
		model := p.tables.model
		litres, next := model.Litres(b, h.Estimate), model.Litres(b, model.Advance(b, h.Estimate, 0, p.warming[b]))
		p.blazes = append(p.blazes, blaze{building: b, at: at, litres: next, growth: next - litres, expected: !h.Burning})
		p.weigh(&p.blazes[len(p.blazes)-1])
		p.priceWay(&p.blazes[len(p.blazes)-1])
	}
	p.favourSmallClusters()
}

// favourSmallClusters lowers each fire's worth by the water that all those around it need.
func (p *planner) favourSmallClusters() {
	for i := range p.blazes {
		b, litres := &p.blazes[i], 0
		for j := range p.blazes {
			if b.at.Within(p.blazes[j].at, clusterRange) {
				litres += p.blazes[j].litres
			}
		}
		b.worth = b.worth * halvingLitres / (halvingLitres + litres)
	}
}

// weigh works out about how much floor area would be saved by putting a fire out.
func (p *planner) weigh(b *blaze) {
	t, threat := p.tables, 0
	for _, e := range t.exposures[b.building] {
		state := p.Fieryness(e.building)
		atStake := t.area(e.building) * int(state.Thirds()) / 3
		switch {
		case state == fire.Intact:
			atStake = intactWeight*atStake + onwardWeight*t.onward[e.building]
		case state.Alight():
			atStake *= burningWeight
			b.rekindling += int(e.chance) * int(p.heats[e.building].Temperature) * rekindlingCost / (100 * fullBlaze)
		default:
			atStake *= singedWeight
		}
		threat += int(e.chance) * atStake / 100
	}
	threat = threat * min(int(p.heats[b.building].Fuel*100), lastFuel) / lastFuel
	own := ownWeight * t.area(b.building) * int(p.Fieryness(b.building).Thirds()) / 3
	b.worth = (anyFire*100 + own + threat) * halvingFires / (halvingFires + max(p.firesAround(b.building)-1, 0))
	if b.expected {
		b.worth = b.worth * expectedWeight / 100
	}
	b.worth = b.worth * halvingMetres / (halvingMetres + t.toRefuge[b.building])
}
