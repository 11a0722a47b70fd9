package pipers

import (
	"math"

	"hamelin/envs"
	"hamelin/internal/simd"
)

// A compact observation is a summary of the piper and its surroundings, then
// the loose rats sector by sector.
const (
	summaryWidth = 48
	compactWidth = summaryWidth + 6*directions
)

const (
	// fineScale is the distance in metres that the finest features resolve.
	fineScale = 2
	// mateEpsilon keeps the direction to a mate in the same place finite.
	mateEpsilon    = 0.01
	softCountScale = math.Ln2 / 2 / (1 << 23)
)

var compactSpace = func() envs.Space {
	field := func(low, high float64) func(string, ...int) envs.Field {
		return func(name string, shape ...int) envs.Field {
			return envs.Field{Name: name, Shape: shape, Low: low, High: high}
		}
	}
	share, signed, count := field(0, 1), field(-1.5, 1.5), field(0, 6)
	mate := func(name string) envs.Space {
		return envs.Space{signed(name+"_direction", 2), field(0, 3)(name + "_distance"), share(name + "_closeness"),
			share(name + "_music"), count(name + "_flock"), signed(name + "_gate_distance")}
	}
	space := envs.Space{
		share("side"), signed("place", 2), signed("place_fine", 2), signed("gate_distance"), signed("gate_distance_fine"),
		signed("frame", 2), share("walls", 3), share("music"), share("refused"), share("rank"),
		share("team"), share("size"), share("share_left"), count("rats_left"),
		count("near_right"), share("near_any"), count("near_left"), count("near_cut_off"), signed("near_centre", 2),
		signed("farthest_offset", 2), signed("farthest_distance"), signed("closest_heading", 2), signed("closest_distance"),
		count("loose"), share("loose_none"), count("loose_mine"),
	}
	space = append(append(space, mate("mate1")...), mate("mate2")...)
	return append(space, count("sector_rats", directions), count("sector_mine", directions), share("sector_closeness", directions),
		signed("sector_outward", directions), signed("sector_sideways", directions), signed("sector_gate_distance", directions))
}()

func (e *env) ObserveCompact(_ int, obs []float32, _ []bool) {
	e.chartRats()
	obs = obs[:e.Pipers*compactWidth]
	if simd.AVX2 {
		scanAVX2(&e.survey, e.rats.heading, obs, e.Rats)
		summariseAVX2(e.survey.seats, &e.scales, int32(e.remaining), obs)
		return
	}
	for id := range e.Pipers {
		e.scan(id, obs[id*compactWidth+summaryWidth:])
	}
	for id := range e.Pipers {
		e.summarise(id, obs[id*compactWidth:])
	}
}

// summarise needs every piper's scan.
func (e *env) summarise(id int, obs []float32) {
	s, k := &e.survey.seats[id], &e.scales
	half := float32(k.half)
	obs = append(obs[:0],
		bit[float32](s.x > 0), s.x*k.perHalf, s.y*k.perHalf, squash(s.x, fineScale), squash(s.y, fineScale),
		s.gate*k.perHalf, squash(s.gate, Earshot), s.axisX, s.axisY,
		closeness(half-abs(s.x)), closeness(half+s.y), closeness(half-s.y),
		float32(s.music), s.refused, s.rank,
		k.team, k.size, float32(e.remaining)*k.perRat, softCount(uint32(e.remaining)))
	obs = s.appendNear(obs)
	obs = append(obs, softCount(uint32(s.loose)), bit[float32](s.loose == 0), softCount(uint32(s.nearestTo)))

	first, second := uint32(math.MaxUint32), uint32(math.MaxUint32)
	for other := range e.Pipers {
		if mate := &e.survey.seats[other]; other != id {
			key := rankKey(square(mate.x-s.x, mate.y-s.y), idMask, uint32(other))
			first, second = min(first, key), min(second, max(first, key))
		}
	}
	e.appendMate(e.appendMate(obs, s, first), s, second)
}

func (s *seat) appendNear(obs []float32) []float32 {
	n := &s.near
	obs = append(obs, softCount(uint32(n.right)), bit[float32](n.right > 0), softCount(uint32(n.left)), softCount(n.cutOff))
	if n.right == 0 {
		return append(obs, 0, 0, 0, 0, 0, 0, 0, 0)
	}
	offset := func(steps float32) float32 {
		return float32(steps*(1/(gridPerMetre*Earshot))) - gridMiddle/(gridPerMetre*Earshot)
	}
	centreX, centreY := s.inFrame(offset(float32(n.sumX)/float32(n.right)), offset(float32(n.sumY)/float32(n.right)))
	x, y := offset(float32(n.farthest>>gridBits&gridMask)), offset(float32(n.farthest&gridMask))
	farX, farY := s.inFrame(x, y)
	wayX, wayY := s.inFrame(direction(^n.closest))
	return append(obs, centreX, centreY, farX, farY, root(square(x, y)), wayX, wayY, keyDistance(^n.closest)*(1/Earshot))
}

func (e *env) appendMate(obs []float32, s *seat, key uint32) []float32 {
	if key == math.MaxUint32 {
		return append(obs, 0, 0, 0, 0, 0, 0, 0)
	}
	mate := &e.survey.seats[key&idMask]
	x, y := s.inFrame(mate.x-s.x, mate.y-s.y)
	distance := root(square(x, y))
	shrink := 1 / (distance + mateEpsilon)
	return append(obs, x*shrink, y*shrink, distance*e.scales.perHalf, Earshot/(Earshot+distance),
		float32(mate.music), softCount(uint32(mate.flock)), mate.gate*e.scales.perHalf)
}

// inFrame turns a vector into the piper's gate frame.
func (s *seat) inFrame(x, y float32) (along, across float32) {
	return dot(s.axisX, s.axisY, x, y), cross(s.axisX, s.axisY, x, y)
}

// squash maps any x to between -1 and 1, and scale to a half.
func squash(x, scale float32) float32 { return x / (abs(x) + scale) }

// closeness is one at a wall, and a half at fineScale.
func closeness(distance float32) float32 { return fineScale / (distance + fineScale) }

// softCount is close to ln(1+n)/2: a float's bits are nearly its logarithm.
func softCount(n uint32) float32 {
	return float32(int32(math.Float32bits(float32(n+1))-math.Float32bits(1))) * softCountScale
}
