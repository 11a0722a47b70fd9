package rescue

import (
	"math"

	"hamelin/envs/rescue/city"
)

// Readiness is a potential: a platoon is paid its changes, which add up to nothing over a loop.
// It leads a learner to work that is several choices away. The dead have none, so dying only loses.
const (
	// A brigade has little to fear from burns, since its refills heal them.
	perUnhurt, perUnhurtBrigade = 4, 0.5
	// perUsefulSeat is for an ambulance that carries nobody, or else somebody who needs it.
	perUsefulSeat = 2
	// These fall with the distance: from a hose's range on, and to a half at halfWayToRefuge.
	perFireInRange   = 2
	perRefugeReached = 8
	halfWayToRefuge  = 50_000
)

func (e *env) measureReadiness() {
	for i := range e.credit.readiness {
		e.credit.readiness[i] = e.readiness(&e.humans[i])
	}
}

func (e *env) creditReadiness() {
	for i, before := range e.credit.readiness {
		now := e.readiness(&e.humans[i])
		e.credit.unpaid[i] += now - before
		e.credit.readiness[i] = now
	}
}

func (e *env) readiness(h *human) (sum float32) {
	switch {
	case h.HP == 0:
		return 0
	case h.Damage == 0 && h.Kind == city.FireBrigade:
		sum = perUnhurtBrigade
	case h.Damage == 0:
		sum = perUnhurt
	}
	switch {
	case h.Kind == city.FireBrigade && h.Water > 0:
		sum += perFireInRange * city.HoseRange / max(e.distanceToFire(h.At), city.HoseRange)
	case h.Kind == city.AmbulanceTeam && h.Passenger == city.None:
		sum += perUsefulSeat
	case h.Kind == city.AmbulanceTeam && e.humans[h.Passenger].needsRefuge():
		sum += perUsefulSeat
		sum += perRefugeReached * halfWayToRefuge / (e.distanceToRefuge(h.At) + halfWayToRefuge)
	}
	return sum
}

// distanceToFire counts only the fires with something left to save.
func (e *env) distanceToFire(from city.Point) float32 {
	least := int64(math.MaxInt64)
	for _, building := range e.fire.Alight() {
		if e.fire.Fieryness[building].Thirds() > 0 {
			least = min(least, from.SquaredDistance(e.City.Sites[building]))
		}
	}
	return float32(math.Sqrt(float64(least)))
}

func (e *env) distanceToRefuge(from city.Point) float32 {
	least := int64(math.MaxInt64)
	for _, building := range e.City.Refuges {
		least = min(least, from.SquaredDistance(e.City.Sites[building]))
	}
	return float32(math.Sqrt(float64(least)))
}
