package expert

import (
	"hamelin/envs/rescue/act"
	"hamelin/envs/rescue/belief"
	"hamelin/envs/rescue/city"
	"hamelin/envs/rescue/fire"
)

// What is at stake in a fire, in percent of the floor areas.
const (
	ownWeight       = 63
	neighbourWeight = 100
	onwardWeight    = 21
	burningWeight   = 19
	anyFire         = 32
	clusterMetres   = 72
	halvingMetres   = 600
	halvingHeat     = 300
	fuelWeight      = 400
	rekindlingCost  = 400
	// singedWeight is for a neighbour that has been put out before.
	singedWeight = 124
	// A blaze of halvingBlaze buildings halves the worth of each, since small ones can be ended for good.
	halvingBlaze = 60
)

const (
	// firstFires is the cycle until which a lone fire is taken to be from the earthquake.
	firstFires = 25
	// hearsayAge is the guess at the age of a later fire that the agent is told of.
	hearsayAge    = 6
	warmingWeight = 200
	stubborn      = 110
	justAlight    = 52
	mateWater     = 700
	ageWeight     = 80
)

// fireEstimate is a brigade's guess at how hot a building is.
type fireEstimate struct {
	fire.Estimate
	// Cycle is the last in which it was known to burn, and Water what it was then to get.
	Cycle int16
	Water int32
}

// blaze is a burning building, as a brigade weighs it in one cycle.
type blaze struct {
	building int16
	at       city.Point
	// litres would put it out now, and growth is what a cycle adds to them.
	litres, growth int
	worth          int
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

// estimateFires moves every known fire on by a cycle.
func (p *planner) estimateFires() {
	if p.Last.Command == act.Extinguish {
		p.fires[p.Last.Target.Index].Water += belief.Hose
	}
	clear(p.warming)
	for i := range p.Fires.All {
		if b := p.Fires.All[i].Index; p.fires[b].Cycle != 0 {
			p.tables.model.Heating(b, p.fires[b].Temperature, func(other int16, degrees float32) { p.warming[other] += degrees })
		}
	}
	for i := range p.Fires.All {
		p.estimateFire(&p.Fires.All[i])
	}
}

func (p *planner) estimateFire(target *belief.Target) {
	b, e := target.Index, &p.fires[target.Index]
	cycles, warming := 1, float32(p.warming[b]*float32(warmingWeight))/100
	if e.Cycle == 0 {
		e.Fuel, cycles = 1, p.ageOf(target)
	}
	if e.Cycle == 0 || e.Cycle != p.Cycle-1 {
		e.Temperature, e.Water = float32(justAlight), 0
	}
	// A fire has burnt a third of its fuel by its second stage, and two by its third.
	most := float32(fire.Inferno+1-p.Fieryness(b)) / 3
	for ; cycles > 0 || e.Fuel > most; cycles-- {
		before := e.Temperature
		e.Estimate, e.Water = p.tables.model.Advance(b, e.Estimate, int(e.Water), warming), 0
		if e.Temperature < float32(justAlight) {
			// It still burns, so it was hotter than the agent thought or got less water.
			e.Temperature = max(float32(before*float32(stubborn))/100, float32(justAlight))
		}
		e.Temperature = min(e.Temperature, hottest)
	}
	e.Cycle = p.Cycle
}

const hottest = 1000

// ageOf guesses the age of a fire that the agent has just learned of. One that has come into
// sight from afar is as old as that takes.
func (p *planner) ageOf(target *belief.Target) int {
	if target.Reported > 0 && p.now <= firstFires {
		return p.now
	}
	for i := range p.Heard {
		if p.Heard[i].Subject == city.BuildingRef(target.Index) {
			return hearsayAge
		}
	}
	return 1 + int(min(p.At.Distance(p.City.Sites[target.Index])/max(p.FireSight, city.SightRange), float64(p.now)))*ageWeight/100
}

func (p *planner) listBlazes() {
	p.blazes = p.blazes[:0]
	for i := range p.Fires.All {
		b := p.Fires.All[i].Index
		model, e := p.tables.model, p.fires[b].Estimate
		litres, next := model.Litres(b, e), model.Litres(b, model.Advance(b, e, 0, p.warming[b]))
		p.blazes = append(p.blazes, blaze{building: b, at: p.City.Sites[b], litres: next, growth: next - litres})
		p.weigh(&p.blazes[i])
		p.priceWay(&p.blazes[i])
	}
	for i := range p.blazes {
		b, litres := &p.blazes[i], 0
		for j := range p.blazes {
			if b.at.Within(p.blazes[j].at, int32(clusterMetres*1000)) {
				litres += p.blazes[j].litres
			}
		}
		b.worth = b.worth * halvingHeat / (halvingHeat + litres/1000)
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
			atStake = neighbourWeight*atStake + onwardWeight*t.onward[e.building]
		case state.Alight():
			atStake *= burningWeight
			b.rekindling += int(e.chance) * int(p.fires[e.building].Temperature) * rekindlingCost / 30_000
		default:
			atStake *= singedWeight
		}
		threat += int(e.chance) * atStake / 100
	}
	// A fire with little fuel left has done most of its harm.
	threat = threat * min(int(p.fires[b.building].Fuel*float32(fuelWeight)), 100) / 100
	own := ownWeight * t.area(b.building) * int(p.Fieryness(b.building).Thirds()) / 3
	b.worth = (anyFire*100 + own + threat) * halvingBlaze / (halvingBlaze + 10*(p.firesAround(b.building)-1))
	b.worth = b.worth * halvingMetres / (halvingMetres + t.toRefuge[b.building])
}
